"""The part of the state that says how far a run has come."""

import operator
from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, Literal, NotRequired, TypeAlias

from typing_extensions import TypedDict

from ....plan.values import Json

State: TypeAlias = Mapping[str, Any]
Update: TypeAlias = dict[str, Any]

AROUND = "around"
"""In the state of a group's graph, the outer values that its steps read."""
ID = "run.id"
LOG = "run.log"


class LogEntry(TypedDict):
    """How a step ended in one lap. With the status "again", that a new lap starts at the step."""

    step: str
    status: Literal["done", "failed", "skipped", "blocked", "again"]
    to: NotRequired[list[str]]
    """The route that it took."""
    error: NotRequired[str]
    repeat: NotRequired[int]
    """Which of the step's repeat rules it took, from 1. That of `on_error` is 0."""
    output: NotRequired[Json]
    """Kept only where `@all` reads it."""
    body: NotRequired[list[str]]
    """The steps that a new lap decides afresh."""
    is_reply: NotRequired[bool]
    """The output is a model's, which conditions forgive."""
    tool: NotRequired[str]
    args: NotRequired[Json]
    """Kept, as `tool` is, only where a solver may read it."""


# The dots keep the run's own keys apart from any input's name.
Progress = TypedDict(
    "Progress", {"run.id": str, "run.log": Annotated[list[LogEntry], operator.add], "result": Any}, total=False
)


class Log:
    def __init__(self, state: State) -> None:
        self.entries: list[LogEntry] = state.get(LOG, [])

    @cached_property
    def present(self) -> dict[str, LogEntry]:
        """How each step ended in its present lap, in the order in which they ended."""
        present: dict[str, LogEntry] = {}
        for entry in self.entries:
            if entry["status"] != "again":
                present[entry["step"]] = entry
            for step in entry.get("body", ()):
                present.pop(step, None)
        return present

    def status(self, step: str) -> str:
        """A step that no edge led to was skipped."""
        return self.present[step]["status"] if step in self.present else "skipped"

    def taken(self, step: str) -> list[str]:
        return self.present[step].get("to", []) if step in self.present else []

    def laps(self, step: str) -> int:
        return sum(entry["step"] == step and entry["status"] != "again" for entry in self.entries)
