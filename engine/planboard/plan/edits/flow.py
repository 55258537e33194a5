"""What an edit needs to know of the graph: which way an edge points, and which steps are alternatives."""

import networkx as nx

from ..flow import Flow
from ..structure import Structure


def drawn_graph(structure: Structure) -> "nx.DiGraph[str]":
    """The graph without waits and a solver's gathering edges, which give way to any edge drawn against them."""
    graph = structure.graph.copy() if structure.gatherers or structure.waits else structure.graph
    graph.remove_edges_from([(wait.writer, wait.reader) for waits in structure.waits.values() for wait in waits])
    for solver in structure.gatherers:
        drawn = {*structure.refers_to[solver], *structure.collects[solver], *structure.routed_from[solver]}
        graph.remove_edges_from([(source, solver) for source in structure.needs[solver] if source not in drawn])
    return graph


def leads_back(structure: Structure, source: str, target: str) -> bool:
    return (
        source in structure.steps and target in structure.steps and nx.has_path(drawn_graph(structure), target, source)
    )


def alternatives_to(structure: Structure, step_id: str) -> set[str]:
    """The steps that lie on the other side of some choice from this one."""
    flow = Flow(structure, all_on=True)
    if flow.has_cycle:
        return set()
    may = flow.may
    return {other for other, ways in may.starts.items() if not may.choices.together(may.starts[step_id], ways)}
