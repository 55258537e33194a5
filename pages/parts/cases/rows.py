"""The table of a batch's outcomes, and its filters."""

from collections.abc import Sequence

import streamlit as st
from markupsafe import Markup

from planboard.cases.batch import Batch
from planboard.cases.changes import Change, Changes, first_difference
from planboard.cases.coverage import Coverage, ports_taken
from planboard.cases.outcome import CaseOutcome, with_whole_values

from .. import engine, frame
from ..widgets import markup, plain, words
from . import changes as case_changes

_PAGE = 25
_SIGNS = {"passed": ("done", "✓"), "failed": ("failed", "✕"), "stopped": ("cancelled", "■")}


def choose(batch: Batch, coverage: Coverage, changes: Changes | None) -> list[CaseOutcome]:
    """The outcomes that pass the filters. Those that failed or changed come first."""
    changed = {change.after.index for change in changes.changed} if changes else set()
    routes = words.distinct({(each.step, each.rule): f"{each.sentence}: {each.label}" for each in coverage.routes})
    only = st.segmented_control(
        "Only",
        ["all", "failed", "changed"],
        format_func=str.capitalize,
        default="all",
        required=True,
        label_visibility="collapsed",
    )
    route = st.selectbox(
        "Route",
        list(routes),
        None,
        format_func=routes.__getitem__,
        placeholder="Any route",
        width=340,
        label_visibility="collapsed",
    )
    words_wanted = st.text_input("Search", placeholder="Search", width=220, label_visibility="collapsed").casefold()

    def has_words(outcome: CaseOutcome) -> bool:
        text = " ".join([outcome.name, *outcome.inputs.values(), outcome.result or "", *outcome.reasons]).casefold()
        return all(word in text for word in words_wanted.split())

    def passes(outcome: CaseOutcome) -> bool:
        return (
            (only != "failed" or outcome.status == "failed")
            and (only != "changed" or outcome.index in changed)
            and (route is None or route in ports_taken(outcome))
            and (has_words(outcome) or has_words(with_whole_values(engine.runner(), outcome)))
        )

    return sorted(filter(passes, batch.outcomes), key=lambda each: (each.status != "failed", each.index not in changed))


def show(batch: Batch, outcomes: list[CaseOutcome], coverage: Coverage, changes: Changes | None) -> None:
    by_index = {change.after.index: change for change in changes.changed} if changes else {}
    table = st.container(key="cases-outcomes")
    shown = frame.paged(outcomes, _PAGE, f"outcomes-{batch.id}")
    with table:
        if shown:
            rows = (_row(batch, coverage, outcome, by_index.get(outcome.index)) for outcome in shown)
            markup.table("Outcomes", ["Status", "Case", "Route", "Result", "Time", ""], rows)
        else:
            plain.text("No case fits these filters." if batch.outcomes else "No case has ended yet.", "caption")


def _row(batch: Batch, coverage: Coverage, outcome: CaseOutcome, change: Change | None) -> list[object]:
    case = [markup.span(markup.clip(outcome.name, 80), "strong"), given(outcome.name, outcome.inputs)]
    route = [_route(batch, coverage, outcome)]
    result = [markup.span(markup.clip(reason, 300), "error") for reason in outcome.reasons[:3]]
    result = result or [Markup("{}").format(markup.clip(outcome.result or outcome.error or "", 160))]
    if outcome.pinned:
        mark = Markup('<span class="page-pill page-mark" title="Not called: {}">{}</span>')
        result.insert(0, mark.format(", ".join(outcome.pinned), "sample data" if outcome.sample else "pinned"))
    if change:
        noted = markup.span(markup.clip(first_difference(engine.runner(), change), 300), "difference")
        (route if change.parting else result).append(noted)
    links = [
        debug_link(outcome),
        case_changes.compare_link(change, "Compare") if change and change.before.run and outcome.run else None,
    ]
    time = markup.span(words.duration(outcome.seconds), "nowrap")
    return [verdict(outcome), lines(case), lines(route), lines(result), time, lines(links)]


def verdict(outcome: CaseOutcome) -> Markup:
    return Markup('<span class="page-pill page-is-{}">{} {}</span>').format(*_SIGNS[outcome.status], outcome.status)


def given(case_name: str, inputs: dict[str, str]) -> Markup | None:
    """The inputs, unless the case is named by them."""
    text = ", ".join([f"{name}: {value}" for name, value in inputs.items()] if len(inputs) > 1 else inputs.values())
    return markup.span(markup.clip(text, 140), "dim") if text != case_name else None


def debug_link(outcome: CaseOutcome) -> Markup | None:
    return Markup('<a href="studio?run={}">Debug</a>').format(outcome.run) if outcome.run else None


def lines(shown: Sequence[str | None]) -> Markup:
    return Markup().join(Markup("<div>{}</div>").format(line) for line in shown if line)


def _route(batch: Batch, coverage: Coverage, outcome: CaseOutcome) -> Markup:
    """Where each choice led. The tooltip has every step."""
    choices, steps = coverage.counts, batch.plan.by_id
    chosen, seen = "", set()
    for visit in outcome.trail:
        if str("error" if visit.failed else visit.rule) in choices.get(visit.step, ()):
            is_another_item_or_turn = (visit.step, visit.lap) in seen
            chosen += ("; " if is_another_item_or_turn else " → ") * bool(chosen)
            chosen += " and ".join(steps[each].title if each in steps else each for each in visit.to)
            seen.add((visit.step, visit.lap))
    trail = markup.clip(" → ".join(visit.step for visit in outcome.trail), 300)
    return Markup('<span title="{}">{}</span>').format(trail, markup.clip(chosen or trail, 100))
