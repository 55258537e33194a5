"""Credentials that were typed into a plan or its inputs, and that the workspace therefore does not know."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from ..plan.model import ITEM, Document
from ..plan.references import Names
from ..plan.values import Json, json_or_text
from ..tools.context import CallContext
from ..tools.services.credentials import SHORTEST, is_secret, userinfos
from ..tools.services.secrets import REMOVED, Secrets

_IN_A_QUERY = re.compile(r"(?:^|[?&])([\w-]+)=([^&#\s]+)")
_IN_A_HEADER = re.compile(r"(?:^\w+ |=)([^\s;]+)")  # after a scheme such as Bearer, or a cookie's name
_HEADERS = ("authorization", "proxy_authorization", "cookie")


class TypedSecrets(Secrets):
    """All that stands under a name such as `password` or `Authorization`, in a plan or in the values of its run."""

    def __init__(self, plan: Document, names: Names, values: Json) -> None:
        referable = Names([*names.all, ITEM])
        written = (each for each in _found(plan) if not any(referable.references(each)))
        # The report is held together by its names, so what is part of one cannot be removed.
        typed = (each for each in {*written, *_found(values)} if not any(each in name for name in names.all))
        super().__init__(("password", each) for each in typed)

    def remove(self, value: Json, context: CallContext | None = None) -> Json:
        return self._without_starts(super().remove(value, context)) if self._spellings else value

    def _without_starts(self, value: Json) -> Json:
        if isinstance(value, dict):
            return {name: self._without_starts(each) for name, each in value.items()}
        if isinstance(value, list):
            return list(map(self._without_starts, value))
        if isinstance(value, str) and "…" in value:
            *cut, rest = value.split("…")
            return "…".join([*map(self._without_a_start, cut), rest])
        return value

    def _without_a_start(self, cut: str) -> str:
        """A message cuts a long value short, and so may end in the first half of a secret."""
        for spelling in self._spellings:
            at = cut.find(spelling[:SHORTEST], -len(spelling))
            if at >= 0 and spelling.startswith(cut[at:]):
                return cut[:at] + REMOVED
        return cut


def _found(value: Json, name: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for key, each in value.items():
            yield from _found(each, key)
    elif isinstance(value, list):
        for each in value:
            yield from _found(each)
    elif isinstance(value, str | int):
        text = str(value)
        if _is_credential(name, text):
            yield from (text, *_IN_A_HEADER.findall(text))
        yield from (each for _, password in userinfos(text) for each in (password, unquote(password)))
        for key, each in _IN_A_QUERY.findall(text):
            if _is_credential(f"_{key}", each):  # so that a bare "key" counts
                yield from (each, unquote(each))
        if text.lstrip().startswith("{") and isinstance(spelled := json_or_text(text), dict):
            yield from _found(spelled)


def _is_credential(name: str, value: str) -> bool:
    name = re.sub(r"-|(?<=[a-z])(?=[A-Z])", "_", name).lower()
    return name in _HEADERS or is_secret(name, value)
