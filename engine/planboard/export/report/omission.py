"""What must stay out of a report, given the steps and inputs that its sender leaves out.

Whatever was made from a hidden value is hidden whole, because no search finds a value that a step has changed. A search
is only the second net, for a value that also stands where it did not flow, such as in the page that it was picked from.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import networkx as nx

from ...plan.errors import InputError
from ...plan.problems import did_you_mean
from ...plan.structure import Structure
from ...plan.values import Json, quote
from ...run.model.events import EventJson
from ...run.model.records import Run
from .flow import data_flow, result_reads
from .search import Haystack, Needles, texts_in

_TELLING_BYTES = 3
"""A shorter value, such as 1, is sought only in what its step was given."""
_TASK = "task"
"""The input from which the planner writes a plan."""
_REFERENCE = re.compile(r"#\{?[A-Za-z_]\w*", re.ASCII)

_VALUES = ("args", "proposed", "output", "answer", "when", "filled", "result")
"""Under these, any field is the user's own."""
FRAME = (
    *("seq", "at", "type", "id", "lap", "item", "status", "started", "ended", "tool", "marks", "usage", "tries"),
    *("causes", "sources", "rule", "to", "hold", "repeat", "kind", "role", "model", "run", "plan"),
)
"""The fields of an event that the engine fills with ids, times and its own words. Any other may hold a value."""


@dataclass(frozen=True)
class Omission:
    chosen: list[str]
    further: dict[str, str]
    """The other steps and inputs that are hidden, each with the reason."""
    result: bool
    """Whether the result is hidden."""
    given: list[str]
    """The steps and inputs that a chosen step read, and that stay."""
    sought: Needles
    """What nothing in the file may hold."""
    arguments: Needles
    """What hidden steps were given, which no name or description may hold."""
    typed: Needles
    """The chosen inputs. The plan may have been written from them, so its wording may share no word with them."""
    is_planned: bool
    """Whether the plan's task is left out."""

    @property
    def hidden(self) -> set[str]:
        return {*self.chosen, *self.further}

    def is_told_by(self, wording: str) -> bool:
        """Whether a name or a description gives away what is left out."""
        words = Haystack([wording])
        return self.sought.found_in(words) or self.arguments.whole_in(words) or self.typed.word_in(words)


def find_omission(structure: Structure, run: Run, events: list[EventJson], omit: Iterable[str]) -> Omission:
    inputs = run.setup["inputs"]
    names = [*inputs, *structure.steps]
    wanted = {each for name in omit for each in _named(structure, names, name)}
    chosen = [name for name in names if name in wanted]
    flow, is_planned = data_flow(structure, inputs, events), _TASK in wanted & inputs.keys()
    written = {step.id: [step.args, step.for_each, [rule.when for rule in step.rules]] for step in structure.plan.steps}
    gave, holds = _values(inputs, written, events if chosen else [])
    # The planner also copies from the task into other inputs.
    wording = {name: _wording(value) for name, value in (written | (inputs if is_planned else {})).items()}
    reasons: dict[str, str] = {}

    def spread(origin: str) -> None:
        for source, reader in nx.bfs_edges(flow, origin):
            reasons.setdefault(reader, f"reads #{source}")

    for origin in chosen:
        spread(origin)
    sought = []
    for origin in chosen:
        texts = set(texts_in(gave[origin], named=False))
        sought += (long := _telling(texts))
        anywhere, upstream, before = Needles(long), Needles(texts), nx.ancestors(flow, origin)
        for name in (name for name in names if name not in reasons and name not in wanted):
            is_copied = origin in inputs and name in wording and upstream.word_in(wording[name])
            if (upstream if name in before else anywhere).whole_in(holds[name]):
                reasons[name] = f"holds a value of #{origin}"
            elif is_copied or anywhere.part_in(holds[name]):
                reasons[name] = f"holds a part of #{origin}"
            else:
                continue
            spread(name)
    read = {source for origin in chosen for source in flow.predecessors(origin)}
    for name in read & inputs.keys():
        if all(reader in wanted or reader in reasons for reader in flow.successors(name)):
            reasons.setdefault(name, "is read by hidden steps alone")
    hidden = wanted | reasons.keys()
    arguments = [structure.steps[name].args for name in chosen if name in structure.steps]
    needles, typed = Needles(sought), Needles(texts_in([inputs[name] for name in wanted & inputs.keys()], named=False))
    return Omission(
        chosen=chosen,
        further={name: reasons[name] for name in names if name in reasons and name not in wanted},
        result=run.status == "done"
        and bool(chosen)
        and (
            not hidden.isdisjoint(result_reads(structure, run))
            or needles.found_in(Haystack(texts_in(run.result)))
            or typed.word_in(_wording(structure.plan.result))
        ),
        given=[name for name in names if name in read and name not in hidden],
        sought=needles,
        arguments=Needles(
            _telling(texts_in([arguments, [inputs[name] for name in hidden & inputs.keys()]], named=False))
        ),
        typed=typed,
        is_planned=is_planned,
    )


def _named(structure: Structure, names: list[str], typed: str) -> list[str]:
    """A `save_as` name stands for all that give it a value."""
    name = typed.strip().removeprefix("#")
    if found := [each for each in [name, *structure.writers.get(name, ())] if each in names]:
        return found
    raise InputError(f"The run has no step or input {quote(typed)} to leave out.{did_you_mean(name, names)}")


def _values(
    inputs: dict[str, Json], written: dict[str, list[Json]], events: list[EventJson]
) -> tuple[dict[str, list[Json]], dict[str, Haystack]]:
    """By step and input: what it gave at any time, and all that a report would show of it."""
    gave: dict[str, list[Json]] = {name: [value] for name, value in inputs.items()} | {id: [] for id in written}
    holds = {name: [*each, written.get(name)] for name, each in gave.items()}
    for event in (event for event in events if event.get("id") in written):
        for field, value in _contents(event | {"why": None}):
            holds[event["id"]].append(value)
            if field in ("output", "error", "answer"):
                gave[event["id"]].append(value)
    return gave, {name: Haystack(texts_in(values)) for name, values in holds.items()}


def _contents(part: Json, field: str = "") -> Iterator[tuple[str, Json]]:
    """Each value in an event, with the name of its field, whether or not that field is known here."""
    if field in _VALUES or not isinstance(part, dict | list):
        yield field, part
    elif isinstance(part, list):
        for each in part:
            yield from _contents(each, field)
    else:
        for name in part.keys() - FRAME:
            yield from _contents(part[name], name)


def _wording(written: Json) -> Haystack:
    return Haystack(_REFERENCE.sub(" ", text) for text in texts_in(written, named=False))


def _telling(texts: Iterable[str]) -> list[str]:
    return [text for text in texts if len(text.strip().encode(errors="replace")) >= _TELLING_BYTES]
