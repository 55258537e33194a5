"""Users' text shown as text. Streamlit's alerts and labels read Markdown, and would fetch an image named in it."""

import html
import re
import string
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, TypeAlias

import streamlit as st

from planboard.plan.errors import PlanboardError
from planboard.plan.values import Json, as_text

Style: TypeAlias = Literal["title", "heading", "caption", "summary", "file", "error", "warning", "success", "info"]
_ROLES = {"title": 'role="heading" aria-level="2"', "heading": 'role="heading" aria-level="3"', "error": 'role="alert"'}


def text(body: str, style: Style) -> None:
    st.html(f'<div class="page-text page-{style}" {_ROLES.get(style, "")}>{html.escape(body)}</div>')


def error(body: str) -> None:
    text(body, "error")


def value(shown: Json) -> None:
    """A step's argument or output."""
    if isinstance(shown, dict | list):
        st.json(shown, expanded=2)
    else:
        st.code(as_text(shown), language=None, wrap_lines=True)


@contextmanager
def errors() -> Iterator[None]:
    """Show a refusal from the engine in place, and go on with the page."""
    try:
        yield
    except PlanboardError as refusal:
        error(str(refusal))


def label(body: str) -> str:
    """Markdown that reads as the text itself, on one line, for a button or an option."""
    return re.sub(f"[{re.escape(string.punctuation)}]", r"\\\g<0>", " ".join(body.split()))
