"""The app's sign-in as the workspace sets it up, and who is on its lists."""

import re
import secrets
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from importlib.util import find_spec
from typing import Self

from ..plan.errors import InputError
from ..plan.values import Json
from ..store.settings import load_settings, parse_tables
from ..store.settings_edits import save_key
from ..store.tables.common import read_text
from ..store.workspace import Workspace

CLIENT_SECRET = "PLANBOARD_OIDC_SECRET"
COOKIE_SECRET = "PLANBOARD_COOKIE_SECRET"
CALLBACK = "/oauth2callback"
_DISCOVERY = "/.well-known/openid-configuration"
_SHORTEST_COOKIE_SECRET = 32
_ENTRA_ADVICE = " In Microsoft Entra, an admin must add the optional claims email and xms_edov to the app's ID token."

_tables = lru_cache(maxsize=1)(parse_tables)


class KeptOut(InputError):
    """The person is known, and may not enter."""


@dataclass(frozen=True)
class Member:
    email: str
    is_admin: bool


@dataclass(frozen=True)
class SignIn:
    workspace: Workspace
    url: str
    login: dict[str, str] = field(repr=False)
    """The `[auth]` table of Streamlit's login."""

    @classmethod
    def of(cls, workspace: Workspace) -> Self | None:
        """None if the workspace has no sign-in. A set-up that is begun but not whole raises InputError."""
        try:
            settings = load_settings(workspace.root)
        except InputError:
            # A slip in the file must not open the app to all. Without sign-in, the app itself shows the fault.
            if re.search(r"(?im)^[^#\n]*\bsign.?in\b", read_text(workspace.settings_file)):
                raise
            return None
        if (table := settings.tables.sign_in) is None:
            return None
        if find_spec("authlib") is None:
            raise InputError('Sign-in needs the extra "team": in a checkout, run pip install ".[team]"')
        if not table.allow and not table.admins:
            raise InputError("In planboard.toml, sign_in lets nobody in. List addresses under allow or admins.")
        if (client_secret := settings.variable(CLIENT_SECRET)) is None:
            raise InputError(f"Sign-in needs the provider's client secret. Put it in .env, as {CLIENT_SECRET}.")
        if (cookie_secret := settings.variable(COOKIE_SECRET)) is None:
            save_key(workspace, COOKIE_SECRET, cookie_secret := secrets.token_urlsafe(32))
        if len(cookie_secret) < _SHORTEST_COOKIE_SECRET:
            raise InputError(
                f"{COOKIE_SECRET} must have at least {_SHORTEST_COOKIE_SECRET} characters. Remove it to have one made."
            )
        login = {
            "redirect_uri": table.url + CALLBACK,
            "server_metadata_url": table.issuer.removesuffix(_DISCOVERY) + _DISCOVERY,
            "client_id": table.client_id,
            "client_secret": client_secret,
            "cookie_secret": cookie_secret,
        }
        return cls(workspace, table.url, login)

    def member(self, claims: Mapping[str, Json]) -> Member | None:
        """Whom an ID token's claims name, by the lists as they are on disk now. None if they have to sign in.

        Raises KeptOut, and InputError if the lists cannot be read.
        """
        if (table := _tables(read_text(self.workspace.settings_file)).sign_in) is None:
            raise InputError("planboard.toml no longer has sign_in. Restore it, or restart the app.")
        issued, email = claims.get("iat"), claims.get("email")
        if not isinstance(issued, int | float) or time.time() - issued > table.session_hours * 3600:
            return None
        is_entra = "tid" in claims and "email_verified" not in claims
        advice = _ENTRA_ADVICE if is_entra and "xms_edov" not in claims else ""
        if not isinstance(email, str) or "@" not in email:
            raise KeptOut(f"Your sign-in provider did not give your email address.{advice}")
        # Microsoft Entra lets a tenant give its users any address, and says in xms_edov whether it owns the domain.
        verified = claims.get("email_verified", claims.get("xms_edov"))
        if str(verified).lower() not in ("true", "1"):  # some providers send it as text
            raise KeptOut(f"Your sign-in provider does not say that {email} is verified.{advice}")
        # In lower case, some other letters turn into those of ASCII.
        email = email.lower() if email.isascii() else email
        if not {email, email[email.rindex("@") :]} & {*table.allow, *table.admins}:
            raise KeptOut(f"{email} is not on the list of people who may enter. Ask an admin to add it.")
        return Member(email, email in table.admins)
