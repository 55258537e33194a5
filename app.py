"""Planboard's app. Start it with `planboard` or `streamlit run app.py`."""

import gc

import streamlit as st

from pages.parts import files, frame
from pages.parts.auth import guard, person
from planboard.tools.services.logs import guard_logs


def main() -> None:
    is_admin = person.is_admin()
    # No icons: Streamlit would fetch a page's icon from Google, to show it in the browser's tab.
    pages = [
        st.Page("pages/plans.py", title="Plans"),
        st.Page("pages/studio.py", title="Studio"),
        st.Page("pages/runs.py", title="Runs"),
        st.Page("pages/cases.py", title="Cases"),
        st.Page("pages/documents.py", title="Documents"),
        st.Page("pages/tools.py", title="Tools"),
        st.Page("pages/settings.py", title="Settings", visibility="visible" if is_admin else "hidden"),
        st.Page("pages/storage.py", title="Storage", visibility="visible" if is_admin else "hidden"),
    ]
    frame.show(st.navigation(pages, position="top"))


guard_logs()
gc.freeze()  # or a full collection would go through all that is imported, and stall every sixth edit of a large plan
app = st.App(main, middleware=guard.protect(), routes=files.routes(), secrets=guard.secrets())
