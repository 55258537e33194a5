"""Past runs: the list, one run (`?run=ID`), or two side by side (`?run=ID&with=ID`)."""

import streamlit as st

from pages.parts import engine
from pages.parts.runs import comparison, detail, history, waiting
from pages.parts.widgets import component

component.forget_values()
runner = engine.runner()
run_id, other_id = st.query_params.get("run"), st.query_params.get("with")

if run_id:
    st.page_link("pages/runs.py", label="All runs", icon=":material/arrow_back:")
if run_id and other_id:
    older, newer = sorted((run_id, other_id), key=lambda each: runner.summary(each).created)
    comparison.show(runner.load(older), runner.load(newer))
elif run_id:
    detail.show(run_id)
else:
    waits = runner.waiting()
    waiting.show(waits)
    history.show(is_outdated=lambda: runner.waiting() != waits)
