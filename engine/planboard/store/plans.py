"""The workspace's plan files. No call here loses a text: it is saved, refused or kept as a version."""

import os
import shutil
import time
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

from ..formats.opening import read_text
from ..plan import limits
from ..plan.errors import InputError, StorageError
from ..plan.values import quote
from .files import replacing, write_atomically
from .former_names import FormerNames
from .locks import WorkspaceLock
from .plan_list import ListedPlan, list_of
from .plan_names import CASES, SUFFIXES, can_name_a_plan, folded, free_name, safe_name
from .versions import Draft, Reason, Version, VersionStore, revision_of
from .workspace import Workspace

EMPTY_PLAN = "steps: []\n"
NO_FILE = "none"
"""The revision of a plan that does not exist."""


@dataclass(frozen=True)
class Stored:
    name: str
    text: str
    revision: str
    modified: float


@dataclass(frozen=True)
class Deleted:
    id: str
    name: str
    time: float


class Conflict(StorageError):
    """The file is no longer the one that a save was based on. `theirs` is None if it is gone."""

    def __init__(self, name: str, theirs: Stored | None) -> None:
        super().__init__(f"{quote(name)} was {'changed' if theirs else 'removed'} elsewhere, so it was not saved.")
        self.theirs = theirs


def encode(text: str) -> bytes:
    """The bytes to save. Raises InputError for a text that could not be opened again."""
    try:
        data = text.encode()
    except UnicodeEncodeError as error:
        raise InputError("The text holds half of a character, such as a cut emoji. Remove it.") from error
    if len(data) > limits.FILE_BYTES:
        raise InputError(f"The plan would be over the limit of {limits.FILE_BYTES:,} bytes. Split it.")
    if b"\0" in data:
        raise InputError("The text holds an invisible control character (U+0000). Remove it.")
    return data


class PlanStore:
    """Safe to use from several threads and processes at once. `author` is who its versions are by."""

    def __init__(self, workspace: Workspace, author: str | None = None) -> None:
        self.author = author
        self._writer = uuid4().hex  # so that a burst of edits never takes the place of another tab's version
        self._folder = workspace.plans
        self._list = list_of(workspace.plans)
        self._histories = workspace.state / "versions"
        self._bin = workspace.state / "deleted"
        self._former = FormerNames(workspace.state / "renamed.json")
        self._lock = WorkspaceLock(workspace, "plans")

    def names(self) -> list[str]:
        """Of two files that differ only in their suffix, the second is named with its suffix."""
        return list(self._list.files(self.path))

    def listed(self) -> list[ListedPlan]:
        """The plans in the order of `names`. What has been read from a file lasts for as long as it is unchanged."""
        return self._list.plans(self.path)

    def path(self, name: str) -> Path:
        """The plan's file, or where it would be."""
        if not can_name_a_plan(name):
            raise InputError(f"{quote(name)} cannot be a plan's name.")
        suffixes = (*SUFFIXES, "") if name.endswith(SUFFIXES) else SUFFIXES
        files = [self._folder / (name + suffix) for suffix in suffixes]
        return next((file for file in files if file.is_file()), files[0])

    def cases_path(self, name: str) -> Path:
        return self.path(name).with_name(f"{name}{CASES}.yaml")

    def debug_path(self, name: str) -> Path:
        """Where its breakpoints and pins are. Among its versions, they follow a rename and a deletion."""
        return self._history(name).folder / "debug.json"

    def batches_path(self, name: str) -> Path:
        """Where the results of its cases are."""
        return self._history(name).folder / "batches"

    def planning_path(self, name: str) -> Path:
        """Where the planner's requests wait for the plan's first run."""
        return self._history(name).folder / "planning.json"

    def consent_path(self, name: str) -> Path:
        """Where it is recorded what text from outside has brought into the plan, and what a person has allowed."""
        return self._history(name).folder / "consent.json"

    def inner_path(self, file: str) -> Path | None:
        """The file that a `plan` step names, by its present or a former name. None unless it lies in `plans/`."""
        return self._named_file(file) or (self.path(name) if (name := self.renamed_to(file)) else None)

    def renamed_to(self, file: str) -> str | None:
        """The present name of the plan that had this name or file, unless another plan has it now."""
        names, old = self._former.read(), file.removeprefix("plans/")
        new = names.get(old) or (names.get(Path(old).stem) if old.endswith(SUFFIXES) and "/" not in old else None)
        return new if new and self.exists(new) and not self._named_file(file) else None

    def _named_file(self, file: str) -> Path | None:
        folder = self._folder.resolve()
        with suppress(OSError, ValueError):
            paths = ((folder / f"{file.removeprefix('plans/')}{suffix}").resolve() for suffix in ("", *SUFFIXES))
            return next((path for path in paths if path.is_file() and path.is_relative_to(folder)), None)
        return None

    def name_of(self, file: str) -> str | None:
        """The name of the plan that a `plan` step names, if it is one that is listed."""
        path = self.inner_path(file)
        names = [path.stem, path.name] if path else []
        return next((name for name in names if self.exists(name) and self.path(name).resolve() == path), None)

    def exists(self, name: str) -> bool:
        return can_name_a_plan(name) and self.path(name).is_file()

    def owns(self, file: Path) -> bool:
        """Whether the file is the plan of its name, and not a namesake outside `plans/`."""
        return self.exists(file.stem) and self.path(file.stem).resolve() == file.resolve()

    def find(self, name: str) -> Stored | None:
        file = self.path(name)
        try:
            modified, text = file.stat().st_mtime, read_text(file)
        except (OSError, InputError) as error:
            if not os.path.isfile(file):
                return None
            raise InputError(f"{file.name} cannot be opened. {error}") from error
        return Stored(name, text, revision_of(text), modified)

    def read(self, name: str) -> Stored:
        if stored := self.find(name):
            return stored
        raise InputError(f"There is no plan named {quote(name)}.")

    def create(self, wanted: str, text: str = "") -> Stored:
        """A new plan, under the safe and free name that is nearest to the one wanted."""
        with self.changing():
            name = self._free(safe_name(wanted) or "Untitled")
            self._set_aside_history(name)
            self._former.forget(name)
            return self.save(name, text or EMPTY_PLAN, NO_FILE, reason="created")

    def save(self, name: str, text: str, revision: str, reason: Reason = "edited") -> Stored:
        """Replaces the file if it is still at that revision, and raises Conflict if not."""
        data = encode(text)
        with self.changing():
            found = self._at_revision(name, revision, text)
            if found and found.text == text:
                return found
            history = self._history(name)
            if found:
                history.record(found.text, "outside")
            history.record(text, reason, self.author, self._writer)
            with replacing(self.path(name), data):
                # Other programs do not take our lock, so look again at the last moment.
                self._at_revision(name, revision, text)
            return Stored(name, text, revision_of(text), time.time())

    def rename(self, name: str, to: str) -> str:
        """The new name. The plan's cases and versions follow it."""
        with self.changing():
            file, new = self._existing(name), safe_name(to)
            if not new:
                raise InputError(f"{quote(to)} cannot be a plan's name. Use some letters or digits.")
            if (folded(new) != folded(name) and self._free(new) != new) or (new != name and new in self.names()):
                raise InputError(f"The name {quote(new)} is taken. Choose another.")
            if new != name:
                self._move_in(new, file, self.cases_path(name), self._history(name).folder)
                self._former.add(name, new)
            return new

    def duplicate(self, name: str) -> Stored:
        with self.changing():
            return self.copy(name, f"{name} copy", self.read(name).text)

    def copy(self, name: str, wanted: str, text: str) -> Stored:
        """A new plan with this text, and that plan's cases and consent."""
        with self.changing():
            made = self.create(wanted, text)
            for path_of in (self.cases_path, self.consent_path):
                if path_of(name).is_file():
                    write_atomically(path_of(made.name), path_of(name).read_bytes())
            return made

    def delete(self, name: str) -> Deleted:
        """Moves the plan, its cases and its versions to where `bring_back` finds them."""
        with self.changing():
            file, cases = self._existing(name), self.cases_path(name)
            folder = self._bin / str(time.time_ns())
            (folder / "plan").mkdir(parents=True)
            shutil.move(file, folder / "plan" / file.name)
            _move_any(cases, folder / "cases.yaml")
            _move_any(self._history(name).folder, folder / "versions")
            self._former.forget(name)
            return Deleted(folder.name, name, int(folder.name) / 1e9)

    def deleted(self) -> list[Deleted]:
        """Newest first."""
        found = {file.parents[1].name: file.stem for file in self._bin.glob("*/plan/[!.]*")}
        return [Deleted(id, found[id], int(id) / 1e9) for id in sorted(found, reverse=True) if id.isdecimal()]

    def bring_back(self, deleted_id: str) -> str:
        """The name that the plan now has, which is its old one if that is still free."""
        with self.changing():
            if deleted_id not in [each.id for each in self.deleted()]:
                raise InputError("That plan is no longer among the deleted ones.")
            folder = self._bin / deleted_id
            file = next(folder.glob("plan/[!.]*"))
            name = self._free(file.stem)
            self._move_in(name, file, folder / "cases.yaml", folder / "versions")
            shutil.rmtree(folder)
            return name

    def versions(self, name: str, most: int | None = None) -> list[Version]:
        """Newest first. Each is a file to read, and a plan may have thousands."""
        return self._history(name).versions(most)

    def version(self, name: str, number: int) -> Version:
        if version := self._history(name).version(number):
            return version
        raise InputError(f"{quote(name)} has no version {number}.")

    def keep_version(self, name: str, text: str, reason: Reason) -> None:
        """Adds a version without saving it, such as the side of a conflict that was not chosen."""
        with self.changing():
            self._history(name).record(text, reason, None if reason == "outside" else self.author)

    def drafts(self, name: str) -> list[Draft]:
        """The texts that wait to be mended or chosen, newest first."""
        with self.changing():
            return self._history(name).drafts()

    def has_draft(self, name: str, draft: Draft) -> bool:
        return self._history(name).has(draft)

    def swap_draft(self, name: str, old: Draft | None, new: Draft | None) -> None:
        with self.changing():
            if new:
                self._history(name).keep(new)
            if old and old != new:
                self._history(name).drop(old)

    def _at_revision(self, name: str, revision: str, text: str) -> Stored | None:
        found = self.find(name)
        if (found.revision if found else NO_FILE) not in (revision, revision_of(text)):
            raise Conflict(name, found)
        return found

    def _existing(self, name: str) -> Path:
        if not self.exists(name):
            raise InputError(f"There is no plan named {quote(name)}.")
        return self.path(name)

    def _free(self, name: str) -> str:
        """A name that no plan and no file of cases has."""
        return free_name(name, (file.stem.removesuffix(CASES) for file in self._folder.glob("*.*")))

    def _history(self, name: str) -> VersionStore:
        self.path(name)  # refuses a name that would lead elsewhere
        return VersionStore(self._histories / name)

    def _set_aside_history(self, name: str) -> None:
        """The next plan of that name must not inherit the drafts and pins of one that another program removed."""
        if (folder := self._history(name).folder).exists():
            folder.rename(folder.with_name(f".{time.time_ns()}"))

    def _move_in(self, name: str, file: Path, cases: Path, history: Path) -> None:
        target = self._history(name).folder
        if not (history.exists() and target.exists() and target.samefile(history)):
            self._set_aside_history(name)
        self._folder.mkdir(exist_ok=True)
        shutil.move(file, self._folder / (name + file.suffix))
        _move_any(cases, self.cases_path(name))
        _move_any(history, target)

    def changing(self) -> AbstractContextManager[None]:
        return self._lock.held(f"The plans in {self._folder} cannot be changed")


def _move_any(source: Path, target: Path) -> None:
    if source.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(source, target)
