"""The writers of a variable that its readers wait for, where the plan's own edges put neither first."""

from collections.abc import Iterator
from itertools import islice

import networkx as nx

from .flow import Flow
from .graph import WriterWait, WrittenGraph

_MOST_PAIRS = 100_000


def find_waits(structure: WrittenGraph) -> tuple[list[WriterWait], list[WriterWait]]:
    """The waits that can be kept, and those that cannot, because the steps would wait for each other.

    A writer that never runs together with the reader, as on the other side of a choice, is not waited for.
    """
    readers: dict[str, list[str]] = {}
    for step_id, names in structure.reads.items():
        for name in filter(structure.variables.__contains__, names):
            readers.setdefault(name, []).append(step_id)
    if not readers:
        return [], []
    flow = Flow(structure, all_on=True)  # so that a reader is skipped along with a writer that is off
    waits = [wait for name, ids in readers.items() for wait in _unordered(structure, flow, name, ids)]
    if not waits:
        return [], []
    graph = nx.DiGraph([*structure.graph.edges, *(wait[:2] for wait in waits)])
    knot = {each: index for index, group in enumerate(nx.strongly_connected_components(graph)) for each in group}
    return (
        [wait for wait in waits if knot[wait.writer] != knot[wait.reader]],
        [wait for wait in waits if knot[wait.writer] == knot[wait.reader]],
    )


def _unordered(structure: WrittenGraph, flow: Flow, name: str, readers: list[str]) -> Iterator[WriterWait]:
    writers = sum(flow.bits.get(each, 0) for each in structure.writers[name])
    for reader in filter(flow.bits.__contains__, readers):
        beside = writers & ~(flow.before[reader] | flow.bits[reader] | flow.after[reader])
        for writer in reversed(list(islice(flow.steps_in(beside), _MOST_PAIRS // len(readers)))):
            if flow.can.choices.together(flow.can.calls[reader], flow.can.done[writer.id]):
                yield WriterWait(writer.id, reader, name)
