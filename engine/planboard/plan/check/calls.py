"""Whether each step's tool exists, and whether its arguments fit."""

from collections.abc import Iterator

from ..model import Step
from ..problems import KeyPath, Problem
from ..signature import ToolSpec
from ..values import quote
from .keys import COMMA_ADVICE
from .subject import Subject, error, path_of, rename_key, set_at


def call_problems(subject: Subject) -> Iterator[Problem]:
    for step in subject.steps:
        if spec := subject.structure.catalog.find(step.tool):
            yield from _misfits(subject, step, spec)
        elif step.tool:
            yield unknown_tool(subject, step, step.tool, path_of(step, "tool"))


def unknown_tool(subject: Subject, step: Step, name: str, path: KeyPath) -> Problem:
    known = (each for tool in subject.structure.catalog for each in (tool.name, *tool.aliases))
    meant = subject.meant(name, known)
    advice = f'Did you mean "{meant}"?' if meant else "Choose another, or define it in the workspace's tools folder."
    fix = set_at(f'Use "{meant}"', path, meant) if meant else None
    message = " ".join([f"{step.id} uses {quote(name)}, and there is no such tool.", advice, *subject.untold_faults()])
    return error("unknown-tool", message, step, path, fix)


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
