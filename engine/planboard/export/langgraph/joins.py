"""What waits for what in a plan whose paths run side by side, and which of its choices can be conditional edges."""

from dataclasses import dataclass, field
from typing import TypeAlias

import networkx as nx

from ...plan.graph import without_implied_edges
from ...plan.model import END, Step
from ...plan.structure import Loop, Node, Structure


@dataclass(frozen=True)
class Choice:
    """The steps behind a chooser of which one runs at a time. To the rest of the graph they are a single node."""

    chooser: str
    onward: dict[str, list[str]] = field(compare=False)
    """For the chooser and each of those steps, the ones among them that it leads to."""


Unit: TypeAlias = str | Loop | Choice


def waiting_order(structure: Structure) -> "nx.DiGraph[Unit]":
    """Every unit is reached once in each lap, so that a join on it fires. No edge is implied by others."""
    order = _with_loops_entered_at_heads(structure)
    units: dict[Node, Unit] = {}
    for node in nx.topological_sort(order):
        if isinstance(node, str) and node not in units and (choice := _choice_at(structure, order, node)):
            units |= {step: choice for step in choice.onward if step != node}
    merged: nx.DiGraph[Unit] = nx.DiGraph()
    merged.add_nodes_from(units.get(node, node) for node in order)
    merged.add_edges_from((units.get(source, source), units.get(target, target)) for source, target in order.edges)
    merged.remove_edges_from(list(nx.selfloop_edges(merged)))
    return without_implied_edges(merged)


def _with_loops_entered_at_heads(structure: Structure) -> "nx.DiGraph[Node]":
    """A join inside a loop would wait in every lap for what came once from outside, so the head waits instead."""
    order: nx.DiGraph[Node] = nx.DiGraph()
    order.add_nodes_from(structure.order)
    for source, target in structure.order.edges:
        inside = source.head if isinstance(source, Loop) else source
        around = [] if isinstance(target, Loop) else structure.loops_around[target]
        order.add_edge(source, next((loop.head for loop in around if inside not in loop.body), target))
    return without_implied_edges(order)


def _choice_at(structure: Structure, order: "nx.DiGraph[Node]", chooser: str) -> Choice | None:
    if len(_ways(structure.steps[chooser])) < 2:
        return None
    onward: dict[str, list[str]] = {chooser: []}
    unweighed = list(order.successors(chooser))
    while unweighed:
        step = unweighed.pop(0)
        if isinstance(step, Loop) or step in onward or structure.loops_around[step] != structure.loops_around[chooser]:
            continue
        before = list(order.predecessors(step))
        leaders = _leaders(structure, structure.steps[step])
        if not structure.routed_from[step]:  # it follows its one need, unless that starts other steps too
            leaders = [each for each in leaders if before == [each] and order.out_degree(each) == 1 and each != chooser]
        if leaders and all(each in onward for each in [*before, *leaders]):
            onward[step] = []
            for leader in leaders:
                onward[leader].append(step)
            unweighed += order.successors(step)
    return Choice(chooser, onward) if len(onward) > 1 else None


def _leaders(structure: Structure, step: Step) -> list[str]:
    """The steps that it cannot run without, if they start no other step along with it."""
    if routers := structure.routed_from[step.id]:
        ways = (way for router in routers for way in _ways(structure.steps[router]) if step.id in way)
        return routers if all(set(way) - {END} == {step.id} for way in ways) else []
    needs = () if structure.joins_any(step) else structure.needs[step.id]
    return [need for need in needs if not any(rule.targets for rule in structure.steps[need].rules)]


def _ways(step: Step) -> list[tuple[str, ...]]:
    return ([rule.to for rule in step.rules] or [(END,)]) + [step.on_error or (END,)] * step.handles_failure
