"""A step's `route` as a list of rules, and back in the shortest form that says the same."""

from collections.abc import Callable
from typing import TypeAlias

from ..conditions import expand
from ..model import END
from ..read import FALLBACK, RULE_KEYS, STEP_KEYS, lists_rules
from ..values import Json, as_list
from .draft import RawStep, put, share, spelled

RawRule: TypeAlias = dict[str, Json]

_TARGET, _MAPPING, _LIST = range(3)


def rules_of(step: RawStep) -> list[RawRule]:
    """Each as `{when?, to, repeat?}`, in the order that they are tried."""
    route = step.get("route")
    if route in (None, [], {}):
        return []
    if isinstance(route, dict):
        chosen = [{"when": {"equals": key}, "to": to} for key, to in route.items() if key != FALLBACK]
        return chosen + ([{"to": route[FALLBACK]}] if FALLBACK in route else [])
    if lists_rules(route):
        return [rule if isinstance(rule, dict) else {"to": rule} for rule in route]
    return [{"to": route}]


def with_rules(step: RawStep, rules: list[RawRule]) -> RawStep:
    """A route that someone wrote out at more length than it needed keeps its form."""
    before = rules_of(step)
    if share(before, rules) is before:
        return step
    written = _form_of(step.get("route"))
    form = max(_shortest_form(rules), written if before and written > _shortest_form(before) else _TARGET)
    return put(step, "route", _spell(rules, form) if rules else None, STEP_KEYS)


def with_key(rule: RawRule, key: str, value: Json) -> RawRule:
    return put(rule, key, value, RULE_KEYS)


def is_fallback(rule: RawRule) -> bool:
    return rule.get("when") is None and not rule.get("repeat")


def retargeted(rules: list[RawRule], replace: Callable[[Json], list[Json]]) -> list[RawRule]:
    """The rules with each target replaced. One left with none ends the path, so that its condition is kept."""
    changed = []
    for rule in rules:
        targets = [new for old in as_list(rule.get("to")) for new in replace(old)]
        if targets == as_list(rule.get("to")):
            changed.append(rule)
        elif targets or not rule.get("repeat"):
            changed.append(with_key(rule, "to", spelled(targets, rule.get("to")) or END))
    return changed


def equal_to(rule: RawRule) -> str | None:
    """The text that a rule compares with, if that is all that it tests."""
    tests = expand(rule.get("when"))
    return tests["equals"] if list(tests) == ["equals"] and isinstance(tests["equals"], str) else None


def _form_of(route: Json) -> int:
    if lists_rules(route):
        return _LIST
    return _MAPPING if isinstance(route, dict) else _TARGET


def _shortest_form(rules: list[RawRule]) -> int:
    if any(rule.keys() - {"when", "to"} or rule.get("to") in (None, []) for rule in rules):
        return _LIST
    chosen = rules[:-1] if rules and "when" not in rules[-1] else rules
    keys = {equal_to(rule) for rule in chosen} - {None, FALLBACK}
    return _LIST if len(keys) < len(chosen) else _MAPPING if chosen else _TARGET


def _spell(rules: list[RawRule], form: int) -> Json:
    if form == _MAPPING:
        return {equal_to(rule) if "when" in rule else FALLBACK: rule["to"] for rule in rules}
    return rules[0]["to"] if form == _TARGET else rules
