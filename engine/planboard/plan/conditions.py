"""The one form of condition that routes, accept checks, breakpoints and cases share."""

import operator
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Protocol

from .errors import StepError
from .fitting import misfit
from .patterns import is_found
from .values import Json, as_number, as_text, composed, quote, same

COMPARISONS = {"lt": operator.lt, "le": operator.le, "gt": operator.gt, "ge": operator.ge}
TESTS = ("equals", "contains", "matches", *COMPARISONS, "schema", "python", "tool", "judge", "not", "any")
KEYS = ("of", *TESTS)

_LAMBDA = re.compile(r"\s*lambda\b")
_PHRASES = {
    "equals": "equals",
    "contains": "contains",
    "matches": "matches",
    "lt": "is less than",
    "le": "is at most",
    "gt": "is more than",
    "ge": "is at least",
    "schema": "fits the schema",
    "python": "passes",
    "tool": "passes the tool",
    "judge": "is judged",
}


class Oracle(Protocol):
    """Answers the tests that reach outside the plan."""

    async def python(self, code: str, value: Json) -> bool: ...
    async def tool(self, name: str, value: Json) -> bool: ...
    async def model(self, sentence: str, value: Json) -> bool: ...


def expand(condition: Json) -> dict[str, Json]:
    """The condition as a mapping."""
    if isinstance(condition, dict):
        return condition
    return {"python" if isinstance(condition, str) and _LAMBDA.match(condition) else "equals": condition}


def expand_accept(condition: Json, is_tool: Callable[[str], bool]) -> dict[str, Json]:
    """An `accept` check as a mapping: there a bare string names a tool, or is a sentence for the model."""
    if isinstance(condition, str) and not _LAMBDA.match(condition):
        return {"tool" if is_tool(condition) else "judge": condition}
    return expand(condition)


def leaves(condition: Json) -> Iterator[tuple[str, Json]]:
    """Each key with its operand, from inside `not` and `any` too."""
    for key, operand in expand(condition).items():
        if key == "not":
            yield from leaves(operand)
        elif key == "any":
            for inner in operand if isinstance(operand, list) else ():
                yield from leaves(inner)
        else:
            yield key, operand


def fillable(condition: Json) -> list[Json]:
    """The operands in which references count."""
    return [] if condition is None else [operand for key, operand in leaves(condition) if key != "python"]


def filled(condition: Json, fill: Callable[[Json], Json]) -> dict[str, Json]:
    """The condition as it is shown once tested: with values for its references, but still naming its subject."""
    shown = dict(expand(condition))
    for key, operand in shown.items():
        if key == "not":
            shown[key] = filled(operand, fill)
        elif key == "any":
            shown[key] = [filled(inner, fill) for inner in operand]
        elif key not in ("of", "python"):
            with suppress(StepError):  # a test that was never reached may name a missing field
                shown[key] = fill(operand)
    return shown


def describe(condition: Json) -> str:
    """The condition in words that follow "it", such as `is at least 3 and contains "x"`."""
    tests = expand(condition)
    parts = []
    for key, operand in tests.items():
        if key == "not":
            parts.append(f"not ({describe(operand)})")
        elif key == "any" and isinstance(operand, list):
            parts.append("(" + " or ".join(map(describe, operand)) + ")")
        elif key != "of":
            parts.append(f"{_PHRASES.get(key, key)} {quote(operand, 200)}")
    subject = f"{as_text(tests['of'])} " if "of" in tests else ""
    return subject + " and ".join(parts)


async def holds(condition: Json, value: Json, fill: Callable[[Json], Json], oracle: Oracle) -> bool:
    """Whether every key holds, tried in order. A test that cannot be made raises StepError."""
    tests = expand(condition)
    if "of" in tests:
        value = fill(tests["of"])
    for key, operand in tests.items():
        if key != "of" and not await _test(key, operand, value, fill, oracle):
            return False
    return True


async def _test(key: str, operand: Json, value: Json, fill: Callable[[Json], Json], oracle: Oracle) -> bool:
    if key == "not":
        return not await holds(operand, value, fill, oracle)
    if key == "any":
        for inner in operand:
            if await holds(inner, value, fill, oracle):
                return True
        return False
    if key == "python":
        return await oracle.python(operand, value)
    operand = fill(operand)
    match key:
        case "equals":
            return same(value, operand)
        case "contains" if isinstance(value, list):
            return any(same(item, operand) for item in value)
        case "contains":
            return composed(operand).casefold() in composed(value).casefold()
        case "matches":
            return is_found(as_text(operand), as_text(value))
        case "schema":
            return misfit(operand, value) is None
        case "tool":
            return await oracle.tool(as_text(operand), value)
        case "judge":
            return await oracle.model(as_text(operand), value)
    left, right = as_number(value), as_number(operand)
    if left is None or right is None:
        raise StepError(f'{quote(value if left is None else operand)} is not a number, so "{key}" cannot compare it.')
    return bool(COMPARISONS[key](left, right))
