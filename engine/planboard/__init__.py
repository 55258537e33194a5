"""Build, check and run plans for LLM agents."""

from .api import LoadedPlan, StoredRun, load, load_run, parse
from .plan.errors import InputError, PlanboardError, StorageError
from .plan.problems import InvalidPlan, Problem
from .run.model.records import Run, StepRecord

__all__ = [
    "InputError",
    "InvalidPlan",
    "LoadedPlan",
    "PlanboardError",
    "Problem",
    "Run",
    "StepRecord",
    "StorageError",
    "StoredRun",
    "load",
    "load_run",
    "parse",
]
