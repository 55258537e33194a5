"""Steps as a text spells them, before their ids, inputs and references are made a plan's."""

import re
from bisect import bisect_right
from dataclasses import dataclass, field

from ...plan.problems import Problem
from ...plan.values import Json

CUT_OFF = "cut-off"
NO_CALL = "no-call"
NO_ID = "no-id"
SECOND_TASK = "second-task"


@dataclass
class WrittenStep:
    id: str
    """Without its `#`. Empty if the text gives none."""
    line: int
    description: str = ""
    tool: str = ""
    input: Json = None
    """The text between the brackets, or arguments that are already a list or a mapping."""
    flaw: str | None = None
    """The code of the problem, if the step was begun but cannot run."""
    depends_on: list[str] = field(default_factory=list)


@dataclass
class Written:
    steps: list[WrittenStep] = field(default_factory=list)
    task: str | None = None
    task_line: int = 1
    closing: str = ""
    """What the plan says is to be done after its last call."""
    bare_ids: bool = False
    """Whether the ids are written with no `#`, as `E1`."""
    problems: list[Problem] = field(default_factory=list)

    def leave_out_task(self, line: int) -> None:
        message = f"A second task starts on line {line}, and is left out. Open it as a plan of its own."
        self.problems.append(Problem(SECOND_TASK, message, severity="warning", line=line))


class Lines:
    """Finds the line, from 1, of a place in a text."""

    def __init__(self, text: str) -> None:
        self._starts = [0, *(found.end() for found in re.finditer("\n", text))]
        self._size = len(text)

    def at(self, offset: int) -> int:
        return bisect_right(self._starts, offset)

    def start_of(self, offset: int) -> int:
        return self._starts[self.at(offset) - 1]

    def end_of(self, offset: int) -> int:
        line = self.at(offset)
        return self._starts[line] - 1 if line < len(self._starts) else self._size


def blanked(text: str) -> str:
    """Only the line breaks of a text, so that what follows keeps its line numbers."""
    return "\n" * text.count("\n")
