"""What one browser tab has open in the Studio."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field
from typing import TypeAlias
from uuid import uuid4

from ..plan.check import check
from ..plan.errors import InputError, StorageError
from ..plan.model import Document, Plan
from ..plan.problems import Problem
from ..plan.signature import Catalog
from ..plan.structure import Structure
from ..plan.values import Json
from ..run.host import answers
from ..run.host.reviews import review_of
from ..run.host.runner import Runner
from ..run.inspect.previews import Places
from ..run.model.budgets import Budget
from ..run.model.records import Run, StepRecord
from ..run.model.waits import open_waits
from ..store.debug_setup import DebugSetup, Stop
from ..store.journal import UnknownRun
from ..store.plans import PlanStore
from ..store.workspace import Workspace
from .chat_state import ChatState
from .consent import Consent
from .debug_state import DebugState
from .editor import Editor
from .inner_files import InnerFiles
from .planning_job import PlanningJob
from .round_editing import RoundDraft
from .tools.editor import ToolEditor

_NO_PLAN: Document = {}


@dataclass(frozen=True)
class Trial:
    """One step that is tried alone."""

    step: str
    lap: int | None
    outcome: Future[StepRecord]


class Studio:
    """It shows a plan file (`editor`), a plan that is being written (`planning`), or else `run`'s own copy."""

    def __init__(
        self, workspace: Workspace, person: str | None = None, is_admin: Callable[[], bool] | None = None
    ) -> None:
        self.is_admin = is_admin or (lambda: person is None)
        """Whether the person may use Settings. It is asked each time, as the list of admins may change."""
        self.person = person
        """Who has signed in. Versions and answers are by them, whatever the browser says."""
        self.runner = Runner.of(workspace)
        self.store = self._own_store = PlanStore(workspace, person)
        self.round: RoundDraft | None = None
        """While it is set, `store` and `catalog` are those of the round, so that every edit works on it."""
        self._secrets = self.runner.toolbox.secrets
        """Those that the catalog looks for in a plan."""
        self.catalog: Catalog = self.runner.toolbox.catalog()
        self.inner = InnerFiles(self.runner.toolbox, self.catalog)
        self._analysed: tuple[Document, Structure] | None = None
        self.storage_errors: list[str] = []
        """Why a run is no longer shown, until the page has said so."""
        self.copied: str | None = None
        """The steps last copied from a plan that is the person's own. Pasted, they are not from outside."""
        self.budget = Budget()
        """For the runs that this tab starts, where it differs from the workspace's."""
        self.tool_editor = ToolEditor(self.runner.toolbox, person)
        self.close()

    def close(self) -> None:
        if self.round:
            self.round, self.store, self.catalog = None, self._own_store, self.runner.toolbox.catalog()
        self.token = uuid4().hex
        """Names what is open, so that an intention meant for one plan never reaches another."""
        self.editor: Editor | None = None
        self.planning: PlanningJob | None = None
        self.run: Run | None = None
        self.selected: list[str] = []
        self.trial: Trial | None = None
        self.chat = ChatState(self.runner, self.person)
        self._debug: DebugState | None = None

    def open_round(self, wait_id: str) -> None:
        """The round that waits in the shown run. Raises InputError."""
        run, runner = self.shown_run, self.runner
        waiting = answers.by_id(open_waits(run), run.id, wait_id)
        draft = RoundDraft(
            runner.workspace, waiting, review_of(run, waiting, runner.toolbox), self.address, self.person
        )
        self.close()
        self.round, self.store, self.catalog = draft, draft.store, draft.review.terms.tools
        self.editor = self._editor_of(draft.name)

    def open_plan(self, name: str) -> None:
        if self.round:
            self.close()
        editor = self._editor_of(name)
        self.close()
        self.editor = editor

    def show_run(self, run_id: str) -> None:
        self.run = self.runner.load(run_id)

    def end_trial(self) -> None:
        if self.trial:
            self.trial.outcome.cancel()
        self.trial = None

    def refresh(self) -> None:
        """Take up what has happened elsewhere: in the tools, on disk and in the planner."""
        secrets, catalog = self.runner.toolbox.secrets, self.runner.toolbox.catalog()
        if not self.round and (list(catalog) != list(self.catalog) or secrets is not self._secrets):
            self._secrets, self.catalog = secrets, catalog
        self.inner.refresh(self.catalog)
        if self.editor:
            self.editor.refresh()
        elif self.planning and self.planning.saved_as:
            self.editor = self._editor_of(self.planning.saved_as)

    def await_news(self, seconds: float) -> None:
        """Return as soon as the run has changed, or else after that long."""
        if (run := self.run) is None:
            time.sleep(seconds)
            return
        changed = threading.Event()
        # `follow_run` deals with the errors.
        with suppress(UnknownRun, StorageError), self.runner.watch(run.id, changed.set):
            if not self.runner.has_events(run.id, run.seq):
                changed.wait(seconds)

    def follow_run(self) -> bool:
        """Bring the run up to date, and say whether more is to come with nobody doing anything."""
        if self.run is None:
            return False
        try:
            is_active = self.runner.is_active(self.run.id)
            for event in self.runner.events(self.run.id, self.run.seq):
                self.run.apply(event)
        except UnknownRun:
            self.run = None
            return False
        except StorageError as error:  # the plan stays open
            self.run = None
            self.storage_errors.append(str(error))
            return False
        return is_active

    @property
    def address(self) -> dict[str, str]:
        """The query that opens the same again."""
        if self.round:
            return self.round.back | {"round": self.round.waiting.wait["id"]}
        if self.planning and not self.editor:
            return {"planning": self.planning.id}
        return ({"plan": self.editor.name} if self.editor else {}) | ({"run": self.run.id} if self.run else {})

    @property
    def editing(self) -> Editor:
        if self.editor is None:
            raise InputError("This plan cannot be changed here. Save it as a plan of your own first.")
        return self.editor

    @property
    def name(self) -> str:
        """The plan's name in `plans/`, or else the one that it ran under."""
        return self.editor.name if self.editor else self.run.setup["name"] if self.run else ""

    def runnable(self) -> Document:
        if self.round:
            raise InputError("A round runs only as part of its run. Press Run this round.")
        document = self.editor.runnable() if self.editor else self.document
        self.require_consent()
        return document

    def require_consent(self) -> None:
        """A stored run's own copy has run already, but it can run an inner plan that has been pasted since."""
        self.consent.require(self.document)

    @property
    def consent(self) -> Consent:
        return Consent(self.store, self.editor.name if self.editor else None, self.catalog)

    def taking_text(self, *, from_outside: bool) -> AbstractContextManager[None]:
        editor = self.editing
        if not from_outside:
            return nullcontext()
        return self.consent.taking(editor.document, lambda: editor.document if editor.readable else None)

    @property
    def shown_run(self) -> Run:
        if self.run is None:
            raise InputError("Run the plan first.")
        return self.run

    @property
    def debug(self) -> DebugState:
        if self._debug is None:
            own = self.run.state["breakpoints"] if self.run and not self.editor else []
            stops = [Stop(each["step"], each["at"], each.get("when")) for each in own]
            self._debug = DebugState(self.inner, DebugSetup(stops))
        if self.editor:
            self._debug.follow(self.store.debug_path(self.editor.name), self.document)
        return self._debug

    @property
    def document(self) -> Document:
        if self.editor:
            return self.editor.document
        if self.planning:
            return self.planning.draft
        return self.run.setup["plan"] if self.run else _NO_PLAN

    @property
    def structure(self) -> Structure:
        if self.editor and self.editor.structure:
            return self.editor.structure
        document = self.document
        if not self._analysed or self._analysed[0] is not document or self._analysed[1].catalog is not self.catalog:
            self._analysed = document, Structure.of(document, self.catalog)
        return self._analysed[1]

    @property
    def plan(self) -> Plan:
        return self.structure.plan

    @property
    def problems(self) -> list[Problem]:
        if self.editor and self.round:
            return [*self.editor.problems, *self.round.problems(self.editor.document)]
        if self.editor:
            return [*self.editor.problems, *self.inner.problems(self.structure)]
        return check(self.document, self.catalog) if self.run else []

    def _editor_of(self, name: str) -> Editor:
        return Editor(self.store, name, lambda: self.catalog)


Handler: TypeAlias = Callable[..., Json]
"""Carries out an intention. It takes the Studio and the intention's fields, and refuses with a PlanboardError."""


@dataclass(frozen=True)
class Part:
    """A part of the view. With a `key`, its value is made again only when the key has changed."""

    value: Callable[[Studio], Json]
    key: Callable[[Studio], object] | None = None
    places: Places = field(default_factory=dict)
    """Where it holds values of a run, which go as previews if they are large."""
