"""Changing the references in text, while all the rest of it keeps its meaning."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from ..conditions import expand
from ..model import ERROR, ITEM
from ..references import Names, Reference, has_sign
from ..signature import ToolSpec
from ..values import Json, map_text
from .draft import RawStep, put
from .rules import rules_of, with_key, with_rules

Change: TypeAlias = Callable[[str], str]

_FIELD = re.compile(r"\.\w+")
HOLE = "?"
"""`#{?price}` is the hole that a cut wire from `price` left. It names nothing, so the plan cannot run."""


@dataclass(frozen=True)
class Rewrite:
    """Takes text that was read with the names `before` to where it is read with the names `after`."""

    before: Names
    after: Names
    renames: Mapping[str, str] = field(default_factory=dict)
    """Either side may go on to one field, as in `group.total`."""
    dropped: Collection[str] = ()
    """References to these are cut out."""

    def __call__(self, text: str) -> str:
        if not has_sign(text):
            return text
        texts, references = self._split(text)
        texts = [self.after.escape(each) for each in texts]
        written = (self._spell(each, text, rest) + rest for each, rest in zip(references, texts[1:], strict=True))
        return texts[0] + "".join(written)

    def _split(self, text: str) -> tuple[list[str], list[Reference]]:
        """The plain text, unescaped, around each reference that stays."""
        texts, references, done = [""], [], 0
        for reference in self.before.scan(text):
            if reference.escaped:
                texts[-1] += text[done : reference.start - 1]
                done = reference.start
                continue
            texts[-1] += text[done : reference.start]
            done = reference.end
            if reference.name not in self.dropped:
                references.append(reference)
                texts.append("")
            elif text[done : done + 1] in ("", " ") and texts[-1].endswith(" "):
                texts[-1] = texts[-1][:-1]
            elif reference.start == 0 and text[done : done + 1] == " ":
                done += 1
        texts[-1] += text[done:]
        return texts, references

    def _spell(self, reference: Reference, text: str, following: str) -> str:
        name, rest = self.renames.get(reference.name, reference.name), reference.path
        if (first := _FIELD.match(rest)) and reference.name + first[0] in self.renames:
            name, rest = self.renames[reference.name + first[0]], rest[first.end() :]
        if name == reference.name and (reference.braced or not reference.known):
            return text[reference.start : reference.end]
        path, head = name + rest, name.partition(".")[0]
        reread = next(self.after.scan(f"#{path}{following}"), None)
        # Braces also keep a reference to a name that is gone from turning into plain text unnoticed.
        braced = reference.braced and not reference.name.startswith(HOLE)
        bare = not braced and reread and (reread.start, reread.name, reread.end) == (0, head, len(path) + 1)
        if bare and name == reference.name:
            return text[reference.start : reference.end]
        return f"#{path}" if bare else f"#{{{path}}}"


class PlanRewrite:
    """A rewrite of whole steps, some of which also know `#item` or `#error`."""

    def __init__(self, before: Collection[str], after: Collection[str], renames: Mapping[str, str]) -> None:
        self._before, self._after, self.renames = before, after, renames
        self._rewrites: dict[tuple[str, ...], Rewrite] = {}

    def knowing(self, *extra: str) -> Rewrite:
        if extra not in self._rewrites:
            self._rewrites[extra] = Rewrite(Names([*self._before, *extra]), Names([*self._after, *extra]), self.renames)
        return self._rewrites[extra]

    def within(self, own: Collection[str], extra: Collection[str]) -> "PlanRewrite":
        """The rewrite inside a group, whose `own` names hide those around it."""
        renames = {old: new for old, new in self.renames.items() if old.partition(".")[0] not in own}
        return PlanRewrite({*self._before, *own, *extra}, {*self._after, *own, *extra}, renames)

    def without(self, name: str) -> "PlanRewrite":
        return PlanRewrite(self._before, self._after, {old: new for old, new in self.renames.items() if old != name})

    def step(self, step: RawStep, tool: ToolSpec | None, *, handles_errors: bool) -> RawStep:
        error = (ERROR,) * handles_errors
        step = in_arguments(step, tool, self.knowing(*error, *(ITEM,) * bool(step.get("for_each"))))
        if step.get("for_each"):
            step = put(step, "for_each", map_text(step["for_each"], self.knowing(*error)))
        return in_conditions(step, self.knowing(*error))


def in_arguments(step: RawStep, tool: ToolSpec | None, change: Change) -> RawStep:
    args = step.get("args")
    if args is None:
        return step
    code = tool.unfilled if tool else ()
    if isinstance(args, dict):
        args = {name: each if name in code else map_text(each, change) for name, each in args.items()}
    elif isinstance(args, list):
        args = [each if at in code else map_text(each, change) for at, each in enumerate(args)]
    elif 0 not in code:
        args = map_text(args, change)
    return put(step, "args", args)


def in_conditions(step: RawStep, change: Change) -> RawStep:
    if step.get("accept") is not None:
        step = put(step, "accept", _in_condition(step["accept"], change))
    rules = [
        rule if rule.get("when") is None else with_key(rule, "when", _in_condition(rule["when"], change))
        for rule in rules_of(step)
    ]
    return with_rules(step, rules)


def _in_condition(condition: Json, change: Change) -> Json:
    if not isinstance(condition, dict):
        return condition if "python" in expand(condition) else map_text(condition, change)
    changed = {}
    for key, operand in condition.items():
        if key == "not":
            changed[key] = _in_condition(operand, change)
        elif key == "any" and isinstance(operand, list):
            changed[key] = [_in_condition(each, change) for each in operand]
        else:
            changed[key] = operand if key == "python" else map_text(operand, change)
    return changed
