"""What was wrong with a step in the text or reply that it came from, and stays an error once the plan is saved."""

from collections.abc import Iterator

from ..problems import Fix, Problem
from ..read import UNREACHED
from ..values import as_list, as_text
from .subject import Subject, error, path_of


def unfinished_problems(subject: Subject) -> Iterator[Problem]:
    structure = subject.structure
    for step in subject.steps:
        if reason := subject.written(step, "unfinished"):
            fix = Fix("Run it as it stands", {"op": "set_step", "step": step.id, "key": "unfinished", "value": None})
            yield error("unfinished", as_text(reason), step, path_of(step), fix if step.tool else None)
        is_marked = UNREACHED in as_list(subject.written(step, "depends_on"))
        if is_marked and not (step.depends_on or structure.routed_from[step.id]):
            first = next(iter(structure.steps.values()))
            fix = Fix(f"Delete {step.id}", {"op": "delete_steps", "ids": [step.id]})
            if not first.rules and step.position == first.position + 1:
                edit = {"op": "connect", "source": first.id, "port": "route", "target": step.id}
                fix = Fix(f"Go from {first.id} to {step.id}", edit)
            message = f"No route reaches {step.id}. Route a step to it, or delete it."
            yield error("unreached", message, step, path_of(step, "depends_on"), fix)
