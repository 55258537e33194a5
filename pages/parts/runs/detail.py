"""One run: its outcome, its graph with an inspector, and its evidence."""

from functools import partial

import streamlit as st
from markupsafe import Markup

from planboard.plan.structure import Structure
from planboard.plan.values import as_text
from planboard.run.inspect import table
from planboard.run.model.events import Call
from planboard.run.model.records import Run, StepRecord
from planboard.runtime.verdicts import Verdict
from planboard.tools.context import Exchange

from .. import engine, frame
from ..widgets import markup, plain, words
from . import graph, history, waiting

_ROWS_PER_PAGE = 50
_FIRST_FEW = 8
_CAN_RESUME = ("failed", "cancelled", "interrupted", "paused")


def show(run_id: str) -> None:
    runner = engine.runner()
    run = runner.load(run_id)
    _head(run)
    with st.container():
        outcome(run)
    waiting.show(runner.waiting(run_id), with_links=False)
    _graph(run, Structure.of(run.setup["plan"], runner.toolbox.catalog()))
    _evidence(run)
    _thinking(run.setup["planning"], "The planner's thinking")
    if run.status != "done":
        frame.redraw_when(lambda: bool(runner.events(run_id, after=run.seq)))


def title_of(run: Run) -> str:
    return run.setup["name"] or as_text(run.setup["plan"].get("name") or "Unnamed")


def facts_of(run: Run) -> dict[str, object]:
    marks = sorted({mark for record in run.records.values() for mark in record["marks"]})
    spent = run.usage and {
        "Tokens": words.tokens(table.tokens_in(run.usage)),
        "Cost": words.dollars(run.usage["cost"]),
    }
    return {
        "Status": markup.status(run.status) + markup.marks(marks),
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
        inputs = {f"#{name}": markup.clip(as_text(value), 160) for name, value in setup["inputs"].items()}
        origin = history.ORIGINS.get(setup["origin"], setup["origin"])
        markup.facts({**facts_of(run), "From": origin, "Run": run.id, **inputs})
        for label, related in (("Forked from", setup["fork_of"]), ("Outer run", setup["parent"])):
            if related:
                st.page_link("pages/runs.py", label=plain.label(f"{label} {related}"), query_params={"run": related})
        if resume or stop:
            with plain.errors():
                runner.send(run.id, {"do": "resume" if resume else "stop"})
                runner.settles(run.id, within=2)
                st.rerun()


def _compare_menu(run: Run) -> None:
    others = [each for each in engine.runner().runs(name=run.setup["name"], limit=9) if each.run != run.id]
    with st.popover("Compare", icon=":material/compare_arrows:", disabled=not others), st.container(gap=None):
        for other in others:
            label = f"{words.moment(other.created)} · {other.status} · {markup.clip(other.result or '', 40)}"
            if st.button(plain.label(label), key=f"with-{other.run}", type="tertiary"):
                frame.open_runs(other.run, run.id)


def outcome(run: Run) -> None:
    if run.error:
        plain.error(run.error)
    elif run.status == "done":
        plain.text(as_text(run.result) or "(The result is empty.)", "result")


@st.fragment
def _graph(run: Run, structure: Structure) -> None:
    left, right = st.columns([5, 2])
    with left, st.container(key="graph", border=True, gap=None):
        clicked, height = graph.show(run, structure)
    failed = next((record["id"] for record in run.steps if record["status"] == "failed"), None)
    step = structure.steps[clicked or failed or run.steps[0]["id"]]
    laps = {record["lap"]: record for record in run.steps if record["id"] == step.id}
    with right, st.container(key="inspector", border=True, height=height + 4, gap="xsmall"):
        plain.text(f"#{step.id} {step.name}", "heading")
        lap = max(laps)
        if len(laps) > 1:
            lap = st.selectbox("Lap", sorted(laps), len(laps) - 1, key=f"lap-{run.id}-{step.id}")
        _inspect(laps[lap], step.tool)
    st.caption("Click a step to inspect it. Bold lines are the routes taken; dashed lines carry evidence.")


def _inspect(record: StepRecord, tool: str) -> None:
    took = words.duration(table.seconds_between(record["started"], record["ended"]))
    st.html(markup.status(record["status"]) + markup.marks(record["marks"]) + markup.span(f" {tool} · {took}", "dim"))
    plain.text(record["why"], "caption")
    for deed in dict.fromkeys(_deed(call) for call in record["calls"].values() if call.get("by")):
        plain.text(deed, "caption")
    if record["error"]:
        plain.error(record["error"])
    if table.has_output(record):
        plain.text("Output", "label")
        plain.value(record["output"])
    if record["rules"]:
        plain.text("Routes", "label")
        st.html(Markup("<br>").join(_verdict(rule, len(record["rules"]) == 1) for rule in record["rules"]))
    args = record["args"]
    for name, value in (args if isinstance(args, dict) else {"for each item": args}).items():
        plain.text(f"Input: {name}", "label")
        plain.value(value)
    for proposed in [call["proposed"] for call in record["calls"].values() if "proposed" in call][:_FIRST_FEW]:
        plain.text("Proposed before the correction", "label")
        plain.value(proposed)
    attempts = [attempt for call in record["calls"].values() for attempt in call.get("attempts", [])]
    _thinking([*(each for attempt in attempts for each in attempt.get("exchanges", [])), *record["judging"]])


def _thinking(exchanges: list[Exchange], title: str = "Thinking") -> None:
    if thoughts := [each["reasoning"] for each in exchanges if each.get("reasoning")]:
        with st.expander(title, icon=":material/psychology:"):
            for thought in thoughts[:_FIRST_FEW]:
                plain.value(thought)
            if len(thoughts) > _FIRST_FEW:
                st.caption("The debugger shows the rest.")


def _deed(call: Call) -> str:
    verb = "Rejected" if call.get("rejected") else "Approved" if call.get("approved") else "Answered"
    return f"{verb} by {call['by']}."


def _verdict(rule: Verdict, alone: bool) -> Markup:
    when = rule.get("words") or ("always" if alone else "otherwise")
    targets = rule["to"] if isinstance(rule["to"], str) else ", ".join(rule["to"])
    untried = "no repeats left" if rule.get("spent") else "not tried"
    sign, note = {True: ("✓", ""), False: ("✕", ""), None: ("–", f" ({untried})")}[rule["held"]]
    line = markup.span(f"{sign} {when} → {targets}{note}", "strong" if rule["held"] else "dim")
    facts = [f"The value was {rule['tested']}."] if "tested" in rule else []
    facts += [rule["miss"]["sentence"]] if "miss" in rule else []
    return line + markup.span("".join(f" {each}" for each in facts), "dim")


def output_cell(row: table.Row) -> Markup:
    shown = markup.span(markup.clip(row.error, 240), "error") if row.error else markup.clip(row.output, 240)
    return markup.marks(row.marks.split()) + shown


def _evidence(run: Run) -> None:
    st.subheader("Evidence", anchor=False)
    place = st.container()
    rows = [
        (
            markup.span(f"#{row.step}", "strong page-nowrap") + markup.span(f" lap {row.lap}" * (row.lap > 1), "dim"),
            row.name,
            markup.span(row.tool, "dim"),
            markup.status(row.status),
            markup.clip(row.input, 160),
            output_cell(row) or markup.span(row.why, "dim"),
            row.route,
            markup.span(words.duration(row.seconds), "dim page-nowrap"),
            markup.span(words.tokens(row.tokens), "dim"),
        )
        for row in frame.paged(table.rows(run), _ROWS_PER_PAGE, f"evidence-{run.id}")
    ]
    with place:
        markup.table("Evidence", ("#E", "Step", "Tool", "Status", "Input", "Output", "Route", "Time", "Tokens"), rows)
