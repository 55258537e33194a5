"""What must stay out of a report, given the steps and inputs that its sender leaves out.

Whatever was made from a hidden value is hidden whole, because no search finds a value that a step has changed. A search
is only the second net, for a value that also stands where it did not flow, such as in the page that it was picked from.
"""

import re
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import networkx as nx

from ...plan.errors import InputError
from ...plan.problems import did_you_mean
from ...plan.values import Json, quote
from ...run.model.events import EventJson
from ...run.model.paths import general_name
from ...run.model.records import Run
from .flow import data_flow, result_reads
from .outline import Outline
from .search import Haystack, Needles, texts_in

_TELLING_BYTES = 3
"""A shorter value, such as 1, is sought only in what its step was given."""
_TASK = "task"
"""The input from which the planner writes a plan."""
_REFERENCE = re.compile(r"#\{?[A-Za-z_]\w*", re.ASCII)

_VALUES = ("args", "proposed", "output", "answer", "when", "filled", "result", "returned", "changes")
"""Under these, any field is the user's own."""
FRAME = (
    *("seq", "at", "type", "id", "lap", "item", "status", "started", "ended", "tool", "marks", "usage", "tries"),
    *("causes", "gathered", "sources", "rule", "to", "hold", "repeat", "kind", "role", "model", "run", "plan"),
    *("superstep", "wiring", "writes", "taken", "ways"),
)
"""The fields of an event that the engine fills with ids, times and its own words. Any other may hold a value."""


@dataclass(frozen=True)
class Omission:
    chosen: list[str]
    further: dict[str, str]
    """The other steps and inputs that are hidden, each with the reason."""
    closed: set[str]
    """The parents whose children are left out whole, with their plans. `further` lists none of those children."""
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

    @cached_property
    def hidden(self) -> set[str]:
        return {*self.chosen, *self.further}

    def drops(self, name: str) -> bool:
        """Whether the name lies under a closed parent."""
        return _is_under(name, self.closed)

    def is_told_by(self, wording: str) -> bool:
        """Whether a name or a description gives away what is left out."""
        words = Haystack([wording])
        return self.sought.found_in(words) or self.arguments.whole_in(words) or self.typed.word_in(words)


def find_omission(outline: Outline, run: Run, events: list[EventJson], omit: Iterable[str]) -> Omission:
    structure, inputs, names = outline.root.structure, outline.inputs, outline.names
    wanted = {each for name in omit for each in _named(outline, name)}
    chosen = [name for name in names if name in wanted]
    flow, is_planned = data_flow(outline, events if chosen else []), _TASK in wanted & inputs.keys()
    flow.add_edges_from(outline.added_after())
    written = {
        name: [[step.args, step.for_each, [rule.when for rule in step.rules]] for _, step in steps]
        for name, steps in outline.steps.items()
    }
    for plan in outline.inner.values():
        written[plan.parent].append([plan.structure.plan.result])
    gave, holds = _values(outline, written, events if chosen else [])
    # The planner also copies from the task into other inputs.
    wording = {name: _wording(value) for name, value in (written | (inputs if is_planned else {})).items()}
    reasons: dict[str, str] = {}

    def spread(origin: str) -> None:
        for source, reader in nx.bfs_edges(flow, origin):
            reasons.setdefault(reader, f"{'is made from' if source.startswith(f'{reader}/') else 'reads'} #{source}")

    for origin in chosen:
        spread(origin)
    sought = []
    for origin in chosen:
        texts = set(texts_in(gave[origin], named=False))
        sought += (long := _telling(texts))
        anywhere, upstream, before = Needles(long), Needles(texts), nx.ancestors(flow, origin)
        for name in (name for name in holds if name not in reasons and name not in wanted):
            is_copied = origin in run.setup["inputs"] and name in wording and upstream.word_in(wording[name])
            if (upstream if name in before else anywhere).whole_in(holds[name]):
                reasons[name] = f"holds a value of #{origin}"
            elif is_copied or anywhere.part_in(holds[name]):
                reasons[name] = f"holds a part of #{origin}"
            else:
                continue
            spread(name)
    closed = {plan.parent for plan in outline.inner.values() if plan.parent in wanted or plan.prefix in reasons}
    names = [name for name in names if not _is_under(name, closed)]
    read = {source for origin in chosen for source in _read_by(flow, origin, inputs.keys())}
    for name in sorted(read & inputs.keys(), key=lambda name: -name.count("/")):
        if all(each in wanted or each in reasons or _is_under(each, closed) for each in flow.successors(name)):
            reasons.setdefault(name, "is read by hidden steps alone")
    hidden = wanted | reasons.keys()
    arguments = [step.args for name in chosen for _, step in outline.steps.get(name, ())]
    needles, typed = Needles(sought), Needles(texts_in([inputs[name] for name in wanted & inputs.keys()], named=False))
    return Omission(
        chosen=chosen,
        further={name: reasons[name] for name in names if name in reasons and name not in wanted},
        closed=closed,
        result=run.status == "done"
        and bool(chosen)
        and (
            not hidden.isdisjoint(result_reads(structure, run.root, run.result))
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


def _is_under(name: str, parents: set[str]) -> bool:
    return any(name.startswith(f"{parent}/") for parent in parents)


def _read_by(flow: "nx.DiGraph[str]", reader: str, inputs: Container[str]) -> Iterator[str]:
    """With what an inner plan's inputs were filled from."""
    for source in flow.predecessors(reader):
        yield source
        if source in inputs:
            yield from _read_by(flow, source, inputs)


def _named(outline: Outline, typed: str) -> list[str]:
    """A `save_as` name stands for all that give it a value. One lap or item stands for all."""
    name = general_name(typed.strip().removeprefix("#")) if "/" in typed else typed.strip().removeprefix("#")
    writers = (
        plan.prefix + writer
        for plan in outline.plans
        for saved, each in plan.structure.writers.items()
        if plan.prefix + saved == name
        for writer in each
    )
    if found := [each for each in [name, *writers] if each in outline.names]:
        return found
    within = next((f' Did you mean "{each}"?' for each in outline.names if each.endswith(f"/{name}")), None)
    advice = within or did_you_mean(name, outline.names)
    raise InputError(f"The run has no step or input {quote(typed)} to leave out.{advice}")


def _values(
    outline: Outline, written: Mapping[str, Json], events: list[EventJson]
) -> tuple[dict[str, list[Json]], dict[str, Haystack]]:
    """By node of the data flow: what it gave at any time, and all that a report would show of it."""
    gave = {name: list(outline.inputs.get(name, ())) for name in outline.names}
    holds = {name: [*each, written.get(name)] for name, each in gave.items()}
    for plan in outline.inner.values():
        others = (each for args in plan.calls for name, each in args.items() if name not in plan.structure.plan.inputs)
        holds.setdefault(plan.prefix, []).extend(others)
    for event in (event for event in events if event["type"] in ("step", "call")):
        name = outline.name_of(event["id"])
        for field, value in _contents(event | {"why": None}):
            holds[name].append(value)
            if field in ("output", "error", "answer"):
                gave[name].append(value)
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
