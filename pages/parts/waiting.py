"""Approvals and questions that wait for a person."""

import streamlit as st

from planboard.plan.errors import InputError
from planboard.plan.read import read_plan
from planboard.plan.values import Json, as_text, json_or_text, quote
from planboard.run.commands import OpenWait

from . import engine, frame, person, plain

_PER_PAGE = 4


def show(waits: list[OpenWait], *, with_links: bool = True) -> None:
    with st.container():
        if not waits:
            return
        st.subheader(f"Waiting for you ({len(waits)})", anchor=False)
        grid = st.grid(2, min_column_width=380)
        for each in frame.paged(waits, _PER_PAGE, "waits-page"):
            key = f"{each.run}-{each.wait['id']}"
            with grid.form(f"wait-{key}", enter_to_submit=False, height="stretch"), plain.errors():
                _form(each, key, with_links)


def _form(each: OpenWait, key: str, with_link: bool) -> None:
    step = read_plan(engine.runner().load(each.run).setup["plan"])[0].by_id[each.step]
    with st.container(horizontal=True, vertical_alignment="center"):
        lap = f"lap {each.lap}" * (each.lap > 1)
        with st.container(gap=None):
            plain.text(f"#{each.label} {step.name}", "heading")
            plain.text(" · ".join(filter(None, [each.plan, lap, f"tool: {step.tool}"])), "caption")
        if with_link:
            st.page_link("pages/runs.py", label="See the run", query_params={"run": each.run})
    reply = _approval(each, key) if each.wait["kind"] == "approve" else _question(each, key)
    if reply:
        engine.runner().send(each.run, {"do": "answer", "wait": each.wait["id"], **reply, "by": person.name()})
        engine.runner().settles(each.run, within=2)
        st.rerun()


def _approval(each: OpenWait, key: str) -> dict[str, Json] | None:
    args = each.wait.get("args", {})
    if each.wait.get("again"):
        plain.text("This was approved before, and cut off. It may already have had its effect.", "warning")
    typed = {
        name: st.text_area(plain.label(name), as_text(value), key=f"{key}-{index}", height="content")
        for index, (name, value) in enumerate(args.items())
    }
    with st.container(horizontal=True):
        approved = st.form_submit_button("Approve", type="primary", icon=":material/check:")
        rejected = st.form_submit_button("Reject", icon=":material/close:")
    if not approved:
        return {"approve": False} if rejected else None
    changed = {name: _corrected(name, text, args[name]) for name, text in typed.items() if text != as_text(args[name])}
    return {"approve": True, "args": args | changed if changed else None}


def _corrected(name: str, text: str, before: Json) -> Json:
    """Text stays text. Any other argument is read as JSON, so that a slip cannot turn a number into text."""
    if isinstance(before, str):
        return text
    if (value := json_or_text(text)) == text:
        raise InputError(f'"{name}" must be JSON, as {quote(before)} was.')
    return value


def _question(each: OpenWait, key: str) -> dict[str, Json] | None:
    st.text(each.wait.get("question", ""))
    if choices := each.wait.get("choices"):
        answer = st.radio("Your answer", choices, index=None, format_func=plain.label, key=f"{key}-answer")
    else:
        answer = st.text_area("Your answer", key=f"{key}-answer", height="content")
    if not st.form_submit_button("Answer", type="primary", icon=":material/send:"):
        return None
    if not answer:
        raise InputError("Give an answer first.")
    return {"answer": answer}
