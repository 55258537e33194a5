"""Numbered JSON texts, in which a stretch may be a copy of an earlier one.

A copy is written as `NUMBER,START,END` between two control characters, which JSON always escapes. So a text with no
copies is stored as it is.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from typing import NamedTuple

MARK = "\x1f"


class Copy(NamedTuple):
    """A stretch of a text as it reads with its own copies filled in."""

    number: int
    start: int
    end: int

    @property
    def size(self) -> int:
        return self.end - self.start

    def part(self, start: int, end: int) -> "Copy":
        return Copy(self.number, self.start + start, self.start + end)


class Pieces:
    """One text."""

    def __init__(self, body: str = "") -> None:
        self.size = 0
        self._starts: list[int] = []
        self._pieces: list[str | Copy] = []
        for index, part in enumerate(body.split(MARK)):
            self.add(Copy(*map(int, part.split(","))) if index % 2 else part)

    def add(self, piece: str | Copy) -> None:
        if piece:
            self._starts.append(self.size)
            self._pieces.append(piece)
            self.size += len(piece) if isinstance(piece, str) else piece.size

    def within(self, start: int, end: int) -> Iterator[tuple[int, int, int, str | Copy]]:
        """Each piece that the stretch touches, after where the piece starts, and the ends of what is touched."""
        for index in range(max(bisect_right(self._starts, start) - 1, 0), bisect_right(self._starts, end - 1)):
            at, following = self._starts[index], self._starts[index + 1 : index + 2]
            yield at, max(at, start), min(end, self.size, *following), self._pieces[index]

    @property
    def body(self) -> str:
        return "".join(
            each if isinstance(each, str) else f"{MARK}{each.number},{each.start},{each.end}{MARK}"
            for each in self._pieces
        )


class Texts(dict[int, Pieces]):
    """The texts that have been needed so far. `fetch` gives the body of any other."""

    def __init__(self, fetch: Callable[[int], str]) -> None:
        self._fetch = fetch
        self._joined: dict[Copy, str] = {}

    def __missing__(self, number: int) -> Pieces:
        return self.setdefault(number, Pieces(self._fetch(number)))

    def whole(self, number: int) -> str:
        return self.read(Copy(number, 0, self[number].size))

    def read(self, copy: Copy, *, recurs: bool = False) -> str:
        """What `recurs` is kept, since each lap of a growing value names nearly the same copies as the lap before."""
        if copy in self._joined:
            return self._joined[copy]
        parts = [
            piece[start - at : end - at]
            if isinstance(piece, str)
            else self.read(piece.part(start - at, end - at), recurs=end - start == piece.size)
            for at, start, end, piece in self[copy.number].within(copy.start, copy.end)
        ]
        text = "".join(parts)
        if recurs and len(parts) > 1:
            self._joined[copy] = text
        return text

    def shallow(self, copy: Copy) -> Iterator[Copy]:
        """The same stretch, as copies of which none is mostly one other copy.

        Each step from a copy to one within it then halves the length. So a value that has been handed on or has grown
        a thousand times is read in about ten steps, not a thousand.
        """
        if not copy.size:
            return
        middle = copy.start + copy.size // 2
        at, _, end, piece = next(self[copy.number].within(middle, copy.end))
        start = max(at, copy.start)
        if isinstance(piece, str) or 2 * (end - start) <= copy.size:
            yield copy
            return
        yield from self.shallow(copy._replace(end=start))
        yield from self.shallow(piece.part(start - at, end - at))
        yield from self.shallow(copy._replace(start=end))
