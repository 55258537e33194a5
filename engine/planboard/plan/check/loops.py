"""The rules for `repeat`: where it may lead, how loops may lie, and laps that may surprise."""

from collections.abc import Iterator
from itertools import pairwise

from ..conditions import leaves
from ..flow import Flow, Runs
from ..model import END, Rule, Step
from ..problems import KeyPath, Problem
from ..structure import Loop, Structure
from ..values import as_list
from ..ways import Ways
from .subject import Subject, error, path_of, run_after, set_at, warning


def loop_problems(subject: Subject, flow: Flow) -> Iterator[Problem]:
    structure = subject.structure
    returns = {(tail, loop.head) for loop in structure.loops for tail in loop.tails}
    for step in subject.steps:
        yield from _repeat_targets(subject, flow, step, returns)
        yield from _side_entries(subject, step)
    for outer, inner in overlapping(structure):
        tail = structure.steps[inner.tails[0]]
        message = (
            f"The loops that start at {outer.head} and {inner.head} overlap. "
            "Let one lie wholly inside the other, or let both return to the same step."
        )
        yield error("loops-overlap", message, tail, path_of(tail, "route"))
    routed = (step for step in subject.steps for rule in step.rules if rule.repeat and (step.id, *rule.to) in returns)
    if structure.plan.result is None and (judge := next(routed, None)):
        yield _no_result(structure, judge)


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
        can, repeats = flow.can, repeating(subject.structure, flow.can, loop)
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


def repeating(structure: Structure, runs: Runs, loop: Loop) -> Ways:
    """When a lap leads back to the loop's head."""
    tails = [structure.steps[each] for each in loop.tails]
    rules = ((tail, index, rule) for tail in tails for index, rule in enumerate(tail.rules))
    return runs.choices.any_of(
        *(runs.taking(tail, index) for tail, index, rule in rules if rule.repeat and loop.head in rule.to),
        *(runs.failing(tail) for tail in tails if tail.error_repeat and loop.head in tail.error_repeat.to),
    )


def _exits(subject: Subject, can: Runs, step: Step, loop: Loop) -> Iterator[tuple[str, KeyPath, Ways]]:
    for index, rule in enumerate(step.rules):
        for target in rule.to:
            if target not in loop.body and target in subject.structure.steps:
                yield target, subject.rule_path(step, index), can.taking(step, index)
    for target in () if step.error_repeat else step.on_error:  # a failure leads either back or on
        if target not in loop.body and target in subject.structure.steps:
            yield target, path_of(step, "on_error"), can.failing(step)


def _rules_at(subject: Subject, step: Step) -> Iterator[tuple[Rule, KeyPath]]:
    yield from ((rule, subject.rule_path(step, index)) for index, rule in enumerate(step.rules))
    if step.error_repeat:
        written, path = subject.written(step, "on_error"), path_of(step, "on_error")
        at = next(at for at, each in enumerate(as_list(written)) if isinstance(each, dict))
        yield step.error_repeat, (*path, at) if isinstance(written, list) else path


def _repeat_targets(subject: Subject, flow: Flow, step: Step, returns: set[tuple[str, str]]) -> Iterator[Problem]:
    for rule, path in _rules_at(subject, step):
        if not rule.repeat or not rule.to:
            continue
        if len(rule.to) > 1:
            message = f"A repeat rule of {step.id} has several targets. Lead it back to one step, the loop's first."
            yield error("repeat-target", message, step, path)
        elif (step.id, rule.to[0]) not in returns and (rule.to[0] == END or rule.to[0] in subject.structure.steps):
            said = f"A repeat rule of {step.id} leads to {rule.to[0]}, which does not come before {step.id}."
            head, fix = subject.structure.steps.get(rule.to[0]), None
            if head and head.position < step.position and not subject.structure.precedes(step.id, head.id):
                # It is listed first, so the loop is meant and the edge forward is missing.
                advice = f"Refer to #{head.id} in {step.id}, or route from {head.id} to it."
                fix = run_after(flow, head, step)
            else:
                advice = f'Lead it back to {step.id} or to a step upstream, or remove "repeat".'
                forward = {key: value for key, value in subject.at(path).items() if key != "repeat"}
                fix = set_at("Make it a plain route", path, forward)
            yield error("repeat-target", f"{said} {advice}", step, path, fix)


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


def _no_result(structure: Structure, tail: Step) -> Problem:
    work = _work(structure)
    fix = set_at(f"Make #{work} the result", ("result",), f"#{work}") if work else None
    message = (
        "The plan has a loop and no result, so it gives the output of the step that it ends on, "
        'which may be a verdict and not the work. Set "result".'
    )
    return warning("loop-without-result", message, tail, path_of(tail, "route"), fix)


def _work(structure: Structure) -> str | None:
    """The step whose output is plainly the result, if it is done however the run ends."""
    endings = [step for step in structure.plan.steps if END in step.on_error or structure.may_end(step)]
    if len(endings) != 1 or endings[0].on_error:
        return None
    [last] = endings
    loops = structure.loops_around[last.id]
    if not loops or len(loops[0].body) == 1:
        return last.id
    # A step whose output is only compared with fixed words is a verdict on the step that it reads. So is one
    # that is searched for a word, if that step takes it as advice.
    judged = [each for each in structure.refers_to[last.id] if each in loops[0].body]
    tests = {key for rule in last.rules if rule.when is not None for key, _ in leaves(rule.when)}
    if len(judged) != 1 or last.join != "all":
        return None
    is_advice = last.id in structure.carried[judged[0]] and tests - {"of"} == {"contains"}
    return judged[0] if is_advice or tests - {"of"} == {"equals"} else None
