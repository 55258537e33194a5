"""Where a run's values came from."""

import re
from collections.abc import Iterable, Iterator
from typing import TypedDict

import networkx as nx

from ...plan.model import ERROR
from ...plan.structure import Structure
from ...plan.values import identical
from ...run.model.events import EventJson
from ...run.model.paths import Key
from ...run.model.records import Run, StepRecord

_CITING_TOOLS = ("search", "wikipedia", "retrieve")
_CITATION = re.compile(r"(?:\A|\n\n)\[(\d{1,3})\] (?:([^\n]*) \((\S+)\)|([^\n]+))(?=\n)")


class Citation(TypedDict):
    title: str
    address: str


class Origin(TypedDict):
    """A step that the answer rests on, and the pages or files that it found."""

    step: str
    lap: int
    cited: list[Citation]


def data_flow(structure: Structure, inputs: Iterable[str], events: list[EventJson]) -> "nx.DiGraph[str]":
    """An edge from each input and step to the steps that read it, in any lap and any attempt."""
    flow: nx.DiGraph[str] = nx.DiGraph()
    inputs = set(inputs)
    flow.add_nodes_from([*inputs, *structure.steps])
    ended = {(event["id"], event["status"]) for event in events if event["type"] == "step" and "status" in event}
    for event in events:
        if "sources" not in event:
            continue
        step, sources = structure.steps[event["id"]], event["sources"]
        read = [source for source, _ in sources.values()]
        read += [name for name in structure.reads[step.id] if name in inputs and name not in sources]
        if ERROR in sources:  # it names the first of the steps whose errors are joined
            read += [each for each in structure.routed_from[step.id] if (each, "failed") in ended]
        if event["tool"] == "solve":
            read += [each.id for each in structure.upstream_of(step.id) if (each.id, "done") in ended]
            read += inputs & {"task"}
        flow.add_edges_from((source, step.id) for source in read)
    return flow


def result_reads(structure: Structure, run: Run) -> list[str]:
    """The inputs and steps that the result may be made of."""
    if structure.plan.result is None:
        return [record["id"] for record in _done(run) if identical(record["output"], run.result)]
    names = [reference.name for reference in structure.names.references(structure.plan.result)]
    done = {record["id"] for record in _done(run)}
    return [*names, *(writer for name in names for writer in structure.writers.get(name, ()) if writer in done)]


def answer_sources(structure: Structure, run: Run) -> list[Origin]:
    """The steps whose evidence went into the result, in the order of the run."""
    if run.status != "done":
        return []
    done, latest = _done(run), run.latest
    if structure.plan.result is None:
        makers = [result_reads(structure, run)]
    else:
        makers = [
            structure.writers.get(each.name, [each.name]) for each in structure.names.references(structure.plan.result)
        ]
    unvisited = [key for steps in makers for key in [_key(each) for each in done if each["id"] in steps][-1:]]
    found: set[Key] = set()
    while unvisited:
        if (key := unvisited.pop()) in found:
            continue
        found.add(key)
        unvisited += [(step, lap) for step, lap in run.records[key]["sources"].values()]
        if structure.is_solver(structure.steps[key[0]]):
            gathered = (latest[each.id] for each in structure.upstream_of(key[0]))
            unvisited += [_key(each) for each in gathered if each["status"] == "done"]
    return [
        Origin(step=record["id"], lap=record["lap"], cited=list(_citations(record)))
        for key, record in run.records.items()
        if key in found
    ]


def _citations(record: StepRecord) -> Iterator[Citation]:
    if record["tool"] not in _CITING_TOOLS:
        return
    for output in record["output"] if isinstance(record["output"], list) else [record["output"]]:
        wanted = 1  # a passage may have numbered lines of its own
        for number, title, address, bare in _CITATION.findall(output if isinstance(output, str) else ""):
            if int(number) == wanted:
                wanted += 1
                yield Citation(title=title or bare, address=address or bare)


def _done(run: Run) -> list[StepRecord]:
    return [record for record in run.records.values() if record["status"] == "done"]


def _key(record: StepRecord) -> Key:
    return record["id"], record["lap"]
