"""From a document to a Plan, as far as it can be read, with a problem for each key of the wrong shape."""

from collections.abc import Collection
from itertools import count
from typing import Literal, get_args

from . import limits
from .form import FIELD_KEYS, InputField, read_field
from .model import (
    AROUND,
    END,
    ERROR,
    FORMAT,
    GROUP,
    GROUP_KEYS,
    ITEM,
    SOURCES,
    UNCONNECTED,
    Disabled,
    Document,
    ItemErrors,
    Plan,
    Rule,
    Step,
)
from .problems import KeyPath, Problem, did_you_mean, unknown_key
from .read_chat import read_chat, with_supplied
from .values import Json, as_list, as_text, quote

PLAN_KEYS = ("format", "name", "description", "inputs", "form", "chat", "steps", "result", "layout")
STEP_KEYS = (
    *("id", "name", "description", "output", "tool", "args", "for_each", "item_errors"),
    *("depends_on", "join", "save_as", "steps", "result"),
    *("accept", "retries", "timeout", "approve", "route", "on_error", "disabled", "unfinished", "layout"),
)
RULE_KEYS = ("when", "to", "repeat")
FALLBACK = "*"
UNREACHED = "no route leads here"
"""Stands in `depends_on` of a step that must not run until an edge leads to it."""

_CLAIMED_BY = {ITEM: "for_each", ERROR: "on_error"}


def read_plan(document: Document) -> tuple[Plan, list[Problem]]:
    reader = _PlanReader()
    return reader.plan(document), reader.problems


def unclaimed_words(steps: Json) -> set[str]:
    """Which of `item` and `error` mean nothing in these raw steps, and so are free for an input or `save_as`."""
    listed = [step for step in steps if isinstance(step, dict)] if isinstance(steps, list) else []
    claimed = {
        ITEM: any(step.get("for_each") for step in listed),
        ERROR: any(step.get("on_error") not in (None, [], END, [END]) for step in listed),
    }
    return {word for word, is_claimed in claimed.items() if not is_claimed}


def lists_rules(route: Json) -> bool:
    """Whether a `route` is written as a list of rules. Any other list holds targets."""
    return isinstance(route, list) and any(isinstance(each, dict) for each in route)


def numbered_name(name: str, taken: Collection[str]) -> str:
    """The first of `name_2`, `name_3` and so on that is not taken."""
    numbered = (f"{name[: limits.NAME_LENGTH - 6]}_{number}" for number in count(2))
    return next(each for each in numbered if each not in taken)


def name_refusal(name: Json) -> str | None:
    """Why this cannot be an id, an input or a `save_as` name in every plan; None if it can."""
    if not isinstance(name, str) or not name.isidentifier():
        return f"{quote(name)} cannot be a name. Start with a letter or _, and go on with letters, digits or _."
    if name in (END, ITEM, ERROR):
        return f'"{name}" is a reserved word. Choose another name.'
    if len(name) > limits.NAME_LENGTH:
        return f"{quote(name)} is too long for a name. Use at most {limits.NAME_LENGTH} characters."
    return None


class _PlanReader:
    def __init__(self) -> None:
        self.problems: list[Problem] = []
        self._step_id: str | None = None
        self._unclaimed: set[str] = set()

    def plan(self, document: Document) -> Plan:
        version = document.get("format", FORMAT)
        if version != FORMAT:
            self._report(
                "format",
                f"This plan has format {quote(version)}, and this Planboard reads format {FORMAT}. Upgrade Planboard.",
                "format",
            )
            return Plan()
        self._known_keys(document, PLAN_KEYS)
        self._unclaimed = unclaimed_words(document.get("steps"))
        inputs = self._mapping(document, "inputs", "each input's name to its default")
        chat = read_chat(document.get("chat"), inputs, document.get("steps"), self.problems)
        inputs = with_supplied(inputs, chat)
        return Plan(
            chat=chat,
            name=self._text(document, "name"),
            description=self._text(document, "description"),
            inputs={name: default for name, default in inputs.items() if self._value_name(name, "inputs", name)},
            form=self._form(document, inputs),
            layout=self._layout(document),
            result=document.get("result"),
            around=around if isinstance(around := document.get(AROUND), dict) else None,
            sources=sources if isinstance(sources := document.get(SOURCES), dict) else {},
            steps=self._steps(document.get("steps") or [], inputs),
        )

    def _form(self, document: Document, inputs: Collection[str]) -> dict[str, InputField]:
        fields = self._mapping(document, "form", "each input's name to its type, choices, label and help")
        return {name: self._field(name, raw or {}, inputs) for name, raw in fields.items()}

    def _field(self, name: str, raw: Json, inputs: Collection[str]) -> InputField:
        if name not in inputs:
            advice = did_you_mean(name, inputs) or ' Add it to "inputs", or remove it here.'
            self._report("unknown-input", f"The form names {quote(name)}, which is no input.{advice}", "form", name)
        if not isinstance(raw, dict):
            example = f"{{choices: {quote(raw)}}}" if isinstance(raw, list) else f"{{type: {as_text(raw)[:20]}}}"
            self._report("shape", f"The form of {quote(name)} must be a mapping, such as {example}.", "form", name)
            return InputField()
        self._known_keys(raw, FIELD_KEYS, "form", name)
        return read_field(raw, lambda message, key: self._report("shape", message, "form", name, key))

    def _steps(self, listed: Json, inputs: Collection[str]) -> tuple[Step, ...]:
        if not isinstance(listed, list):
            self._report("shape", '"steps" must be a list. Start each step with "- id:".', "steps")
            return ()
        if len(listed) > limits.STEPS:
            self._report(
                "limit", f"The plan has {len(listed):,} steps, and the limit is {limits.STEPS:,}. Split it.", "steps"
            )
            return ()
        if not listed:
            self._report("no-steps", "The plan has no steps. Add one.", "steps")
        steps: dict[str, Step] = {}
        for position, raw in enumerate(listed):
            path = ("steps", position)
            self._step_id = None
            if not isinstance(raw, dict) or raw.get("id") is None:
                self._report(
                    "shape", f'Step {position + 1} has no id. Write it as a mapping with "id" and "tool".', *path
                )
                continue
            self._step_id = as_text(raw["id"])
            self._name(raw["id"], *path, "id")
            if self._step_id in steps or self._step_id in inputs:
                holder = "another step" if self._step_id in steps else "an input"
                self._report(
                    "duplicate-id",
                    f"{quote(self._step_id)} is already the name of {holder}. Rename one of them.",
                    *path,
                    "id",
                )
            steps.setdefault(self._step_id, self._step(self._step_id, raw, position))
        for step in steps.values():
            if step.save_as in steps and step.save_as != step.id:
                self._step_id = step.id
                message = f'{step.id} saves as "{step.save_as}", which is another step\'s id. Choose another name.'
                self._report("duplicate-id", message, "steps", step.position, "save_as")
        return tuple(steps.values())

    def _step(self, step_id: str, raw: dict[str, Json], position: int) -> Step:
        path = ("steps", position)
        self._known_keys(raw, STEP_KEYS, *path)
        group = self._group(raw, path)
        tool = GROUP if group is not None else self._text(raw, "tool", *path)
        if group is None and (tool == GROUP or not (raw.get("tool") or raw.get("unfinished"))):
            self._report("no-tool", f"{step_id} has no tool. Choose one.", *path)
        save_as = raw.get("save_as")
        needs = self._ids(raw.get("depends_on"), *path, "depends_on")
        error_repeat, on_error = self._on_error(raw.get("on_error"), (*path, "on_error"))
        if not isinstance(raw.get("approve") or False, bool):
            self._report("shape", f'"approve" is {quote(raw["approve"])}. Write true or false.', *path, "approve")
        return Step(
            id=step_id,
            position=position,
            tool=tool,
            group=group,
            name=self._text(raw, "name", *path),
            description=self._text(raw, "description", *path),
            output=self._text(raw, "output", *path),
            args=raw.get("args"),
            depends_on=tuple(each for each in needs if each != UNREACHED),
            save_as=save_as if save_as is not None and self._value_name(save_as, *path, "save_as") else None,
            rules=self._rules(raw.get("route"), (*path, "route")),
            join=self._join(raw.get("join"), (*path, "join")),
            accept=raw.get("accept"),
            retries=self._count(raw, "retries", 0, limits.RETRIES, path) or 0,
            timeout=self._timeout(raw.get("timeout"), (*path, "timeout")),
            on_error=on_error,
            error_repeat=error_repeat,
            item_errors=self._item_errors(raw.get("item_errors"), (*path, "item_errors")),
            approve=bool(raw.get("approve")),
            for_each=self._text(raw, "for_each", *path) or None,
            disabled=self._disabled(raw.get("disabled"), (*path, "disabled")),
            literal=raw.get("literal") is True,
            refused=self._text(raw, "refused", *path),
        )

    def _group(self, raw: dict[str, Json], path: KeyPath) -> Document | None:
        if "steps" not in raw:
            for key in filter(raw.__contains__, GROUP_KEYS):
                message = f'{self._step_id} has "{key}" and no "steps". Only a group, or the plan itself, has a {key}.'
                self._report("shape", message, *path, key)
            return None
        for key in ("tool", "args"):
            if raw.get(key) is not None:
                message = f'{self._step_id} is a group, which takes no "{key}": its steps read the names around it.'
                self._report("shape", f"{message} Remove it, or move it to one of those steps.", *path, key)
        return {key: raw[key] for key in GROUP_KEYS if key in raw}

    def _rules(self, route: Json, path: KeyPath) -> tuple[Rule, ...]:
        if route in (None, [], {}):
            return ()
        if isinstance(route, dict):
            keys = sorted(route, key=lambda key: key == FALLBACK)
            return tuple(
                Rule(self._target(route[key], (*path, key)), None if key == FALLBACK else {"equals": key})
                for key in keys
            )
        if lists_rules(route):
            return tuple(self._rule(each, (*path, index)) for index, each in enumerate(route))
        return (Rule(self._target(route, path)),)

    def _rule(self, raw: Json, path: KeyPath) -> Rule:
        if not isinstance(raw, dict):
            self._report("shape", f"{quote(raw)} stands in a list of rules. Write it as {{to: {as_text(raw)}}}.", *path)
            return Rule(())
        self._known_keys(raw, RULE_KEYS, *path)
        if "when" in raw and raw["when"] is None:
            self._report(
                "shape",
                '"when" is empty. Give it a condition, or remove it so that the rule always holds.',
                *path,
                "when",
            )
        return Rule(
            self._target(raw.get("to"), (*path, "to")),
            raw.get("when"),
            self._count(raw, "repeat", 1, limits.REPEATS, path),
        )

    def _on_error(self, written: Json, path: KeyPath) -> tuple[Rule | None, tuple[str, ...]]:
        """The rule that leads back, and the targets that lead on."""
        back, onward = None, list[str]()
        for index, each in enumerate(as_list(written)):
            if not isinstance(each, dict):
                onward += self._ids([each], *path)
                continue
            place = (*path, index) if isinstance(written, list) else path
            self._known_keys(each, ("to", "repeat"), *place)
            repeat = self._count(each, "repeat", 1, limits.REPEATS, place)
            targets = self._target(each.get("to"), (*place, "to"))
            if repeat and (back or onward):
                self._report("shape", 'In "on_error", only the first entry can have "repeat".', *place)
            elif repeat:
                back = Rule(targets, None, repeat)
            else:
                onward += targets
        return back, tuple(dict.fromkeys(onward))

    def _item_errors(self, value: Json, path: KeyPath) -> ItemErrors:
        known: tuple[ItemErrors, ...] = get_args(ItemErrors)
        if value is not None and value not in known:
            self._report("shape", f'"item_errors" is {quote(value)}. Write fail, skip or blank.', *path)
        return next((each for each in known if each == value), "fail")

    def _target(self, value: Json, path: KeyPath) -> tuple[str, ...]:
        if value in (None, []):
            self._report("no-target", f"A rule of {self._step_id} leads nowhere. Give it a step's id, or END.", *path)
        return self._ids(value, *path)

    def _ids(self, value: Json, *path: str | int) -> tuple[str, ...]:
        listed = as_list(value)
        for each in listed:
            if not isinstance(each, str):
                self._report("shape", f"{quote(each)} is not a step's id. Write an id, or a list of ids.", *path)
        return tuple(dict.fromkeys(each for each in listed if isinstance(each, str)))

    def _join(self, value: Json, path: KeyPath) -> Literal["all", "any"]:
        if value not in (None, "all", "any"):
            self._report("shape", f'"join" is {quote(value)}. Write all or any.', *path)
        return "any" if value == "any" else "all"

    def _disabled(self, value: Json, path: KeyPath) -> Disabled:
        if not isinstance(value, bool | None) and value != UNCONNECTED:
            self._report("shape", f'"disabled" is {quote(value)}. Write true or false.', *path)
        return UNCONNECTED if value == UNCONNECTED else bool(value)

    def _count(self, raw: dict[str, Json], key: str, least: int, most: int, path: KeyPath) -> int | None:
        value = raw.get(key)
        if value is None:
            return None
        if _is_number(value) and least <= value <= most and value == int(value):
            return int(value)
        self._report("shape", f'"{key}" is {quote(value)}. Write a whole number from {least} to {most:,}.', *path, key)
        return least

    def _timeout(self, value: Json, path: KeyPath) -> float | None:
        if _is_number(value) and value > 0:
            return float(value)
        if value is not None:
            self._report("shape", f'"timeout" is {quote(value)}. Write a number of seconds above 0.', *path)
        return None

    def _layout(self, document: Document) -> dict[str, tuple[float, float]]:
        """Positions never affect meaning, so one that cannot be read is laid out anew."""
        places = self._mapping(document, "layout", "each step's id to [x, y]")
        return {
            key: (at[0], at[1])
            for key, at in places.items()
            if isinstance(at, list) and len(at) == 2 and all(map(_is_number, at))
        }

    def _mapping(self, document: Document, key: str, holding: str) -> dict[str, Json]:
        value = document.get(key) or {}
        if isinstance(value, dict):
            return value
        self._report("shape", f'"{key}" must be a mapping of {holding}.', key)
        return {}

    def _text(self, raw: dict[str, Json], key: str, *path: str | int) -> str:
        value = raw.get(key)
        if isinstance(value, list | dict):
            self._report("shape", f'"{key}" must be text. Put it in quotes.', *path, key)
            return ""
        return "" if value is None else as_text(value)

    def _name(self, name: Json, *path: str | int) -> bool:
        if reason := name_refusal(name):
            self._report("bad-name", reason, *path)
        return not reason

    def _value_name(self, name: Json, *path: str | int) -> bool:
        if name not in (ITEM, ERROR):
            return self._name(name, *path)
        if name not in self._unclaimed:
            message = f'"{name}" is a reserved word in a plan that uses {_CLAIMED_BY[name]}. Choose another name.'
            self._report("bad-name", message, *path)
        return name in self._unclaimed

    def _known_keys(self, raw: dict[str, Json], known: tuple[str, ...], *path: str | int) -> None:
        for key in raw:
            if key not in known:
                self._report("unknown-key", unknown_key(key, known), *path, key)

    def _report(self, code: str, message: str, *path: str | int) -> None:
        self.problems.append(Problem(code, message, self._step_id, path))


def _is_number(value: Json) -> bool:
    return type(value) in (int, float) and abs(value) < 1e12
