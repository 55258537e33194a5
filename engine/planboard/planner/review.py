"""Reading a model's reply as a plan, and finding what to tell the model about it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..formats.dialects import QUOTED, read_dialect, read_steps
from ..formats.dialects.assemble import SOLVE, is_calculator, number_steps
from ..formats.dialects.written import CUT_OFF, NO_CALL, SECOND_TASK
from ..formats.opened import TASK, Opened
from ..formats.opening import checked
from ..plan.conditions import tests_of
from ..plan.errors import StepError
from ..plan.model import Document, Step
from ..plan.problems import Problem
from ..plan.references import Names
from ..plan.signature import Catalog, ToolSpec
from ..plan.structure import Structure
from ..plan.values import as_text, quote
from ..tools.maths.parse import RELATIONS, parse

NOT_ARITHMETIC = "not-arithmetic"


def read_reply(text: str, task: str, catalog: Catalog) -> Opened | None:
    """In whichever dialect the model wrote, though it was asked for one."""
    opened = read_steps(text, catalog, task=task) or read_dialect(text, catalog, task=task)
    if opened is None or opened.dialect == QUOTED or not opened.document.get("steps"):
        return None
    return _with_sums_called(opened, catalog)


def draft(text: str, task: str, catalog: Catalog) -> Document | None:
    """The whole steps of a reply that is still arriving."""
    opened = read_reply(text, task, catalog)
    if opened is None:
        return None
    steps = [
        step for step in opened.document["steps"] if isinstance(step, dict) and step.get("tool") not in (None, "solve")
    ]
    return {"inputs": {TASK: task}, "steps": steps} if steps else None


def review(text: str, task: str, catalog: Catalog, offered: Sequence[ToolSpec], *, cut_off: bool) -> Opened:
    opened = written_in(text, task, catalog, cut_off=cut_off)
    return examined(opened, catalog, offered) if opened.document["steps"] else opened


def written_in(text: str, task: str, catalog: Catalog, *, cut_off: bool) -> Opened:
    """The reply's plan, with the problems of its spelling alone."""
    opened = read_reply(text, task, catalog)
    if opened is None:
        lack = "was cut off before its first step" if cut_off else "has no steps"
        message = f"The reply {quote(text.strip(), 80)} {lack}. Each step must call a tool."
        return Opened({"inputs": {TASK: task}, "steps": []}, [Problem("no-steps", message, path=("steps",), line=1)])
    if cut_off and not any(each.code == SECOND_TASK for each in opened.problems):
        opened = _with_cut_named(opened) or _with_missing_end(opened, text.count("\n") + 1)
    return opened


def examined(opened: Opened, catalog: Catalog, offered: Sequence[ToolSpec]) -> Opened:
    return checked(opened, catalog, lambda structure: [*_not_offered(structure, offered), *_not_arithmetic(structure)])


def to_mend(opened: Opened) -> list[Problem]:
    """What is sent back to the model."""
    return [each for each in opened.problems if each.severity == "error" or each.code == NOT_ARITHMETIC]


def _with_missing_end(opened: Opened, line: int) -> Opened:
    """A reply that is cut off between two steps looks whole. A step with no tool marks the place."""
    steps = opened.document["steps"]
    step_id = number_steps([*(as_text(step.get("id")) for step in steps), ""], "E")[-1]
    message = f"The reply was cut off, and {step_id} stands for what is missing. Finish the plan, or make it shorter."
    return replace(
        opened,
        document={**opened.document, "steps": [*steps, {"id": step_id, "name": "(unfinished)"}]},
        problems=[*opened.problems, Problem(CUT_OFF, message, step_id, ("steps", len(steps)), line=line)],
    )


def _with_cut_named(opened: Opened) -> Opened | None:
    """The reader sees only that the last step is not closed. None if that step is whole."""
    last = next((step.get("id") for step in reversed(opened.document["steps"]) if step.get("tool") != SOLVE), None)
    problems = [
        replace(each, step=last, message=f"The model's reply was cut off. {each.message}")
        if each.code in (CUT_OFF, "syntax") and each.step in (last, None)
        else each
        for each in opened.problems
    ]
    return None if problems == opened.problems else replace(opened, problems=problems)


def _not_offered(structure: Structure, offered: Sequence[ToolSpec]) -> Iterator[Problem]:
    names = [tool.name for tool in offered]
    for step in structure.plan.steps:
        for key, name in _tools_used(step, structure):
            tool = structure.catalog.find(name)
            if tool is None or tool.name not in names:
                message = f"{step.id} uses {quote(name)}, which is not on offer. Use one of: {', '.join(names)}."
                code = "tool-not-offered" if tool else "unknown-tool"
                yield Problem(code, message, step.id, ("steps", step.position, key))


def _tools_used(step: Step, structure: Structure) -> Iterator[tuple[str, str]]:
    """Each after the key that names it. A condition can call a tool too."""
    if step.tool and not structure.is_solver(step):
        yield "tool", step.tool
    tests = tests_of(step, structure.catalog.__contains__)
    yield from ((key, as_text(operand)) for key, test, operand in tests if test == "tool")


def _not_arithmetic(structure: Structure) -> Iterator[Problem]:
    """The check passes words to the calculator, which then fails. A model can mend that before anything runs."""
    for step in structure.plan.steps:
        tool = structure.catalog.find(step.tool)
        written = tool.name_arguments(step.args).get("expression") if tool else None
        if not is_calculator(step.tool, structure.catalog) or not isinstance(written, str):
            continue
        if reason := _sum_refusal(written, structure.names):
            message = f"The calculator cannot work out {quote(written)} in {step.id}: {reason}. Write only arithmetic."
            yield Problem(NOT_ARITHMETIC, message, step.id, ("steps", step.position, "args"), "warning")


def _sum_refusal(written: str, names: Names) -> str | None:
    """Why the calculator could not read the text, whatever numbers its references stand for."""
    expression = written
    for reference in reversed(list(names.scan(written))):
        expression = f"{expression[: reference.start]}(2){expression[reference.end :]}"
    try:
        question = parse(expression)
    except StepError as error:
        return str(error)
    equation = any(isinstance(part, list) and part[0] in RELATIONS for part in question.parts)
    return f"{quote(question.unknowns[0])} is no number" if question.unknowns and not equation else None


def _with_sums_called(opened: Opened, catalog: Catalog) -> Opened:
    """`#E3 = #E1 + #E2` can only mean the calculator, and a small model that is told so writes it the same again."""
    steps, problems = list(opened.document["steps"]), []
    names = Names(as_text(step.get("id")) for step in steps)
    for problem in opened.problems:
        index = int(problem.path[1]) if problem.code == NO_CALL else 0
        given = steps[index].get("args") if problem.code == NO_CALL else None
        if isinstance(given, str) and is_calculator("calculator", catalog) and not _sum_refusal(given, names):
            steps[index] = {key: value for key, value in steps[index].items() if key != "args"}
            steps[index] |= {"tool": "calculator", "args": given}
        else:
            problems.append(problem)
    return replace(opened, document={**opened.document, "steps": steps}, problems=problems)
