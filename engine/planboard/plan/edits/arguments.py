"""A step's tool and arguments, and where a reference that is wired in belongs among them."""

import re

from ..errors import InputError
from ..read import STEP_KEYS
from ..signature import Parameter, ToolSpec
from ..values import Json, as_list, as_text
from .draft import RawStep, WorkingCopy, put

ADDRESSES = ("url", "file", "model")
"""Parameters that more text on the end would spoil."""
_COMPARES = re.compile("[<>≤≥≠＜＞]|[=!]=")


def set_argument(draft: WorkingCopy, step: str, name: str, value: Json) -> None:
    raw = _calling_step(draft, step)
    draft.replace_step(step, with_argument(raw, draft.tool_of(raw), name, value))


def set_tool(draft: WorkingCopy, step: str, tool: str) -> None:
    """Arguments stay where the new tool has their name, and the main one stays the main one.

    The others stay too, as problems to see, so that no code or prompt is lost and changing back restores them.
    """
    raw, new = _calling_step(draft, step), draft.catalog.require(tool)
    old = draft.tool_of(raw)
    changed = put(raw, "tool", tool, STEP_KEYS)
    args = raw.get("args")
    if old and old is not new and (isinstance(args, dict) or len(as_list(args)) <= len(old.parameters)):
        named = old.name_arguments(args)
        known = {each.name for each in new.parameters}
        main, free = _main_argument(old, named), next((each.name for each in _takers(new)), None)
        if main and free and main not in known and free not in named:
            named = {free if name == main else name: value for name, value in named.items()}
        changed = put(changed, "args", _shortest(new, named), STEP_KEYS)
    draft.replace_step(step, changed)


def _calling_step(draft: WorkingCopy, step_id: str) -> RawStep:
    if "steps" in (step := draft.step(step_id)):
        raise InputError(f"{step_id} is a group, which has no tool and no arguments. Change one of its steps.")
    return step


def with_argument(step: RawStep, tool: ToolSpec | None, name: str, value: Json) -> RawStep:
    """A mapping stays a mapping, and a list a list while its positions still say which is which."""
    args = step.get("args")
    order = [each.name for each in tool.parameters] if tool else []
    if isinstance(args, dict):
        return put(step, "args", put(args, name, value, order) or None)
    if len(as_list(args)) > len(order):
        raise InputError(f'The arguments of {as_text(step["id"])} do not fit its tool. Change "args" as a whole.')
    named = put(dict(zip(order, as_list(args), strict=False)), name, value, order)
    if isinstance(args, list) and named and list(named) == order[: len(named)]:
        return put(step, "args", list(named.values()))
    return put(step, "args", _shortest(tool, named), STEP_KEYS)


def with_reference(step: RawStep, tool: ToolSpec | None, name: str, *, gap: str = " ") -> RawStep | None:
    """The step reading `#name` in the first argument that it fits; None if there is none."""
    if tool is None or "steps" in step or len(as_list(step.get("args"))) > max(len(tool.parameters), 1):
        return None
    reference = f"#{name}"
    named = tool.name_arguments(step.get("args"))
    takers = _takers(tool)
    for parameter in takers:
        if named.get(parameter.name) in (None, "") and (parameter.required or parameter is takers[0]):
            return with_argument(step, tool, parameter.name, reference)
    if tool.takes_others and name not in named and all(name != each.name for each in tool.parameters):
        code = next((each.name for each in tool.parameters if not each.filled and not named.get(each.name)), None)
        return with_argument(with_argument(step, tool, code, name) if code else step, tool, name, reference)
    if takers and takers[0].name not in ADDRESSES and isinstance(text := named[takers[0].name], str):
        gap = " + " if takers[0].render else "" if text[-1].isspace() else " " if text[-1] == "#" else gap
        return with_argument(step, tool, takers[0].name, text + gap + reference)
    return None


def likely_outputs(args: Json, tool: ToolSpec | None) -> list[str]:
    """The outputs that a step's own arguments list, such as a classifier's labels."""
    if gives_truth(args, tool):
        return ["true", "false"]
    named = tool.name_arguments(args) if tool else {}
    offered = named.get("labels") or named.get("choices")
    return list(map(as_text, offered)) if isinstance(offered, list | dict) else []


def gives_truth(args: Json, tool: ToolSpec | None) -> bool:
    """Whether the arguments show that the output is true or false, as that of a comparison is."""
    if tool is None or tool.origin != "built-in":
        return False
    named = tool.name_arguments(args)
    if tool.name == "calculator":
        text = as_text(named.get("expression"))
        return bool(_COMPARES.search(text)) and "solve" not in text.casefold()
    schema = named.get("schema")
    return isinstance(schema, dict) and schema.get("type") == "boolean"


def _main_argument(tool: ToolSpec, named: dict[str, Json]) -> str | None:
    """Code refers to its variables by name, so while there is code none of them can move."""
    if tool.takes_others and not _takers(tool):
        return None if tool.unfilled & named.keys() else next(iter(named), None)
    return next((each.name for each in _takers(tool)[:1] if each.name in named), None)


def is_first_taker(tool: ToolSpec, name: str) -> bool:
    return any(each.name == name for each in _takers(tool)[:1])


def _takers(tool: ToolSpec) -> list[Parameter]:
    """The parameters that can take any step's output. A tool of numbers alone takes it in those."""
    filled = [each for each in tool.parameters if each.filled and not (tool.reaches == "plan" and each.required)]
    return [each for each in filled if _takes_text(each.schema)] or [each for each in filled if each.required]


def _takes_text(schema: dict[str, Json]) -> bool:
    if "anyOf" in schema:
        return any(map(_takes_text, schema["anyOf"]))
    return "enum" not in schema and "string" in as_list(schema.get("type", "string"))


def _shortest(tool: ToolSpec | None, named: dict[str, Json]) -> Json:
    first = tool.parameters[0].name if tool and tool.parameters else ""
    if list(named) == [first] and not isinstance(named[first], list | dict | None):
        return named[first]
    return named or None
