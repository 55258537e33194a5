"""What a breakpoint stands at: a step by its name, or with `tool:NAME` every step that calls that tool."""

from ...plan.model import Step
from ...plan.offered import plan_named
from ...plan.problems import did_you_mean
from ...plan.signature import Catalog
from ...plan.values import quote
from .paths import Key, stands_for

TOOL = "tool:"


def tool_named(name: str) -> str | None:
    return name.removeprefix(TOOL).strip() if name.startswith(TOOL) else None


def watches(name: str, key: Key, step: Step, catalog: Catalog) -> bool:
    if (tool := tool_named(name)) is None:
        return stands_for(name, key)
    if (spec := catalog.find(step.tool)) and (file := plan_named(tool)):
        return spec.is_built_in("plan") and spec.name_arguments(step.args).get("file") == file
    return spec is not None and spec == catalog.find(tool)


def tool_refusal(name: str, catalog: Catalog) -> str | None:
    """Why a breakpoint on a tool could never stop. None for one on a step."""
    if (tool := tool_named(name)) is None or plan_named(tool) or tool in catalog:
        return None
    return f"There is no tool {quote(tool)} to pause at.{did_you_mean(tool, [each.name for each in catalog])}"
