"""Two runs side by side."""

import streamlit as st
from markupsafe import Markup

from planboard.run.inspect import table
from planboard.run.inspect.compare import Aspect, Comparison, Pair, compare, quoted_apart
from planboard.run.inspect.wording import Excerpt
from planboard.run.model.paths import Key
from planboard.run.model.records import Run

from .. import frame
from ..widgets import markup, plain, words
from . import detail

_ROWS_PER_PAGE = 50
_WIDTH = 400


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
    found += ["#{} was {}, then {}.".format(name, *quoted_apart(*values)) for name, values in comparison.inputs.items()]
    return [*found, "The outcome is the same." if comparison.same_result else "The outcomes differ."]


def _row(pair: Pair, sides: list[dict[Key, table.StepRow]]) -> list[object]:
    rows = [side.get((pair.step, pair.lap)) for side in sides]
    name = next(row.name for row in rows if row) + f" (lap {pair.lap})" * (pair.lap > 1)
    differs = "status" if "status" in pair.differs else ", ".join(pair.differs).replace("args", "input")
    changes = pair.changes(_WIDTH)
    changed = (
        {aspect: _marked(both[at], tag) for aspect, both in changes.items()} for at, tag in enumerate(("del", "ins"))
    )
    return [
        markup.span(f"#{pair.step} ", "strong") + name,
        markup.span(differs, "change") if differs else "",
        *(
            _side(row, each) if row else markup.span("not in this run", "dim")
            for row, each in zip(rows, changed, strict=True)
        ),
    ]


def _marked(excerpt: Excerpt, tag: str) -> Markup:
    shape = Markup("<{0}>{1}</{0}>")
    return Markup().join(shape.format(tag, text) if is_changed else text for text, is_changed in excerpt)


def _side(row: table.StepRow, changed: dict[Aspect, Markup]) -> Markup:
    spent = [
        f"→ {row.route}" if row.route else "",
        words.duration(row.seconds) if row.seconds is not None else "",
        words.count(row.tokens, "token") if row.tokens else "",
        words.dollars(row.cost) if row.cost else "",
    ]
    outcome = (
        changed["output"]
        if "output" in changed and (row.error or row.output)
        else markup.clip(row.error or row.output, 240)
    )
    given = changed.get("args", markup.clip(row.input, 160) if row.proposed else "")
    lines = [
        markup.status(row.status) + markup.span(" · ".join(filter(None, spent)), "dim"),
        markup.span("given ", "dim") + given if given else "",
        markup.span(f"corrected from {markup.clip(row.proposed, 160)}", "dim") if row.proposed else "",
        markup.span("prompt ", "dim") + changed["prompt"] if "prompt" in changed else "",
        markup.marks(row.marks.split()) + (markup.span(outcome, "error") if row.error else outcome),
    ]
    return Markup("<br>").join(filter(None, lines))
