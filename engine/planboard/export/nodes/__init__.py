"""What makes LangGraph nodes of a plan's steps. An exported graph.py is written against this package."""

from ...plan.errors import StepError
from .parallel import ParallelSteps
from .progress import Progress, Update
from .step import Step
from .steps import Steps

__all__ = ["ParallelSteps", "Progress", "Step", "StepError", "Steps", "Update"]
