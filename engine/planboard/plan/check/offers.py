"""Whether the tools that a step offers a model exist, and whether those that it approves are among them."""

from collections.abc import Iterator

from ..errors import StepError
from ..model import Step
from ..offered import approved, listed, offer_refusal, own_name, plan_named
from ..problems import KeyPath, Problem
from ..rounds import read_review, read_rounds
from ..signature import ToolSpec
from ..values import Json, quote
from .subject import Subject, error, path_of, set_at

_READERS = {"rounds": read_rounds, "review": read_review}


def offer_problems(subject: Subject, step: Step, spec: ToolSpec, paths: dict[str, KeyPath]) -> Iterator[Problem]:
    """`paths` has the place of each argument."""
    named, catalog = spec.name_arguments(step.args), subject.structure.catalog
    for name, read in _READERS.items() if spec.name == "planner" else ():
        try:
            if not any(subject.structure.names_at(step).references(named.get(name))):
                read(named.get(name))
        except StepError as refusal:
            yield error("arguments", f"In {step.id}, {refusal}", step, path_of(step, "args"))
    if "tools" not in named:
        return
    tools, path = listed(named["tools"]), paths["tools"]
    if not tools:
        yield error("offered-tools", f"{step.id} offers the model no tool. List some, or use llm.", step, path)
    for name in tools:
        if name.startswith("#"):
            message = f'{step.id} has {quote(name)} in "tools", where nothing is filled in: evidence cannot add a tool.'
            yield error("offered-tools", f"{message} Write the tools' names.", step, path)
        elif (file := plan_named(name)) is not None:
            if not file:
                yield error("offered-tools", f'{step.id} offers "plan:" with no name. Write plan:NAME.', step, path)
        elif (found := catalog.find(name)) is None:
            meant = subject.meant(name, (each for tool in catalog for each in (tool.name, *tool.aliases)))
            advice = f'Did you mean "{meant}"?' if meant else f"For one of your plans, write plan:{name}."
            message = " ".join(
                [f"{step.id} offers {quote(name)}, and there is no such tool.", advice, *subject.untold_faults()]
            )
            fix = set_at(f'Use "{meant}"', path, _replaced(tools, name, meant)) if meant else None
            yield error("unknown-tool", message, step, path, fix)
        elif reason := offer_refusal(found):
            yield error("offered-tools", f"In {step.id}, {reason}", step, path)
    own, waiting = {own_name(name, catalog) for name in tools}, approved(named)
    for name in (name for name in waiting if own_name(name, catalog) not in own):
        meant = subject.meant(name, tools)
        advice = f'Did you mean "{meant}"?' if meant else "Add it there, or take it out."
        fix = set_at(f'Use "{meant}"', paths["approve"], _replaced(waiting, name, meant)) if meant else None
        message = f'{step.id} has {quote(name)} in "approve", but not in "tools". {advice}'
        yield error("offered-tools", message, step, paths["approve"], fix)


def _replaced(names: list[str], old: str, new: str) -> Json:
    return list(dict.fromkeys(new if name == old else name for name in names))
