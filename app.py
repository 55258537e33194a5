"""Planboard's app. Start it with `planboard` or `streamlit run app.py`."""

from pathlib import Path

import streamlit as st

from pages.parts import frame, guard

PAGES = ["plans", "studio", "runs", "cases", "tools", "settings"]


def main() -> None:
    # No icons: Streamlit would fetch a page's icon from Google, to show it in the browser's tab.
    pages = [
        st.Page(f"pages/{name}.py", title=name.title())
        for name in PAGES
        if (Path(__file__).parent / f"pages/{name}.py").exists()
    ]
    frame.show(st.navigation(pages, position="top"))


app = st.App(main, middleware=guard.protect())
