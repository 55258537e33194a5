"""Editing cases as a table that saves each change."""

from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from planboard.cases.columns import Column
from planboard.cases.file import NewerCases, Saved
from planboard.cases.files import kept_files
from planboard.cases.model import Written, part
from planboard.cases.table import cases_csv, edit_table, editable_columns, keep_both
from planboard.cases.turns import turns_of
from planboard.plan.errors import PlanboardError
from planboard.plan.values import as_text
from planboard.runtime.inputs import rule_of

from .. import engine
from ..widgets import plain, words
from .suite import Suite

_GRID_HEIGHT = 600
_PROBLEMS_LISTED = 5
_LONGEST_CELL = 20_000
_PART = "characters. The whole is under YAML, and in the CSV.]"
"""It tells a cell that shows a part."""


@dataclass
class _Editing:
    """The grid reports all its changes since it was made, so they are applied to the cases that it was made from."""

    plan: str
    base: Saved
    saved: Saved
    meanings: list[Column] = field(default_factory=list)
    key: str = field(default_factory=lambda: f"cases-grid-{uuid4().hex}")
    error: str | None = None
    unsaved: list[Written] | None = None
    """The table's cases, if the file had changed when they were to be saved."""


def table(suite: Suite, bar: DeltaGenerator) -> None:
    editing = _editing(suite)
    with bar:
        if st.button("Undo", icon=":material/undo:", type="tertiary", disabled=not suite.can_undo):
            suite.undo()
            st.rerun()
        cases, columns = suite.saved.cases, suite.columns
        st.download_button(
            "Download CSV",
            lambda: cases_csv(cases, columns),
            f"{suite.name}.cases.csv",
            "text/csv",
            icon=":material/download:",
            type="tertiary",
            on_click="ignore",
            disabled=not cases,
        )
    with st.container():
        _notices(suite, editing)
    _grid(suite, editing)
    plain.text(
        "Each change is saved at once. An expected result is the exact text, or a test such as "
        '"contains refund" or "> 10". Name steps by id or name. Click the last row to add a case. Pins are under YAML.',
        "caption",
    )
    broken = [case for case in suite.cases if case.obstacles]
    if broken:
        lines = [f"{case.name}: {' '.join(case.obstacles)}" for case in broken[:_PROBLEMS_LISTED]]
        plain.text("\n".join([f"{words.count(len(broken), 'case')} cannot run:", *lines]), "warning")


def _editing(suite: Suite) -> _Editing:
    kept: _Editing | None = st.session_state.get("cases-editing")
    if kept and kept.plan == suite.name and kept.unsaved is not None:
        return kept
    current = (suite.name, suite.saved, suite.columns.all)
    if not kept or (kept.plan, kept.saved, kept.meanings) != current or kept.key not in st.session_state:
        kept = st.session_state["cases-editing"] = _Editing(suite.name, suite.saved, suite.saved, suite.columns.all)
    return kept


def _notices(suite: Suite, editing: _Editing) -> None:
    if editing.error:
        plain.error(editing.error)
    elif not suite.cases:
        plain.text("No cases yet. Import a spreadsheet, add a run that you have made, or type in the table.", "info")
    if editing.unsaved is not None:
        with st.container(horizontal=True):
            keep, drop = st.button("Keep both", type="primary"), st.button("Drop my change")
        if keep:
            both = keep_both(editing.saved.cases, editing.unsaved, suite.saved.cases)
            suite.remember(suite.saved, suite.file.save(both, suite.saved))
        if keep or drop:
            del st.session_state["cases-editing"]
            st.rerun()


def _grid(suite: Suite, editing: _Editing) -> None:
    import pandas as pd

    cases = editing.base.cases
    shown = editable_columns(suite.columns, cases)
    cells = {column.id: [_cell(suite.columns.show(column, case)) for case in cases] for column in shown}
    config = {column.id: _control(suite, column, cells[column.id]) for column in shown}
    if any(pinned := [_pinned(case) for case in cases]):
        cells["pinned"], config["pinned"] = pinned, st.column_config.TextColumn("Pinned", disabled=True)
    st.data_editor(
        pd.DataFrame(cells, dtype="string").replace("", None),
        key=editing.key,
        column_config=config,
        num_rows="dynamic",
        hide_index=True,
        placeholder="",
        height=_GRID_HEIGHT if len(cases) > 9 else "auto",
        on_change=_save,
        args=(suite, editing),
    )


def _cell(text: str) -> str:
    return text if len(text) <= _LONGEST_CELL else f"[A part of {len(text):,} {_PART} {text[:300]}…"


def _control(suite: Suite, column: Column, cells: list[str]) -> Any:
    """A menu where the values are few. Unlike a checkbox, it can be left empty for the default."""
    options = ["approve", "reject"] if column.kind == "approval" else None
    if column.kind == "input":
        rule = rule_of(suite.columns.plan, column.path[-1])
        if rule.kind == "file":
            options = kept_files(engine.workspace())
        elif rule.kind == "boolean" or (rule.field.choices and rule.kind != "list"):
            options = list(map(as_text, rule.field.choices or [True, False]))
    if options is None:
        return st.column_config.TextColumn(column.title, help=column.help or None)
    held = dict.fromkeys([*options, *filter(None, cells)])  # a menu shows no value that it lacks
    return st.column_config.SelectboxColumn(column.title, options=list(held), help=column.help)


def _pinned(case: Written) -> str:
    named = (step for each in (case, *turns_of(case)) for key in ("pins", "failures") for step in part(each, key))
    steps = ", ".join(dict.fromkeys(named))
    return f"sample data: {steps}" if case.get("sample") is True else steps


def _save(suite: Suite, editing: _Editing) -> None:
    changes, editing.error = st.session_state[editing.key], None
    rows = [*changes["edited_rows"].values(), *changes["added_rows"]]
    if any(_PART in (cell or "") for row in rows for cell in row.values()):
        st.toast("That cell showed only a part of its value, so the change is undone. Make it under YAML.")
        del st.session_state["cases-editing"]
        return
    try:
        cases = edit_table(
            editing.base.cases,
            suite.columns,
            edited={int(row): cells for row, cells in changes["edited_rows"].items()},
            added=changes["added_rows"],
            deleted=changes["deleted_rows"],
        )
        before, editing.saved = editing.saved, suite.file.save(cases, editing.saved)
        suite.remember(before, editing.saved)
    except NewerCases as error:
        editing.error, editing.unsaved = str(error), cases
    except PlanboardError as error:
        editing.error = f"{error} Nothing more is saved until that is mended."
