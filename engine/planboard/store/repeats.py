"""Finds the long stretches of a text that have come before, in it or in an earlier one.

New text is indexed at every 64th character. So 64 look-ups in a row, a *probe*, find any indexed text that covers them,
however it has moved. Probes thin out while they find nothing, since a match is followed back to its start anyway.
"""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice
from typing import NamedTuple

from .copies import Copy, Pieces, Texts

_GRAM = 64
_SHORTEST = 256
_HEAD = 512
"""How much of a copy is indexed again, so that the latest and longest form of a growing value is found."""
_MOST_SOURCES = 3
_NEEDLE = 2_000
_SEARCHED_TO_PACKED = 16
_WHOLE_TEXTS, _WHOLE_CHARACTERS = 4, 500_000
"""The latest texts stay whole until they are over both."""
_MOST_INDEXED = 1_000_000
_PLACES = 2**40
"""A place is one integer, for the index's size: the text's number times this, plus the offset."""


class _Match(NamedTuple):
    start: int
    copy: Copy

    @property
    def end(self) -> int:
        return self.start + self.copy.size


class Repeats:
    def __init__(self, fetch: Callable[[int], str]) -> None:
        self._fetch = fetch
        self._texts = Texts(fetch)
        self._index: dict[int, int] = {}
        self._recent: dict[int, int] = {}
        """The index of the stretch at hand. Here a gram's first place counts, from which a match goes furthest."""
        self._latest: dict[int, str] = {}
        """The last few texts, whole."""
        self._may_search = 0

    def learn(self, number: int, body: str) -> None:
        """Take in a text that is stored already."""
        self._make_room()
        pieces, follows_copy = self._texts.setdefault(number, Pieces(body)), False
        for at, _, end, piece in pieces.within(0, pieces.size):
            if isinstance(piece, str):
                self._note(number, at, piece)
            elif not follows_copy:
                self._note(number, at, self._texts.read(Copy(number, at, min(at + _HEAD, end))))
            follows_copy = isinstance(piece, Copy)
        self._settle()

    def pack(self, number: int, text: str, stretches: Iterable[tuple[int, int]]) -> str:
        """The body to store. Only those stretches are looked at, and found again later."""
        self._make_room()
        pieces = self._texts[number] = Pieces()
        self._latest[number] = text
        while len(self._latest) > _WHOLE_TEXTS and sum(map(len, self._latest.values())) > _WHOLE_CHARACTERS:
            del self._latest[next(iter(self._latest))]
        for start, end in stretches:
            self._may_search = _SEARCHED_TO_PACKED * (end - start)
            at = noted = since = max(start, pieces.size)
            while at + 2 * _GRAM <= end:
                self._note(number, noted, text[noted : at + _GRAM])
                noted = at
                if match := self._match(number, at, end):
                    pieces.add(text[pieces.size : match.start])
                    for copy in list(self._texts.shallow(match.copy)):
                        pieces.add(copy)
                    self._note(number, match.start, text[match.start : min(match.start + _HEAD, match.end)])
                    at = noted = since = match.end
                else:
                    at += max(_SHORTEST, (at - since) // 4)
            self._note(number, noted, text[noted:end])
            self._settle()
        pieces.add(text[pieces.size :])
        return pieces.body

    def _match(self, number: int, at: int, end: int) -> _Match | None:
        best = self._probe(number, at, end)
        if best.start < at - _HEAD + 2 * _GRAM and best.end < end - _HEAD:
            best = max(best, self._probe(number, best.start, end), key=_size)
        return best if _size(best) >= _SHORTEST else None

    def _probe(self, number: int, at: int, end: int) -> _Match:
        """The longest match in the newest few texts that have a gram from here."""
        text, best = self._latest[number], _Match(at, Copy(number, 0, 0))
        grams = {hash(text[each : each + _GRAM]): each for each in reversed(range(at, at + _GRAM))}
        hits = [(index[key], grams[key]) for index in (self._recent, self._index) for key in index.keys() & grams]
        firsts = {place // _PLACES: (here, place % _PLACES) for place, here in sorted(hits, reverse=True)}
        for source, (here, there) in islice(firsts.items(), _MOST_SOURCES):
            match, needle_end = self._extend(number, here, source, there), at + min(_NEEDLE, (end - at) // 2)
            # Among lines that are nearly alike, a gram is no sign of the right one.
            if match.end < needle_end and (there := self._search(source, text[at:needle_end], number)) >= 0:
                match = self._extend(number, at, source, there)
            best = max(best, match, key=_size)
            if best.end >= end - _HEAD:
                break
        return best

    def _search(self, source: int, needle: str, number: int) -> int:
        if source == number or (size := self._texts[source].size) > self._may_search:
            return -1
        self._may_search -= size
        return self._read(source, 0, size).find(needle)

    def _extend(self, number: int, here: int, source: int, there: int) -> _Match:
        """Only what is compared here is copied, so two grams with one hash do no harm."""
        text, read = self._latest[number], partial(self._read, source)
        most_back, most_ahead = min(here - self._texts[number].size, there), len(text) - here
        room = max(here - there, 0) if source == number else len(text)  # a copy must not reach into itself
        if source != number:
            most_ahead = min(most_ahead, self._texts[source].size - there)
        back = _agreed(min(most_back, room), lambda a, b: (text[here - b : here - a], read(there - b, there - a)), -1)
        most_ahead = min(most_ahead, room - back)
        ahead = _agreed(most_ahead, lambda a, b: (text[here + a : here + b], read(there + a, there + b)), +1)
        return _Match(here - back, Copy(source, there - back, there + ahead))

    def _read(self, source: int, start: int, end: int) -> str:
        whole = self._latest.get(source)
        return self._texts.read(Copy(source, start, end)) if whole is None else whole[start:end]

    def _note(self, number: int, start: int, part: str) -> None:
        first = number * _PLACES + start
        for at in range(-start % _GRAM, len(part) - _GRAM + 1, _GRAM):
            self._recent.setdefault(hash(part[at : at + _GRAM]), first + at)

    def _settle(self) -> None:
        self._index |= self._recent
        self._recent = {}

    def _make_room(self) -> None:
        if len(self._index) > _MOST_INDEXED:
            self._index, self._texts = {}, Texts(self._fetch)


def _size(match: _Match) -> int:
    return match.copy.size


def _agreed(most: int, parts: Callable[[int, int], tuple[str, str]], direction: int) -> int:
    """How far two texts agree, forward or backward. `parts` gives both of them between two distances."""
    done = 0
    while done < most:
        ours, theirs = parts(done, further := min(most, 8 * done + 1024))
        if ours != theirs:
            while len(ours) > 1:
                half = len(ours) // 2
                near, far = (slice(half), slice(half, None)) if direction > 0 else (slice(-half, None), slice(-half))
                if (first := ours[near]) == (second := theirs[near]):
                    done, ours, theirs = done + half, ours[far], theirs[far]
                else:
                    ours, theirs = first, second
            return done
        done = further
    return done
