"""The [sign_in] table."""

import re
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, model_validator

from ...plan.errors import InputError
from .common import TomlTable, checked_url


def _private_url(text: str) -> str:
    parts = urlsplit(checked_url(text))
    if parts.scheme != "https" and parts.hostname not in ("localhost", "127.0.0.1", "::1"):
        raise ValueError("it must start with https://, unless it is on localhost")
    return text.strip().rstrip("/")


def _origin(text: str) -> str:
    """As a browser spells it in the Origin header."""
    parts = urlsplit(_private_url(text).lower())
    if parts.path or parts.query or parts.fragment or parts.username:
        raise ValueError("it must have no path, such as https://plans.example.com")
    return parts.geturl().removesuffix(":443" if parts.scheme == "https" else ":80")


def _email(text: str) -> str:
    if not re.fullmatch(r"[\w.+'-]+@[\w-]+(\.[\w-]+)+", text.strip(), re.ASCII):
        raise ValueError('each entry must be one address, such as "ana@example.com"')
    return text.strip().lower()


def _email_or_domain(text: str) -> str:
    if domain := re.fullmatch(r"(?:\*?@)?([\w-]+(?:\.[\w-]+)+)", text.strip(), re.ASCII):
        return f"@{domain[1].lower()}"
    try:
        return _email(text)
    except ValueError as error:
        raise ValueError(f'{error}, or a domain, such as "@example.com"') from None


class SignInSettings(TomlTable):
    url: Annotated[str, AfterValidator(_origin)]
    """Where people open the app."""
    issuer: Annotated[str, AfterValidator(_private_url)]
    client_id: str = Field(min_length=1)
    allow: list[Annotated[str, AfterValidator(_email_or_domain)]] = Field([])
    admins: list[Annotated[str, AfterValidator(_email)]] = Field([])
    session_hours: float = Field(24, gt=0, le=720)

    @model_validator(mode="before")
    @classmethod
    def _no_secret(cls, found: object) -> object:
        if isinstance(found, dict) and "client_secret" in found:
            raise InputError("planboard.toml has sign_in.client_secret: put it in .env, as PLANBOARD_OIDC_SECRET.")
        return found
