"""The rules for `repeat`: where it may lead, how loops may lie, and laps that may surprise."""

from collections.abc import Iterator
from itertools import pairwise

from ..flow import Flow, Runs
from ..model import END, Step
from ..problems import KeyPath, Problem
from ..structure import Loop, Structure
from ..ways import Ways
from .subject import Subject, error, path_of, set_at, warning


def loop_problems(subject: Subject) -> Iterator[Problem]:
    structure = subject.structure
    returns = {(tail, loop.head) for loop in structure.loops for tail in loop.tails}
    for step in subject.steps:
        yield from _repeat_targets(subject, step, returns)
        yield from _side_entries(subject, step)
    for outer, inner in overlapping(structure):
        tail = structure.steps[inner.tails[0]]
        message = (
            f"The loops that start at {outer.head} and {inner.head} overlap. "
            "Let one lie wholly inside the other, or let both return to the same step."
        )
        yield error("loops-overlap", message, tail, path_of(tail, "route"))
    if structure.loops and structure.plan.result is None:
        yield _no_result(structure)


def overlapping(structure: Structure) -> list[tuple[Loop, Loop]]:
    arounds = {tuple(loop.head for loop in loops): loops for loops in structure.loops_around.values()}
    pairs = dict.fromkeys(pair for loops in arounds.values() for pair in pairwise(loops))
    return [(outer, inner) for outer, inner in pairs if not inner.body <= outer.body]


def lap_problems(subject: Subject, flow: Flow) -> Iterator[Problem]:
    """Only the last lap's routes count outside a loop, so a way out that is taken beside a repeat is forgotten."""
    steps = subject.structure.steps
    for loop in subject.structure.loops:
        if not loop.body <= flow.bits.keys():
            continue
        can, tails = flow.can, [steps[each] for each in loop.tails]
        repeats = can.choices.any_of(
            *(
                can.taking(tail, index)
                for tail in tails
                for index, rule in enumerate(tail.rules)
                if rule.repeat and loop.head in rule.to
            )
        )
        inside = sorted((steps[each] for each in loop.body), key=lambda step: step.position)
        exits = ((step, *each) for step in inside for each in _exits(subject, can, step, loop))
        for step, target, path, ways in exits:
            if can.choices.together(ways, repeats):
                message = (
                    f"In one lap, {step.id} can leave for {target} while the loop repeats from {loop.head}. Only the "
                    "last lap's routes count outside a loop. Let one step choose between leaving and repeating."
                )
                yield warning("leaves-and-repeats", message, step, path)
                break


def _exits(subject: Subject, can: Runs, step: Step, loop: Loop) -> Iterator[tuple[str, KeyPath, Ways]]:
    for index, rule in enumerate(step.rules):
        for target in rule.to:
            if target not in loop.body and target in subject.structure.steps:
                yield target, subject.rule_path(step, index), can.taking(step, index)
    for target in step.on_error:
        if target not in loop.body and target in subject.structure.steps:
            yield target, path_of(step, "on_error"), can.failing(step)


def _repeat_targets(subject: Subject, step: Step, returns: set[tuple[str, str]]) -> Iterator[Problem]:
    for index, rule in enumerate(step.rules):
        if not rule.repeat or not rule.to:
            continue
        path = subject.rule_path(step, index)
        if len(rule.to) > 1:
            message = f"A repeat rule of {step.id} has several targets. Lead it back to one step, the loop's first."
            yield error("repeat-target", message, step, path)
        elif (step.id, rule.to[0]) not in returns and (rule.to[0] == END or rule.to[0] in subject.structure.steps):
            message = (
                f"A repeat rule of {step.id} leads to {rule.to[0]}, which does not come before {step.id}. "
                f'Lead it back to {step.id} or to a step upstream, or remove "repeat".'
            )
            forward = {key: value for key, value in subject.at(path).items() if key != "repeat"}
            yield error("repeat-target", message, step, path, set_at("Make it a plain route", path, forward))


def _side_entries(subject: Subject, step: Step) -> Iterator[Problem]:
    structure = subject.structure
    for target in structure.route_targets(step):
        entered = (loop for loop in structure.loops_around[target] if step.id not in loop.body and loop.head != target)
        if loop := next(entered, None):
            message = (
                f"{step.id} routes to {target}, in the middle of the loop that starts at {loop.head}. "
                f"Routes enter a loop only at its first step: route to {loop.head} instead."
            )
            yield error("loop-entry", message, step, path_of(step, "on_error" if target in step.on_error else "route"))


def _no_result(structure: Structure) -> Problem:
    loop = structure.loops[0]
    tail = structure.steps[loop.tails[0]]
    last = [step_id for step_id, edges in structure.graph.out_degree() if not edges]
    fix = set_at(f"Make #{last[0]} the result", ("result",), f"#{last[0]}") if len(last) == 1 else None
    message = (
        "The plan has a loop and no result, so it gives the output of the step that it ends on, "
        'which may be a verdict and not the work. Set "result".'
    )
    return warning("loop-without-result", message, tail, path_of(tail, "route"), fix)
