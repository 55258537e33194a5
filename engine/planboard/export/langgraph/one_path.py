"""Finding out whether a plan takes one step at a time, so that plain edges alone can run it."""

from typing import TypeAlias

import networkx as nx

from ...plan.graph import without_implied_edges
from ...plan.model import END, Step
from ...plan.structure import Structure
from ...runtime.failures import FAILED

Exits: TypeAlias = dict[str, str | None]
"""For each answer that `Steps.route` may give for a step, the step that follows. None is the end of the run."""


def one_path(structure: Structure) -> dict[str, Exits] | None:
    """Each step's exits, in running order, if reaching a step along them is all that decides whether it runs."""
    graph = structure.graph
    order = list(nx.lexicographical_topological_sort(graph, key=lambda step: structure.steps[step].position))
    is_any_off = any(step.disabled for step in structure.plan.steps)
    collects = any(structure.collects[step] and not _is_passed_through(structure, step) for step in order)
    if structure.waits or collects or is_any_off or sum(graph.in_degree(step) == 0 for step in order) != 1:
        return None
    direct = without_implied_edges(graph)
    paths: dict[str, Exits] = {}
    surely_done: dict[str, frozenset[str]] = {order[0]: frozenset()}
    for step in map(structure.steps.__getitem__, order):
        if step.id not in surely_done or not _runs_when_reached(structure, step, surely_done[step.id]):
            return None
        followers = [each for each in direct.successors(step.id) if not structure.routed_from[each]]
        if (exits := _exits(structure, step, followers)) is None:
            return None
        paths[step.id] = exits
        for target in filter(None, exits.values()):
            done = surely_done[step.id] | ({step.id} if target not in step.error_targets else set())
            if target not in paths:
                surely_done[target] = surely_done.get(target, done) & done
    lenient = (
        step for step in structure.plan.steps if structure.joins_any(step) and not structure.routed_from[step.id]
    )
    return paths if all(_is_always_reached(structure, step.id, paths) for step in lenient) else None


def _is_passed_through(structure: Structure, step_id: str) -> bool:
    """Whether a step that reads `@all` runs only when something else leads to it, and not because its sources end."""
    has_needs = structure.needs[step_id] and not structure.joins_any(structure.steps[step_id])
    return bool(structure.routed_from[step_id] or has_needs)


def _runs_when_reached(structure: Structure, step: Step, done: frozenset[str]) -> bool:
    routers = structure.routed_from[step.id]
    needs = [need for need in step.depends_on if need not in routers] if routers else structure.needs[step.id]
    return structure.joins_any(step) or done.issuperset(needs)


def _exits(structure: Structure, step: Step, followers: list[str]) -> Exits | None:
    """`followers` start because the step is done, whatever it routes to."""
    exits: Exits = {}
    ways: list[tuple[tuple[str, ...], list[str]]]
    ways = [(rule.targets, followers) for rule in step.rules if not rule.repeat] if step.rules else [((), followers)]
    for rule in step.rules:
        if rule.repeat:
            loop = next(loop for loop in structure.loops if loop.head == rule.to[0])
            ways.append((rule.to, [each for each in followers if each in loop.body]))
    for targets, following in ways:
        if len(onward := {*targets, *following}) > 1:
            return None
        exits[targets[0] if targets else END] = onward.pop() if onward else None
    if step.error_repeat:
        head = step.error_repeat.to[0]
        exits[head] = head
    if step.on_error:
        if len(handlers := [target for target in step.on_error if target != END]) > 1:
            return None
        exits[handlers[0] if handlers else FAILED] = handlers[0] if handlers else None
    return exits


def _is_always_reached(structure: Structure, step_id: str, paths: dict[str, Exits]) -> bool:
    """A step that joins any must be reached from each need that is done, and be blocked by any failure on the way."""
    leading, later = {step_id}, set[str]()
    for each in reversed(paths):
        onward = {answer: to for answer, to in paths[each].items() if to is None or to in later}
        if onward and leading.issuperset(onward.values()):
            leading.add(each)
        if each in structure.needs[step_id]:
            step = structure.steps[each]
            when_done = {rule.targets[0] if rule.targets else END for rule in step.rules} or {END}
            if not leading.issuperset(to for answer, to in onward.items() if answer in when_done):
                return False
        later.add(each)
    return True
