"""Steps that can never run, and steps that run when their author may not expect it."""

import re
from collections.abc import Iterator
from itertools import combinations, islice

from ..flow import Flow
from ..model import ERROR, Step
from ..problems import Fix, Problem
from ..references import strings_in
from ..sentences import listed
from ..ways import NEVER, Ways
from .subject import Subject, error, path_of, set_at, set_depends_on, takes_prose, warning

_NEIGHBOURS = 6
_MOST_PAIRS = 100
_MOST_ALTERNATIVES = 10_000
_SHARE = "Let the branches share one save_as name, and refer to that."
_JOIN_OR_SHARE = (
    "Set join: any to go on with what is there, or let the branches share one save_as name and refer to that."
)


def reach_problems(subject: Subject, flow: Flow) -> Iterator[Problem]:
    stuck = {step.id for step in flow.may.stuck}
    choosers = {step.id for step in subject.steps if len({rule.to for rule in step.rules if not rule.repeat}) > 1}
    for step in flow.steps:
        if problem := _needs_failed_source(subject, step):
            yield problem
        elif step.id in stuck:
            yield _never_runs(subject, flow, step)
        else:
            yield from _lacks_a_value(subject, flow, step)
        yield from _routes_meet(subject, flow, step)
        for source in subject.structure.refers_to[step.id]:
            if source in choosers and step.id not in flow.may.idle:
                yield from _off_route(subject, flow, step, subject.structure.steps[source])
    yield from _no_result(subject, flow)


def _needs_failed_source(subject: Subject, step: Step) -> Problem | None:
    structure = subject.structure
    if len(structure.routed_from[step.id]) != 1:
        return None
    source = structure.steps[structure.routed_from[step.id][0]]
    if any(step.id in rule.to and not rule.repeat for rule in source.rules):
        return None
    said = f"{step.id} runs only when {source.id} has failed, and yet it needs {source.id}."
    optional = f"To go on whether or not {source.id} fails, give it on_error: END, and {step.id} join: any."
    if source.id in structure.refers_to[step.id]:
        name = next(name for name in structure.reads[step.id] if structure.step_named(name) == source.id)
        edit = {"op": "replace_reference", "step": step.id, "name": name, "to": ERROR}
        has_parts = any(re.search(rf"#\{{?{name}(\.\w|\[\d)", text) for text in strings_in(step.args))
        fix = Fix(f"Change to #{ERROR}", edit) if takes_prose(structure, step) and not has_parts else None
        return error("needs-failed-step", f"{said} Refer to #{ERROR} instead. {optional}", step, path_of(step), fix)
    if source.id in step.depends_on:
        rest = (each for each in step.depends_on if each != source.id)
        fix = set_depends_on(f"Remove {source.id} from depends_on", step, rest)
        message = f"{said} Remove {source.id} from depends_on. {optional}"
        return error("needs-failed-step", message, step, path_of(step, "depends_on"), fix)
    return None


def _never_runs(subject: Subject, flow: Flow, step: Step) -> Problem:
    may = flow.may
    met = {need: may.done[need] for need in subject.structure.needs[step.id]}
    met |= {f"a step that saves {name}": may.saved(name) for name in subject.structure.needed_variables(step.id)}
    met |= {each: may.starts[each] for each in subject.structure.needed_starts(step.id) if each not in met}
    needs = list(met)
    pairs = islice(combinations(needs, 2), _MOST_PAIRS)
    apart = next((pair for pair in pairs if not may.choices.together(met[pair[0]], met[pair[1]])), None)
    if apart:
        cause = f"it needs both {apart[0]} and {apart[1]}, which are never done in the same run"
    elif subject.structure.routed_from[step.id]:
        cause = f"it needs {listed(needs)}, and no route leads to it when that is done"
    else:
        cause = f"it needs {listed(needs)}, which are never all done in the same run"
    fix = _join_any(subject, flow, step) if _needs_only_alternatives(flow, step, met) else None
    advice = _JOIN_OR_SHARE if fix else _SHARE if apart else "Remove the need, or put that step on the way here."
    return error("never-runs", f"{step.id} can never run: {cause}. {advice}", step, path_of(step), fix)


def _needs_only_alternatives(flow: Flow, step: Step, met: dict[str, Ways]) -> bool:
    """Whether with `join: any` the step would always have each need, or one from the other side of a choice."""
    choices, starts = flow.may.choices, flow.may.starts[step.id]
    if len(met) ** 2 > _MOST_ALTERNATIVES or not choices.exact:
        return False
    for ways in met.values():
        others = (each for each in met.values() if not choices.together(ways, each))
        if not choices.implies(starts, choices.any_of(ways, *others)):
            return False
    return True


def _join_any(subject: Subject, flow: Flow, step: Step) -> Fix | None:
    blanks = (each for each in subject.structure.refers_to[step.id] if not flow.is_done_whenever(each, step.id))
    if any(blanks) and not takes_prose(subject.structure, step):
        return None
    return set_at("Set join: any", path_of(step, "join"), "any")


def _lacks_a_value(subject: Subject, flow: Flow, step: Step) -> Iterator[Problem]:
    """A route starts a step whether or not the steps that it refers to are done."""
    if flow.may.starts[step.id] == flow.may.calls[step.id]:
        return
    for source in subject.structure.refers_to[step.id]:
        if flow.may.choices.escapes(flow.can.starts[step.id], flow.may.done[source]):
            # With `join: any`, a depends_on would no longer hold the step back.
            is_gated = not set(step.depends_on) <= set(subject.structure.routed_from[step.id])
            fix = None if is_gated else _join_any(subject, flow, step)
            said = f"{step.id} refers to {source}, and can be reached when {source} is not done. It then fails."
            yield warning("missing-on-route", f"{said} {_JOIN_OR_SHARE if fix else _SHARE}", step, path_of(step), fix)
            return


def _routes_meet(subject: Subject, flow: Flow, step: Step) -> Iterator[Problem]:
    if len(subject.structure.routed_from[step.id]) < 2:
        return
    choices, routes = flow.can.choices, flow.can.routes[step.id]
    taken = [(source, choices.without_failures(choices.any_of(*rules))) for source, rules in routes.items()]
    for index, (source, ways) in enumerate(taken):
        for other, others in taken[max(index - _NEIGHBOURS, 0) : index]:
            if choices.together(ways, others) and choices.escapes(ways, others) and choices.escapes(others, ways):
                message = (
                    f"Routes from {other} and {source} meet at {step.id}, and follow independent choices: either one "
                    "starts it. If both must agree, route from one choice to the other."
                )
                yield warning("routes-meet", message, step, path_of(step))
                return


def _off_route(subject: Subject, flow: Flow, step: Step, chooser: Step) -> Iterator[Problem]:
    upstream = flow.before[step.id] | flow.bits[step.id]
    if not any(flow.bits.get(target, 0) & upstream for target in subject.structure.route_targets(chooser)):
        message = (
            f"{step.id} refers to {chooser.id} but is on none of its routes, so it runs whatever {chooser.id} "
            f"chooses. If it belongs to one branch, route to it."
        )
        yield warning("off-route", message, step, path_of(step))


def _no_result(subject: Subject, flow: Flow) -> Iterator[Problem]:
    structure = subject.structure
    named = (structure.step_named(each.key) for each in structure.result_references)
    sources = [each for each in dict.fromkeys(named) if each and each in flow.may.done and each not in flow.may.idle]
    if flow.may.choices.all_of(*(flow.may.done[each] for each in sources)) == NEVER:
        message = (
            f"The result refers to {listed(sources)}, which are never done in the same run, so every run fails. "
            f"{_SHARE}"
        )
        yield warning("result-never-ready", message, None, ("result",))
