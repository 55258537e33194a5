"""What `import planboard` offers."""

from .plans import LoadedPlan, load, parse
from .runs import StoredRun, load_run

__all__ = ["LoadedPlan", "StoredRun", "load", "load_run", "parse"]
