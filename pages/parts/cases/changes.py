"""What changed since another batch, and the routes that no case took, in plain sentences."""

from urllib.parse import urlencode

import streamlit as st
from markupsafe import Markup

from planboard.cases.changes import Change, Changes, count_cases
from planboard.cases.coverage import Coverage
from planboard.run.inspect.table import tokens_in
from planboard.tools.context import Usage

from ..widgets import markup, words

_NAMED = 10


def show(changes: Changes | None, coverage: Coverage, *, is_whole: bool) -> None:
    sections = [_section("What changed", _changes(changes))] if changes else []
    if coverage.missed or not changes:
        sections.append(_section("Never taken" if is_whole else "Not taken so far", _missed(coverage)))
    st.html(Markup().join(sections))


def compare_link(change: Change, text: str) -> Markup:
    """To both runs side by side."""
    if not (change.before.run and change.after.run):
        return Markup("{}").format(text)
    query = urlencode({"run": change.before.run, "with": change.after.run})
    inputs = markup.clip(", ".join(change.after.inputs.values()), 200)
    return Markup('<a href="runs?{}" title="{}">{}</a>').format(query, inputs, text)


def _section(title: str, body: list[Markup]) -> Markup:
    shape = Markup('<section class="page-finding" aria-label="{0}"><h4>{0}</h4>{1}</section>')
    return shape.format(title, Markup().join(body))


def _line(text: object, kind: str = "") -> Markup:
    return Markup('<p class="page-{}">{}</p>').format(kind or "plain", text)


def _changes(changes: Changes) -> list[Markup]:
    body = [_line(changes.headline, "strong")]
    groups = list(changes.partings.items())
    groups += [("The route is the same, but not the result.", changes.other_result)]
    for status, sentence in (("failed", "Passed before, but not now:"), ("passed", "Failed before, but not now:")):
        groups.append((sentence, [change for change in changes.pairs if change.turned == status]))
    for sentence, members in (group for group in groups if group[1]):
        names = [compare_link(change, markup.clip(change.after.name, 60)) for change in members[:_NAMED]]
        names += [Markup("and {} more").format(len(members) - _NAMED)] * (len(members) > _NAMED)
        items = Markup().join(Markup("<li>{}</li>").format(name) for name in names)
        body.append(Markup('<div class="page-group">{}<ul>{}</ul></div>').format(_line(sentence), items))
    if edited := sum(change.inputs_changed for change in changes.changed):
        body.append(_line(f"The inputs of {edited:,} of them have changed too.", "dim"))
    for outcomes, where in ((changes.added, "this"), (changes.dropped, "the other")):
        body += [_line(f"{count_cases(len(outcomes))} ran only in {where} batch.", "dim")] * bool(outcomes)
    if changes.pairs:
        before, after = changes.spent
        times = (words.duration(each.seconds / len(changes.pairs)) for each in (before, after))
        spent = "Time per case: {} → {}.".format(*times)
        if before.usage or after.usage:
            spent += f" Cost: {_cost(before.usage)} → {_cost(after.usage)}."
        body.append(_line(spent, "dim"))
    return body


def _cost(usage: Usage | None) -> str:
    if usage and usage["cost"] is None:
        return f"{words.tokens(tokens_in(usage))} tokens"
    return words.dollars(usage["cost"]) if usage else "$0"


def _missed(coverage: Coverage) -> list[Markup]:
    if not coverage.missed:
        return [_line("Every route is taken by a case." if coverage.total else "The plan has no choices.", "dim")]
    shape = Markup('<div class="page-group" data-tone="warn">{}{}</div>')
    return [
        shape.format(_line(route.sentence), _line(markup.clip(route.label, 80), "dim")) for route in coverage.missed
    ]
