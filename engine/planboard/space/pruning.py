"""A preview of what a rule would remove, and removing just that."""

import shutil
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

from ..plan.errors import InputError
from ..plan.problems import did_you_mean
from ..plan.values import quote
from ..run.host.reviews import reviews_folder
from ..run.host.runner import Runner
from ..store.debug_setup import read_setup
from ..store.plans import PlanStore
from ..store.removal import ALL_TABLES, RunGroup, remove_unchanged
from .entries import EntryKind, PruneRule, SpaceEntry
from .survey import SpaceSurvey, size_on_disk

_RUNS_AT_ONCE, _BYTES_AT_ONCE = 200, 8_000_000


@dataclass(frozen=True)
class Selection:
    going: list[SpaceEntry]
    files: dict[str, int]
    """The size of each file that goes with them."""

    @property
    def size(self) -> int:
        return sum(each.size for each in self.going) + sum(self.files.values())


@dataclass(frozen=True)
class PrunePreview(Selection):
    rule: PruneRule
    staying: Counter[tuple[EntryKind, str]]
    """How many that the rule names must stay, by kind and reason."""


@dataclass(frozen=True)
class Pruned(Selection):
    spared: list[SpaceEntry]
    """Those that changed, or came to be needed, after the preview."""
    size_before: int
    size_after: int


def total_size(runner: Runner) -> int:
    """Of the workspace's `.planboard/` and its database."""
    return size_on_disk(runner.workspace.state) + runner.journal.database.size_elsewhere()


def preview_prune(runner: Runner, rule: PruneRule) -> PrunePreview:
    """It removes nothing. Raises InputError for a plan of which nothing is stored."""
    survey = SpaceSurvey(runner)
    if rule.plan is not None and all(each.plan != rule.plan for each in survey.entries):
        advice = did_you_mean(Path(rule.plan).stem, {each.plan for each in survey.entries if each.plan})
        raise InputError(f"Nothing is stored for a plan named {quote(rule.plan)}.{advice}")
    going, staying = rule.divide(survey.entries)
    reasons = Counter((entry.kind, reason) for entry, reason in staying)
    return PrunePreview(going, survey.files_of(going, alone=True), rule, reasons)


def prune(runner: Runner, preview: PrunePreview) -> Pruned:
    """Remove what the preview showed, as far as it is unchanged and the rule still lets it go."""
    size_before, survey = total_size(runner), SpaceSurvey(runner, measure=False)
    fresh = {each.key: each for each in preview.rule.divide(survey.entries)[0]}
    going = [each for each in preview.going if (now := fresh.get(each.key)) and _is_same(each, now)]
    # A folder goes first, so a prune that is killed leaves ordinary runs, and never results without their runs.
    going = [each for each in going if each.path is None or _remove_path(runner, each)]
    left = set(_remove_runs(runner, going))
    _empty_bin(runner)
    runner.journal.database.reclaim(ALL_TABLES)
    gone = {each.key: each for each in going if each.path or left.isdisjoint(each.groups)}
    spared = [each for each in preview.going if each.key not in gone]
    files = survey.files_of(gone.values(), alone=True)
    return Pruned(list(gone.values()), files, spared, size_before, total_size(runner))


def _is_same(then: SpaceEntry, now: SpaceEntry) -> bool:
    return then.time == now.time and set(then.groups) == set(now.groups)


def _remove_path(runner: Runner, entry: SpaceEntry) -> bool:
    """A folder goes in one move, to a bin that is emptied afterwards. False if it has gone elsewhere."""
    assert entry.path
    with PlanStore(runner.workspace).changing():
        if not entry.path.exists():
            return False
        if entry.path.is_dir():
            (bin_ := runner.workspace.state / "pruned").mkdir(exist_ok=True)
            entry.path.rename(bin_ / uuid4().hex)
        else:
            entry.path.unlink()
    return True


def _empty_bin(runner: Runner) -> None:
    """With what an earlier prune left there when it was killed."""
    for folder in (runner.workspace.state / "pruned").glob("*"):
        for file in (folder / "debug.json", folder / "versions" / "debug.json"):
            if holder := read_setup(file).holder:
                runner.files.keep(holder, [])
        shutil.rmtree(folder, ignore_errors=True)


def _remove_runs(runner: Runner, entries: list[SpaceEntry]) -> list[RunGroup]:
    """Gives those that stay. An original that comes before its fork can go only in a later pass."""
    sizes = {group: entry.size // len(entry.groups) for entry in entries for group in entry.groups}
    while sizes:
        left = [group for part in _parts(sizes) for group in _remove_part(runner, part)]
        if len(left) == len(sizes):
            break
        sizes = {group: sizes[group] for group in left}
    return list(sizes)


def _parts(sizes: dict[RunGroup, int]) -> Iterator[list[RunGroup]]:
    part, runs, total = list[RunGroup](), 0, 0
    for group, size in sizes.items():
        part.append(group)
        runs, total = runs + len(group.runs), total + size
        if runs >= _RUNS_AT_ONCE or total >= _BYTES_AT_ONCE:
            yield part
            part, runs, total = [], 0, 0
    if part:
        yield part


def _remove_part(runner: Runner, part: list[RunGroup]) -> list[RunGroup]:
    began = time.monotonic()
    left = remove_unchanged(runner.journal.database, part)
    # SQLite's lock is not fair, so the runs of other processes get as much time as this took.
    time.sleep(min(time.monotonic() - began, 0.2))
    if (runner.workspace.state / "reviews").is_dir():
        for run in (run for group in set(part) - set(left) for run in group.runs):
            shutil.rmtree(reviews_folder(runner.workspace, run.id), ignore_errors=True)
    return left
