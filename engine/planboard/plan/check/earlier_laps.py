"""References to earlier laps that can never give what they promise."""

from collections.abc import Iterator
from itertools import combinations, islice

from ..flow import Flow
from ..keywords import ALL
from ..model import Step
from ..problems import Problem
from .loops import repeating
from .subject import Subject, error, path_of, warning

_MOST_PAIRS = 100


def earlier_lap_problems(subject: Subject, flow: Flow) -> Iterator[Problem]:
    structure = subject.structure
    in_result = dict.fromkeys(each.key for each in structure.result_references if each.known)
    for step in (*subject.steps, None):
        for key in structure.lookups[step.id] if step else in_result:
            if key.endswith(ALL):
                yield from _all_laps(subject, flow, step, key.removesuffix(ALL))
    for step in flow.steps:
        yield from _never_there(subject, flow, step)


def _all_laps(subject: Subject, flow: Flow, step: Step | None, name: str) -> Iterator[Problem]:
    structure = subject.structure
    said = f"{step.id if step else 'The result'} reads #{{{name}{ALL}}}"
    path = path_of(step) if step else ("result",)
    writers = structure.makers(name)
    if not writers and name in (structure.plan.around or ()):
        return  # the plan around the group reports it
    if not writers:
        advice = f"If {ALL} is meant as text, write #{{{name}}}{ALL}."
        yield error("all-laps", f"{said}, but only a step has laps, and {name} is none. {advice}", step, path)
    elif len(writers) == 1 and not (flow.has_cycle or structure.loops_around[writers[0]]):
        advice = f"For its output, or the items of its for_each, write #{name}."
        message = f"{said}, but {writers[0]} is in no loop, so that is a list of one output at most. {advice}"
        yield warning("all-laps", message, step, path)
    for one, other in islice(combinations(filter(flow.bits.__contains__, writers), 2), _MOST_PAIRS):
        is_ordered = structure.precedes(one, other) or structure.precedes(other, one)
        if not is_ordered and flow.may.choices.together(flow.may.done[one], flow.may.done[other]):
            message = (
                f"{said}, but {one} and {other} save {name} side by side, so the list has no order. "
                f"Read #{{{one}{ALL}}} and #{{{other}{ALL}}}, or let one come after the other."
            )
            yield error("all-laps", message, step, path)
            return


def _never_there(subject: Subject, flow: Flow, reader: Step) -> Iterator[Problem]:
    structure, may = subject.structure, flow.may
    for source in structure.carried[reader.id]:
        loop = structure.loop_carrying(source, reader.id)
        if not loop or not loop.body <= flow.bits.keys() or not may.idle.isdisjoint(loop.body):
            continue
        # A step on the way round an inner loop may have been done in an earlier lap of that.
        is_level = structure.loops_around[source][-1] == loop
        if is_level and not may.choices.together(may.done[source], repeating(structure, may, loop)):
            advice = "For its failure, read #error." if structure.steps[source].error_repeat else "Read another step."
            message = (
                f"{reader.id} reads the previous lap of {source}, but the loop never repeats after {source} is done, "
                f"so that is always empty. {advice}"
            )
            yield warning("always-empty", message, reader, path_of(reader))
