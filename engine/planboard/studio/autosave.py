"""Keeps one editor's text on disk: in the plan's file if it may go there, and else as a draft."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Literal, TypeAlias

from ..plan.errors import InputError, StorageError
from ..store.plans import NO_FILE, Conflict, PlanStore, Stored
from ..store.versions import Draft, Reason, revision_of

Status: TypeAlias = Literal["saved", "draft", "conflict", "unsaved"]


@dataclass(frozen=True)
class Clash:
    """Two texts of one plan. `theirs` is None if the file is gone."""

    mine: str
    theirs: str | None


class Autosave:
    def __init__(self, store: PlanStore, name: str) -> None:
        self.store = store
        self.name = name
        self.base = NO_FILE
        """The revision that the editor's text grew from."""
        self.disk: Stored | None = None
        """The file as it was last seen."""
        self.draft: Draft | None = None
        self.is_draft_found = False
        """The draft was not typed here, and another tab may still show it."""
        self._owner = revision_of(store.author) if store.author else ""
        self.error: str | None = None
        """Why the last write failed."""

    @property
    def disk_revision(self) -> str:
        return self.disk.revision if self.disk else NO_FILE

    @property
    def clashes(self) -> bool:
        return self.base != self.disk_revision

    @property
    def status(self) -> Status:
        return "conflict" if self.clashes else "unsaved" if self.error else "draft" if self.draft else "saved"

    def open(self) -> str:
        """The text to begin with: a draft that was left behind, unless it is another person's, or else the file's."""
        self.disk = self.store.find(self.name)
        with suppress(StorageError):  # `load` says why
            for draft in self.store.drafts(self.name):
                if self.disk and draft.text == self.disk.text:
                    self.store.swap_draft(self.name, draft, None)
                elif self.draft is None and (not self._owner or draft.owner in ("", self._owner)):
                    self.draft = draft
        if self.draft is None:
            return self.load()
        self._keep_disk()
        self.base, self.is_draft_found = self.draft.base, True
        return self.draft.text

    def load(self) -> str:
        """The file's text."""
        self.disk = self.store.read(self.name)
        self.base, self.draft, self.is_draft_found = self.disk.revision, None, False
        self._keep_disk()
        return self.disk.text

    def look(self) -> bool:
        """Looks at the disk. True if it holds a newer text, and nothing here would be lost by loading that."""
        if not self.store.exists(self.name):
            self.name = self.store.renamed_to(self.name) or self.name
        try:
            self.disk = self.store.find(self.name)
        except InputError:
            return False  # another program is in mid-write, or wrote no text; a save will say so
        if self.disk is None or self.error:
            return False
        # A draft that has gone was mended or settled in another tab.
        return not self.store.has_draft(self.name, self.draft) if self.draft else self.clashes

    def put(self, text: str, *, readable: bool, reason: Reason = "edited") -> None:
        """Saves the text. If it is unreadable, clashes or cannot be saved, it is kept as a draft."""
        self.error = None
        try:
            if self.is_draft_found and self.draft and self.draft.text != text:
                self.store.keep_version(self.name, self.draft.text, "set aside")
            if readable:
                self.disk = self.store.save(self.name, text, self.base, reason)
        except Conflict as conflict:
            self.disk = conflict.theirs
        except (InputError, StorageError) as error:
            self.error = str(error)
        if self.disk and self.disk.text == text:
            self.base, draft = self.disk.revision, None
        else:
            draft = Draft(text, self.base, self._owner)
        if draft and self.draft and (draft.text, draft.base) == (self.draft.text, self.draft.base):
            return
        try:
            if draft != self.draft:
                self.store.swap_draft(self.name, self.draft, draft)
                self.draft, self.is_draft_found = draft, False
        except StorageError as error:
            self.error = str(error)

    def set_aside(self, text: str) -> None:
        """Ends the draft, and keeps its text among the versions."""
        self.store.keep_version(self.name, text, "set aside")
        self.store.swap_draft(self.name, self.draft, None)
        self.draft = None

    def _keep_disk(self) -> None:
        self.error = None
        try:
            if self.disk:
                self.store.keep_version(self.name, self.disk.text, "outside")
        except StorageError as error:
            self.error = str(error)  # a plan in a read-only folder can still be looked at
