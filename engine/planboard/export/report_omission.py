"""What must stay out of a report, given the steps and inputs that its sender leaves out.

Whatever was made from a hidden value is hidden whole, because no search finds a value that a step has changed. A search
is only the second net, for a value that also stands where it did not flow, such as in the page that it was picked from.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import networkx as nx

from ..plan.errors import InputError
from ..plan.problems import did_you_mean
from ..plan.structure import Structure
from ..plan.values import Json, as_text, quote
from ..run.records import Event, Run
from ..tools.services.secrets import spellings
from .report_flow import data_flow, result_reads

_TELLING_BYTES = 3
"""A shorter value, such as 1, is sought only in what its step was given."""
_LONG = 8
"""A shorter value counts only as a whole word."""


class Needles:
    """Values to look for, in any letter case and spacing, and as JSON and URLs write them."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._spellings = {_folded(spelling) for text in texts for spelling in spellings(text.strip())} - {""}

    def found_in(self, value: Json) -> bool:
        text = "\0".join(map(_folded, _texts(value)))
        return any(
            each in text and (len(each) >= _LONG or re.search(rf"(?<![a-z0-9]){re.escape(each)}(?![a-z0-9])", text))
            for each in self._spellings
        )


@dataclass(frozen=True)
class Omission:
    chosen: list[str]
    further: dict[str, str]
    """The other steps and inputs that are hidden, each with the reason."""
    result: bool
    """Whether the result is hidden."""
    given: list[str]
    """The steps and inputs that a chosen step read, and that stay."""
    telling: Needles
    """What no name or description may hold."""

    @property
    def hidden(self) -> set[str]:
        return {*self.chosen, *self.further}


def find_omission(structure: Structure, run: Run, events: list[Event], omit: Iterable[str]) -> Omission:
    inputs = run.setup["inputs"]
    names = [*inputs, *structure.steps]
    wanted = {each for name in omit for each in _named(structure, names, name)}
    chosen = [name for name in names if name in wanted]
    flow, (gave, holds) = data_flow(structure, inputs, events), _values(structure, inputs, events)
    reasons: dict[str, str] = {}

    def spread(origin: str) -> None:
        for source, reader in nx.bfs_edges(flow, origin):
            reasons.setdefault(reader, f"reads #{source}")

    for origin in chosen:
        spread(origin)
    sought = []
    for origin in chosen:
        texts = set(_texts(gave[origin], named=False))
        sought += (long := [text for text in texts if len(text.strip().encode(errors="replace")) >= _TELLING_BYTES])
        anywhere, upstream, before = Needles(long), Needles(texts), nx.ancestors(flow, origin)
        for name in (name for name in names if name not in reasons and name not in wanted):
            if (upstream if name in before else anywhere).found_in(holds[name]):
                reasons[name] = f"holds a value of #{origin}"
                spread(name)
    read = {source for origin in chosen for source in flow.predecessors(origin)}
    for name in read & inputs.keys():
        if all(reader in wanted or reader in reasons for reader in flow.successors(name)):
            reasons.setdefault(name, "is read by hidden steps alone")
    hidden = wanted | reasons.keys()
    arguments = [structure.steps[name].args for name in chosen if name in structure.steps]
    written = _texts([arguments, [inputs[name] for name in hidden & inputs.keys()]], named=False)
    return Omission(
        chosen=chosen,
        further={name: reasons[name] for name in names if name in reasons and name not in wanted},
        result=run.status == "done"
        and (not hidden.isdisjoint(result_reads(structure, run)) or Needles(sought).found_in(run.result)),
        given=[name for name in names if name in read and name not in hidden],
        telling=Needles([*sought, *(text for text in written if len(text) >= _TELLING_BYTES)]),
    )


def _named(structure: Structure, names: list[str], typed: str) -> list[str]:
    """A `save_as` name stands for all that give it a value."""
    name = typed.strip().removeprefix("#")
    if found := [each for each in [name, *structure.writers.get(name, ())] if each in names]:
        return found
    raise InputError(f"The run has no step or input {quote(typed)} to leave out.{did_you_mean(name, names)}")


def _values(
    structure: Structure, inputs: dict[str, Json], events: list[Event]
) -> tuple[dict[str, list[Json]], dict[str, list[Json]]]:
    """By step and input: what it gave at any time, and all that a report would show of it."""
    gave: dict[str, list[Json]] = {name: [value] for name, value in inputs.items()} | {id: [] for id in structure.steps}
    holds = {name: list(each) for name, each in gave.items()}
    for step in structure.plan.steps:
        holds[step.id] += [step.args, step.for_each, *(rule.when for rule in step.rules)]
    for event in (event for event in events if event["type"] != "run"):
        calls = [event] if event["type"] == "call" else list(event.get("calls", {}).values())
        attempts = [attempt for call in calls for attempt in call.get("attempts", [])]
        exchanges = [
            *event.get("judging", []),
            *(each for attempt in attempts for each in attempt.get("exchanges", [])),
        ]
        parts = [event, *calls, *attempts, *(call["wait"] for call in calls if call.get("wait")), *exchanges]
        own = [part.get(key) for part in parts for key in ("output", "error", "answer")]
        gave[event["id"]] += own
        holds[event["id"]] += [
            *own,
            *(part.get(key) for part in parts for key in ("args", "by", "question", "choices", "reply")),
            *(message["content"] for exchange in exchanges for message in exchange["messages"]),
            *(verdict.get("filled") for verdict in event.get("rules", [])),
        ]
    return gave, holds


def _texts(value: Json, *, named: bool = True) -> Iterator[str]:
    """Each text and number in the value. Without `named`, keys that are only a field's name are passed over."""
    if isinstance(value, dict):
        yield from (key for key in value if named or not key.isidentifier())
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each, named=named)
    elif isinstance(value, str):
        yield value
    elif value is not None and not isinstance(value, bool):
        yield from {as_text(value), f"{value:,}".removesuffix(".0")}


def _folded(text: str) -> str:
    return " ".join(text.casefold().split())
