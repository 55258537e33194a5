"""Where a parent's children come from. In all else, parents are alike."""

from ....plan.model import GROUP, Step
from ....plan.structure import Structure
from .agent import AgentTurns
from .graph import Graph
from .group import Group
from .plan_file import PlanFile
from .planner import PlannerRounds
from .source import Source

_BY_TOOL: dict[str, type[Source]] = {GROUP: Group, "plan": PlanFile, "planner": PlannerRounds, "agent": AgentTurns}


def source_of(structure: Structure, step: Step) -> type[Source] | None:
    """None for a step that owns no steps."""
    spec = structure.catalog.find(step.tool)
    if spec and spec.graph is not None:
        return Graph
    return _BY_TOOL.get(spec.name) if spec and spec.origin == "built-in" else None
