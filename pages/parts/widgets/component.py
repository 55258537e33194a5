"""Mounts the canvas bundle, which `canvas/` builds into `static/`."""

import json
from pathlib import Path

import streamlit as st

from planboard.plan.values import Json
from planboard.plan.view import PlanView
from planboard.run.inspect.previews import Previews
from planboard.run.inspect.view import GraphClick, RunData, ValueView
from planboard.studio.inner_files import InnerView
from planboard.studio.messages import Drawing, Update
from planboard.studio.sources import RunSources, SourceRequest

_BUNDLE = Path(__file__).parents[3] / "static" / "canvas.js"
# Streamlit sends a component's script again with every update, so this one only fetches the bundle.
_LOADER = """
// One promise for all updates, so that those that come while it loads are mounted in order.
const bundle = import(new URL("app/static/canvas.js?v=VERSION", document.baseURI));
export default (component) => {
  bundle.then(({ mount }) => mount(component));
  return () => bundle.then(({ unmount }) => unmount());
};
""".replace("VERSION", str(_BUNDLE.stat().st_mtime_ns))


def studio_mail() -> Json:
    """What the Studio in the browser sent last."""
    return st.session_state.get("studio-component", {}).get("mail")


def studio(update: Update) -> None:
    _mount("studio-component", {"studio": update})


def tool_editor_mail() -> Json:
    return st.session_state.get("tool-editor", {}).get("mail")


def tool_editor(update: Update, file: str) -> None:
    """The Studio's editor for that file in tools/, alone."""
    _mount("tool-editor", {"studio": update, "tool": file})


def graph(key: str, view: PlanView, inner: InnerView, height: int, counts: dict[str, dict[str, int]] | None) -> None:
    """A plan's canvas, read-only. `counts` gives a number for ports, by step and then by rule index or `error`."""
    _mount(key, {"graph": Drawing(key=key, view=view, inner=inner, height=height, counts=counts)})


def evidence(run: RunData) -> None:
    """The run's evidence table. It also brings the run to `why`."""
    _mount("run-evidence", {"evidence": run})


def value(key: str, shown: Json, *, result_of: str | None = None) -> None:
    """A large one goes as a preview, which can be opened until `forget_values`."""
    previews = st.session_state.setdefault("previews", Previews())
    view = ValueView(key=key, value=previews.of(shown), result_of=result_of)
    # Streamlit refuses "__", which a step's id may hold.
    _mount(key.replace("_", "_-"), {"value": view}, has_mail=False)


def forget_values() -> None:
    st.session_state.pop("previews", None)


def source_request() -> SourceRequest | None:
    """The source that a person last asked `sources` to open."""
    asked: SourceRequest | None = st.session_state.get("run-sources", {}).get("mail")
    return asked


def sources(view: RunSources) -> None:
    """The answer's sources. It also serves those of each step to `why`."""
    _mount("run-sources", {"sources": view})


def why(click: GraphClick) -> None:
    _mount("run-why", {"why": click})


def _mount(key: str, data: Json, *, has_mail: bool = True) -> None:
    component = st.components.v2.component("planboard_canvas", js=_LOADER, isolate_styles=False)
    callbacks: dict[str, Json] = {"on_mail_change": lambda: None} if has_mail else {}  # a form allows none
    # As bytes, or Streamlit would search the data for tables.
    component(key=key, data=json.dumps(data).encode(), **callbacks)
