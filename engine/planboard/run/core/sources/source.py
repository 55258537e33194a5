"""What every source of children answers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ....plan.errors import StepError
from ....plan.model import Step
from ....plan.structure import Structure
from ....plan.values import Json, identical
from ....tools.context import Rejection
from ...model.events import InnerPlan
from ...model.paths import Key
from ...model.records import Frame, StepRecord, plan_id_of
from ..context import RunContext


@dataclass(frozen=True)
class Parent:
    """One call of a step that owns steps."""

    context: RunContext
    structure: Structure
    """Of the plan that the step is in."""
    step: Step
    key: Key
    args: dict[str, Json]
    rejections: list[Rejection]
    """Its earlier outputs that its accept check turned down."""


@dataclass(frozen=True)
class NewStep:
    """A step to add to a frame. An id that the frame has already is that step's next lap."""

    step: dict[str, Json]
    """As a plan spells it. It may also have `literal` and `refused`, which `Step` describes."""
    after: Sequence[Key] = ()
    """The ended steps that led to it. They are its edges and causes, and hold it back in no way."""
    why: str = ""
    """Stands in place of the scheduler's sentence, unless the step needs others."""


@dataclass(frozen=True)
class Ending:
    output: Json


class Source:
    """A source keeps no state. It reads the frame's records, so it answers alike after a crash, a wait or a fork."""

    def __init__(self, parent: Parent) -> None:
        self.parent = parent

    def open(self) -> tuple[str, InnerPlan]:
        """The id and text of the plan that the frame starts with. Raises InputError."""
        empty = InnerPlan(name=self.parent.step.tool, plan={"steps": []})
        return plan_id_of(empty), empty

    def next(self, frame: Frame, result: Callable[[], Json]) -> Ending | list[NewStep]:
        """Is asked whenever all the frame's steps have ended. A StepError fails the parent.

        `result` gives the result of the steps that ran last, as of a plan, or raises their failure.
        """
        return Ending(result())

    def given(self, frame: Frame, record: StepRecord) -> Json:
        """The `given` of a child's call: what is worked out from the records, and so is not stored again."""
        return None

    @staticmethod
    def continues(old: dict[str, Json], new: dict[str, Json]) -> bool:
        """Whether a fork's call with the new arguments may keep children of a call with the old."""
        return identical(old, new)


def require_answers(frame: Frame) -> None:
    """A step that a case left unanswered fails the parent. That is not the model's fault, so it is not told."""
    for record in frame.records.values():
        if record["error"] and any("unanswered" in call for call in record["calls"].values()):
            raise StepError(f"{record['id']} failed: {record['error']}")


def tells_the_same(old: dict[str, Json], new: dict[str, Json], limit: str) -> bool:
    """A model is told neither its limit nor which calls wait for a person."""
    return all(identical(old.get(name), new.get(name)) for name in {*old, *new} - {limit, "approve"})
