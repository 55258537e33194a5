"""Planboard's app. Start it with `planboard` or `streamlit run app.py`."""

from pathlib import Path

import streamlit as st

from pages.parts import frame, guard

PAGES = [
    ("pages/plans.py", "Plans", ":material/home:"),
    ("pages/studio.py", "Studio", ":material/account_tree:"),
    ("pages/runs.py", "Runs", ":material/history:"),
    ("pages/cases.py", "Cases", ":material/checklist:"),
    ("pages/tools.py", "Tools", ":material/handyman:"),
    ("pages/settings.py", "Settings", ":material/settings:"),
]


def main() -> None:
    pages = [
        st.Page(file, title=title, icon=icon) for file, title, icon in PAGES if (Path(__file__).parent / file).exists()
    ]
    frame.show(st.navigation(pages, position="top"))


app = st.App(main, middleware=guard.protect())
