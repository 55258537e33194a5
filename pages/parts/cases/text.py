"""Editing the file of cases as text."""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from uuid import uuid4

import streamlit as st

from planboard.cases.file import Saved
from planboard.cases.model import digest
from planboard.plan.errors import PlanboardError
from planboard.store.files import write_atomically
from planboard.store.plans import PlanStore

from .. import engine
from ..auth import person
from ..widgets import plain
from .suite import Suite


@dataclass
class _Typing:
    """It outlasts the box, so that text that could not be saved is there again after another tab or plan."""

    saved: Saved
    text: str
    error: str | None = None
    key: str = field(default_factory=lambda: f"cases-text-{uuid4().hex}")


def show(suite: Suite) -> None:
    kept: dict[str, _Typing] = st.session_state.setdefault("cases-typing", {})
    typing = kept.get(suite.name)
    if typing is None or not (typing.error or typing.key in st.session_state):
        typing = kept[suite.name] = _stored(suite) or _Typing(suite.saved, suite.saved.text)
    with st.container(key="cases-yaml"):
        st.text_area(
            "The file of cases", typing.text, key=typing.key, height=560, on_change=_save, args=(suite, typing)
        )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Save", type="primary", on_click=_save, args=(suite, typing))
        plain.text("The text is also saved when you leave the box.", "caption")
    if typing.error:
        plain.error(typing.error)
    if typing.saved != suite.saved:
        plain.text("The file has changed since this text was loaded. Copy what you want to keep.", "warning")
        st.button("Load the newer file", on_click=_forget, args=(suite,))
    elif typing.error:
        st.button("Back to the saved text", on_click=_forget, args=(suite,))


def _draft(suite: Suite) -> Path:
    """It lies among the files that follow the plan when that is renamed, and each person has their own."""
    return PlanStore(engine.workspace()).planning_path(suite.name).with_name(f"cases-{digest(person.name())}.json")


def _stored(suite: Suite) -> _Typing | None:
    with suppress(OSError, ValueError):
        base, text, error = json.loads(_draft(suite).read_bytes())
        return _Typing(Saved(base), text, error)
    return None


def _store(suite: Suite, typing: _Typing | None) -> None:
    """Text that could not be saved outlasts a reload and a restart."""
    with suppress(OSError):  # the session still has it
        if typing and typing.error:
            write_atomically(_draft(suite), json.dumps([typing.saved.text, typing.text, typing.error]).encode())
        else:
            _draft(suite).unlink(missing_ok=True)


def _forget(suite: Suite) -> None:
    _store(suite, None)
    del st.session_state["cases-typing"][suite.name]


def _save(suite: Suite, typing: _Typing) -> None:
    told = typing.text, typing.error  # pressing Save also leaves the box, so this runs twice
    typing.text, typing.error = st.session_state[typing.key], None
    if typing.text == typing.saved.text:
        _store(suite, None)
        return
    try:
        before, typing.saved = typing.saved, suite.file.save_text(typing.text, typing.saved)
    except PlanboardError as error:
        typing.error = str(error)
        if (typing.text, typing.error) != told:
            st.toast("The cases are not saved. Your text is kept under YAML.")
    else:
        suite.remember(before, typing.saved)
        st.toast("The cases are saved.")
    _store(suite, typing)
