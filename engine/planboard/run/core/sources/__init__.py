"""Where a parent's children come from. In all else, parents are alike."""

from ....plan.model import GROUP, Step
from ....plan.structure import Structure
from .graph import Graph
from .group import Group
from .plan_file import PlanFile
from .source import Source

_BY_TOOL: dict[str, type[Source]] = {GROUP: Group, "plan": PlanFile}


def source_of(structure: Structure, step: Step) -> type[Source] | None:
    """None for a step that owns no steps."""
    spec = structure.catalog.find(step.tool)
    if spec and spec.graph is not None:
        return Graph
    tool = spec.name if spec and spec.origin == "built-in" else ""
    if tool == "planner":  # the planner and the agent load only for plans that have one
        from .planner import PlannerRounds

        return PlannerRounds
    if tool == "agent":
        from .agent import AgentTurns

        return AgentTurns
    return _BY_TOOL.get(tool)
