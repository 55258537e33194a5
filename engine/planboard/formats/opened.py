"""A plan as it comes out of a text, with what is wrong with it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from ..plan.model import Document
from ..plan.problems import KeyPath, Problem
from ..plan.structure import Structure

TASK = "task"
"""The input that holds the task which a plan answers."""
PLAN_FILE = "plan"


@dataclass(frozen=True)
class Opened:
    document: Document
    """As far as it could be read. It is empty if the text could not be read at all."""
    problems: list[Problem]
    dialect: str = PLAN_FILE
    lines: Mapping[KeyPath, int] = field(default_factory=dict)
    """The line, from 1, at which each part of the document stands in the text."""
    structure: Structure | None = field(default=None, compare=False, repr=False)
    """What the check worked out, once it has been checked."""

    @property
    def readable(self) -> bool:
        return bool(self.document) or all(problem.code == "no-steps" for problem in self.problems)

    def line_of(self, path: KeyPath) -> int:
        """The line of that part, or of the nearest part around it."""
        return next((self.lines[path[:depth]] for depth in range(len(path), -1, -1) if path[:depth] in self.lines), 1)

    def with_problems(self, more: Iterable[Problem]) -> "Opened":
        """The same with more problems. All have a line, and they are in order of severity and line."""
        placed = [replace(each, line=each.line or self.line_of(each.path)) for each in [*self.problems, *more]]
        return replace(self, problems=sorted(placed, key=lambda each: (each.severity != "error", each.line)))
