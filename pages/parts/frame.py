"""What surrounds every page."""

from collections.abc import Callable
from math import ceil
from pathlib import Path
from typing import NoReturn, TypeVar

import streamlit as st

from planboard.plan.errors import PlanboardError

from .auth import person
from .widgets import plain

T = TypeVar("T")
_HERE = Path(__file__).parent
_CLICK_GUARD = f"<script>{(_HERE / 'clicks.js').read_text(encoding='utf-8')}</script>"


def show(page: st.Page) -> None:
    st.set_page_config(page_title=f"{page.title} · Planboard", page_icon=str(_HERE / "icon.svg"), layout="wide")
    st.logo(str(_HERE / "icon.svg"))
    st.html(_HERE / "frame.css")
    with st.container(key="click-guard"):
        st.html(_CLICK_GUARD, unsafe_allow_javascript=True)
    if page.url_path != "studio":
        st.html(_HERE / "style.css")
    if st.session_state.get("page-shown") != page.url_path:
        st.session_state.update({"page-shown": page.url_path, "page-is-new": True})
    try:
        person.show()
        page.run()
    except PlanboardError as error:
        plain.error(str(error))


def take_arrival() -> bool:
    """True once each time that a person comes to a page, and not when it is only drawn again."""
    return bool(st.session_state.pop("page-is-new", False))


def fill_window() -> None:
    """Drop this page's margins. `var(--page-height)` is then the height under the navigation."""
    st.html(
        "<style>div[data-testid=stMainBlockContainer]{max-width:none;padding:var(--bar-height) 0 0}"
        "div.stElementContainer{opacity:1;transition:none}</style>"  # Streamlit fades what awaits an update
    )


def open_studio(**query: str) -> NoReturn:
    st.switch_page("pages/studio.py", query_params=query)


def open_runs(*run_ids: str) -> NoReturn:
    """The list of runs, one run, or two side by side."""
    st.switch_page("pages/runs.py", query_params=dict(zip(("run", "with"), run_ids, strict=False)))


@st.fragment(run_every=1.5)
def redraw_when(changed: Callable[[], bool]) -> None:
    """Keep a page up to date with runs, which go on in other threads and processes."""
    try:
        stale = changed()
    except PlanboardError:
        stale = True  # the page will say what is wrong
    if stale:
        st.rerun()


def paged(items: list[T], size: int, key: str) -> list[T]:
    """The chosen page of them. A pager is drawn here if there is more than one."""
    page = st.pagination(ceil(len(items) / size), key=key) if len(items) > size else 1
    return items[(page - 1) * size : page * size]
