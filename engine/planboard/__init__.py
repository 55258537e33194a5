"""Build, check and run plans for LLM agents."""

import importlib
from typing import TYPE_CHECKING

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
_HOMES = (".plan.errors", ".plan.problems", ".run.model.records", ".api")

if TYPE_CHECKING:
    from .api import LoadedPlan, StoredRun, load, load_run, parse
    from .plan.errors import InputError, PlanboardError, StorageError
    from .plan.problems import InvalidPlan, Problem
    from .run.model.records import Run, StepRecord
else:

    def __getattr__(name: str) -> object:
        """The engine loads at first use, as every command and every tool's process imports this package."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        homes = (importlib.import_module(each, __name__) for each in _HOMES)
        return next(getattr(home, name) for home in homes if hasattr(home, name))

    def __dir__() -> list[str]:
        return [*globals(), *__all__]
