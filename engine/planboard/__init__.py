"""Build, check and run plans for LLM agents."""

from typing import TYPE_CHECKING

from .plan.on_demand import on_demand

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

if TYPE_CHECKING:
    from .api import LoadedPlan, StoredRun, load, load_run, parse
    from .plan.errors import InputError, PlanboardError, StorageError
    from .plan.problems import InvalidPlan, Problem
    from .run.model.records import Run, StepRecord
else:  # every command and every tool's process imports this package
    __getattr__ = on_demand(__name__, "plan.errors", "plan.problems", "run.model.records", "api")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
