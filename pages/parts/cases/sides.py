"""The cases under two models or two versions of the plan: choosing the two, and their outcomes side by side."""

from functools import partial

import streamlit as st
from markupsafe import Markup
from streamlit.delta_generator import DeltaGenerator

from planboard.cases.batch import Batch
from planboard.cases.model import read_cases
from planboard.cases.outcome import CaseOutcome
from planboard.cases.side_by_side import CasePair, SideBySide
from planboard.cases.variants import ModelSteps, Side, Variant, stored_version
from planboard.run.host.inner_plans import InnerPlans
from planboard.run.inspect.table import tokens_in
from planboard.store.plans import PlanStore

from .. import engine, frame
from ..widgets import markup, plain, words
from . import changes as case_changes
from . import consent, rows
from .suite import Suite, current_view, turn_to

_PAGE = 25
_OFFERED = 50
_OWN, _CURRENT = "", 0


def show(suite: Suite, bar: DeltaGenerator) -> None:
    _form(suite)
    seconds = {each.id: each for each in suite.history[: 2 * _OFFERED] if each.beside}
    firsts = {each.id: each for each in suite.history}
    toolbox = engine.runner().toolbox
    pairs = {
        key: SideBySide(toolbox, firsts[each.beside], each) for key, each in seconds.items() if each.beside in firsts
    }
    if not pairs:
        plain.text("Choose two models or two versions. The cases run under each, and the plan stays as it is.", "info")
        return
    titles = words.distinct(
        {key: f"{words.moment(each.left.started)} · {' and '.join(each.titles)}" for key, each in pairs.items()}
    )
    keys, wanted = list(titles), current_view().batch
    chosen = bar.selectbox(
        "Comparison",
        keys,
        keys.index(wanted) if wanted in keys else 0,
        format_func=titles.__getitem__,
        key=f"sides-{suite.name}-{keys[0]}",
        width=420,
        label_visibility="collapsed",
    )
    left, right = (suite.batches.get(each.id) for each in pairs[chosen].batches)
    st.fragment(_report, run_every=1.5 if right.is_active else None)(suite, left, right)


def _form(suite: Suite) -> None:
    toolbox, store = engine.runner().toolbox, PlanStore(engine.workspace())
    models = {name: f"{name} · {each.model}" for name, each in toolbox.settings.models.items()}
    text = store.read(suite.name).text
    earlier = [each for each in store.versions(suite.name, _OFFERED) if each.text != text]
    versions = {_CURRENT: "The current plan"} | {
        each.number: f"Version {each.number} · {words.moment(each.time)}" for each in earlier
    }
    named = list(models)[:2] if len(models) > 1 else [_OWN, _OWN]
    numbers = [earlier[0].number if earlier and len(models) < 2 else _CURRENT, _CURRENT]
    models = {_OWN: "As the plan says"} | models
    chosen = []
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            for letter, model, number in zip("AB", named, numbers, strict=True):
                key = f"side-{suite.name}-{letter}"
                at_model, at_version = list(models).index(model), list(versions).index(number)
                model = st.selectbox(f"Model {letter}", list(models), at_model, models.__getitem__, f"{key}-model")
                number = st.selectbox(f"Plan {letter}", list(versions), at_version, versions.__getitem__, f"{key}-plan")
                chosen.append((model, number))
            can_run = bool(suite.cases) and not suite.is_running
            starts = st.button("Run side by side", icon=":material/compare_arrows:", disabled=not can_run)
        askers = ModelSteps(suite.columns.plan, suite.catalog, InnerPlans(toolbox).plan_of)
        pinning = sum(any(name in askers for turn in case.each_turn for name in turn.pins) for case in suite.cases)
        calls_pinned = bool(pinning) and st.checkbox(
            f"Ask the model at pinned steps too ({words.count(pinning, 'case')})", key=f"unpin-{suite.name}"
        )
        if starts:
            with plain.errors():
                sides = [_side(suite, store, model, number, calls_pinned) for model, number in chosen]
                consent.start(suite, partial(_start, sides), [each.document for each in sides])


def _side(suite: Suite, store: PlanStore, model: str, number: int, calls_pinned: bool) -> Side:
    variant = Variant(model or None, f"version {number}" if number else None, calls_pinned)
    if number == _CURRENT:
        return Side(variant, suite.opened.document, suite.cases)
    document = stored_version(store, suite.name, number, suite.catalog)
    inner = InnerPlans(engine.runner().toolbox).plan_of
    return Side(variant, document, read_cases(suite.saved.cases, document, suite.catalog, inner))


def _start(sides: list[Side], suite: Suite) -> None:
    suite.batches.start_sides(sides)
    turn_to("sides")
    st.rerun()


def _report(suite: Suite, left: Batch, right: Batch) -> None:
    pair = SideBySide(engine.runner().toolbox, left, right)
    titles = [f"{letter} · {title}" for letter, title in zip("AB", pair.titles, strict=True)]
    with st.container(key="cases-caveats"):
        for title, batch in zip(titles, pair.batches, strict=True):
            if batch.status in ("stopped", "interrupted"):
                missed = words.count(batch.tally.not_run, "case")
                plain.text(f"{title} was {batch.status}, and {missed} did not run. {batch.error or ''}", "warning")
        for caveat in pair.caveats:
            plain.text(caveat, "warning")
    with st.container(key="cases-totals"):
        markup.table(
            "Totals", ["", "Passed", "Tokens", "Cost", "Time of all cases"], map(_totals, titles, pair.batches)
        )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.html(markup.span(pair.headline, "strong"))
        only = st.toggle("Only those that differ", key=f"differing-{suite.name}")
    listed = sorted((row for row in pair.rows if row.differs or not only), key=lambda row: not row.differs)
    table = st.container(key="cases-sides")
    shown = frame.paged(listed, _PAGE, f"sides-page-{right.id}")
    if shown:
        cells = [[_cell(batch, row.outcomes[at]) for row in shown] for at, batch in enumerate(pair.batches)]
        with table:
            markup.table("Side by side", ["Case", *titles], zip(map(_case, shown), *cells, strict=True))


def _totals(title: str, batch: Batch) -> list[object]:
    tally, usage = batch.tally, batch.usage
    return [
        markup.span(title, "strong"),
        f"{tally.passed:,} of {tally.total:,}",
        words.tokens(tokens_in(usage)) if usage else "0",
        ("unknown" if usage["cost"] is None else words.dollars(usage["cost"])) if usage else "$0",
        words.duration(batch.case_seconds),
    ]


def _case(row: CasePair) -> Markup:
    inputs = next((each.inputs for each in row.outcomes if each), {})
    lines = [markup.span(markup.clip(row.name, 80), "strong"), rows.given(row.name, inputs)]
    if change := row.change:
        kinds = {"verdict": change.turned, "route": change.parting, "result": change.result_changed}
        differing = ", ".join(kind for kind, differs in kinds.items() if differs)
        lines.append(markup.span(f"Differs in {differing}", "difference") if differing else None)
        lines.append(case_changes.compare_link(change, "Compare") if change.before.run and change.after.run else None)
    if row.pinned:
        lines.append(markup.span(f"Model not asked at {', '.join(row.pinned)}", "pill page-is-waiting"))
    return rows.lines(lines)


def _cell(batch: Batch, outcome: CaseOutcome | None) -> Markup:
    if outcome is None:
        return markup.span("Not run yet" if batch.is_active else "Not run", "dim")
    tokens = outcome.usage and f"{words.tokens(tokens_in(outcome.usage))} tokens"
    facts = markup.span(" · ".join(filter(None, (words.duration(outcome.seconds), tokens))), "dim")
    head = Markup(" &ensp;").join(filter(None, (rows.verdict(outcome), facts, rows.debug_link(outcome))))
    trail = markup.span(markup.clip(" → ".join(visit.step for visit in outcome.trail), 200), "dim")
    result = outcome.result and Markup('<span title="{}">{}</span>').format(
        outcome.result, markup.clip(outcome.result, 400)
    )
    reasons = [markup.span(markup.clip(reason, 300), "error") for reason in outcome.reasons[:3]]
    return rows.lines(
        [head, trail, result or None, *(reasons or ([markup.span(outcome.error, "dim")] if outcome.error else []))]
    )
