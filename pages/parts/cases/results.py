"""What a batch shows: its figures, its routes on the graph, and each case's outcome."""

from functools import partial
from pathlib import Path

import streamlit as st
from markupsafe import Markup
from streamlit.delta_generator import DeltaGenerator

from planboard.cases.batch import Batch
from planboard.cases.changes import Changes, compare_batches
from planboard.cases.coverage import Coverage
from planboard.cases.model import digest
from planboard.cases.table import outcomes_csv
from planboard.cases.variants import AS_IT_STANDS
from planboard.plan.sentences import listed
from planboard.plan.structure import Structure
from planboard.plan.view import view_plan
from planboard.run.inspect.table import tokens_in
from planboard.studio.inner_files import InnerFiles, InnerView

from .. import engine, frame
from ..widgets import component, markup, plain, words
from . import changes as case_changes
from . import rows as case_rows
from .suite import Suite, current_view, turn_to

STYLE = Path(__file__).with_name("style.css")
_GRAPH_HEIGHT = 440
_BATCHES_OFFERED = 50


@st.fragment(run_every=0.5)
def progress(batches: list[Batch]) -> None:
    """Of one batch, or of two that run in turn."""
    if (batch := next((each for each in batches if each.is_active), None)) is None:
        st.rerun()
    status, tally = batch.status, batch.tally
    ended = tally.passed + tally.failed
    said = f"{ended:,} of {words.count(tally.total, 'case')} · {tally.failed:,} failed · {_cost(batch)[0]} so far"
    said = f"{batch.variant.title}: {said}" if len(batches) > 1 else said
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        st.progress(ended / tally.total, plain.label("Stopping…" if status == "stopping" else said))
        if st.button("Stop", icon=":material/stop:", disabled=status == "stopping"):
            with plain.errors():
                batch.stop()


def show(suite: Suite, bar: DeltaGenerator) -> None:
    if not suite.history:
        plain.text("Run the cases to see which pass, and how many take each route.", "info")
        _draw(Structure(suite.columns.plan, suite.catalog))
        return
    with bar:
        batch, against = _choose_batches(suite)
    st.fragment(_report, run_every=1.5 if batch.is_active else None)(suite, batch, against)


def _draw(structure: Structure, coverage: Coverage | None = None) -> None:
    files = InnerFiles(engine.runner().toolbox, structure.catalog)
    planned = {name: each for name, (each, _) in files.parents(structure).items()}
    inner = InnerView(plans=files.views(structure), planned=planned)
    counts = coverage.counts if coverage else None
    component.graph("coverage", view_plan(structure), inner=inner, height=_GRAPH_HEIGHT, counts=counts)


def _choose_batches(suite: Suite) -> tuple[Batch, Batch | None]:
    titles = words.distinct({each.id: _title(each) for each in suite.history[:_BATCHES_OFFERED]})
    wanted = current_view().batch
    is_kept = wanted in [each.id for each in suite.history]
    batch = suite.batches.get(wanted if wanted and is_kept else (suite.batches.latest() or suite.history[0]).id)
    others = [each for each in titles if each != batch.id]
    st.html(
        markup.span(f"Batch of {_moment(batch)}" + ", compared with" * bool(others), "dim"),
        width="content",
    )
    if not others:
        return batch, None
    last = suite.batches.before(batch)
    chosen = st.selectbox(
        "Compare with",
        others,
        others.index(last.id) if last and last.id in others else None,
        format_func=titles.__getitem__,
        key=f"against-{batch.id}",
        placeholder="Choose a batch",
        width=290,
        label_visibility="collapsed",
    )
    return batch, suite.batches.get(chosen) if chosen else None


def _moment(batch: Batch) -> str:
    return words.moment(batch.started) + ("" if batch.variant == AS_IT_STANDS else f" ({batch.variant.title})")


def _title(batch: Batch) -> str:
    tally = batch.tally
    state = "" if batch.status == "done" else f" · {batch.status}"
    return f"{_moment(batch)} · {tally.passed:,} of {tally.total:,} passed{state}"


def _report(suite: Suite, batch: Batch, against: Batch | None) -> None:
    coverage = batch.coverage
    changes = compare_batches(against, batch) if against else None
    with st.container(key="cases-caveats"):
        _caveats(suite, batch)
    _figures(batch, coverage, changes)
    graph, side = st.columns([5, 2])
    with graph:
        _draw(Structure(batch.plan, suite.catalog), coverage)
    with side, st.container(height=_GRAPH_HEIGHT, key="cases-findings"):
        case_changes.show(changes, coverage, is_whole=batch.status == "done")
    with st.container(horizontal=True, vertical_alignment="center"):
        outcomes = case_rows.choose(batch, coverage, changes)
        st.space("stretch")
        st.download_button(
            "Download results",
            partial(outcomes_csv, engine.runner(), batch),
            f"{suite.name}.results.csv",
            "text/csv",
            icon=":material/download:",
            type="tertiary",
            on_click="ignore",
        )
    case_rows.show(batch, outcomes, coverage, changes)


def _caveats(suite: Suite, batch: Batch) -> None:
    tally = batch.tally
    if batch.status in ("stopped", "interrupted"):
        left = f"The batch was {batch.status}, and {words.count(tally.not_run, 'case')} did not run."
        plain.text(f"{left} {batch.error or ''}", "warning")
    now = {case.name: digest(case.written) for case in suite.cases}
    cases_differ = list(now) != batch.case_names or any(now[each.name] != each.case_digest for each in batch.outcomes)
    changed = ["the plan"] * (not batch.ran(suite.opened.document, suite.catalog))
    changed += [*batch.used.changed(engine.runner().toolbox), *["the cases"] * cases_differ]
    if changed:
        subject = f"T{listed(changed)[1:]} {'have' if cases_differ or len(changed) > 1 else 'has'}"
        plain.text(f"{subject} changed since this batch. Run the cases again to see what that does.", "warning")


def _cost(batch: Batch) -> tuple[str, str]:
    """The figure, and a line under it."""
    if (usage := batch.usage) is None:
        return "$0", "no model was called"
    tokens = "an unknown number of tokens" if tokens_in(usage) is None else f"{words.tokens(tokens_in(usage))} tokens"
    return (tokens, "the price is unknown") if usage["cost"] is None else (words.dollars(usage["cost"]), tokens)


def _figures(batch: Batch, coverage: Coverage, changes: Changes | None) -> None:
    tally, samples = batch.tally, sum(outcome.sample for outcome in batch.outcomes)
    missed = f"{len(coverage.missed)} not taken" if coverage.total else "the plan has no choices"
    notes = [f"{tally.failed:,} failed" * bool(tally.failed), f"{samples:,} on sample data" * bool(samples)]
    is_over = not batch.is_active
    figures = [
        (
            "Passed",
            f"{tally.passed:,} of {tally.total:,}",
            ", ".join(filter(None, notes)) or "none failed",
            "bad" if tally.failed else "good" * (not tally.not_run),
        ),
        (
            "Routes taken",
            f"{coverage.taken} of {coverage.total}",
            "all are covered" if coverage.total and not coverage.missed else missed,
            "warn" * is_over if coverage.missed else "good" * bool(coverage.total),
        ),
        (
            "Changed route",
            f"{len(changes.rerouted):,}" if changes else words.UNKNOWN,
            f"of {words.count(len(changes.pairs), 'case')} in both batches" if changes else "nothing to compare with",
            "accent" * bool(changes and changes.rerouted),
        ),
        ("Time", words.duration(batch.seconds), "for the whole batch", ""),
        ("Cost", *_cost(batch), ""),
    ]
    tile = Markup('<div data-figure="{0}" data-tone="{3}"><dt>{0}</dt><dd><b>{1}</b>{2}</dd></div>')
    st.html(Markup('<dl class="page-figures">{}</dl>').format(Markup().join(tile.format(*each) for each in figures)))


def history(suite: Suite) -> None:
    if not suite.history:
        plain.text("Each time that you run the cases, the batch is kept here.", "info")
    rows = st.container()
    for batch in frame.paged(suite.history, 12, "batches-page"):
        with rows.container(horizontal=True, vertical_alignment="center", border=True):
            tally, sign = batch.tally, {"stopped": "cancelled", "stopping": "running"}.get(batch.status, batch.status)
            facts = f"{tally.passed:,} of {tally.total:,} passed · {words.duration(batch.seconds)} · {batch.id}"
            status = markup.status("failed" if sign == "done" and tally.failed else sign)
            st.html(status + markup.span(_moment(batch), "strong") + " · " + markup.span(facts, "dim"))
            if st.button("Show", key=f"show-{batch.id}"):
                turn_to("results", batch.id)
                st.rerun()
            with st.popover("Delete", key=f"deleting-{batch.id}", disabled=batch.is_active):
                if st.button(f"Delete it with its {words.count(tally.total, 'run')}", key=f"delete-{batch.id}"):
                    suite.batches.delete(batch)
                    st.rerun()
