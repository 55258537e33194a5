"""One run: its outcome, its graph with an inspector, and its evidence."""

from functools import partial

import streamlit as st

from planboard.plan.chat import telling_inputs
from planboard.plan.files import with_file_names
from planboard.plan.structure import Structure
from planboard.plan.values import as_text
from planboard.run.inspect import table
from planboard.run.inspect.previews import LONGEST_WHOLE
from planboard.run.inspect.view import GraphClick, view_run
from planboard.run.model.budgets import typed_budget
from planboard.run.model.records import Run
from planboard.studio.sources import run_sources

from .. import engine, frame
from ..widgets import component, markup, plain, words
from ..widgets.budget import budget_fields
from . import graph, history, waiting

_CAN_RESUME = ("failed", "cancelled", "interrupted", "paused")


def show(run_id: str) -> None:
    runner = engine.runner()
    run = runner.load(run_id)
    _head(run)
    structure = Structure.of(run.setup["plan"], runner.toolbox.catalog())
    with st.container():
        with st.container(gap=None):
            outcome(run)
            _sources(run, structure)
        if run.status == "cancelled" and run.error and "budget" in run.state:
            _raise_budget(run)
    waiting.show(runner.waiting(run_id), with_links=False)
    _graph(run, structure)
    st.subheader("Evidence", anchor=False)
    component.evidence(view_run(run, structure, runner.events(run_id)))
    if thoughts := [each["reasoning"] for each in run.setup["planning"] if each.get("reasoning")]:
        with st.expander("The planner's thinking", icon=":material/psychology:"):
            plain.value("\n\n".join(thoughts))
    if run.status != "done":
        frame.redraw_when(lambda: bool(runner.events(run_id, after=run.seq)))


def title_of(run: Run) -> str:
    return run.setup["name"] or as_text(run.setup["plan"].get("name") or "Unnamed")


def facts_of(run: Run) -> dict[str, object]:
    spent = run.usage and {
        "Tokens": words.tokens(table.tokens_in(run.usage)),
        "Cost": words.dollars(run.usage["cost"]),
    }
    return {
        "Status": markup.status(run.status) + markup.marks(run.marks),
        "Started": words.moment(run.state["started"]),
        "Time": words.duration(run.seconds),
        **(spent or {}),
    }


def _head(run: Run) -> None:
    runner, setup = engine.runner(), run.setup
    with st.container(horizontal=True, vertical_alignment="center"):
        plain.text(title_of(run), "title")
        resume = run.status in _CAN_RESUME and st.button("Resume", icon=":material/play_arrow:")
        stop = run.status in ("queued", "running", "waiting", "paused") and st.button("Stop", icon=":material/stop:")
        _compare_menu(run)
        for kind, write, mime in (("CSV", table.to_csv, "text/csv"), ("JSON", table.to_json, "application/json")):
            file_name = f"run-{run.id}.{kind.lower()}"
            st.download_button(
                kind, partial(write, run), file_name, mime, icon=":material/download:", on_click="ignore"
            )
        history.delete_button([run.id])
        if st.button("Open in the debugger", type="primary", icon=":material/bug_report:"):
            frame.open_studio(run=run.id)
    with st.container(horizontal=True, vertical_alignment="center"):
        given = telling_inputs(setup["plan"], setup["inputs"])
        inputs = {f"#{name}": markup.clip(with_file_names(value), 160) for name, value in given.items()}
        origin = history.ORIGINS.get(setup["origin"], setup["origin"])
        model = {"Model for all steps": setup["model"]} if "model" in setup else {}
        markup.facts({**facts_of(run), "From": origin, **model, "Run": run.id, **inputs})
        for label, related in (("Forked from", setup["fork_of"]), ("Outer run", setup["parent"])):
            if related:
                st.page_link("pages/runs.py", label=plain.label(f"{label} {related}"), query_params={"run": related})
        if resume or stop:
            with plain.errors():
                runner.send(run.id, {"do": "resume" if resume else "stop"})
                runner.settles(run.id, within=2)
                st.rerun()


def _raise_budget(run: Run) -> None:
    with st.form(f"budget-{run.id}", border=False):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            typed = budget_fields(run.state["budget"])
            resume = st.form_submit_button("Resume with this budget")
        if resume:
            with plain.errors():
                engine.runner().send(run.id, {"do": "resume", "budget": typed_budget(*typed)})
                engine.runner().settles(run.id, within=2)
                st.rerun()


def _compare_menu(run: Run) -> None:
    """It offers the plan's latest runs, and a search finds any other."""
    with st.popover("Compare", icon=":material/compare_arrows:"), st.container(gap=None):
        hint = "Search all runs"
        search = st.text_input(hint, placeholder=hint, type="search", live=True, label_visibility="collapsed")
        found = engine.runner().runs(search=search, name=None if search else run.setup["name"], limit=9)
        if not (others := [each for each in found if each.run != run.id]):
            st.caption("No other run matches." if search else "This plan has no other run.")
        for other in others:
            facts = (
                words.moment(other.created),
                search and other.name,
                other.status,
                markup.clip(other.result or "", 40),
            )
            label = " · ".join(filter(None, facts))
            if st.button(plain.label(label), key=f"with-{other.run}", type="tertiary"):
                frame.open_runs(other.run, run.id)


def outcome(run: Run) -> None:
    if run.error and len(run.error) > LONGEST_WHOLE:
        plain.error(markup.clip(run.error, 160))
        component.value(f"run-error-{run.id}", run.error)
    elif run.error:
        plain.error(run.error)
    elif run.status == "done":
        component.value(f"run-result-{run.id}", run.result, result_of=run.id)


@st.fragment
def _sources(run: Run, structure: Structure) -> None:
    component.sources(run_sources(engine.runner(), run, structure, component.source_request()))


@st.fragment
def _graph(run: Run, structure: Structure) -> None:
    """A click redraws this fragment alone, so the run's events are not sent again."""
    left, right = st.columns([5, 2])
    with left, st.container(key="graph", border=True, gap=None):
        clicked, height = graph.show(run, structure)
    failed = next((record["id"] for record in run.steps if record["status"] == "failed"), None)
    with right, st.container(key="inspector", border=True, height=height + 4):
        component.why(GraphClick(run=run.id, step=clicked or failed or run.steps[0]["id"]))
    st.caption("Click a step or a row to inspect it. Bold lines are the routes taken; dashed lines carry evidence.")
