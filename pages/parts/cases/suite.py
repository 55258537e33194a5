"""A plan with its cases and batches, as they were when the page was drawn."""

from dataclasses import dataclass, field
from uuid import uuid4

import streamlit as st

from planboard.cases.batches import Batches
from planboard.cases.columns import Columns
from planboard.cases.file import CaseFile, Saved
from planboard.cases.model import Case, read_cases
from planboard.formats.opening import open_file
from planboard.plan.errors import InputError
from planboard.plan.problems import errors_in
from planboard.plan.read import read_plan
from planboard.run.host.inner_plans import InnerPlans
from planboard.store.files import stamp_of
from planboard.store.plans import PlanStore

from .. import engine

_UNDO_STEPS = 30


@dataclass
class View:
    tab: str | None
    batch: str | None
    """None for the newest."""
    key: str = field(default_factory=lambda: f"cases-tab-{uuid4().hex}")
    """Of the tabs. A poll that was already under way still carries the old tab, and must not bring it back."""


def turn_to(tab: str | None, batch: str | None = None) -> None:
    st.session_state["cases-view"] = View(tab, batch)


def current_view() -> View:
    view: View = st.session_state["cases-view"]
    return view


class Suite:
    def __init__(self, name: str) -> None:
        runner = engine.runner()
        self.name = name
        self.catalog = runner.toolbox.catalog()
        self._plan_file = PlanStore(runner.workspace).path(name)
        self.file = CaseFile(runner.workspace, name)
        self.batches = Batches(runner, name)
        self._stamp = self._now()
        self.opened = open_file(self._plan_file, self.catalog)
        inner = InnerPlans(runner.toolbox).plan_of
        self.columns = Columns(read_plan(self.opened.document)[0], inner)
        self.history = self.batches.all()
        self.is_running = bool(self.history) and self.history[0].is_active
        self.saved = self.file.read()
        self.cases: list[Case] = []
        self.error: str | None = None
        """Why the file cannot be read as cases."""
        try:
            self.cases = read_cases(self.saved.cases, self.opened.document, self.catalog, inner)
        except InputError as error:
            self.error = f"{self.file.path.name}: {error}"

    @property
    def can_run(self) -> bool:
        return bool(self.cases) and not errors_in(self.opened.problems)

    def is_outdated(self) -> bool:
        """Whether another tab or program has changed a file, or started a batch."""
        return self._now() != self._stamp

    def _now(self) -> object:
        return stamp_of(self._plan_file), stamp_of(self.file.path), self.batches.ids()

    def remember(self, before: Saved, after: Saved) -> None:
        """Note a save, so that it can be undone."""
        if before != after:
            self._saves[:] = [*self._saves[-_UNDO_STEPS:], (before.text, after.text)]

    @property
    def can_undo(self) -> bool:
        return bool(self._saves) and self._saves[-1][1] == self.saved.text

    def undo(self) -> None:
        before, after = self._saves.pop()
        self.file.save_text(before, Saved(after))

    @property
    def _saves(self) -> list[tuple[str, str]]:
        saves: list[tuple[str, str]] = st.session_state.setdefault(f"cases-saves-{self.name}", [])
        return saves
