"""What makes LangGraph nodes of a plan's steps. An exported graph.py is written against this package."""

from .parallel import ParallelSteps
from .progress import Progress, Update
from .step import Step
from .steps import Steps

__all__ = ["ParallelSteps", "Progress", "Step", "Steps", "Update"]
