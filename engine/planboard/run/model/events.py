"""The journal's events, as plain JSON. An event holds only the fields that changed.

To replay a run, merge each `run` event into the run's state, each `step` event into the record of its `id` and `lap`,
and each `call` event into that record's `calls[item]`. The `id` of a child step's event is its path (see `paths`).
A `plan` event adds a plan that steps run. A `call` event that has `plan` starts that call's children afresh, so the
records of any earlier ones are dropped.
"""

from functools import cache
from typing import Annotated, Literal, NotRequired, TypeAlias

from pydantic import Field, SkipValidation, TypeAdapter, ValidationError
from typing_extensions import TypedDict

from ...plan.errors import StorageError
from ...plan.model import Document
from ...plan.values import Json
from ...plan.view import Card, EdgeView
from ...runtime.calls import Call as Call
from ...runtime.verdicts import Verdict, with_words
from ...tools.context import Exchange, Usage
from ...tools.services.metering import Budget, Spending
from .nodes import NodeRun
from .paths import Key

RunStatus: TypeAlias = Literal["queued", "running", "paused", "waiting", "done", "failed", "cancelled", "interrupted"]
StepStatus: TypeAlias = Literal[
    "pending", "running", "paused", "waiting", "done", "skipped", "failed", "blocked", "cancelled", "interrupted"
]
Mark: TypeAlias = Literal["pinned", "sample", "edited", "edited-args", "forced", "reused", "redacted"]
GIVEN: frozenset[Mark] = frozenset({"pinned", "sample", "edited"})
"""The marks of an output that no tool gave."""
Hold: TypeAlias = Literal["before", "after", "failure"]


class Breakpoint(TypedDict):
    """Before a step, `when` is about its arguments (the argument, if it has just one); after it, about its output."""

    step: str
    at: Literal["before", "after"]
    when: NotRequired[Json]


class RemovedItem(TypedDict):
    """An item that was called, and that a person then took out of the step's list."""

    args: Json
    call: Call


class Added(TypedDict):
    """A child step that its parent added as it ran."""

    round: int
    """From 1. The steps of one round were added together."""
    step: dict[str, Json]
    """As a plan spells it."""
    after: list[Key]
    why: str
    card: SkipValidation[Card]
    """It is not validated, so that stored runs still open once cards have gained a field."""
    edges: list[EdgeView]
    """Those that lead to it."""


class StepFields(TypedDict, total=False):
    """What is known of a step in one lap."""

    status: StepStatus
    tool: str
    args: Json
    """What the tool is really given, by name. With `for_each`, a list of those."""
    output: Json
    produced: bool
    """Whether `output` holds a value. It is evidence only once the step is done."""
    error: str | None
    started: float | None
    ended: float | None
    why: str
    """One sentence: why it ran, or why not."""
    causes: list[Key]
    """The steps whose outcome that sentence rests on."""
    sources: dict[str, Key]
    """The step and lap behind each name that it read. An input has no entry. `step@all` has the last of its laps."""
    gathered: list[Key]
    """The steps that a solver read without naming them, in the order of its prompt."""
    rules: list[Verdict]
    rule: int | None
    """The index of the rule taken."""
    to: list[str]
    """The targets taken, by that rule or by `on_error`."""
    hold: Hold | None
    """Where it is paused."""
    untested: str | None
    """Why the condition of the breakpoint that holds it could not be tested."""
    marks: list[Mark]
    usage: Usage | None
    """With that of its children."""
    calls: dict[str, Call]
    removed: list[RemovedItem]
    judging: list[Exchange]
    """The requests that `judge` conditions made."""
    added: Added | None
    node: NodeRun | None
    """Set for a node of a user's graph."""


class RunState(TypedDict, total=False):
    """What `run` events change."""

    status: RunStatus
    result: Json
    error: str | None
    started: float | None
    ended: float | None
    pausing: bool
    """No further step starts until the person steps or continues."""
    breakpoints: list[Breakpoint]
    pause_on_failure: bool
    run_to: str | None
    pace: float
    """The least time in seconds that a step shows as running."""
    commands: int
    """How many stored commands have been carried out."""
    budget: Budget
    spent: Spending
    """What counts against the budget. A run that stops at its budget is cancelled, with an `error` that says why."""


class InnerPlan(TypedDict):
    """A run's own copy of a plan that its steps run."""

    name: str
    plan: Document


class _Stamp(TypedDict):
    seq: int
    """From 1, with no gaps."""
    at: float
    """Unix seconds."""


class RunEvent(_Stamp, RunState):
    type: Literal["run"]


class StepEvent(_Stamp, StepFields):
    type: Literal["step"]
    id: str
    lap: int


class CallEvent(_Stamp, Call):
    type: Literal["call"]
    id: str
    lap: int
    item: str


class PlanEvent(_Stamp, InnerPlan):
    type: Literal["plan"]
    id: str


Event: TypeAlias = RunEvent | StepEvent | CallEvent | PlanEvent
EventJson: TypeAlias = dict[str, Json]
"""An event as a plain mapping, for code that masks or passes on its fields whatever they are."""


def read_events(run_id: str, stored: list[Json]) -> list[Event]:
    """Raises StorageError for an event that is not of these forms."""
    events: list[Json] = list(map(with_words, stored))
    try:
        if events:
            _adapter().validate_python(events)  # its copies have tuples where JSON has lists
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"][1:]))
        raise StorageError(f"Run {run_id} is damaged: an event has a bad {place or 'type'}.") from None
    return events


@cache
def _adapter() -> TypeAdapter[list[Event]]:
    return TypeAdapter(list[Annotated[Event, Field(discriminator="type")]])
