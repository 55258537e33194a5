"""Credentials that were typed into a plan or its inputs, and that the workspace therefore does not know."""

import json
import re
from collections.abc import Container, Iterator
from urllib.parse import quote, unquote

from ..plan.values import Json
from ..tools.services.secrets import REMOVED, SHORTEST, URL_PASSWORD, looks_secret

_IN_A_QUERY = re.compile(r"[?&]([\w-]+)=([^&#\s]+)")
_HEADERS = ("authorization", "proxy_authorization", "cookie")


def typed_secrets(value: Json, step_ids: Container[str]) -> list[str]:
    """The spellings of all that stands under a name such as `password` or `Authorization`, longest first."""
    found = {each for each in _found(value) if len(each) >= SHORTEST and each[0] != "#" and each not in step_ids}
    spellings = {
        spelling for each in found for spelling in (each, quote(each, errors="replace"), json.dumps(each)[1:-1])
    }
    return sorted(spellings, key=len, reverse=True)


def without(secrets: list[str], value: Json) -> Json:
    if isinstance(value, dict):
        return {key: without(secrets, each) for key, each in value.items()}
    if isinstance(value, list):
        return [without(secrets, each) for each in value]
    for secret in secrets if isinstance(value, str) else ():
        value = value.replace(secret, REMOVED)
    return value


def _found(value: Json, name: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for key, each in value.items():
            yield from _found(each, key)
    elif isinstance(value, list):
        for each in value:
            yield from _found(each)
    elif isinstance(value, str):
        name = name.replace("-", "_").lower()
        if name in _HEADERS or looks_secret(name, value):
            yield from (value, value.removeprefix("Bearer ").removeprefix("Basic "))
        yield from URL_PASSWORD.findall(value)
        for key, each in _IN_A_QUERY.findall(value):
            if looks_secret(f"_{key.replace('-', '_')}", each):
                yield from (each, unquote(each))
