"""Which tools the planner offers to the model."""

from collections.abc import Iterable

from ..plan.errors import InputError, StepError
from ..plan.model import Plan, Step
from ..plan.signature import ToolSpec
from ..tools.documents.folder import list_documents
from ..tools.toolbox import Toolbox

_FOR_PEOPLE = ("text", "wait", "ask", "plan", "agent", "planner")
"""Offered only on request: they gather no evidence, hold up the run, or need a name that the model cannot know."""


def usable_tools(toolbox: Toolbox) -> list[ToolSpec]:
    """The tools that a model can plan with and that would work now, with the keys and documents that they need."""
    return [
        tool
        for tool in toolbox.catalog()
        if tool.graph is None  # a user's graph is offered on request, since its parameters take seconds to load
        and not any(tool.is_built_in(name) for name in ("solve", *_FOR_PEOPLE))
        and not _lack(tool, toolbox)
    ]


def chosen_tools(toolbox: Toolbox, names: Iterable[str] | None) -> list[ToolSpec]:
    """Those tools, or with None all that are usable. Raises InputError."""
    if names is None:
        return usable_tools(toolbox)
    catalog, chosen = toolbox.catalog(), {}
    for name in names:
        try:
            tool = catalog.require(name)
        except StepError as error:
            raise InputError(str(error)) from error
        if lack := _lack(tool, toolbox):
            raise InputError(lack)
        if not tool.is_built_in("solve"):
            chosen[tool.name] = tool
    if not chosen:
        raise InputError("The planner has no tool to plan with. Choose at least one.")
    return list(chosen.values())


def require_model(toolbox: Toolbox, model: str | None) -> None:
    """Raises InputError if the workspace lacks that model, or with None any."""
    if missing := toolbox.missing_setup(Plan((Step("step", "solve", args={"model": model}),))):
        raise InputError(missing[0])


def _lack(tool: ToolSpec, toolbox: Toolbox) -> str | None:
    if tool.is_built_in("retrieve") and not list_documents(toolbox.workspace.docs):
        return "retrieve has nothing to search: add files on the Documents page, or to the workspace's docs folder."
    return next(iter(toolbox.missing_setup(Plan((Step("step", tool.name),)))), None)
