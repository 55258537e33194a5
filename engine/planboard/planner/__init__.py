"""A task goes in, and a checked plan comes out."""

from .offer import usable_tools
from .planning import Planned, make_plan

__all__ = ["Planned", "make_plan", "usable_tools"]
