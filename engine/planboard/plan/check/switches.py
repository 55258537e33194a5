"""Steps that an edit has switched off, and results that a step which is off takes away."""

from collections.abc import Iterator

from ..flow import Flow
from ..model import UNCONNECTED
from ..problems import Fix, Problem
from ..sentences import listed
from .subject import Subject, path_of, warning


def switch_problems(subject: Subject, flow: Flow) -> Iterator[Problem]:
    off = [step for step in subject.steps if step.disabled]
    for step in off:
        if step.disabled == UNCONNECTED:
            message = (
                f"{step.id} is switched off, because an edit took it off its branch. Lead a route to it, or delete it."
            )
            fix = Fix("Switch it on as it is", {"op": "set_step", "step": step.id, "key": "disabled", "value": None})
            yield warning("unconnected", message, step, path_of(step, "disabled"), fix)
    if off and not flow.has_cycle and _lacks_result(subject, flow):
        names = listed([step.id for step in off])
        message = f"With {names} switched off, no run has a result. Switch a step on, or name another result."
        yield warning("result-never-ready", message, None, ("result",))


def _lacks_result(subject: Subject, flow: Flow) -> bool:
    structure, idle = subject.structure, flow.may.idle
    if structure.plan.result is None:
        return not any(structure.may_end(step) for step in subject.steps if step.id not in idle)
    return any(structure.step_named(each.name) in idle for each in structure.result_references)
