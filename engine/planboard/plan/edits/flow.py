"""What an edit needs to know of the graph: which way an edge points, and which steps are alternatives."""

from typing import TypeAlias

import networkx as nx

from ..structure import Structure

_Choices: TypeAlias = dict[str, frozenset[int]]
"""For each choosing step that decides whether a step runs, the rules that let it. -1 is `on_error`."""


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
    if not nx.is_directed_acyclic_graph(structure.graph):
        return set()
    choices: dict[str, _Choices] = {}
    for each in nx.topological_sort(structure.graph):
        choices[each] = _choices_before(structure, each, choices)
    own = choices[step_id]
    return {
        other
        for other, theirs in choices.items()
        if any(not own[chooser] & theirs[chooser] for chooser in own.keys() & theirs.keys())
    }


def _choices_before(structure: Structure, step_id: str, known: dict[str, _Choices]) -> _Choices:
    ways = []
    for source in map(structure.steps.__getitem__, structure.routed_from[step_id]):
        rules = {index for index, rule in enumerate(source.rules) if step_id in rule.to}
        if step_id in source.on_error:
            rules.add(-1)
        chooses = len(source.rules) + source.handles_failure > 1
        ways.append(known[source.id] | ({source.id: frozenset(rules)} if chooses else {}))
    if not ways:
        ways = [known[need] for need in structure.needs[step_id]]
        if not ways or not structure.joins_any(structure.steps[step_id]):
            return {chooser: rules for way in ways for chooser, rules in way.items()}
    shared = set(ways[0]).intersection(*ways)
    return {chooser: frozenset().union(*(way[chooser] for way in ways)) for chooser in shared}
