"""Tracing the arguments of a call back to the values that they were taken from, so as to write them as references."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple, TypeAlias

from .parts import UNSPACED
from .references import Names
from .spelling import as_number
from .values import Json, as_text, identical, structured

_MOST_PARTS = 20_000
_PLAIN_KEY = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_DIGITS = 4
"""A number with fewer, such as a count or a rank, turns up anywhere by chance."""
_YEARS = range(1900, 2101)


class Pointer(NamedTuple):
    name: str
    path: str = ""


Pieces: TypeAlias = list[str | Pointer]
"""Text as plain stretches and references."""


@dataclass(frozen=True)
class Sighting:
    """A value that a model had seen when it wrote a call."""

    link: Pointer
    value: Json
    given: Json = None
    """The arguments of the call that gave it. What an output only repeats of them did not come from it."""
    is_in_task: bool = False
    """Whether the task itself names it, which makes a match far likelier to be meant."""


@dataclass(frozen=True)
class _Candidate:
    link: Pointer
    value: Json
    text: str
    key: str
    is_in_task: bool


class Tracer:
    """Of several origins that hold a value, the earliest counts."""

    def __init__(self, origins: Sequence[Sighting], fixed_text: str) -> None:
        """`fixed_text` is the task's own wording, from which the model could take a value as well."""
        self._parts: dict[str, list[_Candidate]] = {}
        for origin in origins:
            repeated = f"{fixed_text}\n{as_text(origin.given)}" if not origin.is_in_task else ""
            for link, key, value in islice(_parts_of(origin.link, "", origin.value), _MOST_PARTS):
                text = as_text(value).strip()
                if text and value not in (None, [], {}) and not isinstance(value, bool) and not _find(text, repeated):
                    self._parts.setdefault(text, []).append(_Candidate(link, value, text, key, origin.is_in_task))

    def whole(self, value: Json, key: str) -> Pointer | None:
        """Where all of an argument, or of a field called `key`, comes from."""
        text = as_text(value).strip()
        parts = [each for each in self._parts.get(text, ()) if _stands_for(each.value, value)]
        named = [each for each in parts if key and each.key.casefold() == key.casefold()]
        if len(named) == 1 or (named and _is_unique(text)):
            return named[0].link
        if not parts or not (_is_telling(text) or (parts[0].is_in_task and len(text) > 1 and text.isalpha())):
            return None
        return parts[0].link if _is_unique(text) or _is_only(parts) else None

    def within(self, text: str) -> Pieces:
        """The text, with each stretch of it that plainly comes from an origin as a link."""
        pieces: Pieces = [text]
        for found in sorted((each for each in self._parts if each in text), key=len, reverse=True):
            first = self._parts[found][0]
            is_common_word = found.isalpha() and found.islower() and not first.is_in_task
            if _is_telling(found) and not is_common_word and (_is_unique(found) or _is_only(self._parts[found])):
                pieces = [part for piece in pieces for part in _cut(piece, found, first.link)]
        return pieces


def split(text: str, names: Names) -> Pieces:
    """Text as a plan spells it."""
    pieces: Pieces = []
    done = 0
    for each in names.scan(text):
        if each.escaped:
            pieces.append(text[done : each.start - 1])
            done = each.start
        elif each.known:
            pieces += [text[done : each.start], Pointer(each.name, each.path)]
            done = each.end
    return _joined([*pieces, text[done:]])


def spell(pieces: Pieces, names: Names, sign: str) -> str:
    """The reverse of `split`. A `#` right before a reference would escape it, so the name `sign` stands for that."""
    written = ""
    for piece in reversed(_joined(pieces)):
        if isinstance(piece, str):
            plain = piece.rstrip("#") if written else piece
            written = names.escape(plain) + f"#{{{sign}}}" * (len(piece) - len(plain)) + written
            continue
        bare = f"#{piece.name}{piece.path}"
        read = next(names.scan(bare + written), None)
        is_clear = read and (read.name, read.end) == (piece.name, len(bare)) and not re.match(r"[\[［．]|\.\S", written)
        written = (bare if is_clear else f"#{{{bare[1:]}}}") + written
    return written


def relinked(pieces: Pieces, meanings: Mapping[str, Pieces]) -> Pieces:
    """With each link as what its name now stands for."""
    found: Pieces = []
    for piece in pieces:
        meant = [piece] if isinstance(piece, str) else meanings[piece.name]
        if isinstance(piece, Pointer) and len(meant) == 1 and isinstance(meant[0], Pointer):
            found.append(Pointer(meant[0].name, meant[0].path + piece.path))
        else:
            found += [*meant, piece.path] if isinstance(piece, Pointer) else meant
    return _joined(found)


def _joined(pieces: Pieces) -> Pieces:
    joined: Pieces = []
    for piece in filter(None, pieces):
        if isinstance(piece, str) and joined and isinstance(joined[-1], str):
            joined[-1] += piece
        else:
            joined.append(piece)
    return joined


def _parts_of(link: Pointer, key: str, value: Json) -> Iterator[tuple[Pointer, str, Json]]:
    yield link, key, value
    held = structured(value)
    if isinstance(held, list):
        for at, each in enumerate(held):
            yield from _parts_of(Pointer(link.name, f"{link.path}.{at}"), "", each)
    elif isinstance(held, dict):
        for name, each in held.items():
            if _PLAIN_KEY.fullmatch(name):
                yield from _parts_of(Pointer(link.name, f"{link.path}.{name}"), name, each)
            elif not re.search(r'["#＃{}｛｝\n]', name):
                yield from _parts_of(Pointer(link.name, f'{link.path}["{name}"]'), name, each)


def _stands_for(part: Json, argument: Json) -> bool:
    """A tool reads a number or JSON from text, but one that takes text may refuse anything else."""
    return isinstance(part, str) or (not isinstance(argument, str) and identical(part, argument))


def _is_telling(text: str) -> bool:
    """Whether it is unlikely to stand in two places by chance."""
    if (number := as_number(text)) is None:
        return len(text) >= (2 if UNSPACED.search(text) else 4) and any(map(str.isalnum, text))
    digits = re.sub(r"\D", "", text)
    return len(digits.lstrip("0")) >= _DIGITS and len(digits.strip("0")) >= _DIGITS - 1 and number not in _YEARS


def _is_unique(text: str) -> bool:
    """Like an id or a sentence: wherever it stands, it is the same thing."""
    return _is_telling(text) and (len(text) >= 12 or any(map(str.isdigit, text)))


def _is_only(parts: list[_Candidate]) -> bool:
    return sum(each.link.name == parts[0].link.name for each in parts) == 1


def _find(needle: str, text: str) -> list[int]:
    """Where it stands in the text, other than inside a longer word, number or id."""
    if needle not in text:
        return []
    start = r"(?<![A-Za-z0-9_])(?<![A-Za-z0-9][-.@])(?<!\d,)" if needle[0].isascii() and needle[0].isalnum() else ""
    end = r"(?![A-Za-z0-9_]|[-.@][A-Za-z0-9]|,\d{3})" if needle[-1].isascii() and needle[-1].isalnum() else ""
    return [each.start() for each in re.finditer(start + re.escape(needle) + end, text)]


def _cut(piece: str | Pointer, found: str, link: Pointer) -> Pieces:
    if isinstance(piece, Pointer):
        return [piece]
    pieces: Pieces = []
    done = 0
    for start in _find(found, piece):
        pieces += [piece[done:start], link]
        done = start + len(found)
    return _joined([*pieces, piece[done:]])
