"""Whether each step's tool exists, and whether its arguments fit."""

from collections.abc import Iterator

from ..model import Step
from ..offered import offers_tools
from ..problems import KeyPath, Problem
from ..shapes import reply_schema
from ..signature import ToolSpec
from ..values import quote, structured
from .keys import COMMA_ADVICE
from .offers import offer_problems
from .python_code import code_problems
from .schemas import schema_problems
from .subject import Subject, error, path_of, rename_key, set_at

_GIVE_NO_MAPPING = ("calculator", "classify")


def call_problems(subject: Subject) -> Iterator[Problem]:
    for step in subject.steps:
        if spec := subject.structure.catalog.find(step.tool):
            if spec.fault:
                yield error("graph", spec.fault, step, path_of(step, "tool"))
            if not _fills_by_name(subject, step, spec):
                yield from _misfits(subject, step, spec)
            if offers_tools(spec):
                paths = {name: argument_path(step, spec, name) for name in ("tools", "approve")}
                yield from offer_problems(subject, step, spec, paths)
            if spec.is_built_in("python"):
                yield from _python_step(subject, step, spec)
            if (schema := reply_schema(spec, step)) is not None:
                names = subject.structure.names_at(step)
                yield from schema_problems(step, schema, names, argument_path(step, spec, "schema"))
        elif step.tool:
            yield unknown_tool(subject, step, step.tool, path_of(step, "tool"))


def unknown_tool(subject: Subject, step: Step, name: str, path: KeyPath) -> Problem:
    known = (each for tool in subject.structure.catalog for each in (tool.name, *tool.aliases))
    meant = subject.meant(name, known)
    advice = f'Did you mean "{meant}"?' if meant else "Choose another, or define it in the workspace's tools folder."
    fix = set_at(f'Use "{meant}"', path, meant) if meant else None
    message = " ".join([f"{step.id} uses {quote(name)}, and there is no such tool.", advice, *subject.untold_faults()])
    return error("unknown-tool", message, step, path, fix)


def argument_path(step: Step, spec: ToolSpec, name: str) -> KeyPath:
    if isinstance(step.args, list):
        return path_of(step, "args", [each.name for each in spec.parameters].index(name))
    return path_of(step, "args", name) if isinstance(step.args, dict) else path_of(step, "args")


def _python_step(subject: Subject, step: Step, spec: ToolSpec) -> Iterator[Problem]:
    named = spec.name_arguments(step.args)
    if isinstance(code := named.get("code"), str):
        variables = [name for name in named if name != "code"]
        whose, path = f"code of {step.id}", argument_path(step, spec, "code")
        advice = "Pass it as another argument, and use that variable."
        yield from code_problems(step, whose, code, variables, subject.structure.names_at(step), path, advice)


def _fills_by_name(subject: Subject, step: Step, spec: ToolSpec) -> bool:
    """Whether `args` is a reference that may give a mapping of arguments, which only the run can hold to the tool."""
    structure = subject.structure
    names = structure.names_at(step)
    reference = names.sole(step.args) if spec.may_spread(step.args, names) else None
    if not reference or reference.path:
        return bool(reference)
    if source := structure.step_named(reference.name):
        tool = structure.catalog.find(structure.steps[source].tool)
        return not (structure.steps[source].for_each or (tool and any(map(tool.is_built_in, _GIVE_NO_MAPPING))))
    default = None if reference.name in structure.variables else structure.plan.inputs.get(reference.name)
    return isinstance(structured(default), dict | None)


def _misfits(subject: Subject, step: Step, spec: ToolSpec) -> Iterator[Problem]:
    sentences = spec.misfits(step.args)
    if not sentences:
        return
    path = path_of(step, "args")
    known = [each.name for each in spec.parameters]
    named = step.args if isinstance(step.args, dict) and not spec.takes_others else {}
    # The sentences about unknown names come first, in the order of the names.
    unknown = [name for name in named if name not in known]
    for name, sentence in zip(unknown, sentences, strict=False):
        meant = subject.meant(name, known)
        fix = rename_key(path, named, name, meant) if meant else None
        advice = COMMA_ADVICE if named[name] is None else ""
        yield error("arguments", f"In {step.id}, {sentence}{advice}", step, (*path, name), fix)
    for sentence in sentences[len(unknown) :]:
        yield error("arguments", f"In {step.id}, {sentence}", step, path)
