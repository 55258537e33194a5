"""Steps that can never run, and steps that run when their author may not expect it."""

from collections.abc import Iterator
from itertools import combinations, islice

from ..flow import Flow
from ..model import ERROR, Step
from ..problems import Fix, Problem
from ..ways import NEVER
from .subject import Subject, error, join_any, listed, path_of, warning

_NEIGHBOURS = 6
_MOST_PAIRS = 100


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
            if source in choosers:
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
        fix = Fix(f"Change to #{ERROR}", {"op": "replace_reference", "step": step.id, "name": name, "to": ERROR})
        return error("needs-failed-step", f"{said} Refer to #{ERROR} instead. {optional}", step, path_of(step), fix)
    if source.id in step.depends_on:
        rest = [each for each in step.depends_on if each != source.id]
        edit = {"op": "set_step", "step": step.id, "key": "depends_on", "value": rest or None}
        fix = Fix(f"Remove {source.id} from depends_on", edit)
        message = f"{said} Remove {source.id} from depends_on. {optional}"
        return error("needs-failed-step", message, step, path_of(step, "depends_on"), fix)
    return None


def _never_runs(subject: Subject, flow: Flow, step: Step) -> Problem:
    may = flow.may
    met = {need: may.done[need] for need in subject.structure.needs[step.id]}
    met |= {f"a step that saves {name}": may.saved(name) for name in subject.structure.needed_variables(step.id)}
    needs = list(met)
    pairs = islice(combinations(needs, 2), _MOST_PAIRS)
    apart = next((pair for pair in pairs if not may.choices.together(met[pair[0]], met[pair[1]])), None)
    if apart:
        cause = f"it needs both {apart[0]} and {apart[1]}, which are never done in the same run"
    elif subject.structure.routed_from[step.id]:
        cause = f"it needs {listed(needs)}, and no route leads to it when that is done"
    else:
        cause = f"it needs {listed(needs)}, which are never all done in the same run"
    advice = "Set join: any to go on with what is there, or let the branches share one save_as name."
    return error("never-runs", f"{step.id} can never run: {cause}. {advice}", step, path_of(step), join_any(step))


def _lacks_a_value(subject: Subject, flow: Flow, step: Step) -> Iterator[Problem]:
    """A route starts a step whether or not the steps that it refers to are done."""
    if flow.may.starts[step.id] == flow.may.calls[step.id]:
        return
    for source in subject.structure.refers_to[step.id]:
        if flow.may.choices.escapes(flow.can.starts[step.id], flow.may.done[source]):
            message = (
                f"{step.id} refers to {source}, and can be reached when {source} is not done. It then fails. "
                "Set join: any to go on without it, or let the branches share one save_as name."
            )
            yield warning("missing-on-route", message, step, path_of(step), join_any(step))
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
    named = (structure.step_named(each.name) for each in structure.names.references(structure.plan.result))
    sources = [each for each in dict.fromkeys(named) if each and each in flow.may.done]
    if flow.may.choices.all_of(*(flow.may.done[each] for each in sources)) == NEVER:
        message = (
            f"The result refers to {listed(sources)}, which are never done in the same run, so every run fails. "
            "Let the branches share one save_as name, and refer to that."
        )
        yield warning("result-never-ready", message, None, ("result",))
