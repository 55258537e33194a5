"""Two runs side by side."""

import streamlit as st
from markupsafe import Markup

from planboard.plan.values import quote
from planboard.run.inspect import table
from planboard.run.inspect.compare import Comparison, Pair, compare
from planboard.run.model.paths import Key
from planboard.run.model.records import Run

from .. import frame
from ..widgets import markup, plain, words
from . import detail

_ROWS_PER_PAGE = 50


def show(first: Run, second: Run) -> None:
    comparison = compare(first, second)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.header("Two runs compared", anchor=False)
        only_changes = st.toggle("Only differences")
    plain.text("\n".join(_findings(comparison)), "info")
    for column, word, run in zip(st.columns(2, border=True), ("First", "Second"), (first, second), strict=True):
        with column:
            with st.container(horizontal=True, vertical_alignment="center"):
                plain.text(f"{word}: {detail.title_of(run)}", "heading")
                st.page_link("pages/runs.py", label=plain.label(f"Run {run.id}"), query_params={"run": run.id})
            markup.facts(detail.facts_of(run))
            detail.outcome(run)
    sides = [{(row.step, row.lap): row for row in table.rows(run)} for run in (first, second)]
    pairs = [pair for pair in comparison.pairs if pair.differs or not only_changes]
    place = st.container()
    rows = [_row(pair, sides) for pair in frame.paged(pairs, _ROWS_PER_PAGE, "comparison-page")]
    with place:
        markup.table("Comparison", ("Step", "Differs in", "First run", "Second run"), rows)


def _findings(comparison: Comparison) -> list[str]:
    first, parting = comparison.first_difference, comparison.first_parting
    found = [f"First difference: {first.sentence}" if first else "Every step did the same in both runs."]
    if parting and parting is not first:
        found.append(f"The paths part: {parting.sentence}")
    found += [f"#{name} was {quote(old)}, then {quote(new)}." for name, (old, new) in comparison.inputs.items()]
    return [*found, "The outcome is the same." if comparison.same_result else "The outcomes differ."]


def _row(pair: Pair, sides: list[dict[Key, table.Row]]) -> list[object]:
    rows = [side.get((pair.step, pair.lap)) for side in sides]
    name = next(row.name for row in rows if row) + f" (lap {pair.lap})" * (pair.lap > 1)
    differs = "status" if "status" in pair.differs else ", ".join(pair.differs).replace("args", "input")
    return [
        markup.span(f"#{pair.step} ", "strong") + name,
        markup.span(differs, "change") if differs else "",
        *(_side(row, "input" in differs) if row else markup.span("not in this run", "dim") for row in rows),
    ]


def _side(row: table.Row, with_input: bool) -> Markup:
    spent = [
        f"→ {row.route}" if row.route else "",
        words.duration(row.seconds) if row.seconds is not None else "",
        words.count(row.tokens, "token") if row.tokens else "",
        words.dollars(row.cost) if row.cost else "",
    ]
    outcome = markup.span(markup.clip(row.error, 240), "error") if row.error else markup.clip(row.output, 240)
    lines = [
        markup.status(row.status) + markup.span(" · ".join(filter(None, spent)), "dim"),
        markup.span(f"given {markup.clip(row.input, 160)}", "dim")
        if row.input and (with_input or row.proposed)
        else "",
        markup.span(f"corrected from {markup.clip(row.proposed, 160)}", "dim") if row.proposed else "",
        markup.marks(row.marks.split()) + outcome,
    ]
    return Markup("<br>").join(filter(None, lines))
