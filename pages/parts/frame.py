"""What surrounds every page."""

from pathlib import Path
from typing import NoReturn

import streamlit as st

from planboard.plan.errors import PlanboardError

from . import plain

_HERE = Path(__file__).parent


def show(page: st.Page) -> None:
    st.set_page_config(page_title=f"{page.title} · Planboard", page_icon=str(_HERE / "icon.svg"), layout="wide")
    st.logo(str(_HERE / "icon.svg"))
    st.html(_HERE / "style.css")
    try:
        page.run()
    except PlanboardError as error:
        plain.error(str(error))


def fill_window() -> None:
    """Drop this page's margins. `var(--page-height)` is then the height under the navigation."""
    st.html("<style>div[data-testid=stMainBlockContainer]{max-width:none;padding:var(--bar-height) 0 0}</style>")


def open_studio(**query: str) -> NoReturn:
    st.switch_page("pages/studio.py", query_params=query)
