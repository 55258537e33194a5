"""What takes the workspace's space, and pruning it."""

from urllib.parse import urlencode

import streamlit as st
from markupsafe import Markup

from pages.parts import engine, frame
from pages.parts.auth import person
from pages.parts.widgets import markup, plain, words
from planboard.space import pruning, tables
from planboard.space.entries import KINDS, USUAL_KINDS, PruneRule, SpaceEntry
from planboard.space.tables import NOUNS, plan_text, size_text

PER_PAGE = 10
STYLE = """<style>
.page-table td:nth-child(2) { min-width: 0; }
.page-share { display: block; min-width: 2px; height: 0.5rem; margin-top: 0.5rem; }
.page-share { border-radius: 3px; background: var(--accent); }
.page-table [aria-label="Space by kind"] td:last-child { width: 35%; }
.page-table a, [data-testid="stButtonGroup"] [aria-pressed="true"] p { color: var(--accent-text); }
</style>"""


def title(kind: str) -> str:
    return NOUNS[kind][1].capitalize()


def size(number: int) -> Markup:
    return markup.span(size_text(number), "nowrap")


def when(time: float) -> Markup:
    return markup.span(markup.span(words.moment(time), "nowrap"), "dim")


def kinds_table(space: tables.Space) -> None:
    most = max(each.size for each in space.kinds.values())
    bar = Markup('<span class="page-share" style="width: {:.1%}"></span>')
    rows = [
        (title(kind), f"{each.count:,}", size(each.size), bar.format(each.size / most) if each.size else "")
        for kind, each in space.kinds.items()
    ]
    markup.table("Space by kind", ("Kind", "Count", "Size", ""), rows)


def plans_table(space: tables.Space) -> None:
    place = st.container()
    plans = frame.paged(list(space.plans.items()), PER_PAGE, f"storage-plans-{len(space.plans)}")
    rows = [
        (plan_text(plan), size(tables.size_in(each)), markup.span(tables.contents(each), "dim")) for plan, each in plans
    ]
    with place:
        markup.table("Space by plan", ("Plan", "Size", "Holds"), rows)


def run_link(run: str, label: str) -> Markup:
    return Markup('<a href="runs?{}">{}</a>').format(urlencode({"run": run}), label)


def runs_table(space: tables.Space) -> None:
    rows = [
        (
            run_link(each.run, markup.clip(each.run, 13)),
            plan_text(each.plan),
            when(each.time),
            size(each.size),
        )
        for each in space.largest_runs
    ]
    markup.table("Largest runs", ("Largest runs", "Plan", "When", "Size"), rows)


def rule_form(space: tables.Space) -> None:
    """Removing submits this form too, so that a rule which was changed after its preview is noticed."""
    kinds = st.pills("What", KINDS, selection_mode="multi", default=USUAL_KINDS, format_func=title)
    with st.container(horizontal=True):
        age = st.text_input("Older than", placeholder="30d, 2w or 6mo")
        keep = st.text_input("Keep the newest", placeholder="For each plan")
        plan = st.selectbox("Plan", sorted(space.plans), index=None, format_func=plan_text, placeholder="All plans")
    typed = (sorted(kinds), age.strip() or None, keep.strip() or None, plan)
    if st.form_submit_button("Show what would go"):
        st.session_state.pop("prune-preview", None)
        with plain.errors(), st.spinner("Looking…"):
            st.session_state["prune-preview"] = pruning.preview_prune(runner, PruneRule.typed(*typed))
            st.session_state["prune-previews"] = st.session_state.get("prune-previews", 0) + 1
            st.session_state["prune-typed"] = typed
    elif "prune-preview" in st.session_state and typed != st.session_state["prune-typed"]:
        del st.session_state["prune-preview"]
        plain.text("You changed the rule after its preview, so nothing was removed. Show what would go now.", "info")
    if "prune-preview" in st.session_state:
        confirm(st.session_state["prune-preview"])


def confirm(preview: pruning.PrunePreview) -> None:
    plain.text(tables.preview_sentence(preview), "warning" if preview.going else "info")
    if sentences := tables.staying_sentences(preview):
        plain.text("\n".join(sentences), "caption")
    if not preview.going:
        return
    number = st.session_state["prune-previews"]
    with st.container(horizontal=True):
        # Its key is this preview's own, so a late click never confirms a later one.
        is_sure = st.form_submit_button("Remove for good", type="primary", key=f"prune-{number}")
        st.form_submit_button("Cancel", type="tertiary", on_click=st.session_state.pop, args=("prune-preview", None))
    if is_sure:
        with plain.errors(), st.spinner("Removing…"):
            del st.session_state["prune-preview"], st.session_state["space"]
            st.session_state["pruned"] = tables.pruned_sentences(pruning.prune(runner, preview))
        if "pruned" in st.session_state:
            st.rerun()


def entry_cell(entry: SpaceEntry) -> str:
    return run_link(entry.id, tables.entry_text(entry)) if entry.kind == "runs" else tables.entry_text(entry)


def going_table(preview: pruning.PrunePreview) -> None:
    number = st.session_state["prune-previews"]
    place = st.container()
    rows = [
        (entry_cell(each), plan_text(each.plan), when(each.time), size(each.size))
        for each in frame.paged(preview.going, PER_PAGE, f"prune-page-{number}")
    ]
    with place:
        markup.table("What would go", ("What would go", "Plan", "When", "Size"), rows)


runner = engine.runner()
st.header("Storage", anchor=False)
person.require_admin()
st.html(STYLE)
if frame.take_arrival() or "space" not in st.session_state:
    st.session_state.pop("prune-preview", None)
    with st.spinner("Measuring…"):
        st.session_state["space"] = tables.measure_space(runner)
measured: tables.Space = st.session_state["space"]
plain.text(f"The workspace takes {size_text(measured.total)}. Nothing is removed unless you ask.", "caption")
left, right = st.columns(2, gap="large")
with left:
    st.subheader("What takes the space", anchor=False)
    kinds_table(measured)
    if measured.plans:
        plans_table(measured)
    if measured.largest_runs:
        runs_table(measured)
with right:
    st.subheader("Prune", anchor=False)
    with st.form("prune", border=False):
        rule_form(measured)
    if done := st.session_state.pop("pruned", None):
        plain.text("\n".join(done), "success")
    if (shown := st.session_state.get("prune-preview")) and shown.going:
        going_table(shown)
