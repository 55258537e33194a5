"""Every place in which a plan names a tool."""

from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

from .conditions import tests_of
from .groups import every_step
from .model import Plan, Step
from .offered import listed, offers_tools
from .signature import Catalog, ToolSpec
from .values import as_text

UseKind: TypeAlias = Literal["step", "accept", "route", "offered"]


class ToolMention(NamedTuple):
    tool: ToolSpec
    kind: UseKind
    name: str
    """The step's, such as `outer/inner`."""
    step: Step


def tool_mentions(plan: Plan, catalog: Catalog) -> Iterator[ToolMention]:
    for name, step in every_step(plan):
        for kind, written in dict.fromkeys(_written(step, catalog)):
            if tool := catalog.find(written):
                yield ToolMention(tool, kind, name, step)


def _written(step: Step, catalog: Catalog) -> Iterator[tuple[UseKind, str]]:
    yield "step", step.tool
    if (spec := catalog.find(step.tool)) and offers_tools(spec):
        yield from (("offered", each) for each in listed(spec.name_arguments(step.args).get("tools")))
    tests = tests_of(step, catalog.__contains__)
    yield from ((kind, as_text(operand)) for kind, key, operand in tests if key == "tool")
