"""The other ways of writing a plan, which open as plans but are saved as plan files."""

from typing import TYPE_CHECKING

from ...plan.on_demand import on_demand

__all__ = ["QUOTED", "read_dialect", "read_sentences", "read_steps"]

if TYPE_CHECKING:
    from .detect import QUOTED, read_dialect, read_sentences, read_steps
else:
    __getattr__ = on_demand(__name__, "detect")
