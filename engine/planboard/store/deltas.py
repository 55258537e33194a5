"""A text as pieces of an earlier one, and back."""

from collections.abc import Iterator
from typing import TypeAlias

Piece: TypeAlias = str | list[int]
"""New text, or the start and end of a stretch of the earlier text."""

_SHORTEST_COPY = 32
_MOST_SEARCHES = 24


def pieces_of(text: str, earlier: str) -> list[Piece]:
    """It finds long stretches wherever they have moved to, in a few passes over the texts."""
    head = _shared(text, 0, earlier, 0, len(text))
    tail = _shared(text, len(text), earlier, len(earlier), head - len(text))
    copies = [(0, head, 0), (len(text) - tail, len(text), len(earlier) - tail)]
    gaps = [(head, len(text) - tail)]
    for _ in range(_MOST_SEARCHES):
        start, end = widest = max(gaps, key=lambda gap: gap[1] - gap[0])
        if end - start < 2 * _SHORTEST_COPY:
            break
        gaps.remove(widest)
        # A long probe, so that text which repeats itself is not matched at the wrong place.
        left, right = start + (end - start) // 4, end - (end - start) // 4
        if (found := earlier.find(text[left:right])) < 0:
            gaps += [(start, middle := (start + end) // 2), (middle, end)]
            continue
        back = _shared(text, left, earlier, found, -left)
        ahead = _shared(text, left, earlier, found, len(text) - left)
        copies.append((first := left - back, last := left + ahead, found - back))
        cut = [part for a, b in [*gaps, widest] for part in ((a, min(b, first)), (max(a, last), b))]
        gaps = [(0, 0), *(gap for gap in cut if gap[0] < gap[1])]
    return list(_in_order(text, copies))


def text_of(pieces: list[Piece], earlier: str) -> str:
    return "".join(piece if isinstance(piece, str) else earlier[piece[0] : piece[1]] for piece in pieces)


def _in_order(text: str, copies: list[tuple[int, int, int]]) -> Iterator[Piece]:
    done = 0
    for start, end, source in sorted(copies):
        if end - (first := max(start, done)) >= _SHORTEST_COPY:
            yield from filter(None, [text[done:first]])
            yield [source + first - start, source + end - start]
            done = end
    yield from filter(None, [text[done:]])


def _shared(text: str, at: int, other: str, other_at: int, most: int) -> int:
    """How far the two agree from those places on, or for a negative `most` backward."""
    low, high = 0, min(most, len(other) - other_at) if most >= 0 else min(-most, other_at)
    while low < high:
        size = (low + high + 1) // 2
        first, last = (low, size) if most >= 0 else (-size, -low)
        if text[at + first : at + last] == other[other_at + first : other_at + last]:
            low = size
        else:
            high = size - 1
    return low
