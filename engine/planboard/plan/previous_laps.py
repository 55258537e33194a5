"""Which references lead backward round a loop, where steps refer to each other in a circle."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TypeAlias

import networkx as nx

from .graph import WrittenGraph

Reading: TypeAlias = tuple[str, str]
"""A step, and a step that refers to it."""


def backward_readings(written: WrittenGraph) -> Iterator[frozenset[Reading]]:
    """Sets of references without which no circle is left, the likeliest first. A plan with no circle has none.

    Routes, `depends_on` and the way from a loop's head to its tail fix the order of steps. Where they leave it open,
    the first set goes by the list of steps, and the second by the paths that the references themselves form.
    """
    steps = written.steps
    returns = [(head, step.id) for step in steps.values() for head in step.heads if head in steps]
    if not returns:
        return
    fixed = nx.DiGraph([(head, tail) for head, tail in returns if head != tail])
    fixed.add_nodes_from(steps)
    for step in steps.values():
        fixed.add_edges_from((each, step.id) for each in [*written.routed_from[step.id], *step.depends_on])
    readings = [(source, step) for step in steps for source in [*written.refers_to[step], *written.collects[step]]]
    knots = nx.strongly_connected_components(nx.DiGraph([*fixed.edges, *readings]))
    knot = {step: index for index, members in enumerate(knots) for step in members}
    circling = [each for each in readings if knot[each[0]] == knot[each[1]]]
    if not circling:
        return

    def listed(reading: Reading) -> int:
        return max(0, steps[reading[0]].position - steps[reading[1]].position)

    yield _closing(fixed, sorted(circling, key=listed))
    votes = _votes(nx.DiGraph(written.graph), returns, circling)
    yield _closing(fixed, sorted(circling, key=lambda reading: (votes[reading], listed(reading))))


def _closing(fixed: "nx.DiGraph[str]", readings: list[Reading]) -> frozenset[Reading]:
    """Those that would close a circle, when they are added in this order."""
    graph, closing = fixed.copy(), set()
    for source, reader in readings:
        if nx.has_path(graph, reader, source):
            closing.add((source, reader))
        else:
            graph.add_edge(source, reader)
    return frozenset(closing)


def _votes(graph: "nx.DiGraph[str]", returns: list[tuple[str, str]], readings: list[Reading]) -> Counter[Reading]:
    """A vote for each head that reaches the source only by its reader, and each tail of which the reverse is true."""
    votes: Counter[Reading] = Counter()
    for head in {head for head, _ in returns}:
        above = nx.immediate_dominators(graph, head)
        votes.update((source, reader) for source, reader in readings if reader in _chain(above, source))
    for tail in {tail for _, tail in returns}:
        below = nx.immediate_dominators(graph.reverse(copy=False), tail)
        votes.update((source, reader) for source, reader in readings if source in _chain(below, reader))
    return votes


def _chain(dominators: dict[str, str], step: str) -> Iterable[str]:
    while dominators.get(step, step) != step:
        yield (step := dominators[step])
