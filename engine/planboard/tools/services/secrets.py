"""A workspace's secrets: finding them in what is given, and removing them from what is kept or shown."""

import json
import os
import re
import string
from base64 import b64encode
from collections.abc import Iterable, Iterator
from urllib.parse import quote, quote_plus, unquote
from weakref import WeakValueDictionary

from ...plan.errors import InputError
from ...plan.problems import KeyPath
from ...plan.secrets import HeldSecret
from ...plan.values import Json
from ...store.tables.common import Settings
from ..context import CallContext
from .credentials import SHORTEST, Places, is_ordinary, is_secret, userinfos

REMOVED = "[secret]"
_WORD_CHARACTERS = string.ascii_letters + string.digits + string.punctuation
_SWITCH = re.compile(r".{0,3}|true|false|none|null|empty", re.IGNORECASE)
"""Such a value turns something on or off, or stands in for a key that is not needed."""


def spellings(text: str) -> set[str]:
    """The text as it is, on one line, and as URLs and JSON write it."""
    in_urls = [encode(text, safe=safe, errors="replace") for encode in (quote, quote_plus) for safe in ("", "/")]
    in_json = [json.dumps(text, ensure_ascii=ascii_only)[1:-1] for ascii_only in (True, False)]
    return {text, " ".join(text.split()), *in_urls, *in_json, *(each.replace("/", "\\/") for each in in_json)}


def _in_base64(text: str) -> Iterator[str]:
    """The text's own encoding, and the characters that it alone decides at each offset in a longer one."""
    data = text.encode(errors="replace")
    inner = (b64encode(bytes(at) + data)[(at * 4 + 2) // 3 : (at + len(data)) * 4 // 3] for at in range(3))
    for each in map(bytes.decode, [b64encode(data), *inner]):
        yield from (each, each.replace("+", "-").replace("/", "_"))


class Secrets:
    """A key counts wherever it stands. A value that could be ordinary data counts only as a credential."""

    def __init__(self, variables: Iterable[tuple[str, str]]) -> None:
        self._variables: dict[str, str] = {}
        """By each spelling, the variable that holds it."""
        self._ordinary: set[str] = set()
        for name, value in ((name, value.strip()) for name, value in variables):
            if _SWITCH.fullmatch(value):
                continue
            if is_ordinary(value):
                self._ordinary |= (written := spellings(value))
            else:
                written = {*spellings(value), *_in_base64(value)}
            for spelling in written:
                self._variables.setdefault(spelling, name)
        self._spellings = sorted(self._variables, key=len, reverse=True)
        self._in_json = {each: json.dumps(each, ensure_ascii=False)[1:-1] for each in self._spellings}
        self._places = Places(sorted({self._variables[each] for each in self._ordinary}))

    def remove(self, value: Json, context: CallContext | None = None) -> Json:
        """`context` is that of the call whose output this is. It is told if anything is removed."""
        if not (present := self._present(value)):
            return value
        found: list[HeldSecret] = []
        value = self._without(value, present, (), found)
        if found and context:
            context.redacted = True
        return value

    def remove_from_partial(self, text: str) -> str:
        """For text that is not whole, whose end may be the start of a secret.

        Any unfinished word is held back. Holding back only one that matches would confirm a guess, letter by letter.
        """
        text = str(self.remove(text))
        safe = max(0, len(text) - max(map(len, self._spellings), default=0))
        words = text[safe:].rstrip(_WORD_CHARACTERS)
        spaced = [each for each in self._spellings if each.strip(_WORD_CHARACTERS)]
        begun = (at for at in range(len(words)) if any(each.startswith(words[at:]) for each in spaced))
        return text[:safe] + words[: next(begun, None) if spaced else None]

    def find(self, value: Json) -> list[HeldSecret]:
        """All that `remove` would remove."""
        found: list[HeldSecret] = []
        if present := self._present(value):
            self._without(value, present, (), found)
        return list(dict.fromkeys(found))

    def refuse(self, value: Json, subject: str) -> None:
        """For what must not be changed. Raises InputError, which names the variable and the place."""
        if found := self.find(value):
            raise InputError(self.remove(found[0].refusal(subject)))

    def _present(self, value: Json) -> list[str]:
        """The spellings that may count somewhere in the value. One search is quicker than a walk of its parts."""
        if isinstance(value, str):
            return [each for each in self._spellings if each in value]
        if not self._spellings:
            return []
        try:
            text = json.dumps(value, ensure_ascii=False, default=str, skipkeys=True)
        except (ValueError, RecursionError):
            return []  # it is circular or far too deep, so nothing can store or send it
        return [
            each
            for each, written in self._in_json.items()
            if (any(self._places.candidates(written, text)) if each in self._ordinary else written in text)
        ]

    def _without(self, value: Json, present: list[str], path: KeyPath, found: list[HeldSecret]) -> Json:
        if isinstance(value, str):
            return self._text_without(value, present, path, found)
        if isinstance(value, list | tuple):
            return [self._without(each, present, (*path, at), found) for at, each in enumerate(value)]
        if isinstance(value, dict):
            kept: dict[str, Json] = {}
            for name, each in value.items():
                if (shown := self._without(name, present, path, found)) != name:
                    while shown in kept or shown in value:  # or one field would replace another
                        shown += "'"
                kept[shown] = self._without(each, present, (*path, shown), found)
            return kept
        if type(value) is int and (digits := str(value)) in present:
            return value if self._text_without(digits, present, path, found) == digits else REMOVED
        return value

    def _text_without(self, text: str, present: list[str], path: KeyPath, found: list[HeldSecret]) -> str:
        for spelling in present:
            if spelling not in text:
                continue
            if spelling in self._ordinary:
                clean = self._without_credential(spelling, text, path)
            else:
                clean = text.replace(spelling, REMOVED)
            if clean != text:
                found.append(HeldSecret(self._variables[spelling], path))
            text = clean
        return text

    def _without_credential(self, spelling: str, text: str, path: KeyPath) -> str:
        scheme = text.removesuffix(spelling)
        if path and scheme.lower() in ("", "bearer ", "basic ", "token ") and self._places.is_field(str(path[-1])):
            return scheme + REMOVED
        starts = list(self._places.find(spelling, text))
        ends = [0, *(start + len(spelling) for start in starts)]
        return REMOVED.join(text[end:start] for end, start in zip(ends, [*starts, len(text)], strict=True))


_in_use: WeakValueDictionary[tuple[tuple[str, str], ...], Secrets] = WeakValueDictionary()


def workspace_secrets(settings: Settings) -> Secrets:
    """For as long as they are kept, `remove_known` removes them too."""
    held = tuple(_held([*settings.saved.items(), *os.environ.items()], settings.key_names))
    return _in_use.get(held) or _in_use.setdefault(held, Secrets(held))


def _held(variables: list[tuple[str, str]], named: set[str]) -> Iterator[tuple[str, str]]:
    for name, value in variables:
        if name in named or is_secret(name, value):
            yield name, value
        for user, password in userinfos(value):
            yield from ((name, password), (name, unquote(password)))
            if len(pair := unquote(f"{user}:{password}")) >= SHORTEST:  # as Basic authentication sends them
                yield name, b64encode(pair.encode(errors="replace")).decode()


def remove_known(text: str) -> str:
    """The text without the secrets of any workspace that is open in this process."""
    for reference in _in_use.valuerefs():
        if secrets := reference():
            text = secrets.remove(text)
    return text
