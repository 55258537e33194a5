"""The token that every request to the server must carry."""

import os
import secrets

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from ..plan.errors import InputError
from ..store.settings_edits import save_key
from ..store.tables.common import parse_variables, read_text
from ..store.workspace import Workspace
from .replies import refusal

VARIABLE = "PLANBOARD_API_TOKEN"
"""A name that ends in TOKEN has its value removed from evidence and logs."""
_SHORTEST = 16


class AccessToken:
    """The server's token. It is read for each request, so a change in `.env` revokes the old one at once."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def ensure(self) -> bool:
        """Make one if there is none, and say whether it did. Raises InputError for one that is easy to guess."""
        if not (value := self._value()):
            save_key(self._workspace, VARIABLE, secrets.token_urlsafe(32))
        elif not _is_usable(value):
            raise InputError(
                f"{VARIABLE} must be at least {_SHORTEST} ASCII characters long. Remove it to have one made."
            )
        return not value

    def is_in(self, authorization: str) -> bool:
        scheme, _, given = authorization.partition(" ")
        try:
            value = self._value()
        except InputError:
            return False
        matches = secrets.compare_digest(given.strip().encode(), value.encode())
        return matches and scheme.lower() == "bearer" and _is_usable(value)

    def _value(self) -> str:
        saved = parse_variables(read_text(self._workspace.env_file))  # whatever state planboard.toml is in
        return (saved.get(VARIABLE) or os.environ.get(VARIABLE, "")).strip()


def _is_usable(value: str) -> bool:
    return len(value) >= _SHORTEST and value.isascii() and value.isprintable()


class TokenRequired:
    def __init__(self, app: ASGIApp, token: AccessToken) -> None:
        self._app = app
        self._token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or self._token.is_in(Headers(scope=scope).get("authorization", "")):
            await self._app(scope, receive, send)
            return
        sentence = f'Send the header "Authorization: Bearer TOKEN", with the value of {VARIABLE} in the workspace.'
        await refusal(401, sentence, headers={"WWW-Authenticate": "Bearer"})(scope, receive, send)
