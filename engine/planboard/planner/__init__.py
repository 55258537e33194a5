"""A task goes in, and a checked plan comes out."""

from typing import TYPE_CHECKING

from ..plan.on_demand import on_demand

__all__ = ["Planned", "make_plan", "usable_tools"]

if TYPE_CHECKING:
    from .offer import usable_tools
    from .planning import Planned, make_plan
else:
    __getattr__ = on_demand(__name__, "offer", "planning")
