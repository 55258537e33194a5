"""What routed JSON leaves unsaid about its routes: the fallback, the limit on going back, and where it starts."""

import networkx as nx

from ...plan.model import END, Document, Rule, Step
from ...plan.read import FALLBACK, UNREACHED, read_plan
from ...plan.signature import Catalog
from ...plan.structure import Structure
from ...plan.values import Json

REPEATS = 25

_PYTHON_WORDS = {"True": True, "False": False, "None": None}


def complete_routes(document: Document, catalog: Catalog) -> None:
    """Changes the document's steps in place."""
    plan, problems = read_plan(document)
    if not any(step.rules for step in plan.steps):
        return
    misshapen = {flaw.step for flaw in problems if flaw.path[2:3] == ("route",)}
    structure = Structure(plan, catalog)
    back = _routes_back(structure)
    for step in plan.steps:
        raw = document["steps"][step.position]
        if step.rules and step.id not in misshapen:
            raw["route"] = _completed(raw["route"], step, back)
    if not any(step.depends_on for step in plan.steps):
        _mark_unreached(document, structure)


def _routes_back(structure: Structure) -> set[tuple[str, str]]:
    """The routes that close a circle, going from the first step and keeping each step after those that it needs."""
    graph = structure.graph
    walked: nx.DiGraph[str] = nx.DiGraph()
    starts = [*list(structure.steps)[:1], *(each for each in graph if not graph.in_degree(each)), *structure.steps]
    walked.add_edges_from(("", start) for start in starts)
    walked.add_edges_from(
        (step.id, target) for step in structure.steps.values() for target in structure.route_targets(step)
    )
    walked.add_edges_from(graph.edges)
    rank = {step_id: -index for index, step_id in enumerate(nx.dfs_postorder_nodes(walked, ""))}
    needs: nx.DiGraph[str] = nx.DiGraph()
    needs.add_nodes_from(graph)
    needs.add_edges_from((source, target) for target, sources in structure.needs.items() for source in sources)
    if not any(step.depends_on for step in structure.steps.values()):
        needs.remove_edges_from(_read_before_saved(structure, list(needs.edges)))
    if nx.is_directed_acyclic_graph(needs):
        order = list(nx.lexicographical_topological_sort(needs, key=rank.__getitem__))
        rank = {step_id: index for index, step_id in enumerate(order)}
    circle = {each: index for index, group in enumerate(nx.strongly_connected_components(graph)) for each in group}
    return {
        (source, target)
        for target, sources in structure.routed_from.items()
        for source in sources
        if circle[source] == circle[target] and rank[target] <= rank[source]
    }


def _read_before_saved(structure: Structure, needs: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """The needs whose source is reached only by way of its reader. They must not turn the routes around."""
    first = next(iter(structure.steps))
    above = nx.immediate_dominators(_routes(structure), first)
    tree: nx.DiGraph[str] = nx.DiGraph((parent, child) for child, parent in above.items() if child != first)
    tree.add_node(first)
    entered = {step_id: index for index, step_id in enumerate(nx.dfs_preorder_nodes(tree, first))}
    left = {step_id: index for index, step_id in enumerate(nx.dfs_postorder_nodes(tree, first))}
    return [
        (source, reader)
        for source, reader in needs
        if source in tree and reader in tree and entered[reader] < entered[source] and left[source] < left[reader]
    ]


def _routes(structure: Structure) -> "nx.DiGraph[str]":
    routes: nx.DiGraph[str] = nx.DiGraph()
    routes.add_nodes_from(structure.steps)
    routes.add_edges_from((source, to) for to, sources in structure.routed_from.items() for source in sources)
    return routes


def _completed(route: Json, step: Step, back: set[tuple[str, str]]) -> Json:
    rules = list(step.rules)
    if all(rule.when is not None for rule in rules):
        rules.append(Rule((END,)))
    returning = [rule for rule in rules if not rule.repeat and any((step.id, to) in back for to in rule.to)]
    by_output = isinstance(route, dict)
    if not returning and by_output and not route.keys() & _PYTHON_WORDS.keys():
        return {**route, FALLBACK: route.get(FALLBACK, END)}
    if not returning and not by_output and len(rules) == len(step.rules):
        return route
    written: list[Json] = []
    spent: list[Json] = []
    for rule in rules:
        when = _either_spelling(rule.when) if by_output else rule.when
        if when is None and spent:
            # Once its repeats are used up, that output must match no rule, so that the step fails.
            when = {"not": spent[0] if len(spent) == 1 else {"any": list(spent)}}
        repeat = REPEATS if rule in returning else rule.repeat
        written.append(Rule(rule.to, when, repeat).written())
        if rule in returning and rule.when is not None:
            spent.append(when)
    return written


def _either_spelling(when: Json) -> Json:
    """The key "True" is how Python prints a result that JSON spells `true`."""
    if when is None or when["equals"] not in _PYTHON_WORDS:
        return when
    return {"any": [when, {"equals": _PYTHON_WORDS[when["equals"]]}]}


def _mark_unreached(document: Document, structure: Structure) -> None:
    """Only the first step of each part that is cut off, since a route to it brings the rest along."""
    parts = nx.condensation(_routes(structure))
    first = next(iter(structure.steps))
    for part in parts:
        members = parts.nodes[part]["members"]
        if not parts.in_degree(part) and first not in members:
            position = min(structure.steps[each].position for each in members)
            document["steps"][position]["depends_on"] = [UNREACHED]
