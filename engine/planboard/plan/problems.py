"""What is wrong with a plan, where, and how to mend it."""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, TypeAlias

from .errors import InputError
from .values import Json

KeyPath: TypeAlias = tuple[str | int, ...]
"""Keys and indexes from the top of a document, such as `("steps", 2, "route")`."""


@dataclass(frozen=True)
class Fix:
    """A change that mends a problem in one click."""

    label: str
    edit: dict[str, Json]


@dataclass(frozen=True)
class Problem:
    """`message` says what is wrong and how to mend it. `line` is known once `path` is looked up in a file."""

    code: str
    message: str
    step: str | None = None
    path: KeyPath = ()
    severity: Literal["error", "warning"] = "error"
    line: int | None = None
    fix: Fix | None = None


class InvalidPlan(InputError):
    """A plan that cannot run. The message is its first error; `problems` has them all."""

    def __init__(self, problems: list[Problem]) -> None:
        first, more = problems[0], len(problems) - 1
        others = f" (And {more} more {'problem' if more == 1 else 'problems'}.)" if more else ""
        super().__init__(f"{f'Line {first.line}: ' if first.line else ''}{first.message}{others}")
        self.problems = problems


def errors_in(problems: Iterable[Problem]) -> list[Problem]:
    return [problem for problem in problems if problem.severity == "error"]


def refuse_errors(problems: Iterable[Problem]) -> None:
    if errors := errors_in(problems):
        raise InvalidPlan(errors)


def nearest(word: str, known: Iterable[str]) -> str | None:
    """The known word that was most likely meant."""
    by_folded = {each.casefold(): each for each in known}
    close = difflib.get_close_matches(word[:200].casefold(), by_folded, n=1)
    return by_folded[close[0]] if close else None


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing."""
    meant = nearest(word, known)
    return f' Did you mean "{meant}"?' if meant else ""
