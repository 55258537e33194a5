"""Which tools the planner offers to the model."""

from collections.abc import Iterable

from ..plan.errors import InputError
from ..plan.model import Plan, Step
from ..plan.problems import did_you_mean
from ..plan.signature import ToolSpec
from ..plan.values import quote
from ..tools.toolbox import Toolbox

_FOR_PEOPLE = ("text", "wait", "ask", "plan")
"""Offered only on request: they gather no evidence, hold up the run, or need a name that the model cannot know."""


def usable_tools(toolbox: Toolbox) -> list[ToolSpec]:
    """The tools that a model can plan with and that would work now, with the keys and documents that they need."""
    return [
        tool
        for tool in toolbox.catalog()
        if not any(is_built_in(tool, name) for name in ("solve", *_FOR_PEOPLE)) and not _lack(tool, toolbox)
    ]


def chosen_tools(toolbox: Toolbox, names: Iterable[str] | None) -> list[ToolSpec]:
    """Those tools, or with None all that are usable. Raises InputError."""
    if names is None:
        return usable_tools(toolbox)
    catalog, chosen = toolbox.catalog(), {}
    for name in names:
        tool = catalog.find(name)
        if tool is None:
            raise InputError(f"There is no tool {quote(name)}.{did_you_mean(name, (each.name for each in catalog))}")
        if lack := _lack(tool, toolbox):
            raise InputError(lack)
        if not is_built_in(tool, "solve"):
            chosen[tool.name] = tool
    if not chosen:
        raise InputError("The planner has no tool to plan with. Choose at least one.")
    return list(chosen.values())


def is_built_in(tool: ToolSpec, name: str) -> bool:
    return (tool.name, tool.origin) == (name, "built-in")


def _lack(tool: ToolSpec, toolbox: Toolbox) -> str | None:
    if is_built_in(tool, "retrieve") and not any(each.is_file() for each in toolbox.workspace.docs.rglob("*")):
        return "retrieve has nothing to search: put text or Markdown files in the workspace's docs folder."
    return next(iter(toolbox.missing_setup(Plan((Step("step", tool.name),)))), None)
