"""What a person can tell a run. A command is JSON, and is stored until the run's owner carries it out.

A `step` is a step's name, which may be that of a child (see `paths`).
"""

from functools import cache
from typing import Annotated, Literal, NotRequired, TypeAlias

from pydantic import Field, TypeAdapter, ValidationError
from typing_extensions import TypedDict

from ...plan.errors import InputError
from ...plan.values import Json, quote
from .budgets import Budget, checked_budget
from .events import Breakpoint

LONGEST_PACE = 10.0

Pace: TypeAlias = Annotated[float, Field(ge=0, le=LONGEST_PACE)]
"""The least time in seconds that a step shows as running."""


class Control(TypedDict):
    """`stop` cancels the run. `pause` starts no further step, and `continue` lets all go on."""

    do: Literal["stop", "pause", "continue"]


class Resume(TypedDict):
    """Goes on after a pause, a failure, a stop or a crash. The limits in `budget` replace those of the run."""

    do: Literal["resume"]
    budget: NotRequired[Budget]


class SetPace(TypedDict):
    do: Literal["pace"]
    seconds: Pace


class SetBreakpoints(TypedDict):
    do: Literal["breakpoints"]
    breakpoints: list[Breakpoint]
    pause_on_failure: NotRequired[bool]


class StepOnce(TypedDict):
    """Lets one paused step go on."""

    do: Literal["step"]
    step: NotRequired[str | None]


class RunTo(TypedDict):
    """Continues, and pauses before that step."""

    do: Literal["run_to"]
    step: str


class SetArgs(TypedDict):
    """A paused step will be called with these. With `for_each` they are a list."""

    do: Literal["set_args"]
    step: str
    args: dict[str, Json] | list[dict[str, Json]]


class SetOutput(TypedDict):
    """Gives a paused step its output, and pauses after it."""

    do: Literal["set_output"]
    step: str
    output: Json


class ForceRule(TypedDict):
    """A paused step will take the rule with that index."""

    do: Literal["force"]
    step: str
    rule: int


class Retry(TypedDict):
    """Calls a paused step's tool again."""

    do: Literal["retry"]
    step: str


class AnswerWait(TypedDict):
    """Ends the wait with that id: by `answer`, or by `approve` with optional `args`."""

    do: Literal["answer"]
    wait: str
    by: NotRequired[str | None]
    answer: NotRequired[Json]
    approve: NotRequired[bool]
    args: NotRequired[dict[str, Json] | None]


StepChange: TypeAlias = SetArgs | SetOutput | ForceRule | Retry
Command: TypeAlias = Control | Resume | SetPace | SetBreakpoints | StepOnce | RunTo | StepChange | AnswerWait

_FORMS = {
    "seconds": f"The pace must be from 0 to {LONGEST_PACE:g} seconds.",
    "breakpoints": 'Breakpoints must be a list of {step, at, when}, where "at" is "before" or "after".',
    "args": "Arguments must be a mapping by name, or with for_each a list of those.",
    "approve": '"approve" must be true or false.',
}


def read_command(given: Json) -> Command:
    """Raises InputError for a value that has none of these forms. Keys that a command does not have are dropped."""
    if isinstance(given, dict) and "budget" in given:
        given = given | {"budget": checked_budget(given["budget"])}
    try:
        return _adapter().validate_python(given, strict=True)
    except ValidationError as error:
        first = error.errors()[0]
    if len(first["loc"]) < 2:
        raise InputError(f"{quote(given.get('do') if isinstance(given, dict) else given)} is not a command.")
    action, key = first["loc"][:2]
    raise InputError(_FORMS.get(str(key)) or f'The command "{action}" needs a valid "{key}".')


@cache
def _adapter() -> TypeAdapter[Command]:
    return TypeAdapter(Annotated[Command, Field(discriminator="do")])
