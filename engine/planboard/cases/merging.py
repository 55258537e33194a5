"""Imported cases among those that a plan has: which are new, and which correct one."""

from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import TypeAlias

from ..plan.values import Json, as_text
from .columns import with_value
from .model import Written, digest, part
from .turns import messages_of

Paths: TypeAlias = Collection[tuple[str, ...]]
"""The places in a case that a sheet has columns for."""

_ALIKE = 0.7
_COMPARED_CHARACTERS = 500


@dataclass(frozen=True)
class Merged:
    cases: list[Written]
    added: int
    updated: list[tuple[Written, Written]]
    """Each as it was, and as it is now."""
    unchanged: int


def merge(held: Sequence[Written], rows: Sequence[Written], paths: Paths | None, *, update: bool = True) -> Merged:
    """A corrected case keeps its place, and all that lies outside `paths`. With None for them, it is replaced whole."""
    pairs: dict[int, int] = {}
    """Each row's case, by index."""

    def pair_by(key: Callable[[Written], str | None], allows: Callable[[Written, Written], bool] | None = None) -> None:
        free: dict[str | None, deque[int]] = defaultdict(deque)
        for at in sorted(set(range(len(held))) - set(pairs.values())):
            free[key(held[at])].append(at)
        for at, row in enumerate(rows):
            found = free[value] if at not in pairs and (value := key(row)) else None
            if found and (allows is None or allows(held[found[0]], row)):
                pairs[at] = found.popleft()

    pair_by(lambda case: digest(case if paths is None else [_at(case, path) for path in paths]))
    if update:
        pair_by(lambda case: _name(case) and digest([_name(case), _given(case)]))
        pair_by(_name)
        pair_by(lambda case: digest(_given(case)), lambda case, row: not (_name(case) and _name(row)))
        pairs |= {
            row: case for row, case in _in_one_place(pairs, len(rows), len(held)) if _is_alike(held[case], rows[row])
        }
    cases, updated = list(held), []
    for row, at in sorted(pairs.items()):
        cases[at] = rows[row] if paths is None else _corrected(held[at], rows[row], paths)
        updated += [(held[at], cases[at])] * (digest(cases[at]) != digest(held[at]))
    added = [row for at, row in enumerate(rows) if at not in pairs]
    return Merged([*cases, *added], len(added), updated, len(pairs) - len(updated))


def _in_one_place(pairs: dict[int, int], rows: int, cases: int) -> Iterator[tuple[int, int]]:
    """The rows and cases that are left over, and that stand side by side next to a pair."""
    free_rows, free_cases = set(range(rows)) - pairs.keys(), set(range(cases)) - set(pairs.values())
    for step in (1, -1):
        for row, case in sorted(pairs.items()):
            while (row := row + step) in free_rows and (case := case + step) in free_cases:
                free_rows.remove(row)
                free_cases.remove(case)
                yield row, case


def _is_alike(case: Written, row: Written) -> bool:
    """Whether only the name was corrected, or a little of the inputs where no name tells the two apart."""
    if _name(case) and _name(row):
        return _given(case) == _given(row)
    before, after = (" ".join(map(as_text, _given(each).values()))[:_COMPARED_CHARACTERS] for each in (case, row))
    return SequenceMatcher(None, before, after, autojunk=False).ratio() >= _ALIKE


def _given(case: Written) -> dict[str, Json]:
    """Its inputs, and a conversation's messages."""
    return part(case, "inputs") | {str(at): message for at, message in enumerate(messages_of(case))}


def _name(case: Written) -> str | None:
    return None if case.get("name") is None else " ".join(as_text(case["name"]).split()).casefold()


def _at(case: Written, path: tuple[str, ...]) -> Json:
    return (part(case, path[0]) if len(path) > 1 else case).get(path[-1])


def _corrected(case: Written, row: Written, paths: Paths) -> Written:
    for path in paths:
        if digest(value := _at(row, path)) != digest(_at(case, path)):
            case = with_value(case, path, value)
    return case
