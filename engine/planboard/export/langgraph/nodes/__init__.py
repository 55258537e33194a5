"""What makes LangGraph nodes of a plan's steps. A graph.py imports the other modules only if it uses them."""

from ....plan.errors import StepError
from .graph import PlanGraph
from .progress import Progress, Update
from .step import GraphStep
from .steps import Steps

__all__ = ["GraphStep", "PlanGraph", "Progress", "StepError", "Steps", "Update"]
