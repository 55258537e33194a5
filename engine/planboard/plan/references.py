"""`#name` references: finding them in text, and filling them in."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Final, TypeAlias

from .errors import StepError
from .limits import ARGUMENT_BYTES, NAME_LENGTH
from .values import Json, as_text, quote, size_of

ABSENT: Final = object()
"""What a lookup gives, under `join: any`, for a step that is not done."""

Lookup: TypeAlias = Callable[[str], Json]
Render: TypeAlias = Callable[[list[str], list[Json]], Json]
"""Joins the texts around some references with their values. There is one text more than there are values."""

_ASCII_WORD = re.compile(r"[A-Za-z0-9_]*")
_BRACED = re.compile(r"\{([^{}#\n]*)\}")
_FIELDS = re.compile(r"(?:\.\w+)*")
_EVIDENCE_ID = re.compile(r"E[0-9]+")
_NEAR_MISS_LETTERS = 4


@dataclass(frozen=True)
class Reference:
    """`text[start:end]` is the reference as written, with its `#` and its fields."""

    name: str
    fields: tuple[str, ...]
    start: int
    end: int
    braced: bool = False
    known: bool = True
    escaped: bool = False


class Names:
    """The names that text may refer to at one place in a plan."""

    def __init__(self, names: Iterable[str]) -> None:
        self.all = frozenset(names)
        self._other_script: dict[str, list[str]] = defaultdict(list)
        self._by_shortened: dict[str, list[str]] = defaultdict(list)
        for name in sorted(self.all, key=lambda name: (-len(name), name)):
            if not name.isascii():
                self._other_script[name[0]].append(name)
            if _NEAR_MISS_LETTERS <= len(name) <= NAME_LENGTH:
                for shortened in _shortenings(name.casefold()):
                    self._by_shortened[shortened].append(name)

    def near_miss(self, word: str) -> str | None:
        """The name that differs from the word by letter case and at most one slip."""
        if len(word) > NAME_LENGTH + 1:
            return None
        folded = word.casefold()
        candidates = (name for each in _shortenings(folded) for name in self._by_shortened.get(each, ()))
        return next((name for name in candidates if _one_slip_apart(folded, name.casefold())), None)

    def scan(self, text: str) -> Iterator[Reference]:
        """Everything that reads as a reference, with those that name nothing and those escaped by `##`."""
        at = text.find("#")
        while at >= 0:
            reference = self._reference_at(text, at)
            if reference:
                yield reference
            at = text.find("#", reference.end if reference else at + 1)

    def references(self, value: Json) -> Iterator[Reference]:
        """The references at any depth of a value, with those that name nothing."""
        for text in strings_in(value):
            yield from (reference for reference in self.scan(text) if not reference.escaped)

    def escape(self, text: str) -> str:
        """Text that fills in to exactly this text."""
        cuts = [0, *(reference.start for reference in self.scan(text))]
        return "#".join(text[start:end] for start, end in zip(cuts, [*cuts[1:], len(text)], strict=True))

    def _reference_at(self, text: str, at: int) -> Reference | None:
        escaped = text[at - 1 : at] == "#" and at > 0
        if braced := _BRACED.match(text, at + 1):
            name, *fields = braced[1].strip().split(".")
            return Reference(name, tuple(fields), at, braced.end(), True, name in self.all, escaped)
        word = _matched(_ASCII_WORD, text, at + 1)
        longer = self._other_script.get(word[:1] or text[at + 1 : at + 2], ())
        name = next((name for name in longer if _starts_with_word(text, name, at + 1)), word)
        known = name in self.all
        if not (known or _EVIDENCE_ID.fullmatch(name) or (name and self.near_miss(name))):
            return None
        tail = _matched(_FIELDS, text, at + 1 + len(name))
        return Reference(name, tuple(tail.split(".")[1:]), at, at + 1 + len(name) + len(tail), False, known, escaped)

    def fill(self, value: Json, lookup: Lookup, render: Render | None = None) -> Json:
        """The value with its references replaced, in one pass."""
        if isinstance(value, list):
            return [self.fill(each, lookup, render) for each in value]
        if isinstance(value, dict):
            return {key: self.fill(each, lookup, render) for key, each in value.items()}
        if not isinstance(value, str) or "#" not in value:
            return value
        texts, values, done = [""], [], 0
        for reference in self.scan(value):
            if reference.escaped:
                texts[-1] += value[done : reference.start - 1]
                done = reference.start
                continue
            if not reference.known:
                raise StepError(f"#{reference.name} names nothing.")
            found, rest = _follow(reference, lookup(reference.name))
            texts[-1] += value[done : reference.start]
            values.append(found)
            texts.append(rest)
            done = reference.end
        texts[-1] += value[done:]
        whole = texts == ["", ""]
        values = [(None if whole else "") if each is ABSENT else each for each in values]
        if render and values:
            return render(texts, values)
        if whole:
            return values[0]
        if size_of(values, ARGUMENT_BYTES) > ARGUMENT_BYTES:
            raise StepError(f"The filled-in text is over the limit of {ARGUMENT_BYTES:,} characters.")
        return texts[0] + "".join(as_text(each) + text for each, text in zip(values, texts[1:], strict=True))


def strings_in(value: Json) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for each in value.values() if isinstance(value, dict) else value:
            yield from strings_in(each)


def _follow(reference: Reference, value: Json) -> tuple[Json, str]:
    """The value at the reference's fields, and what is left of them as plain text."""
    if value is ABSENT:
        return value, ""
    for depth, field in enumerate(reference.fields):
        if not isinstance(value, dict | list) and not reference.braced:
            return value, "." + ".".join(reference.fields[depth:])
        key = _key_of(value, field, exact=reference.braced)
        if key is None:
            reached = ".".join((reference.name, *reference.fields[:depth]))
            raise StepError(f'#{reached} has no "{field}": it is {quote(value)}.')
        value = value[int(key)] if isinstance(value, list) else value[key]
        if key != field:
            return value, ".".join((field[len(key) :], *reference.fields[depth + 1 :]))
    return value, ""


def _key_of(value: Json, field: str, *, exact: bool) -> str | None:
    """The key or index that the field starts with: Chinese text follows a field with no space between."""
    if isinstance(value, list):
        index = field if exact else _matched(_ASCII_WORD, field, 0)
        return index if index.isdecimal() and len(index) < 10 and int(index) < len(value) else None
    if not isinstance(value, dict):
        return None
    if field in value:
        return field
    return (
        None
        if exact
        else max((key for key in value if key and _starts_with_word(field, key, 0)), key=len, default=None)
    )


def _matched(pattern: re.Pattern[str], text: str, at: int) -> str:
    match = pattern.match(text, at)
    return match[0] if match else ""


def _starts_with_word(text: str, word: str, at: int) -> bool:
    """Whether the word stands there without cutting a run of ASCII letters or digits in two."""
    end = at + len(word)
    return text.startswith(word, at) and len(_matched(_ASCII_WORD, text[end - 1 : end + 1], 0)) < 2


def _shortenings(word: str) -> list[str]:
    return [word, *(word[:at] + word[at + 1 :] for at in range(len(word)))]


def _one_slip_apart(typed: str, name: str) -> bool:
    """Whether a letter is added, missing, wrong, or swapped with its neighbour."""
    at = next((at for at, pair in enumerate(zip(typed, name, strict=False)) if pair[0] != pair[1]), None)
    if at is None:
        return abs(len(typed) - len(name)) <= 1
    typed, name = typed[at:], name[at:]
    return typed[1:] in (name, name[1:]) or typed == name[1:] or typed[1::-1] + typed[2:] == name
