"""Where a run's values came from."""

from collections.abc import Iterable, Iterator

import networkx as nx
from typing_extensions import TypedDict

from ...plan.chat import HISTORY
from ...plan.keywords import ALL
from ...plan.model import ERROR
from ...plan.structure import Structure
from ...plan.values import Json, identical
from ...run.inspect.citations import Citation, citations_of
from ...run.model.events import EventJson
from ...run.model.notes import notes_of
from ...run.model.paths import Key
from ...run.model.records import Frame, Run, StepRecord, laps_named
from .outline import Outline, PlacedPlan


class Origin(TypedDict):
    """A step that the answer rests on, and the pages or files that it found."""

    step: str
    """Its path."""
    lap: int
    cited: list[Citation]
    notes: list[str]
    """What it could not read."""


def data_flow(outline: Outline, events: list[EventJson]) -> "nx.DiGraph[str]":
    """An edge from each input and step to the steps that read it, in any lap and any attempt.

    The node `outer/` stands for what decides which children `outer` has, such as its list of items.
    """
    flow: nx.DiGraph[str] = nx.DiGraph()
    flow.add_nodes_from(outline.names)
    steps = [(outline.name_of(event["id"]), event) for event in events if event["type"] == "step"]
    ended = {(name, event["status"]) for name, event in steps if "status" in event}
    for name, event in ((name, event) for name, event in steps if "sources" in event):
        for plan, step in outline.steps[name]:
            structure, prefix, sources = plan.structure, plan.prefix, event["sources"]
            inputs = structure.plan.inputs.keys()
            behind = {each: [each] for each in structure.reads[step.id] if each in inputs}
            behind |= {each: [source] for each, (source, _) in sources.items()}
            for each in structure.lookups[step.id]:
                if each.endswith(ALL):
                    stem = each if each in inputs else each.removesuffix(ALL)  # a group gets the list as an input
                    behind[each] = structure.writers.get(stem, [stem])
            if ERROR in sources:  # it names the first of the steps whose errors are joined
                behind[ERROR] += [
                    each for each in _failing_into(structure, step.id) if (prefix + each, "failed") in ended
                ]
            read = [source for each in behind.values() for source in each]
            read += [source for source, _ in event.get("gathered", ())]
            read += inputs & {"task"} if structure.is_solver(step) else ()
            flow.add_edges_from((prefix + source, name) for source in read)
            for inner in (each for each in outline.inner.values() if each.parent == name):
                flow.add_edges_from(
                    (prefix + source, target)
                    for target, written in _passed(structure, step.id, inner)
                    for reference in structure.names_at(step).references(written)
                    for source in behind.get(reference.key, ())
                )
    flow.add_edges_from(_through_state(name for name, event in steps if event.get("node")))
    for inner in outline.inner.values():
        own = [*inner.structure.plan.inputs, *inner.structure.steps]
        flow.add_edges_from((inner.prefix, inner.prefix + name) for name in own)
        # A parent's arguments hold its plan's inputs, and its error quotes a child's.
        failed = [step_id for step_id in inner.structure.steps if (inner.prefix + step_id, "failed") in ended]
        held = [*inner.structure.plan.inputs, *failed, *may_give_result(inner.structure)]
        flow.add_edges_from((inner.prefix + name, inner.parent) for name in held if name in own)
    flow.add_edges_from(_between_turns(outline))
    return flow


def _between_turns(outline: Outline) -> Iterator[tuple[str, str]]:
    """A history is made of earlier messages and results, and a kept value of what its steps gave in earlier turns."""
    structure = outline.root.structure
    if (chat := structure.plan.chat) is None:
        return
    makers = {name: structure.writers.get(name, []) for name in chat.keep}
    if any(outline.inputs.get(HISTORY, ())):
        makers[HISTORY] = [chat.input, *may_give_result(structure)]
    for name, own in makers.items():
        yield from ((source, name) for source in _could_go_into(structure, own) if source != name)


def _could_go_into(structure: Structure, names: list[str]) -> list[str]:
    """These, and all the steps and inputs behind them on any route, since an earlier turn may have taken another."""
    found, unvisited = set[str](), list(names)
    while unvisited:
        if (name := unvisited.pop()) not in found:
            found.add(name)
            unvisited += structure.writers.get(name, ())
            unvisited += [*structure.reads[name], *structure.captions(name)] if name in structure.steps else ()
            unvisited += structure.routed_from[name] if ERROR in structure.reads.get(name, ()) else ()
    return [name for name in (*structure.plan.inputs, *structure.steps) if name in found]


def _through_state(nodes: Iterable[str]) -> Iterator[tuple[str, str]]:
    """The nodes of a user's graph share its state, so each may read all that come before it in `nodes`."""
    ran: dict[str, set[str]] = {}
    for name in nodes:
        parent = name.rpartition("/")[0]
        earlier = ran.setdefault(parent, set())
        yield from ((each, reader) for each in earlier for reader in (name, f"{name}/"))
        yield name, parent
        earlier.add(name)


def _failing_into(structure: Structure, handler: str) -> list[str]:
    return [step.id for step in structure.plan.steps if handler in step.error_targets]


def _passed(structure: Structure, step_id: str, inner: PlacedPlan) -> Iterator[tuple[str, Json]]:
    """Each of a parent's arguments as written, after the node that it flows to."""
    step = structure.steps[step_id]
    spec = structure.catalog.find(step.tool)
    yield inner.prefix, step.for_each
    for name, written in (spec.name_arguments(step.args) if spec else {"": step.args}).items():
        yield inner.prefix + name * (name in inner.structure.plan.inputs), written


def may_give_result(structure: Structure) -> list[str]:
    if structure.plan.result is None:
        return [step.id for step in structure.plan.steps if structure.may_end(step)]
    read = structure.result_references
    names = [each.key if each.key in structure.plan.inputs else each.name for each in read]
    return [*names, *(writer for name in names for writer in structure.writers.get(name, ()))]


def result_reads(structure: Structure, frame: Frame, result: Json) -> list[str]:
    """The inputs and steps that the frame's result may be made of."""
    if structure.plan.result is None:
        return [record["id"] for record in _done(frame) if identical(record["output"], result)]
    done = {record["id"] for record in _done(frame)}
    return [name for name in may_give_result(structure) if name in done or name not in structure.steps]


def answer_sources(structure: Structure, run: Run) -> list[Origin]:
    """The steps whose evidence went into the result, in the order of the run, with children after their parent."""
    inner = {plan_id: Structure.of(each["plan"], structure.catalog) for plan_id, each in run.plans.items()}

    def origins(structure: Structure, frame: Frame, result: Json) -> Iterator[Origin]:
        for record in _behind_result(structure, frame, result):
            path, lap = frame.key(record)
            yield Origin(step=path, lap=lap, cited=citations_of(record), notes=notes_of(record))
            for child in run.children(frame, record):
                call = record["calls"][child.item]
                yield from origins(inner[call["plan"] or ""], child, call.get("output", record["output"]))

    return list(origins(structure, run.root, run.result)) if run.status == "done" else []


def _behind_result(structure: Structure, frame: Frame, result: Json) -> list[StepRecord]:
    done = _done(frame)
    if any(record["added"] for record in done):  # whoever added them had read them all
        return done
    if structure.plan.result is None:
        makers = [result_reads(structure, frame, result)]
    else:
        makers = [structure.makers(each.name) for each in structure.result_references]
    unvisited = [key for steps in makers for key in [_key(each) for each in done if each["id"] in steps][-1:]]
    for each in structure.result_references:
        if each.key != each.name:
            unvisited += [_key(lap) for lap in done if lap["id"] in structure.makers(each.name)]
    found: set[Key] = set()
    while unvisited:
        if (key := unvisited.pop()) in found:
            continue
        found.add(key)
        record = frame.records[key]
        unvisited += [(step, lap) for step, lap in [*laps_named(record), *record["gathered"]]]
    return [record for key, record in frame.records.items() if key in found and record["status"] != "skipped"]


def _done(frame: Frame) -> list[StepRecord]:
    return [record for record in frame.records.values() if record["status"] == "done"]


def _key(record: StepRecord) -> Key:
    return record["id"], record["lap"]
