"""One open plan: its text, document and problems, with undo, autosave and conflicts."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

from ..formats import planfile
from ..formats.opened import PLAN_FILE, Opened
from ..formats.opening import checked, open_text
from ..formats.yaml.comments import write_with_comments
from ..plan.edits import apply_edit, collide
from ..plan.errors import InputError
from ..plan.model import Document, added_steps
from ..plan.problems import Edit, Problem, errors_in
from ..plan.signature import Catalog
from ..plan.structure import Structure
from ..store.plans import PlanStore, encode
from ..store.versions import Reason, Version, revision_of
from .autosave import Autosave, Clash, Status
from .rewoo_view import take_rewoo

UNDO_STEPS = 1000

Epoch: TypeAlias = int | str | None
"""Which plan a page showed: by number, or by its text if the page had it from an earlier server."""


@dataclass(frozen=True)
class _Texts:
    typed: str
    readable: str
    """The last text that could be read, which the canvas shows."""
    is_from_elsewhere: bool = field(default=False, compare=False)


@dataclass
class _Past:
    """The plan as a page still shows it, until it hears of a change on disk."""

    base: str
    text: str
    document: Document


class Editor:
    """Every change saves itself. A change that is refused raises InputError, and leaves all as it was."""

    _texts: _Texts

    def __init__(self, store: PlanStore, name: str, catalog_getter: Callable[[], Catalog]) -> None:
        self._store = store
        self._get_catalog = catalog_getter
        self._file = Autosave(store, name)
        self._undo: deque[_Texts] = deque(maxlen=UNDO_STEPS)
        self._redo: list[_Texts] = []
        self._pasts: list[_Past] = []
        """By epoch."""
        self.changes = 0
        """Rises whenever anything that is shown may have changed."""
        self._load()

    @property
    def name(self) -> str:
        return self._file.name

    @property
    def text(self) -> str:
        return self._texts.typed

    @property
    def plan_text(self) -> str:
        """The text, if it is a plan file that can be read. Other dialects have no lines worth keeping."""
        return self.text if self.readable and self._opened.dialect == PLAN_FILE else ""

    @property
    def readable(self) -> bool:
        return self._opened.readable

    @property
    def problems(self) -> list[Problem]:
        return self._opened.problems

    @property
    def status(self) -> Status:
        return self._file.status

    @property
    def save_error(self) -> str | None:
        return self._file.error

    @property
    def conflict(self) -> Clash | None:
        return Clash(self.text, self._file.disk.text if self._file.disk else None) if self._file.clashes else None

    @property
    def epoch(self) -> int:
        """Rises each time that the text is replaced by one from the disk."""
        return len(self._pasts)

    @property
    def can_undo(self) -> bool:
        return bool(self._undo)

    @property
    def can_redo(self) -> bool:
        return bool(self._redo)

    def runnable(self) -> Document:
        """The document, if nothing in it or in its text is an error."""
        if errors := errors_in(self.problems):
            raise InputError(f"The plan cannot run yet. Line {errors[0].line}: {errors[0].message}")
        return self.document

    def apply(self, edit: Edit, epoch: Epoch = None) -> None:
        """An edit that was made in an earlier epoch is a conflict if it would replace what has changed since."""
        self._require_readable()
        catalog = self._get_catalog()
        if past := self._past(epoch):
            with suppress(InputError):  # it may still fit the present plan
                seen, past.document = past.document, apply_edit(past.document, edit, catalog)
                if collide(seen, past.document, self.document):
                    self.set_text(planfile.write(past.document, over=past.text), epoch)
                    return
        self._set_document(apply_edit(self.document, edit, catalog), catalog)

    def paste(self, edit: Edit, source: str, ids: list[str]) -> None:
        """An edit that adds the steps `ids` of the text `source`. They keep their comments."""
        self._require_readable()
        catalog = self._get_catalog()
        document = apply_edit(self.document, edit, catalog)
        origins = dict(zip(added_steps(self.document, document), ids, strict=False))
        self._take_written(write_with_comments(document, source, origins, over=self.plan_text), catalog)

    def set_text(self, text: str, epoch: Epoch = None) -> None:
        """Takes typed text as it is. If it was typed in an earlier epoch, the result is a conflict."""
        encode(text)
        if text != self.text and (past := self._past(epoch)):
            self._file.base = past.base
        self._change(text, open_text(text, self._get_catalog()))

    def discard_draft(self) -> None:
        """Goes back from text with a syntax error to the last that could be read."""
        self.set_text(self._texts.readable)

    def set_rewoo(self, text: str, epoch: Epoch = None) -> list[Problem]:
        """Takes the steps from ReWOO text. If some of it cannot be read, it changes nothing and says why."""
        self._require_readable()
        catalog, past = self._get_catalog(), self._past(epoch)
        document, errors = take_rewoo(past.document if past else self.document, text, catalog)
        if past and document != past.document:
            self.set_text(planfile.write(document, over=past.text), epoch)
        elif not past and not errors:
            self._set_document(document, catalog)
        return errors

    def undo(self, epoch: Epoch = None) -> bool:
        """True if it took back what another tab or program did, which it does only once the page has shown that."""
        if self._past(epoch):
            raise InputError("The plan has just been changed elsewhere, so nothing was undone.")
        if not self._undo:
            return False
        self._redo.append(self._texts)
        self._go_to(self._undo.pop())
        return self._redo[-1].is_from_elsewhere

    def redo(self) -> None:
        if self._redo:
            self._undo.append(self._texts)
            self._go_to(self._redo.pop())

    def versions(self, most: int | None = None) -> list[Version]:
        return self._store.versions(self.name, most)

    def restore(self, number: int) -> None:
        text = self._store.version(self.name, number).text
        self._change(text, open_text(text, self._get_catalog()), "restored")

    def rename(self, to: str) -> None:
        self._file.name = self._store.rename(self.name, to)
        self.changes += 1

    def refresh(self) -> bool:
        """Takes up a change on disk or in the tools, and tries a failed save again. True if anything changed."""
        before = (self.changes, self._file.disk_revision, self.save_error)
        base = self._file.base
        if self._file.look():
            self._take_from_disk(base)
        elif self.save_error:
            self._file.put(self.text, readable=self.readable)
        if self._tools_now() != self._tools:
            self._show(self._texts)
        changed = before != (self.changes, self._file.disk_revision, self.save_error)
        self.changes += changed
        return changed

    def resolve(self, choice: Literal["mine", "theirs", "both"]) -> str | None:
        """Ends a conflict. The side not chosen stays among the versions; `both` names the new plan that holds mine."""
        if choice not in ("mine", "theirs", "both"):
            raise InputError("Choose mine, theirs or both.")
        file, copy = self._file, None
        if not file.clashes:
            return None
        if choice == "mine" or (choice == "both" and file.disk is None):
            file.base = file.disk_revision
            file.put(self.text, readable=self.readable or file.disk is None, reason="chosen")
            self.changes += 1
            return None
        if file.disk is None:
            raise InputError("The file is gone, so there is no other text to take. Keep yours, or close the plan.")
        if choice == "both":
            copy = self._store.copy(self.name, f"{self.name} (mine)", self.text).name
        self._store.keep_version(self.name, self.text, "set aside")
        file.drop_draft()
        self._take_from_disk(file.base)
        return copy

    def _load(self) -> None:
        catalog = self._get_catalog()
        text = self._file.load()
        opened = open_text(text, catalog)
        earlier = [] if opened.readable else [version.text for version in self.versions()]
        if self._file.disk and not opened.readable:
            earlier.insert(0, self._file.disk.text)
        readable = next((each for each in earlier if open_text(each, catalog).readable), "")
        self._show(_Texts(text, text if opened.readable else readable), opened)
        if self._file.draft:
            self._file.put(text, readable=opened.readable)

    def _take_from_disk(self, base: str) -> None:
        before = self._texts
        past = _Past(base, before.readable if self._opened.dialect == PLAN_FILE else "", self.document)
        self._load()
        if self._texts != before:
            self._texts = replace(self._texts, is_from_elsewhere=True)
            self._pasts.append(past)
            self._undo.append(before)
            self._redo.clear()

    def _past(self, epoch: Epoch) -> _Past | None:
        """In a conflict the text is the page's own already, so nothing is stale."""
        if epoch is None or self._file.clashes:
            return None
        if isinstance(epoch, int):
            return self._pasts[epoch] if 0 <= epoch < self.epoch else None
        if epoch.splitlines() == self.text.splitlines():
            return None
        seen = open_text(epoch, self._get_catalog())
        return _Past(revision_of(epoch), epoch if seen.dialect == PLAN_FILE else "", seen.document)

    def _require_readable(self) -> None:
        if not self.readable:
            raise InputError(f"The text has an error on line {self.problems[0].line}. Mend it or undo it first.")

    def _set_document(self, document: Document, catalog: Catalog) -> None:
        self._take_written(planfile.write(document, over=self.plan_text), catalog)

    def _take_written(self, text: str, catalog: Catalog) -> None:
        encode(text)
        self._change(text, checked(planfile.read(text), catalog))

    def _change(self, text: str, opened: Opened, reason: Reason = "edited") -> None:
        if text != self.text:
            self._undo.append(self._texts)
            self._redo.clear()
            self._go_to(_Texts(text, text if opened.readable else self._texts.readable), opened, reason)

    def _go_to(self, texts: _Texts, opened: Opened | None = None, reason: Reason = "edited") -> None:
        self._show(texts, opened)
        self._file.put(self.text, readable=self.readable, reason=reason)

    def _show(self, texts: _Texts, opened: Opened | None = None) -> None:
        catalog = self._get_catalog()
        self._texts = texts
        self._opened: Opened = opened or open_text(texts.typed, catalog)
        shown = self._opened if self.readable else open_text(texts.readable, catalog)
        self.document: Document = shown.document
        self.structure: Structure | None = shown.structure
        self._tools = self._tools_now()
        self.changes += 1

    def _tools_now(self) -> object:
        """All that the problems depend on besides the text."""
        catalog = self._get_catalog()
        lacks_a_tool = any(problem.code == "unknown-tool" for problem in self.problems)
        return list(catalog), lacks_a_tool and catalog.faults()
