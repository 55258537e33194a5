"""Approvals and questions that wait for a person."""

import json
import re

import streamlit as st

from planboard.formats.yaml.source import usual_newline
from planboard.plan.errors import InputError
from planboard.plan.read import read_plan
from planboard.plan.structure import Structure
from planboard.plan.values import Json, as_text, json_or_text, quote, size_of
from planboard.run.host import answers
from planboard.run.inspect.previews import LONGEST_WHOLE
from planboard.run.inspect.readers import Readers
from planboard.run.model.waits import OpenWait

from .. import engine, frame
from ..auth import person
from ..widgets import component, plain, words

_PER_PAGE = 4
_LONGEST_FIELD = 100_000
"""A longer argument is a preview until the person asks to correct it."""
_LONGEST_LINE = 1_000
"""A longer list or object is indented."""
_LINE_END = re.compile(r"\r\n?|\n")


def show(waits: list[OpenWait], *, with_links: bool = True) -> None:
    with st.container():
        if not waits:
            return
        st.subheader(f"Waiting for you ({len(waits)})", anchor=False)
        grid = st.grid(2, min_column_width=380)
        by_key = {f"{each.run}-{each.wait['id']}": each for each in waits}
        shown = frame.paged(list(by_key), _PER_PAGE, "waits-page")
        # Streamlit forgets what was typed in a form that it stops drawing, so those of other pages are only hidden.
        aside = [key for key in st.session_state.get("waits-drawn", []) if key in by_key and key not in shown]
        st.session_state["waits-drawn"] = shown + aside
        for place, keys in ((grid, shown), (st.container(key="hidden-waits"), aside)):
            for key in keys:
                with place.form(f"wait-{key}", enter_to_submit=False, height="stretch"), plain.errors():
                    _form(by_key[key], key, with_links)


def _form(each: OpenWait, key: str, with_link: bool) -> None:
    catalog = engine.runner().toolbox.catalog()
    with engine.runner().held(each.run) as held:
        run, is_approval = held.run, each.wait["kind"] == "approve"
        step = read_plan((run.frame(each.prefix) or run.root).plan)[0].by_id[each.step]
        cautions = Readers(run, lambda frame: Structure.of(frame.plan, catalog)).cautions(each) if is_approval else {}
    with st.container(horizontal=True, vertical_alignment="center"):
        lap = f"lap {each.lap}" * (each.lap > 1)
        plans = f"{run.setup['name']} → {each.plan}" if each.prefix else each.plan
        with st.container(gap=None):
            plain.text(f"#{each.label} {step.name}", "heading")
            plain.text(" · ".join(filter(None, [plans, lap, f"tool: {step.tool}"])), "caption")
            plain.text(f"Run {run.id} · {words.moment(run.state['started'])}", "caption")
        if with_link:
            st.page_link("pages/runs.py", label="See the run", query_params={"run": each.run})
    reply = _approval(each, cautions, key) if is_approval else _question(each, key)
    if reply:
        answers.send(engine.runner(), [(each, reply)], person.name())
        engine.runner().settles(each.run, within=2)
        st.rerun()


def _approval(each: OpenWait, cautions: dict[str, str], key: str) -> answers.Reply | None:
    args = each.wait.get("args", {})
    if each.wait.get("again"):
        plain.text(answers.AGAIN, "warning")
    typed = {}
    for index, (name, value) in enumerate(args.items()):
        if (text := _field(name, value, f"{key}-{index}")) is not None:
            typed[name] = text
        if name in cautions:
            plain.text(cautions[name], "caption")
    with st.container(horizontal=True):
        approved = st.form_submit_button(
            "Approve again" if each.wait.get("again") else "Approve", type="primary", icon=":material/check:"
        )
        rejected = st.form_submit_button("Reject", icon=":material/close:")
    if not approved:
        return answers.REJECTION if rejected else None
    changed = {name: _corrected(name, text, args[name]) for name, text in typed.items() if text != _text(args[name])}
    return answers.approval(each, changed)


def _field(name: str, value: Json, key: str) -> str | None:
    """What stands in the argument's field. A preview has none."""
    is_long = size_of(value, _LONGEST_FIELD) > _LONGEST_FIELD
    if not is_long or key in st.session_state or st.session_state.get(f"{key}-open"):
        return st.text_area(plain.label(name), _text(value), key=key, height=280 if is_long else "content")
    plain.text(name, "caption")
    component.value(f"{key}-preview", value)
    st.form_submit_button(plain.label(f"Correct {name}"), key=f"{key}-open", icon=":material/edit:", type="tertiary")
    return None


def _text(value: Json) -> str:
    is_long = isinstance(value, list | dict) and size_of(value, _LONGEST_LINE) > _LONGEST_LINE
    return json.dumps(value, ensure_ascii=False, indent=2) if is_long else as_text(value)


def _with_line_ends(typed: str, before: str) -> str:
    """A text area turns each line end into a line feed. The rule is that of the canvas's `ui/lineEnds.ts`."""
    (*lines, last), ends = _LINE_END.split(typed), _LINE_END.findall(before)
    if len(lines) != len(ends):
        end_of, usual = dict(zip(_LINE_END.split(before), ends, strict=False)), usual_newline(before)
        ends = [end_of.get(line, usual) for line in lines]
    return "".join(line + end for line, end in zip(lines, ends, strict=True)) + last


def _corrected(name: str, text: str, before: Json) -> Json:
    """Text stays text. Any other argument is read as JSON, so that a slip cannot turn a number into text."""
    if isinstance(before, str):
        return _with_line_ends(text, before)
    if (value := json_or_text(text)) == text:
        raise InputError(f'"{name}" must be JSON, as {quote(before)} was.')
    return value


def _question(each: OpenWait, key: str) -> answers.Reply | None:
    if len(question := each.wait.get("question", "")) > LONGEST_WHOLE:
        component.value(f"{key}-preview", question)
    else:
        st.text(question)
    if choices := each.wait.get("choices"):
        answer = st.radio("Your answer", choices, index=None, format_func=plain.label, key=f"{key}-answer")
    else:
        answer = st.text_area("Your answer", key=f"{key}-answer", height="content")
    if not st.form_submit_button("Answer", type="primary", icon=":material/send:"):
        return None
    if answer is None or not as_text(answer).strip():
        raise InputError("Give an answer first.")
    return {"answer": answer}
