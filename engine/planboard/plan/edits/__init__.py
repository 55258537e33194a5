"""Every change to a plan, as a pure function from one document to the next."""

from typing import TYPE_CHECKING

from ..on_demand import on_demand

__all__ = [
    "OPERATIONS",
    "Suggestion",
    "apply_edit",
    "copy_steps",
    "gap_closers",
    "label_of",
    "likely_outputs",
    "notices",
    "parse_label",
    "rules_of",
    "ties_dropped",
    "what_breaks",
]

if TYPE_CHECKING:
    from .advice import Suggestion, gap_closers, what_breaks
    from .apply import OPERATIONS, apply_edit
    from .arguments import likely_outputs
    from .clipboard import copy_steps, ties_dropped
    from .labels import label_of, parse_label
    from .rules import rules_of
    from .switching import notices
else:
    __getattr__ = on_demand(__name__, "labels", "rules", "arguments", "clipboard", "switching", "apply", "advice")
