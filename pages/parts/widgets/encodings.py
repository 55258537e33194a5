"""Asking in which encoding a file is."""

import streamlit as st

from planboard.formats.encodings import ENCODINGS, previews

from . import plain


def choose_encoding(data: bytes, key: str) -> str | None:
    """None until a person has chosen."""
    shown = previews(data)
    plain.text("This file is not in UTF-8. Choose the encoding in which its text reads right.", "info")
    with st.container(height=190):
        return st.radio(
            "Encoding",
            list(shown),
            None,
            lambda each: f"{ENCODINGS[each]} ({each})",
            captions=[plain.label(text) for text in shown.values()],
            key=f"encoding-{key}",
            label_visibility="collapsed",
        )
