"""What is wrong with a plan, where, and how to mend it."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from typing_extensions import TypeAliasType

from .errors import InputError
from .values import Json, quote

KeyPath: TypeAlias = tuple[str | int, ...]
"""Keys and indexes from the top of a document, such as `("steps", 2, "route")`."""
Edit = TypeAliasType("Edit", dict[str, Json])
"""`op` names a function of `edits`, and the other keys are its arguments."""

_ALIKE = 0.7
_WORD = re.compile(r"\d+|[^\W\d_]+")
_OTHER_WORDS = {
    word: meant
    for meant, words in {
        ("ge",): "gte >= atleast",
        ("le",): "lte <= atmost",
        ("gt",): "> greaterthan",
        ("lt",): "< lessthan",
        ("equals",): "eq == is",
        ("matches",): "regex pattern",
        ("contains",): "includes",
        ("args", "inputs"): "input inputs arguments params parameters with",
        ("dependson",): "needs requires after dependencies",
        ("route", "to"): "next goto then",
        ("when",): "if condition",
        ("retries",): "retry maxretries",
        ("result",): "output",
    }.items()
    for word in words.split()
}
"""What other products call our keys."""


@dataclass(frozen=True)
class Fix:
    """A change that mends a problem in one click."""

    label: str
    edit: Edit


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
    """The known word that was plainly meant. A word that only looks alike, as `not_equals` and `equals` do, is none."""
    by_folded = {_folded(each): each for each in known}
    folded = _folded(word := word[:200])
    for each in (folded, *_OTHER_WORDS.get(folded, ())):
        if each in by_folded:
            return by_folded[each]
    alike = (each for each in by_folded if each[:1] == folded[:1])
    close = difflib.get_close_matches(folded, alike, n=5, cutoff=_ALIKE)
    close = [each for each in close if _has_words_of(by_folded[each], word)]
    is_tied = len(close) > 1 and _likeness(close[0], folded) == _likeness(close[1], folded)
    return by_folded[close[0]] if close and not is_tied else None


def _folded(word: str) -> str:
    return re.sub(r"[\s_-]+", "", unicodedata.normalize("NFKC", word).casefold())


def _likeness(known: str, word: str) -> float:
    return difflib.SequenceMatcher(None, known, word).ratio()


def _has_words_of(known: str, written: str) -> bool:
    """`timeout_ms` is no slip for `timeout`, nor `min_results` for `max_results`, nor `step3` for `step2`."""
    ours, theirs = (_WORD.findall(each.casefold()) for each in (known, written))
    if list(filter(str.isdecimal, ours)) != list(filter(str.isdecimal, theirs)):
        return False
    return len(theirs) == 1 or all(difflib.get_close_matches(each, ours, cutoff=_ALIKE) for each in theirs)


def unknown_key(key: str, known: Sequence[str]) -> str:
    advice = did_you_mean(key, known) or f" The keys here are {', '.join(known)}."
    return f"{quote(key)} is not a known key.{advice}"


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing."""
    meant = nearest(word, known)
    return f' Did you mean "{meant}"?' if meant else ""
