"""`#name` references: finding them in text, and filling them in."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import filterfalse
from typing import Final, Literal, TypeAlias

from .errors import StepError
from .keywords import ALL
from .limits import ARGUMENT_BYTES, NAME_LENGTH
from .parts import follow, narrowed, parts_end
from .values import Json, in_text, size_of, structured

ABSENT: Final = object()
"""What a lookup gives, under `join: any`, for a step that is not done."""

Lookup: TypeAlias = Callable[[str], Json]
"""Gives a name's value, which may be `Sourced`, or ABSENT."""
Render: TypeAlias = Callable[[list[str], list[Json]], Json]
"""Joins the texts around some references with their values. There is one text more than there are values."""

_ASCII_WORD = re.compile(r"[A-Za-z0-9_]*")
_SIGN = re.compile("[#＃]")
_BRACED = re.compile(r"[{｛]([^{}｛｝#\n]*)[}｝]")
_BRACED_NAME = re.compile(rf"(?:(?!{ALL}(?:$|[.\[]))[^.\[])*")
_BRACED_ALL = re.compile(rf"(?<!\.){ALL}(?=$|[.\[])")
_BARE_ALL = re.compile(rf"{ALL}(?![A-Za-z0-9_]|[.-][A-Za-z])")
"""Not the start of a mail address, as in `#user@all-hands.org`."""
_BROKEN_JSON = re.compile(r"""\s*(?:```|\{\s*["']|\[\s*["'{\[])""")
_EVIDENCE_ID = re.compile(r"E[0-9]+")
_NUMBERED = re.compile(r"([^\W\d]*?[^\W\x00-\x7f]_?)(?:[0-9]+|[一二三四五六七八九十]+)")
"""A name in another script that is one of a series, such as 步骤3. Its stem comes first."""
_NEAR_MISS_LETTERS = 4
_LOOK_AHEAD = 1_000
"""A key with a space in it, and the parts after that, go on past where a reference seems to end."""


@dataclass(frozen=True)
class Sourced:
    """A value whose source changes how it is read: an input's text has no parts, and a model's reply is untidy."""

    value: Json
    source: Literal["input", "model"]


@dataclass(frozen=True)
class Reference:
    """`text[start:end]` is the reference as written, with its `#` and its parts."""

    name: str
    path: str
    """What follows the name as written, such as `.rows[0]` or `@all[-1]`."""
    start: int
    end: int
    braced: bool = False
    known: bool = True
    escaped: bool = False

    @property
    def all_at(self) -> int | None:
        """Where `@all` stands in the path, if the reference reads every lap."""
        found = _BRACED_ALL.search(self.path) if ALL in self.path else None
        return found.start() if found else None

    @property
    def key(self) -> str:
        """What is looked up for it: `name`, or `name@all`."""
        return self.name if self.all_at is None else self.name + ALL


class Names:
    """The names that text may refer to at one place in a plan."""

    def __init__(self, names: Iterable[str]) -> None:
        self.all = frozenset(names)
        self._other_script: dict[str, list[str]] = defaultdict(list)
        for name in _longest_first(filterfalse(str.isascii, self.all)):
            if not (plain := narrowed(name)).isascii():
                self._other_script[plain[0]].append(plain)

    # Each group has all the names around it, so what only an undeclared word needs is made once one is met.
    @cached_property
    def _by_narrowed(self) -> dict[str, str]:
        return {narrowed(name): name for name in sorted(self.all, reverse=True)}

    @cached_property
    def _stems(self) -> set[str]:
        return {match[1] for name in self._by_narrowed if (match := _NUMBERED.match(name))}

    @cached_property
    def _by_shortened(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for name in _longest_first(each for each in self.all if _NEAR_MISS_LETTERS <= len(each) <= NAME_LENGTH):
            for shortened in _shortenings(narrowed(name).casefold()):
                found[shortened].append(name)
        return found

    def near_miss(self, word: str) -> str | None:
        """The name that differs from the word by letter case and at most one slip."""
        if len(word) > NAME_LENGTH + 1:
            return None
        folded = narrowed(word).casefold()
        candidates = (name for each in _shortenings(folded) for name in self._by_shortened.get(each, ()))
        return next((name for name in candidates if one_slip_apart(folded, narrowed(name).casefold())), None)

    def scan(self, text: str) -> Iterator[Reference]:
        """Everything that reads as a reference, with those that name nothing and those escaped by `##`."""
        at = 0
        while sign := _SIGN.search(text, at):
            reference = self._reference_at(text, sign.start())
            if reference:
                yield reference
            at = reference.end if reference else sign.end()

    def sole(self, value: Json) -> Reference | None:
        """The reference that is all of this text, if one is."""
        found = next(self.references(value), None) if isinstance(value, str) else None
        return found if found and (found.start, found.end) == (0, len(value)) else None

    def references(self, value: Json) -> Iterator[Reference]:
        """The references at any depth of a value, with those that name nothing."""
        for text in strings_in(value):
            yield from (reference for reference in self.scan(text) if not reference.escaped)

    def escape(self, text: str) -> str:
        """Text that fills in to exactly this text."""
        cuts = [0, *(reference.start for reference in self.scan(text))]
        return "#".join(text[start:end] for start, end in zip(cuts, [*cuts[1:], len(text)], strict=True))

    def _reference_at(self, text: str, at: int) -> Reference | None:
        escaped = at > 0 and text[at - 1] == "#"
        if braced := _BRACED.match(text, at + 1):
            inside = braced[1].strip()
            name = self._declared(_matched(_BRACED_NAME, inside, 0))
            return Reference(name, inside[len(name) :], at, braced.end(), True, name in self.all, escaped)
        name = self._name_at(text, at + 1)
        known = name in self.all
        numbered = None if known else _NUMBERED.match(narrowed(text[at + 1 : at + 1 + NAME_LENGTH]))
        if numbered and numbered[1] in self._stems:
            name = numbered[0]
        elif not (known or _EVIDENCE_ID.fullmatch(narrowed(name)) or (name and self.near_miss(name))):
            return None
        every_lap = _BARE_ALL.match(text, at + 1 + len(name))
        end = parts_end(text, every_lap.end() if every_lap else at + 1 + len(name))
        return Reference(name, text[at + 1 + len(name) : end], at, end, False, known, escaped)

    def _name_at(self, text: str, at: int) -> str:
        """The declared name that stands there, or else the word."""
        typed = text[at : at + NAME_LENGTH + 2]
        ahead = narrowed(typed)
        word = _matched(_ASCII_WORD, ahead, 0)
        longer = self._other_script.get(ahead[:1], ())
        length = len(next((name for name in longer if _starts_with_word(ahead, name)), word))
        name, half_width = self._declared(typed[:length]), _matched(_ASCII_WORD, typed, 0)
        return half_width if name not in self.all and half_width in self.all else name

    def _declared(self, typed: str) -> str:
        """A name is the same in full-width letters, which an input method for Chinese or Japanese may type."""
        return typed if typed in self.all else self._by_narrowed.get(narrowed(typed), typed)

    def read(self, text: str, lookup: Lookup) -> Json:
        """What one reference alone stands for, as in `of`. No piece of it is text, and a `Sourced` value stays one."""
        if not (reference := self.sole(text)) or not reference.known:
            return self.fill(text, lookup)
        found = lookup(reference.key)
        if found is ABSENT:
            return None
        value = _whole(reference, unsourced(found))
        return Sourced(value, found.source) if isinstance(found, Sourced) else value

    def fill(self, value: Json, lookup: Lookup, render: Render | None = None) -> Json:
        """The value with its references replaced, in one pass."""
        if isinstance(value, list):
            return [self.fill(each, lookup, render) for each in value]
        if isinstance(value, dict):
            return {key: self.fill(each, lookup, render) for key, each in value.items()}
        if not isinstance(value, str) or not has_sign(value):
            return value
        texts, values, done = [""], [], 0
        for reference in self.scan(value):
            if reference.escaped:
                texts[-1] += value[done : reference.start - 1]
                done = reference.start
                continue
            if not reference.known:
                raise StepError(f"#{reference.name} names nothing.")
            texts[-1] += value[done : reference.start]
            found, done = _follow(reference, value, lookup(reference.key))
            values.append(found)
            texts.append("")
        texts[-1] += value[done:]
        whole = texts == ["", ""]
        values = [(None if whole else "") if each is ABSENT else each for each in values]
        if render and values:
            return render(texts, values)
        if whole:
            return values[0]
        if size_of(values, ARGUMENT_BYTES) > ARGUMENT_BYTES:
            raise StepError(f"The filled-in text is over the limit of {ARGUMENT_BYTES:,} characters.")
        return texts[0] + "".join(in_text(each) + text for each, text in zip(values, texts[1:], strict=True))


def strings_in(value: Json) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for each in value.values() if isinstance(value, dict) else value:
            yield from strings_in(each)


def has_sign(text: str) -> bool:
    """Whether the text could hold a reference."""
    return "#" in text or "＃" in text


def unsourced(value: Json) -> Json:
    return value.value if isinstance(value, Sourced) else value


def _follow(reference: Reference, text: str, found: Json) -> tuple[Json, int]:
    """The value at the reference's parts, and where the plain text goes on."""
    if found is ABSENT:
        return found, reference.end
    if reference.braced or reference.all_at:
        return _whole(reference, unsourced(found)), reference.end
    at = reference.end - len(reference.path.removeprefix(ALL))
    if text[at : at + 1] not in (".", "．", "[", "［") or _is_plain_input(found):
        return unsourced(found), at
    followed = follow(reference.key, unsourced(found), text[at : reference.end + _LOOK_AHEAD], whole=False)
    return followed.value, at + followed.end


def _whole(reference: Reference, value: Json) -> Json:
    """The value at all of the reference's parts. Those before `@all` are parts of each lap's output."""
    name, path, at = reference.name, reference.path, reference.all_at
    if at is not None:
        value = [follow(name, each, path[:at], whole=True).value for each in value] if at else value
        name, path = name + path[: at + len(ALL)], path[at + len(ALL) :]
    return follow(name, value, path, whole=True).value


def _is_plain_input(found: Json) -> bool:
    is_text = isinstance(found, Sourced) and found.source == "input" and isinstance(found.value, str)
    return is_text and isinstance(structured(found.value), str) and not _BROKEN_JSON.match(found.value)


def _matched(pattern: re.Pattern[str], text: str, at: int) -> str:
    match = pattern.match(text, at)
    return match[0] if match else ""


def _starts_with_word(text: str, word: str) -> bool:
    """Whether the word stands there without cutting a run of ASCII letters or digits in two."""
    end = len(word)
    return text.startswith(word) and len(_matched(_ASCII_WORD, text[end - 1 : end + 1], 0)) < 2


def _longest_first(names: Iterable[str]) -> list[str]:
    return sorted(names, key=lambda name: (-len(name), name))


def _shortenings(word: str) -> list[str]:
    return [word, *(word[:at] + word[at + 1 :] for at in range(len(word)))]


def one_slip_apart(typed: str, name: str) -> bool:
    """Whether a letter is added, missing, wrong, or swapped with its neighbour."""
    at = next((at for at, pair in enumerate(zip(typed, name, strict=False)) if pair[0] != pair[1]), None)
    if at is None:
        return abs(len(typed) - len(name)) <= 1
    typed, name = typed[at:], name[at:]
    return typed[1:] in (name, name[1:]) or typed == name[1:] or typed[1::-1] + typed[2:] == name
