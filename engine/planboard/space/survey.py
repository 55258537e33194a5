"""Listing all that a workspace has stored. It changes nothing."""

import json
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from ..cases.batch import SETUP, Batch
from ..plan.errors import StorageError
from ..plan.values import quote
from ..run.host.runner import Runner
from ..run.model.records import FINISHED
from ..store.database import Row
from ..store.debug_setup import read_setup
from ..store.removal import RunGroup, RunStamp, all_runs, run_sizes
from ..store.versions import VersionStore
from .entries import EntryKind, SpaceEntry

_STAYS = {"waiting": "waiting for a person", "paused": "paused", "queued": "queued"}
_UNDER_WAY = "under way"
_KEPT_VERSIONS = ((), ("set aside",), ("set aside", "outside"))
"""For each of these, the newest version with another reason stays: the last, the file's text, and the last save."""


class SpaceSurvey:
    def __init__(self, runner: Runner, *, measure: bool = True) -> None:
        """Runs are read before their turns and batches, so that a new one is never taken to stand alone."""
        self._runner, database, state = runner, runner.journal.database, runner.workspace.state
        conversations = database.query("SELECT id, plan, title, changes FROM conversations")
        rows = {row["id"]: row for row in all_runs(database)}
        sizes = run_sizes(database, list(rows)) if measure else Counter[str]()
        self.runs = self._run_entries(rows, sizes)
        """An entry for each run, whatever it is a part of."""
        self._loose = dict(self.runs)
        self._of_batch = defaultdict[str, list[str]](list)
        self._of_conversation = defaultdict[str, list[str]](list)
        for turn in database.query("SELECT run, conversation FROM turns"):
            self._of_conversation[turn["conversation"]].append(turn["run"])
        for run_id in self.runs:
            self._of_batch[rows[run_id]["batch"]].append(run_id)

        self._talks = defaultdict[str, list[SpaceEntry]](list)
        for row in conversations:
            self._talks[row["plan"]] += self._conversation(row)
        for run_ids in self._of_conversation.values():  # of conversations that have just begun
            self._take(run_ids)
        stored = [*self._plans(state), *self._tools(state)]
        self.entries = [*self._loose.values(), *(each for talks in self._talks.values() for each in talks), *stored]
        self._link_forks(rows.values())

        self.file_sizes: dict[str, int] = {}
        self._files_of = defaultdict[str, list[str]](list)
        self._holds = Counter[str]()
        for row in database.query("SELECT holder, file, size FROM file_holds JOIN files ON id = file"):
            self.file_sizes[row["file"]] = row["size"]
            self._files_of[row["holder"]].append(row["file"])
            self._holds[row["file"]] += 1

    def files_of(self, entries: Iterable[SpaceEntry], *, alone: bool = False) -> dict[str, int]:
        """The size of each file that they hold. With `alone`, of those that nothing else holds."""
        held = Counter(file for entry in entries for holder in entry.holders for file in self._files_of.get(holder, ()))
        return {file: self.file_sizes[file] for file, count in held.items() if not alone or count == self._holds[file]}

    def _run_entries(self, rows: dict[str, Row], sizes: Counter[str]) -> dict[str, SpaceEntry]:
        families = defaultdict[str, list[Row]](list)
        for row in rows.values():
            outer = row
            while outer["parent"] in rows:  # release 0.1.0 made runs for `plan` steps
                outer = rows[outer["parent"]]
            families[outer["id"]].append(row)
        entries = {}
        for run_id, family in families.items():
            row, ids = rows[run_id], [each["id"] for each in family]
            ended = json.loads(row["summary"])["ended"] or row["created"]
            entry = entries[run_id] = SpaceEntry(
                "runs", run_id, row["name"], f"run {run_id}", ended, sum(map(sizes.__getitem__, ids))
            )
            entry.groups, entry.holders = [RunGroup(tuple(map(RunStamp.of, family)))], ids
            entry.stays = next(filter(None, map(self._why_it_stays, family)), None)
        return entries

    def _why_it_stays(self, row: Row) -> str | None:
        runner = self._runner
        if runner.journal.leases.is_owned(row) or row["commands_sent"] > row["commands_done"]:
            return _STAYS["waiting"] if row["waits"] else _UNDER_WAY
        if row["status"] in FINISHED:
            return None
        if row["waits"]:
            return _STAYS["waiting"]
        is_queued = runner.queue is not None and runner.queue.holds(row["id"])
        if row["status"] in ("running", "interrupted") and not is_queued:
            return None  # its process has ended
        return _STAYS.get(row["status"], _STAYS["queued"])

    def _take(self, run_ids: Iterable[str]) -> list[SpaceEntry]:
        return [self._loose.pop(each) for each in run_ids if each in self._loose]

    def _conversation(self, row: Row) -> list[SpaceEntry]:
        if not (turns := self._take(self._of_conversation.pop(row["id"], ()))):
            return []
        last = max(turns, key=lambda each: each.time)
        entry = _with(
            SpaceEntry(
                "conversations",
                row["id"],
                last.plan,
                f"conversation {quote(row['title'], 40)}",
                last.time,
                series=row["plan"],
            ),
            turns,
        )
        runs = tuple(run for group in entry.groups for run in group.runs)
        entry.groups = [RunGroup(runs, (row["id"], row["changes"]))]
        return [entry]

    def _plans(self, state: Path) -> Iterator[SpaceEntry]:
        for folder in _folders(state / "versions"):
            if folder.name.startswith("."):
                yield from self._deleted(folder, folder, "")
            else:
                yield from _versions("versions", folder.name, folder)
                yield from self._batches(folder / "batches", folder.name)
        for folder in _folders(state / "deleted"):
            name = next((file.stem for file in folder.glob("plan/[!.]*")), "")
            yield from self._deleted(folder, folder / "versions", name)
        for folder in _folders(state / "batches"):
            yield from self._batches(folder, None)

    def _tools(self, state: Path) -> Iterator[SpaceEntry]:
        for folder in _folders(state / "tool-versions"):
            yield from _versions("tool-versions", f"tools/{folder.name}", folder)

    def _deleted(self, folder: Path, history: Path, name: str) -> Iterator[SpaceEntry]:
        if (nanoseconds := folder.name.removeprefix(".")).isdecimal():
            label = "deleted plan" if name else "versions of a plan that another program removed"
            entry = SpaceEntry("deleted-plans", folder.name, name, label, int(nanoseconds) / 1e9, size_on_disk(folder))
            entry.path, entry.series = folder, name or folder.name
            entry.holders = list(filter(None, [read_setup(history / "debug.json").holder]))
            runs = (run for each in _batch_ids(history / "batches") for run in self._take(self._of_batch[each]))
            yield _with(entry, [*runs, *self._talks.pop(f"deleted/{folder.name}", ())])

    def _batches(self, folder: Path, plan: str | None) -> Iterator[SpaceEntry]:
        """`plan` is None for the batches of a file outside `plans/`."""
        entries, compared = dict[str, SpaceEntry](), set()
        for batch in (Batch(folder / each) for each in _batch_ids(folder)):
            with suppress(ValueError):  # a folder that someone has put there
                entry = SpaceEntry(
                    "batches", str(batch.folder), plan or "", f"batch {batch.id}", batch.started, series=str(folder)
                )
                entry.path, entry.size = batch.folder, size_on_disk(batch.folder)
                entries[batch.id] = _with(entry, self._take(self._of_batch[batch.id]))
        for batch_id, entry in entries.items():
            with suppress(StorageError, FileNotFoundError, KeyError):  # it is damaged, or has just been deleted
                batch = Batch(folder / batch_id)
                status, variant, entry.plan = batch.status, batch.variant, plan or batch.name
                if status in ("running", "stopping"):
                    entry.stays = _UNDER_WAY
                elif status == "done" and variant.version is None and variant not in compared:
                    compared.add(variant)
                    entry.stays = entry.stays or "the baseline for the next batch"
                if first := entries.get(batch.beside or ""):
                    entry.needs[first.key] = first.needs[entry.key] = "side by side with a batch that stays"
        yield from entries.values()

    def _link_forks(self, rows: Iterable[Row]) -> None:
        """A fork that goes on without its original would call again what it should have reused."""
        within = {run.id: entry for entry in self.entries for group in entry.groups for run in group.runs}
        for row in rows:
            if row["status"] != "done" and row["id"] in within and row["fork_of"] in within:
                within[row["id"]].needs[within[row["fork_of"]].key] = "needed by a fork that is not done"


def pin_sizes(state: Path) -> Iterator[tuple[str, int]]:
    """Each pin's plan and bytes. A deleted plan's pins count with that plan."""
    for folder in _folders(state / "versions"):
        if not folder.name.startswith("."):
            yield from ((folder.name, len(json.dumps(pin.value))) for pin in read_setup(folder / "debug.json").pins)


def size_on_disk(folder: Path) -> int:
    size = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):  # it has just gone
                size += os.lstat(f"{parent}/{name}").st_size
    return size


def _with(entry: SpaceEntry, parts: list[SpaceEntry]) -> SpaceEntry:
    for part in parts:
        entry.size += part.size
        entry.groups += part.groups
        entry.holders += part.holders
        entry.stays = entry.stays or part.stays
    return entry


def _versions(kind: EntryKind, plan: str, folder: Path) -> Iterator[SpaceEntry]:
    versions = VersionStore(folder).versions()
    kept = {next((each.number for each in versions if each.reason not in other), None) for other in _KEPT_VERSIONS}
    for version in versions:
        path, label = folder / f"{version.number}.json", f"version {version.number}"
        with suppress(FileNotFoundError):
            entry = SpaceEntry(kind, str(path), plan, label, version.time, path.stat().st_size, path=path)
            entry.stays = "the current or last saved version" if version.number in kept else None
            yield entry


def _batch_ids(folder: Path) -> list[str]:
    """Newest first."""
    return sorted((file.parent.name for file in folder.glob(f"*/{SETUP}")), reverse=True)


def _folders(parent: Path) -> list[Path]:
    return [each for each in parent.glob("*") if each.is_dir() and not each.is_symlink()]
