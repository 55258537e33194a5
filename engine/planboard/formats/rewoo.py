"""A plan as ReWOO text, and back."""

import json

from ..plan.model import Document
from ..plan.signature import Catalog
from ..plan.values import Json, as_text
from .dialects.assemble import SOLVE, is_solver
from .dialects.rewoo import read
from .dialects.rewooprose import plain
from .opened import TASK

__all__ = ["read", "write"]


def write(document: Document, catalog: Catalog) -> str | None:
    """The plan as ReWOO text, or None if that text would not read back as the same steps.

    The plan's name, description and layout are left out: they do not change what it does.
    """
    steps, inputs = document.get("steps"), document.get("inputs") or {}
    if not isinstance(steps, list) or not isinstance(inputs, dict) or not all(isinstance(s, dict) for s in steps):
        return None
    lines = [f"Task: {as_text(inputs[TASK])}", ""] if TASK in inputs else []
    for step in steps:
        description = plain(as_text(step.get("description") or step.get("name") or ""))
        lines += [f"Plan: {description}"] * bool(description)
        if not (step is steps[-1] and step.get("id") == SOLVE and is_solver(step, TASK, catalog)):
            lines.append(_write_call(step, catalog))
    text = "\n".join(lines) + "\n"
    back = read(text, catalog)
    return text if back and _meaning(back.document, catalog) == _meaning(document, catalog) else None


def _write_call(step: dict[str, Json], catalog: Catalog) -> str:
    head = f"#{as_text(step.get('id'))} = {as_text(step.get('tool'))}"
    args, tool = step.get("args"), catalog.find(as_text(step.get("tool")))
    named = tool.name_arguments(args) if tool else args
    text = (
        next(iter(named.values()))
        if tool and named and list(named) == [each.name for each in tool.parameters[:1]]
        else args
    )
    if args is None:
        return f"{head}[]"
    if isinstance(text, str) and "\n" not in text:
        back = read(f"{head}[{text}]", catalog)
        if back and [each.get("args") for each in back.document.get("steps", [])] == [text]:
            return f"{head}[{text}]"
    return f"{head}[{json.dumps(named, ensure_ascii=False)}]"


def _meaning(document: Document, catalog: Catalog) -> Json:
    def of_step(step: dict[str, Json]) -> Json:
        tool = catalog.find(as_text(step.get("tool")))
        args = (
            tool.name_arguments(step.get("args")) if tool and not tool.misfits(step.get("args")) else step.get("args")
        )
        return {key: value for key, value in {**step, "args": args}.items() if key not in ("name", "description")}

    rest = {key: value for key, value in document.items() if key not in ("format", "name", "description", "layout")}
    return {**rest, "inputs": rest.get("inputs") or {}, "steps": [of_step(step) for step in rest.get("steps", [])]}
