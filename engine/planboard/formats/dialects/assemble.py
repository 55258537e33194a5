"""From written steps to a plan: what ReWOO text, LLMCompiler text and JSON lists have in common."""

from ...plan import limits
from ...plan.model import Document
from ...plan.problems import Fix, KeyPath, Problem
from ...plan.signature import Catalog
from ...plan.values import Json, as_text, map_text, quote
from ..opened import TASK, Opened
from .arguments import Mentions, as_args, as_name, free_name
from .borrowed import with_borrowed
from .written import CUT_OFF, NO_CALL, Written, WrittenStep

SOLVE = "solve"


def assemble(written: Written, catalog: Catalog, dialect: str, task: str | None) -> Opened:
    if len(written.steps) > limits.STEPS:
        return too_many_steps(dialect)
    task = (task or "").strip() or written.task
    meant = {step.id: as_name(step.id, "E") for step in written.steps if step.id}
    ids = number_steps([meant.get(step.id, "") for step in written.steps], "E")
    meant |= {step_id: step_id for step_id in ids}
    task_name, solver = free_name(TASK, ids), free_name(SOLVE, ids)
    mentions = Mentions({task_name: task_name, **meant}, [solver]) if task else Mentions(meant)
    steps: list[Json] = []
    problems = list(written.problems)
    lines: dict[KeyPath, int] = {(): written.steps[0].line if written.steps else 1, ("inputs",): written.task_line}
    for index, (step_id, each) in enumerate(zip(ids, written.steps, strict=True)):
        lines["steps", index] = each.line
        step: dict[str, Json] = {
            "id": step_id,
            "name": f"{each.tool} (unfinished)" if each.flaw and each.tool else "",
            "description": each.description,
            # With no tool, the check goes on refusing the step after the plan is saved.
            "tool": "" if each.flaw else each.tool,
            "depends_on": [meant.get(name, name) for name in each.depends_on],
        }
        steps.append({key: value for key, value in step.items() if value})
        if (args := _args(each, catalog, mentions, bare_ids=written.bare_ids)) is not None:
            steps[-1]["args"] = args
        if each.flaw:
            problems.append(_unfinished(each, step_id, index, catalog))
    document: Document = {"inputs": {task_name: task}} if task else {}
    if task and steps and not is_solver(steps[-1], task_name, catalog):
        lines["steps", len(steps)] = written.steps[-1].line
        closing = {"description": written.closing} if written.closing else {}
        steps.append({"id": solver, **closing, "tool": SOLVE, "args": f"#{task_name}"})
    elif written.closing:
        document["description"] = written.closing
    opened = Opened({**document, "steps": steps}, problems, dialect, lines)
    return with_borrowed(opened, [step.id for step in written.steps], catalog)


def too_many_steps(dialect: str) -> Opened:
    return Opened({}, [Problem("limit", f"The plan has over {limits.STEPS:,} steps. Split it.", line=1)], dialect)


def number_steps(ids: list[str], prefix: str) -> list[str]:
    """The ids, with a free number for each that is empty."""
    taken, number, filled = set(ids), 0, []
    for index, step_id in enumerate(ids):
        while not step_id:
            number = max(number, index) + 1
            step_id = "" if f"{prefix}{number}" in taken else f"{prefix}{number}"
        filled.append(step_id)
    return filled


def is_solver(step: dict[str, Json], task_name: str, catalog: Catalog) -> bool:
    """Whether the step answers the task from all the evidence."""
    tool = catalog.find(as_text(step.get("tool", "")))
    asked = (f"#{task_name}", [f"#{task_name}"], {"task": f"#{task_name}"})
    return tool is not None and tool.name == SOLVE and step.get("args") in asked


def is_calculator(tool: str, catalog: Catalog) -> bool:
    spec = catalog.find(tool)
    return spec is not None and spec.is_built_in("calculator")


def _args(step: WrittenStep, catalog: Catalog, mentions: Mentions, *, bare_ids: bool) -> Json:
    tool = catalog.find(step.tool)
    args = as_args(step.input, tool) if isinstance(step.input, str) else step.input
    if tool and tool.parameters and not tool.parameters[0].filled and not step.flaw and args:
        named, key = tool.name_arguments(args), tool.parameters[0].name
        if isinstance(named.get(key), str) and not tool.misfits(args):
            code, variables = mentions.as_variables(named[key])
            others = map_text({name: value for name, value in named.items() if name != key}, mentions.bind)
            return {key: code, **variables, **others} if variables or others else code
    bare = bare_ids or is_calculator(step.tool, catalog)
    return None if args in ({}, []) else map_text(args, lambda text: mentions.bind(text, bare=bare))


def _unfinished(step: WrittenStep, step_id: str, index: int, catalog: Catalog) -> Problem:
    path: KeyPath = ("steps", index)
    tool = step.tool
    if step.flaw == CUT_OFF:
        what = f"its call of {quote(tool)} is never closed" if tool else "its call is missing"
        message = f"{step_id} is cut off: {what}. Finish the step and choose its tool, or delete it."
    elif step.flaw == NO_CALL:
        said = f": {quote(step.input)} is not one call" if step.input else ""
        message = f"{step_id} calls no tool{said}. Write it as Tool[input], choose a tool, or delete it."
        words = any(letter.isalpha() for letter in as_text(step.input).replace("#E", ""))
        tool = ("llm" if words else "calculator") if step.input else ""
    else:
        message = f"A call of {quote(tool)} has no id, and is kept as {step_id}. Confirm its tool, or delete it."
    edits: list[Json] = [
        {"op": "set_at", "path": [*path, "tool"], "value": tool},
        {"op": "set_step", "step": step_id, "key": "name", "value": None},
    ]
    fix = Fix(f"Run it with {tool} as it stands", {"op": "several", "edits": edits})
    return Problem(step.flaw or NO_CALL, message, step_id, path, fix=fix if tool in catalog and step.input else None)
