"""The things that take space, and the rule that says which of them go."""

import re
import time
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypeAlias, get_args

from ..plan.errors import InputError
from ..plan.values import quote
from ..store.removal import RunGroup

EntryKind: TypeAlias = Literal["runs", "conversations", "batches", "versions", "tool-versions", "deleted-plans"]
EntryKey: TypeAlias = tuple[EntryKind, str]

KINDS: tuple[EntryKind, ...] = get_args(EntryKind)
USUAL_KINDS = KINDS[:-1]
"""A deleted plan is the only copy of someone's work, so it goes only if its kind is named."""

_DAY = 24 * 3600
_UNITS = {
    "second": 1,
    "minute": 60,
    "hour": 3600,
    "day": _DAY,
    "week": 7 * _DAY,
    "month": 30 * _DAY,
    "year": 365 * _DAY,
}
_SHORT_UNITS = {"s": "second", "min": "minute", "h": "hour", "d": "day", "w": "week", "mo": "month", "y": "year"}
_AGE = re.compile(r"(?P<number>[0-9]{1,9}(\.[0-9]{1,2})?) *(?P<unit>[a-z]*)")
_COUNT = re.compile(r"[0-9]{1,12}|[1-9][0-9]{0,2}(,[0-9]{3}){1,3}")


@dataclass
class SpaceEntry:
    """What goes or stays as one: a run with its inner runs, a conversation or a batch with its runs, and so on."""

    kind: EntryKind
    id: str
    plan: str
    """For a tool's version, the tool's file."""
    label: str
    time: float
    """When it last changed."""
    size: int = 0
    """In bytes, without files, which others may hold too."""
    series: str = ""
    """A count applies to the entries of one kind, plan and series."""
    groups: list[RunGroup] = field(default_factory=list)
    path: Path | None = None
    holders: list[str] = field(default_factory=list)
    """The names under which it holds files."""
    stays: str | None = None
    """Why no rule removes it."""
    needs: dict[EntryKey, str] = field(default_factory=dict)
    """What stays for as long as this does, and why."""

    @property
    def key(self) -> EntryKey:
        return self.kind, self.id


@dataclass(frozen=True)
class PruneRule:
    """An entry goes only if each part that is given lets it."""

    kinds: tuple[EntryKind, ...]
    before: float | None
    keep: int | None
    plan: str | None

    @classmethod
    def typed(cls, kinds: Collection[str], age: str | None, keep: str | None, plan: str | None) -> "PruneRule":
        """Raises InputError."""
        for kind in kinds:
            if kind == "files":
                raise InputError("A file goes with the last run or pin that holds it. Prune the runs that hold it.")
            if kind == "pins":
                raise InputError("Pins are never pruned. Remove one in the Studio's Pins tab.")
            if kind not in KINDS:
                raise InputError(f"{quote(kind)} is nothing to prune. Choose among {', '.join(KINDS)}.")
        if not kinds:
            raise InputError("Choose what to prune.")
        if age is None and keep is None:
            raise InputError("Give an age, a count to keep, or both.")
        before = None if age is None else time.time() - _seconds(age)
        return cls(tuple(each for each in KINDS if each in kinds), before, None if keep is None else _count(keep), plan)

    def divide(self, entries: Collection[SpaceEntry]) -> tuple[list[SpaceEntry], list[tuple[SpaceEntry, str]]]:
        """Those that go, newest first, and those that the rule names but that must stay, each with why."""
        named = {each.key: each for each in self._named(entries)}
        reasons = {key: each.stays for key, each in named.items() if each.stays}
        staying = [each for each in entries if each.key not in named or each.stays]
        while staying:
            for key, reason in staying.pop().needs.items():
                if key in named and key not in reasons:
                    reasons[key] = reason
                    staying.append(named[key])
        going = [each for key, each in named.items() if key not in reasons]
        return going, [(named[key], reason) for key, reason in reasons.items()]

    def _named(self, entries: Collection[SpaceEntry]) -> Iterable[SpaceEntry]:
        newer = defaultdict[tuple[str, str, str], int](int)
        for entry in sorted(entries, key=lambda each: each.time, reverse=True):
            if entry.kind in self.kinds and self.plan in (None, entry.plan):
                newer[series := (entry.kind, entry.plan, entry.series)] += 1
                if newer[series] > (self.keep or 0) and (self.before is None or entry.time < self.before):
                    yield entry


def _seconds(age: str) -> float:
    match = _AGE.fullmatch(age.strip().lower())
    number, unit = (match["number"], match["unit"]) if match else ("", "?")
    if not unit:
        raise InputError(f"The age {quote(age)} needs a unit, as in {number}d for days or {number}h for hours.")
    if unit == "m":
        raise InputError(f"The age {quote(age)} could be minutes or months. Write {number}min or {number}mo.")
    if (seconds := _UNITS.get(_SHORT_UNITS.get(unit, unit.removesuffix("s")))) is None:
        raise InputError(f"{quote(age)} is no age. Write one such as 12h, 30d, 2w or 6mo.")
    if not float(number):
        raise InputError("An age must be more than 0. To remove all that can go, keep a count of 0 instead.")
    return float(number) * seconds


def _count(keep: str) -> int:
    if not _COUNT.fullmatch(keep.strip()):
        raise InputError(f"{quote(keep)} is no count to keep. Write a whole number, 0 or more.")
    return int(keep.replace(",", ""))
