"""The list of runs. It reads one page and never counts, so its cost does not grow with the history."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import get_args

import streamlit as st
from markupsafe import Markup

from planboard.formats.unmarked import unmarked
from planboard.plan.values import Json
from planboard.run.inspect.history import RunSummary
from planboard.run.inspect.table import seconds_between
from planboard.run.model.events import RunStatus
from planboard.store.journal import UnknownRun
from planboard.store.plans import PlanStore

from .. import engine, frame
from ..widgets import markup, plain, words

PER_PAGE = 15
ORIGINS = {
    "app": "Studio",
    "cli": "Command line",
    "api": "Python",
    "case": "Case",
    "serve": "Server",
    "plan": "Inner plan",
}
_HEAD = ("Status", "Plan", "Inputs", "Result", "Started", "Time", "From")


def show(is_outdated: Callable[[], bool]) -> None:
    """`is_outdated` tests the rest of the page, so that one timer keeps all of it up to date."""
    runner = engine.runner()
    title = st.container(horizontal=True, vertical_alignment="center")
    title.header("Runs", anchor=False)
    filters = _filters()
    with_cases = filters["origin"] == "case"  # one batch would bury all other runs
    page = st.session_state.get("runs-page", 0)
    read_page = partial(runner.runs, **filters, cases=with_cases, limit=PER_PAGE + 1, offset=page * PER_PAGE)
    found = read_page()
    if not found and page:  # its runs were deleted
        _turn_to(page - 1)
        st.rerun()
    if found:
        with st.container(key="history", border=True, gap=None):
            with st.container(key="row-head"):
                st.html(_line(_HEAD))
            for each in found[:PER_PAGE]:
                _row(each)
        with title:
            _actions([each.run for each in found[:PER_PAGE]])
        _pager(page, len(found))
    elif any(filters.values()):
        plain.text("No run matches.", "info")
    else:
        plain.text("No runs yet. Those from the Studio, the command line and Python all show here.", "info")
        st.page_link("pages/plans.py", label="Start from an example", icon=":material/arrow_forward:")
    frame.redraw_when(lambda: read_page() != found or is_outdated())


def _turn_to(page: int) -> None:
    st.session_state["runs-page"] = page


def _filters() -> dict[str, Json]:
    shared: dict[str, Json] = {
        "label_visibility": "collapsed",
        "on_change": partial(_turn_to, 0),
        "persist_state": "session",
    }

    def choice(label: str, hint: str, options: Sequence[str], **more: Json) -> str | None:
        chosen: str | None = st.selectbox(
            label, options, index=None, placeholder=hint, key=f"runs-{label}", width=180, **shared, **more
        )
        return chosen

    with st.container(horizontal=True):
        where = "Search names, and the start of inputs, results and errors"
        return {
            "search": st.text_input("Search", placeholder=where, type="search", live=True, key="runs-search", **shared),
            "status": choice("Status", "Any status", get_args(RunStatus)),
            "name": choice("Plan", "Any plan", PlanStore(engine.workspace()).names(), accept_new_options=True),
            "origin": choice("Source", "All but cases", list(ORIGINS), format_func=ORIGINS.get),
        }


def _line(cells: Sequence[object]) -> Markup:
    return Markup('<div class="page-run">{}</div>').format(Markup().join(map(Markup("<div>{}</div>").format, cells)))


def _ticked() -> set[str]:
    """A tick outlasts a search and a turn of the page, so that any two runs can be compared."""
    ticked: set[str] = st.session_state.setdefault("runs-ticked", set())
    return ticked


def _row(run: RunSummary) -> None:
    inputs = ", ".join(run.inputs.values() if len(run.inputs) == 1 else map("=".join, run.inputs.items()))
    cells = (
        markup.status(run.status),
        markup.span(run.name or run.title or "Unnamed", "strong") + markup.span(" fork" * bool(run.fork_of), "dim"),
        markup.span(markup.clip(inputs, 80), "dim"),
        markup.marks(run.marks) + (markup.span(run.error, "error") if run.error else unmarked(run.result or "")),
        markup.span(words.moment(run.created), "dim"),
        markup.span(words.duration(seconds_between(run.started, run.ended)), "dim"),
        markup.span(ORIGINS.get(run.origin, run.origin), "dim"),
    )
    with st.container(key=f"row-{run.run}", horizontal=True, vertical_alignment="center", wrap=False):
        label, ticked = plain.label(f"Select run {run.run}"), _ticked()
        if st.checkbox(label, run.run in ticked, key=f"tick-{run.run}", label_visibility="collapsed"):
            ticked.add(run.run)
        else:
            ticked.discard(run.run)
        st.html(_line(cells))
        if st.button("Open", key=f"open-{run.run}", type="tertiary", size="small"):
            frame.open_runs(run.run)


def _actions(listed: list[str]) -> None:
    """Delete takes only the ticked runs that are in view."""
    ticked = _ticked()
    if elsewhere := len(ticked - {*listed}):
        st.button(f"Untick {elsewhere} not shown", type="tertiary", on_click=ticked.intersection_update, args=(listed,))
    if len(ticked) != 2:
        st.caption("Tick two runs to compare them.", width="content")
    if st.button("Compare", icon=":material/compare_arrows:", disabled=len(ticked) != 2):
        frame.open_runs(*st.session_state.pop("runs-ticked"))
    delete_button([each for each in listed if each in ticked])


def delete_button(run_ids: list[str]) -> None:
    with st.popover("Delete", icon=":material/delete:", disabled=not run_ids, key=f"delete-{'-'.join(run_ids)}"):
        st.text(f"Delete {words.count(len(run_ids), 'run')} with all the evidence? There is no way back.")
        if st.button("Delete for good", type="primary"):
            with plain.errors():
                _ticked().difference_update(run_ids)
                for run_id in run_ids:
                    with suppress(UnknownRun):  # it went with its outer run
                        engine.runner().delete(run_id)
                frame.open_runs()


def _pager(page: int, found: int) -> None:
    if not page and found <= PER_PAGE:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(f"Runs {page * PER_PAGE + 1:,} to {page * PER_PAGE + min(found, PER_PAGE):,}, newest first")
        st.button("Newer", disabled=not page, on_click=_turn_to, args=(page - 1,))
        st.button("Older", disabled=found <= PER_PAGE, on_click=_turn_to, args=(page + 1,))
