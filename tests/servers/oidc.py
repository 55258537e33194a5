"""An OpenID Connect provider with the authorization code flow and PKCE, which signs in whoever is typed."""

import html
import secrets
import time
from base64 import b64encode
from urllib.parse import parse_qsl, urlencode
from uuid import uuid4

from authlib.oauth2.rfc7636 import create_s256_code_challenge
from joserfc import jwt
from joserfc.jwk import RSAKey

from .base import Raw, Server

FORM = """<!doctype html><title>Provider</title><link rel="icon" href="data:,">
<form method="post" action="{action}">
<label>Email <input name="email"></label>
<label><input type="checkbox" name="verified" checked> Verified</label>
<label><input type="checkbox" name="entra"> Microsoft Entra</label>
<button>Continue</button>
</form>"""


class OidcServer(Server):
    client_id = "planboard"
    client_secret = "client-secret-of-the-tests"
    variables = f"PLANBOARD_OIDC_SECRET={client_secret}\n"

    def __init__(self):
        self._key = RSAKey.generate_key(2048, {"kid": "one"})
        self._grants = {}
        super().__init__()

    def settings(self, url, allow=(), admins=()):
        lists = f"allow = {list(allow)}\nadmins = {list(admins)}\n"
        return f'[sign_in]\nurl = "{url}"\nissuer = "{self.url}"\nclient_id = "{self.client_id}"\n{lists}'

    def default(self, request):
        match request.method, request.path:
            case "GET", "/.well-known/openid-configuration":
                return {
                    "issuer": self.url,
                    "authorization_endpoint": f"{self.url}/authorize",
                    "token_endpoint": f"{self.url}/token",
                    "jwks_uri": f"{self.url}/keys",
                    "response_types_supported": ["code"],
                    "subject_types_supported": ["public"],
                    "id_token_signing_alg_values_supported": ["RS256"],
                    "code_challenge_methods_supported": ["S256"],
                }
            case "GET", "/keys":
                return {"keys": [self._key.as_dict(private=False)]}
            case "GET", "/authorize":
                return Raw(FORM.format(action=html.escape(request.target)), headers={"Content-Type": "text/html"})
            case "POST", "/authorize":
                asked, code = request.query, secrets.token_hex()
                self._grants[code] = asked | dict(parse_qsl(request.body.decode()))
                back = f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"
                return Raw(status=303, headers={"Location": back})
            case "POST", "/token":
                return self._token(request)
        return Raw(status=404)

    def _token(self, request):
        form = dict(parse_qsl(request.body.decode()))
        client = b64encode(f"{self.client_id}:{self.client_secret}".encode()).decode()
        if request.headers["Authorization"] != f"Basic {client}":
            return Raw({"error": "invalid_client"}, 401)
        grant = self._grants.pop(form["code"], None)
        proof = form["redirect_uri"], create_s256_code_challenge(form["code_verifier"])
        if grant is None or proof != (grant["redirect_uri"], grant["code_challenge"]):
            return Raw({"error": "invalid_grant"}, 400)
        now = int(time.time())
        claims = {"iss": self.url, "aud": self.client_id, "iat": now, "exp": now + 600, "nonce": grant["nonce"]}
        claims |= {"sub": grant["email"], "email": grant["email"]}
        if "entra" in grant:
            claims |= {"ver": "2.0", "tid": str(uuid4()), "oid": str(uuid4()), "preferred_username": grant["email"]}
        claims["xms_edov" if "entra" in grant else "email_verified"] = "verified" in grant
        id_token = jwt.encode({"alg": "RS256", "kid": "one"}, claims, self._key)
        return {"access_token": secrets.token_hex(), "token_type": "Bearer", "expires_in": 600, "id_token": id_token}
