"""Where two texts differ, in few words."""

import re
from difflib import SequenceMatcher
from itertools import takewhile
from typing import NamedTuple, TypeAlias

# Chinese and Japanese have no spaces, so each of their characters is a word.
_WORD = re.compile(r"[^\W\u3040-\u9fff]{1,40}|\s+|.", re.DOTALL)
_MOST_MATCHED = 1500
"""Matching takes quadratic time, so beyond this many words from the first change all counts as changed."""


class Piece(NamedTuple):
    text: str
    is_changed: bool


Excerpt: TypeAlias = list[Piece]


def changed_words(before: str, after: str, width: int) -> tuple[Excerpt, Excerpt]:
    """Each text in about `width` characters: its changes, with a little of what stands around them."""
    fits = max(len(before), len(after)) <= width
    runs = _runs(_WORD.findall(before), _WORD.findall(after))
    left: Excerpt = []
    right: Excerpt = []
    room = width
    for at, (old, new) in enumerate(runs):
        if room <= 0:
            return [*left, Piece("…", False)], [*right, Piece("…", False)]
        is_changed = old != new
        if not fits and is_changed:
            old, new = (_start(each, max(room, width // 2)) for each in (old, new))
        elif not fits:
            around = width // 4 if len(runs) > 1 else width
            old = new = _cut(old, around * (at > 0 or len(runs) == 1), around * (at < len(runs) - 1))
        room -= 0 if fits else max(len(old), len(new))
        left += [Piece(old, is_changed)] if old else []
        right += [Piece(new, is_changed)] if new else []
    return left, right


def text_of(excerpt: Excerpt, opening: str = "", closing: str = "") -> str:
    return "".join(opening + text + closing if is_changed else text for text, is_changed in excerpt)


def _runs(old: list[str], new: list[str]) -> list[tuple[str, str]]:
    """Both texts in stretches that are the same and that differ, by turns."""
    start = _shared(old, new)
    end = _shared(old[start:][::-1], new[start:][::-1])
    was, now = old[start : len(old) - end], new[start : len(new) - end]
    matcher = SequenceMatcher(None, was[:_MOST_MATCHED], now[:_MOST_MATCHED])
    stretches = [
        (old[:start], new[:start]),
        *((was[a:b], now[c:d]) for _, a, b, c, d in matcher.get_opcodes()),
        (was[_MOST_MATCHED:], now[_MOST_MATCHED:]),
        (old[len(old) - end :], new[len(new) - end :]),
    ]
    return [("".join(left), "".join(right)) for left, right in stretches if left or right]


def _shared(old: list[str], new: list[str]) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(old, new, strict=False)))


def _start(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[:width]}…"


def _cut(text: str, head: int, tail: int) -> str:
    """It keeps about that many characters at each end, in whole words where there are spaces."""
    if len(text) <= head + tail + 1:
        return text
    start, end = text[:head], text[len(text) - tail :]
    return f"{start.rpartition(' ')[0] or start}…{end.partition(' ')[2] or end}"
