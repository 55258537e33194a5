"""The [http] table."""

import re
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

from .common import CommonTables, TomlTable, VariableName, has_host


def _host(text: str) -> str:
    parts = urlsplit(text.strip() if "://" in text else f"//{text.strip()}")
    if not has_host(parts) or parts.path.strip("/") or re.search(r"[\s*@]", parts.netloc):
        raise ValueError("it must be a host with an optional port, such as intranet.example:8080")
    return text.strip().rstrip("/").lower()


Host = Annotated[str, AfterValidator(_host)]


class HostKey(TomlTable):
    """A key that the `http` tool sends to one host."""

    api_key_env: VariableName
    header: str = Field("Authorization", pattern=r"^[A-Za-z0-9_-]+$")
    prefix: str | None = None
    """What stands before the key. Unless set, "Bearer " in an Authorization header."""


class HttpSettings(TomlTable):
    allow: list[Host] = Field([])
    keys: dict[Host, HostKey] = Field({})
    timeout: float = Field(30, gt=0)


class HttpTables(CommonTables):
    http: HttpSettings = Field(default_factory=HttpSettings.model_construct)
