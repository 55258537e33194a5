"""Names that a package offers without loading their modules whenever any other part of it is imported."""

import importlib
import sys
from collections.abc import Callable


def on_demand(package: str, *modules: str) -> Callable[[str], object]:
    """A `__getattr__` that finds each name of the package's `__all__` in the first of the modules that has it."""
    offered = sys.modules[package]

    def find(name: str) -> object:
        if name not in offered.__all__:
            raise AttributeError(f"module {package!r} has no attribute {name!r}", name=name, obj=offered)
        homes = (importlib.import_module(f".{each}", package) for each in modules)
        setattr(offered, name, found := next(getattr(home, name) for home in homes if hasattr(home, name)))
        return found

    return find
