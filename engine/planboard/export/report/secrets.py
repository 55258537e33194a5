"""Credentials that were typed into a plan or its inputs, or that a tool gave, and that the workspace does not know."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from ...plan.model import ITEM
from ...plan.problems import KeyPath
from ...plan.references import Names
from ...plan.values import Json, as_text, json_or_text
from ...run.model.events import EventJson
from ...tools.context import CallContext
from ...tools.services.credentials import SHORTEST, is_ordinary, is_secret, userinfos
from ...tools.services.secrets import REMOVED, Secrets, spellings
from .outline import Outline
from .search import texts_in

_IN_A_QUERY = re.compile(r"(?:^|[?&])([\w-]+)=([^&#\s]+)")
_IN_A_HEADER = re.compile(r"(?:^\w+ |=)([^\s;]+)")  # after a scheme such as Bearer, or a cookie's name
_ISSUED_KEY = re.compile(
    r"""(?<![A-Za-z0-9])(?:
        (?:sk-|tvly-|[sr]k_(?:live|test)_|gh[opsur]_|github_pat_|xox[abprs]-|hf_)
        (?=[\w-]{0,200}?[A-Za-z0-9]{20})[\w-]+  # a slug such as sk-hynix-profit has no such long word
        | (?:AKIA|ASIA)[A-Z0-9]{16}\b
        | AIza[\w-]{35}
        | eyJ[\w-]{8,2000}\.eyJ[\w-]{8,}\.[\w-]{8,}
    )
    | -----BEGIN[A-Z\ ]*\ PRIVATE\ KEY-----(?:[\w+/=\s\\:,]|-(?!----))*(?:-----END[A-Z\ ]*-----)?""",
    re.VERBOSE | re.ASCII,
)
_HEADERS = ("authorization", "proxy_authorization", "cookie", "set_cookie")
_PASSWORD = "password"
_SHORTEST_INPUT = 6


class TypedSecrets(Secrets):
    """All that stands under a name such as `password` or `Authorization`, and each key of a well-known shape."""

    def __init__(self, outline: Outline, events: list[EventJson]) -> None:
        typed: set[tuple[str, str]] = set()
        for plan in outline.plans:
            referable = Names([*plan.structure.names.all, ITEM])
            typed |= {(name, value) for name, value in _found(plan.document) if not any(referable.references(value))}
        typed |= {*_found([outline.root.calls, [[event.get("args"), event.get("proposed")] for event in events]])}
        ids, inputs = outline.ids, {as_text(value) for values in outline.inputs.values() for value in values}
        # In an output, a `token` may as well be a word of a sentence.
        given = _found([event.get("output") for event in events])
        returned = {(name, value) for name, value in given if _PASSWORD in name.lower() or not is_ordinary(value)}
        texts = set(texts_in([events, outline.root.document, outline.root.calls]))
        returned |= {("key", key) for text in texts for key in _ISSUED_KEY.findall(text)}
        # The report is held together by its names, so what is part of one is removed only as a credential.
        named = {value for _, value in typed | returned if any(value in name for name in ids)}
        super().__init__(sorted(each for each in typed | returned if each[1] not in named or is_ordinary(each[1])))
        whole_inputs = {value for _, value in typed} & inputs - named
        self._inputs = {each for value in whole_inputs if len(value) >= _SHORTEST_INPUT for each in spellings(value)}

    def remove(self, value: Json, context: CallContext | None = None) -> Json:
        return self._without_starts(super().remove(value, context)) if self._spellings else value

    def _present(self, value: Json) -> list[str]:
        return sorted({*super()._present(value), *self._inputs}, key=len, reverse=True)

    def _without_credential(self, spelling: str, text: str, path: KeyPath) -> str:
        """An input that is a credential is one wherever a reference has put it."""
        if spelling in self._inputs:
            return re.sub(rf"(?<![A-Za-z0-9]){re.escape(spelling)}(?![A-Za-z0-9])", REMOVED, text)
        return super()._without_credential(spelling, text, path)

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
            at = -1 if spelling in self._ordinary else cut.find(spelling[:SHORTEST], -len(spelling))
            if at >= 0 and spelling.startswith(cut[at:]):
                return cut[:at] + REMOVED
        return cut


def _found(value: Json, name: str = "") -> Iterator[tuple[str, str]]:
    """Each credential, after the name under which it stands."""
    if isinstance(value, dict):
        for key, each in value.items():
            yield from _found(each, key)
    elif isinstance(value, list):
        for each in value:
            yield from _found(each)
    elif isinstance(value, str | int):
        text = str(value)
        if _is_credential(name, text):
            yield from ((name, each) for each in (text, *_IN_A_HEADER.findall(text)))
        yield from ((_PASSWORD, each) for _, password in userinfos(text) for each in (password, unquote(password)))
        for key, each in _IN_A_QUERY.findall(text):
            if _is_credential(f"_{key}", each):  # so that a bare "key" counts
                yield from ((key, each), (key, unquote(each)))
        if text.lstrip().startswith("{") and isinstance(spelled := json_or_text(text), dict):
            yield from _found(spelled)


def _is_credential(name: str, value: str) -> bool:
    name = re.sub(r"-|(?<=[a-z])(?=[A-Z])", "_", name).lower()
    return name in _HEADERS or is_secret(name, value)
