"""One open plan: its text, document and problems, with undo, autosave and conflicts."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Literal

from ..formats import planfile
from ..formats.opened import PLAN_FILE, Opened
from ..formats.opening import checked, open_text
from ..formats.yaml.comments import write_with_comments
from ..plan.edits import apply_edit
from ..plan.edits.collisions import carries_over
from ..plan.edits.frames import moved_steps
from ..plan.errors import InputError
from ..plan.model import Document, added_steps
from ..plan.problems import Edit, Problem, errors_in
from ..plan.secrets import HeldSecret
from ..plan.signature import Catalog
from ..plan.structure import Structure
from ..store.plans import PlanStore, encode
from ..store.versions import Reason, Version, revision_of
from .autosave import Autosave, Clash, Status
from .epochs import Epoch, Epochs, Past, news_of
from .rewoo_view import take_rewoo
from .undo import PlanTexts, history_up_to, keep_history


class Editor:
    """Every change saves itself. A change that is refused raises InputError, and leaves all as it was."""

    _texts: PlanTexts

    def __init__(self, store: PlanStore, name: str, catalog_getter: Callable[[], Catalog]) -> None:
        self._store = store
        self._get_catalog = catalog_getter
        self._file = Autosave(store, name)
        self._epochs = Epochs(self._past_of)
        self._seen: Epoch = None
        self.news: str | None = None
        """What began the present epoch."""
        self.changes = 0
        """Rises whenever anything that is shown may have changed."""
        self._load(self._file.open())
        self._history = history_up_to((store.path(self.name), store.author), self._texts)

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
        return self._epochs.present

    @property
    def is_behind(self) -> bool:
        """Whether the page that is acting has yet to show a change from elsewhere."""
        return self._past is not None

    @property
    def has_found_draft(self) -> bool:
        """Whether the text is a draft that was left before this editor opened, perhaps in another tab."""
        return self._file.is_draft_found

    @property
    def can_undo(self) -> bool:
        return bool(self._history.undo)

    @property
    def can_redo(self) -> bool:
        return bool(self._history.redo)

    def runnable(self) -> Document:
        """The document, if nothing in it or in its text is an error."""
        if errors := errors_in(self.problems):
            raise InputError(f"The plan cannot run yet. Line {errors[0].line}: {errors[0].message}")
        return self.document

    @contextmanager
    def as_seen(self, epoch: Epoch) -> Iterator[None]:
        """Around what a page asks for. A change is made to the plan that the page showed, and then carried over."""
        self._seen = epoch
        try:
            yield
        finally:
            self._seen = None

    def apply(self, edit: Edit) -> None:
        def write(before: Document, document: Document, over: str) -> str:
            origins = {new: old for old, new in moved_steps(before, document).items()}
            return write_with_comments(document, over, origins, over) if origins else planfile.write(document, over)

        self._edit(edit, write)

    def paste(self, edit: Edit, source: str, ids: list[str]) -> None:
        """An edit that adds the steps `ids` of the text `source`. They keep their comments."""

        def write(before: Document, document: Document, over: str) -> str:
            origins = dict(zip(added_steps(before, document), ids, strict=False))
            return write_with_comments(document, source, origins, over=over)

        self._edit(edit, write)

    def set_text(self, text: str, over: str | None = None) -> None:
        """Takes typed text as it is. It is a conflict if it was typed in an earlier epoch, or `over` another text."""
        encode(text)
        past = self._past or (None if over is None or self._file.clashes else self._past_of(over))
        self._change(text, open_text(text, self._get_catalog()), past=past)

    def discard_draft(self) -> None:
        """Goes back from text with a syntax error to the last that could be read."""
        self.set_text(self._texts.readable)

    def set_rewoo(self, text: str) -> list[Problem]:
        """Takes the steps from ReWOO text. If some of it cannot be read, it changes nothing and says why."""
        self._require_readable()
        self._refuse_new_secret(text, [])  # or the browser would store the text until it can be read
        catalog, past = self._get_catalog(), self._past
        document, errors = take_rewoo(past.document if past else self.document, text, catalog)
        if past and document != past.document:
            self.set_text(planfile.write(document, over=past.text))
        elif not past and not errors:
            self._take_written(planfile.write(document, over=self.plan_text))
        return errors

    def undo(self) -> bool:
        """True if it took back what another tab or program did."""
        if not self._history.undo:
            return False
        self._history.redo.append(self._texts)
        self._go_to(self._history.undo.pop())
        return self._history.redo[-1].is_from_elsewhere

    def redo(self) -> None:
        if self._history.redo:
            self._history.undo.append(self._texts)
            self._go_to(self._history.redo.pop())

    def versions(self, most: int | None = None) -> list[Version]:
        return self._store.versions(self.name, most)

    def restore(self, number: int) -> None:
        text = self._store.version(self.name, number).text
        self._change(text, open_text(text, self._get_catalog()), "restored")

    def rename(self, to: str) -> str:
        self._file.name = self._store.rename(self.name, to)
        self._keep_history()
        self.changes += 1
        return self.name

    def refresh(self) -> bool:
        """Takes up a change on disk or in the tools, and tries a failed save again. True if anything changed."""
        before = (self.changes, self.name, self._file.disk_revision, self.save_error)
        base = self._file.base
        if self._file.look():
            self._take_from_disk(base)
        elif self.save_error:
            self._file.put(self.text, readable=self.readable)
        if self._tools_now() != self._tools:
            self._show(self._texts)
        changed = before != (self.changes, self.name, self._file.disk_revision, self.save_error)
        self.changes += changed
        return changed

    def resolve(self, choice: Literal["mine", "theirs", "both"]) -> str | None:
        """Ends a conflict. The side not chosen stays among the versions; `both` names the new plan that holds mine."""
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
        file.set_aside(self.text)
        self._take_from_disk(file.base)
        self.news = None  # the person chose it
        return copy

    def _load(self, text: str) -> None:
        catalog = self._get_catalog()
        opened = open_text(text, catalog)
        earlier = [] if opened.readable else [version.text for version in self.versions()]
        if self._file.disk and not opened.readable:
            earlier.insert(0, self._file.disk.text)
        readable = next((each for each in earlier if open_text(each, catalog).readable), "")
        self._show(PlanTexts(text, text if opened.readable else readable), opened)
        if self._file.draft:
            self._file.put(text, readable=opened.readable)

    def _take_from_disk(self, base: str) -> None:
        before = self._texts
        past = Past(base, before.readable if self._opened.dialect == PLAN_FILE else "", self.document)
        self._load(self._file.load())
        if self._texts != before:
            self._texts = replace(self._texts, is_from_elsewhere=True)
            self._epochs.end(past)
            self._history.undo.append(before)
            self._history.redo.clear()
            self._keep_history()
            author = next((each.author for each in self.versions(1) if each.author != self._store.author), None)
            self.news = news_of(past.document, self.document, author)

    @property
    def _past(self) -> Past | None:
        """In a conflict the text is the page's own already, so nothing is stale."""
        past = self._epochs.past(self._seen)
        return None if self._file.clashes else past

    def _past_of(self, text: str) -> Past | None:
        if text.splitlines() == self.text.splitlines():
            return None
        seen = open_text(text, self._get_catalog())
        return Past(revision_of(text), text if seen.dialect == PLAN_FILE else "", seen.document)

    def _edit(self, edit: Edit, write: Callable[[Document, Document, str], str]) -> None:
        """An edit from an earlier epoch is a conflict, unless it does to the present plan what it did to that one."""
        catalog, past, present = self._get_catalog(), self._past, self.document
        if past is None:
            self._require_readable()
            self._take_written(write(present, apply_edit(present, edit, catalog), self.plan_text))
            return
        meant, merged = apply_edit(past.document, edit, catalog), None
        with suppress(InputError):
            merged = apply_edit(present, edit, catalog) if self.readable else None
        if meant in (present, past.document):
            pass  # an earlier server made it and died before its reply, or it changes nothing
        elif merged is not None and carries_over(past.document, meant, present, merged):
            self._take_written(write(present, merged, self.plan_text))
        else:
            self.set_text(write(past.document, meant, past.text))
        past.document = meant

    def _require_readable(self) -> None:
        if not self.readable:
            raise InputError(f"The text has an error on line {self.problems[0].line}. Mend it or undo it first.")

    def _take_written(self, text: str) -> None:
        encode(text)
        self._change(text, checked(planfile.read(text), self._get_catalog()))

    def _change(self, text: str, opened: Opened, reason: Reason = "edited", past: Past | None = None) -> None:
        if text == self.text:
            return
        self._refuse_new_secret(text, opened.problems)
        if past:
            self._file.base = past.base
        self._history.undo.append(self._texts)
        self._history.redo.clear()
        self._go_to(PlanTexts(text, text if opened.readable else self._texts.readable), opened, reason)

    def _refuse_new_secret(self, text: str, problems: list[Problem]) -> None:
        """Once saved, it would stay among the versions. A plan that came with one can still be edited."""
        find = self._get_catalog().secrets_in
        if new := {each.variable for each in find(text)} - {each.variable for each in find(self.text)}:
            variable = min(new)
            placed = (each.message for each in problems if each.code == "secret" and variable in each.message)
            raise InputError(next(placed, HeldSecret(variable, ()).refusal("The text")))

    def _go_to(self, texts: PlanTexts, opened: Opened | None = None, reason: Reason = "edited") -> None:
        self._show(texts, opened)
        self._file.put(self.text, readable=self.readable, reason=reason)
        self._keep_history()

    def _keep_history(self) -> None:
        keep_history((self._store.path(self.name), self._store.author), self._texts, self._history)

    def _show(self, texts: PlanTexts, opened: Opened | None = None) -> None:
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
