"""Steps, and loops, that wait for each other."""

from collections.abc import Iterator

import networkx as nx

from ..flow import Flow
from ..model import DEFAULT_REPEATS, END, Rule, Step
from ..problems import Fix, Problem
from ..sentences import listed
from ..structure import Loop
from ..values import Json
from .loops import overlapping
from .subject import Subject, add_input, error, path_of, set_at, set_depends_on

_REPEAT = f"Repeat up to {DEFAULT_REPEATS} times"


def cycle_problems(subject: Subject, flow: Flow) -> Iterator[Problem]:
    if not flow.has_cycle:
        return
    graph = subject.structure.graph
    knots = [knot for knot in nx.strongly_connected_components(graph) if len(knot) > 1 or graph.has_edge(*[*knot] * 2)]
    for knot in knots:
        yield _cycle(subject, knot)
    if not knots and not overlapping(subject.structure):
        yield from _waiting_loops(subject)


def _cycle(subject: Subject, knot: set[str]) -> Problem:
    structure = subject.structure

    def leads_back(edge: tuple[Step, Step]) -> tuple[bool, bool, bool, int, int]:
        """The edge that most likely closes a loop: a route, to where the steps are entered, from its judge."""
        source, target = edge
        routers = structure.routed_from[target.id]
        # A route within a loop that has its repeat rule leads forward.
        loops = structure.loops_around[source.id]
        is_way_back = source.id in routers and not any(
            target.id in loop.body and target.id != loop.head for loop in loops
        )
        is_entry = is_way_back and not knot.issuperset(routers)
        # A chooser in the middle of the loop routes on as well, but not to a step whose work it reads.
        judges = is_way_back and len(source.rules) > 1 and target.id in structure.needs[source.id]
        return is_way_back, is_entry, judges, -target.position, source.position

    edges = ((structure.steps[source], structure.steps[to]) for source, to in structure.graph.subgraph(knot).edges)
    last, first = max(edges, key=leads_back)
    ids = nx.shortest_path(structure.graph, first.id, last.id)
    chain = " → ".join([*ids, first.id] if len(ids) < 8 else [*ids[:4], "…", last.id, first.id])
    said = f"{first.id} waits for itself." if first is last else f"These steps wait for each other: {chain}."
    if problem := _outside_the_loop(subject, knot, said):
        return problem
    if last.id in structure.routed_from[first.id]:
        if not any(first.id in rule.to and not rule.repeat for rule in last.rules):
            advice = f"To go back after a failure, write on_error: {{to: {first.id}, repeat: {DEFAULT_REPEATS}}}."
            back = Rule((first.id,), None, DEFAULT_REPEATS).written()
            onward = [each for each in last.on_error if each != first.id]
            fix = set_at(_REPEAT, path_of(last, "on_error"), [back, *onward] if onward else back)
            return error(
                "cycle", f"{said} {advice}", last, path_of(last, "on_error"), None if last.error_repeat else fix
            )
        advice = f"To loop, give the rule from {last.id} to {first.id} a repeat count."
        return error("cycle", f"{said} {advice}", last, path_of(last, "route"), _make_repeat(last, first.id))
    for source, reader in zip([last.id, *ids], ids, strict=False):
        name = structure.steps[source].save_as
        if name and name not in structure.steps and name in structure.reads[reader] and name not in structure.variables:
            advice = f'Add an input named "{name}": that makes it a variable, which starts from the input.'
            fix = add_input(structure, name, structure.steps[reader])
            return error("cycle", f"{said} {advice}", structure.steps[reader], path_of(structure.steps[reader]), fix)
    advice = (
        "Remove one of the references or depends_on entries. A reference to a later step reads the previous lap, "
        f"but only in a loop: for that, lead {last.id} back to {first.id} by a rule with repeat."
    )
    return error("cycle", f"{said} {advice}", first, path_of(first))


def _outside_the_loop(subject: Subject, knot: set[str], said: str) -> Problem | None:
    """A step of a loop refers to one that follows the loop, or that lies beside the way back."""
    structure = subject.structure
    for source, reader in sorted(structure.stranded):
        if {source, reader} <= knot and (loop := structure.stranded[source, reader]):
            tail, late = structure.steps[loop.tails[0]], structure.steps[source]
            message = (
                f"{said} {reader} could read the previous lap of {source}, but {source} is not in the loop that starts "
                f"at {loop.head}. Put it on the way from {loop.head} to the step that leads back."
            )
            fix = None
            if len(loop.tails) == 1 and not structure.routed_from[source] and tail.id not in structure.needs[source]:
                fix = set_depends_on(f"Run {tail.id} after {source}", tail, [*tail.depends_on, late.id])
            return error("cycle", message, structure.steps[reader], path_of(structure.steps[reader]), fix)
    return None


def _make_repeat(step: Step, head: str) -> Fix | None:
    rules: list[dict[str, Json]] = []
    for rule in step.rules:
        if not rule.to or (head in rule.to and len(rule.to) > 1):
            return None
        repeat = rule.repeat or (DEFAULT_REPEATS if head in rule.to else None)
        rules.append(Rule(rule.to, rule.when, repeat).written())
    fallback = [{"to": END}] * ("repeat" in rules[-1])
    return set_at(_REPEAT, path_of(step, "route"), rules + fallback)


def _waiting_loops(subject: Subject) -> Iterator[Problem]:
    for knot in nx.strongly_connected_components(subject.structure.order):
        if len(knot) > 1:
            step_ids = subject.structure.steps
            heads = sorted((each.head for each in knot if isinstance(each, Loop)), key=lambda id: step_ids[id].position)
            message = (
                f"The loops that start at {listed(heads)} wait for each other: each needs a step of the other, and "
                "sees it only after that loop's last lap. Make them one loop, or let only one need the other."
            )
            yield error("loops-wait", message, step_ids[heads[0]], path_of(step_ids[heads[0]]))
