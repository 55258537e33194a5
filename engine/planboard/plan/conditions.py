"""The one form of condition that routes, accept checks, breakpoints and cases share."""

import operator
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Literal, Protocol

from .equality import compared_number, composed, same, same_text
from .errors import StepError
from .json_schema import misfit
from .model import Rule, Step
from .parts import MissingPart
from .patterns import is_found
from .references import Sourced, unsourced
from .replies import bare, verdict_in
from .values import NOTHING_FOUND, Json, as_list, as_text, in_text, is_empty, map_text, quote, structured

COMPARISONS = {"lt": operator.lt, "le": operator.le, "gt": operator.gt, "ge": operator.ge}
TESTS = ("equals", "contains", "matches", "empty", *COMPARISONS, "schema", "python", "tool", "judge", "not", "any")
KEYS = ("of", *TESTS)

_LAMBDA = re.compile(r"\s*lambda\b")
_ABOUT_TEXT = frozenset({"minLength", "maxLength", "pattern"})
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
    """Gives the values of references, and answers the tests that reach outside the plan or take long."""

    def fill(self, value: Json) -> Json: ...
    def read(self, reference: str) -> Json: ...
    async def aside(self, test: Callable[[], bool]) -> bool: ...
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


def tests_of(step: Step, is_tool: Callable[[str], bool]) -> Iterator[tuple[Literal["route", "accept"], str, Json]]:
    """The `leaves` of the step's conditions, each after the step's key that holds it."""
    for rule in step.rules:
        yield from (("route", *leaf) for leaf in leaves(rule.when) if rule.when is not None)
    if step.accept is not None:
        yield from (("accept", *leaf) for leaf in leaves(expand_accept(step.accept, is_tool)))


def fillable(condition: Json) -> list[Json]:
    """The operands in which references count."""
    return [] if condition is None else [operand for key, operand in leaves(condition) if key != "python"]


def step_operands(step: Step) -> list[Json]:
    """`fillable` for all of the step's conditions."""
    return [fillable(step.accept), *(fillable(rule.when) for rule in step.rules)]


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
    parts, has_several = [], len(tests.keys() - {"of"}) > 1
    for key, operand in tests.items():
        if key == "not":
            parts.append(f"not ({describe(operand)})")
        elif key == "any" and isinstance(operand, list):
            either = " or ".join(map(describe, operand))
            parts.append(f"({either})" if has_several else either)
        elif key == "empty":
            parts.append("is empty" if operand else "is not empty")
        elif key != "of":
            parts.append(f"{_PHRASES.get(key, key)} {quote(operand, 200)}")
    subject = f"{as_text(tests['of'])} " if "of" in tests else ""
    return subject + " and ".join(parts)


def rivals(rules: Sequence[Rule]) -> dict[int, list[Json]]:
    """By a rule's index, the later keys that a value could be taken for too, as "1.10" is for "1.1".

    Keys are the operands of neighbouring rules that test nothing but `equals`, which is what a route mapping holds.
    """
    found: dict[int, list[Json]] = defaultdict(list)
    alike: dict[object, list[int]] = defaultdict(list)
    for index, rule in enumerate(rules):
        tests = expand(rule.when)
        if rule.when is None or rule.repeat or tests.keys() - {"of"} != {"equals"}:
            alike.clear()
            continue
        key = bare(in_text(tests["equals"]))
        number = compared_number(key)
        earlier = alike[as_text(tests.get("of")), key if number is None else number]
        for each in earlier:
            found[each].append(tests["equals"])
        earlier.append(index)
    return dict(found)


def subject_of(condition: Json, value: Json, oracle: Oracle) -> Json:
    """What the condition tests, which may be `Sourced`. For a field that is missing, it is the MissingPart."""
    tests = expand(condition)
    try:
        return oracle.read(tests["of"]) if "of" in tests else value
    except MissingPart as missing:
        return missing


async def holds(condition: Json, value: Json, oracle: Oracle, rival_keys: Sequence[Json] = ()) -> bool:
    """Whether every key holds, tried in order but `empty` first. A test that cannot be made raises StepError."""
    tests, subject = expand(condition), subject_of(condition, value, oracle)
    if isinstance(condition, str) and "equals" in tests:
        _refuse_flag(condition, oracle.fill(condition), unsourced(subject))
    for key in sorted(tests, key=lambda key: key != "empty"):
        if key != "of" and not await _test(key, tests[key], subject, oracle):
            return False
    if not rival_keys:
        return True
    # The key that needs the least forgiving wins: the exact one, then one that differs only in what a model adds.
    keys, value = oracle.fill([tests["equals"], *rival_keys]), unsourced(subject)
    closeness = [(same_text(value, key), _is_reply(subject) and same_text(_bared(value), _bared(key))) for key in keys]
    return closeness[0] == max(closeness)


async def _test(key: str, operand: Json, subject: Json, oracle: Oracle) -> bool:
    if key == "not":
        return not await holds(operand, subject, oracle)
    if key == "any":
        for inner in operand:
            if await holds(inner, subject, oracle):
                return True
        return False
    value, is_reply = unsourced(subject), _is_reply(subject)
    if key == "empty":
        return (isinstance(value, MissingPart) or is_empty(value) or value == NOTHING_FOUND) == bool(operand)
    if isinstance(value, MissingPart):
        raise StepError(f'{value} If it may be missing, test it with "empty" first.')
    if key == "python":
        return await oracle.python(operand, value)
    operand = oracle.fill(operand)
    match key:
        case "equals" | "contains":
            test = partial(_equals if key == "equals" else _contains, value, forgiving=is_reply)
            if (held := test(operand)) or not isinstance(operand, list) or isinstance(structured(value), list | dict):
                return held
            if any(map(test, operand)):
                said = f'"{key}" has the list {quote(operand)}, and {quote(value)} {key} one of its items.'
                raise StepError(f'{said} To mean one of them, write "any" with a condition for each.')
            return False
        case "matches":
            return operand is not None and await oracle.aside(partial(is_found, as_text(operand), in_text(value)))
        case "schema":
            return await oracle.aside(partial(_fits, structured(operand), value))
        case "tool":
            return await oracle.tool(as_text(operand), value)
        case "judge":
            return await oracle.model(as_text(operand), value)
    left, right = compared_number(_bared(value) if is_reply else value), compared_number(operand)
    if left is None or right is None:
        raise StepError(f'{quote(value if left is None else operand)} is not a number, so "{key}" cannot compare it.')
    return bool(COMPARISONS[key](left, right))


def _refuse_flag(written: str, wanted: Json, value: Json) -> None:
    """`when: "#flag"` compares the output with the flag, which an output that is not true or false never equals."""
    if isinstance(wanted, bool) and bare(in_text(value)) not in ("true", "false"):
        raise StepError(
            f'{written} alone is compared with the output. To test it, write {{of: "{written}", equals: true}}.'
        )


def _is_reply(subject: Json) -> bool:
    return isinstance(subject, Sourced) and subject.source == "model"


def _bared(value: Json) -> Json:
    return map_text(value, bare)


def _equals(value: Json, wanted: Json, *, forgiving: bool) -> bool:
    if isinstance(value, list | dict) or isinstance(wanted, list | dict):
        value, wanted = structured(value), structured(wanted)
    if isinstance(value, str) and (truth := in_text(wanted)) in ("true", "false") and value.strip().lower() == truth:
        return True  # Excel writes TRUE, and Python True
    if same(value, wanted) or (forgiving and same(_bared(value), _bared(wanted))):
        return True
    return forgiving and isinstance(value, str) and verdict_in(value) == bare(in_text(wanted))


def _contains(value: Json, wanted: Json, *, forgiving: bool) -> bool:
    held, is_text = structured(value), isinstance(value, str)
    # A word is looked for in the whole of a JSON text, unless the text lists such words.
    if isinstance(held, list) and not (is_text and any(isinstance(each, list | dict) for each in held)):
        return any(_equals(item, wanted, forgiving=forgiving or is_text) for item in held)
    if isinstance(held, list) and isinstance(wanted, list | dict):
        return any(_equals(item, wanted, forgiving=forgiving) for item in held)
    sought = composed(wanted).casefold()
    return wanted is not None and any(sought in composed(each).casefold() for each in (value, held))


def _fits(schema: Json, value: Json) -> bool:
    """JSON held in text is read, unless the schema is about text."""
    keywords = schema if isinstance(schema, dict) else {}
    is_about_text = "string" in as_list(keywords.get("type")) or not _ABOUT_TEXT.isdisjoint(keywords)
    return misfit(schema, value if is_about_text else structured(value)) is None
