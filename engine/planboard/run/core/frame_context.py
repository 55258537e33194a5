"""What the steps of one frame share."""

from collections.abc import Callable
from dataclasses import dataclass

from ...plan.structure import Structure
from ...plan.values import Json
from ..model.records import Frame, StepRecord
from .context import RunContext
from .reuse import Reuse
from .scope import Scope


@dataclass(frozen=True)
class FrameContext:
    context: RunContext
    frame: Frame
    structure: Structure
    scope: Scope
    seed: str
    """Sets the idempotency keys of its calls apart from those of any other frame."""
    reuse: Reuse | None
    changed: Callable[[], None]
    """Tells the call that owns the frame that a step has begun or ceased to run."""
    given: Callable[[StepRecord], Json]
    """What the frame's source hands to a step's call."""
