"""Cases: test a plan against its cases, see which routes they take, and what changed since last time."""

import streamlit as st

from pages.parts import engine, frame
from pages.parts.auth import person
from pages.parts.cases import consent, dialogs, editing, results, sides, text
from pages.parts.cases.suite import Suite, current_view, turn_to
from pages.parts.widgets import plain, words
from planboard.cases.samples import run_sample
from planboard.plan.problems import errors_in
from planboard.store.plans import PlanStore

TABS = {"results": "Results", "sides": "Side by side", "cases": "Cases", "yaml": "YAML", "batches": "Batches"}
SAMPLE_PACE = 0.6


def choose_plan(store: PlanStore, names: list[str]) -> str:
    """At first, the one in the address, else the one that is open in the Studio, else the one changed last."""
    if st.session_state.get("cases-plan") not in names:
        mailbox = st.session_state.get("studio")
        wanted = [st.query_params.get("plan", ""), mailbox.studio.name if mailbox else ""]
        newest = max(names, key=lambda name: store.path(name).stat().st_mtime)
        st.session_state["cases-plan"] = next(
            name for name in [*(store.renamed_to(each) or each for each in wanted), newest] if name in names
        )
        st.query_params["plan"] = st.session_state["cases-plan"]
        turn_to(st.query_params.get("tab", "").lower(), st.query_params.get("batch"))

    def follow() -> None:
        st.query_params.from_dict({"plan": st.session_state["cases-plan"]})
        turn_to(None)

    return st.selectbox("Plan", names, key="cases-plan", width=260, label_visibility="collapsed", on_change=follow)


def watch_sample(suite: Suite) -> None:
    run_id = run_sample(engine.runner(), suite.name, suite.opened.document, pace=SAMPLE_PACE, owner=person.name() or "")
    frame.open_studio(plan=suite.name, run=run_id)


def run_cases(suite: Suite) -> None:
    suite.batches.start(suite.opened.document, suite.cases)
    turn_to("results")
    st.rerun()


def actions(suite: Suite) -> None:
    if st.button("Open in Studio", icon=":material/account_tree:", type="tertiary"):
        frame.open_studio(plan=suite.name)
    st.space("stretch")
    has_sample = any(case.is_sample and not case.obstacles for case in suite.cases)
    if has_sample and st.button("Watch the sample", icon=":material/science:", disabled=not suite.can_run):
        consent.start(suite, watch_sample)
    if st.button("Add from a run", icon=":material/playlist_add:", disabled=bool(suite.error)):
        dialogs.add_from_run(suite)
    takes_files = any(each.takes_files for each in suite.columns.plan.form.values())
    if takes_files and st.button("Add files", icon=":material/attach_file:", disabled=bool(suite.error)):
        dialogs.add_files(suite)
    if st.button("Import", icon=":material/upload:", disabled=bool(suite.error)):
        dialogs.import_cases(suite)
    label = f"Run {words.count(len(suite.cases), 'case')}"
    if st.button(label, icon=":material/play_arrow:", type="primary", disabled=not suite.can_run or suite.is_running):
        consent.start(suite, run_cases)


def choose_tab(suite: Suite) -> str:
    view = current_view()
    if view.tab not in TABS:
        last = ("sides" if suite.history[0].beside else "results") if suite.history else "cases"
        view.tab = "yaml" if suite.error else last
    return st.segmented_control(
        "Show",
        list(TABS),
        format_func=TABS.__getitem__,
        default=view.tab,
        key=view.key,
        required=True,
        label_visibility="collapsed",
    )


store = PlanStore(engine.workspace())
if not (names := store.names()):
    st.header("Cases", anchor=False)
    plain.text(
        "Cases test a plan: they hold inputs and what should come of them. Each example comes with some.", "info"
    )
    st.page_link("pages/plans.py", label="Make a plan or open an example", icon=":material/arrow_forward:")
    st.stop()

st.html(results.STYLE)
with st.container(horizontal=True, vertical_alignment="center"):
    st.header("Cases", width="content", anchor=False)
    suite = Suite(choose_plan(store, names))
    actions(suite)
with st.container(key="cases-notices"):
    if errors := errors_in(suite.opened.problems):
        plain.error(f"The plan cannot run. {errors[0].message}")
    if suite.error:
        plain.error(suite.error)
    if suite.is_running:
        results.progress([suite.batches.get(each) for each in (suite.history[0].beside, suite.history[0].id) if each])
bar = st.container(horizontal=True, vertical_alignment="center")
with bar:
    tab = choose_tab(suite)
    st.space("stretch")
with plain.errors():
    if tab == "results":
        results.show(suite, bar)
    elif tab == "sides":
        sides.show(suite, bar)
    elif tab == "batches":
        results.history(suite)
    elif tab == "yaml":
        text.show(suite)
    elif not suite.error:
        editing.table(suite, bar)
frame.redraw_when(suite.is_outdated)
