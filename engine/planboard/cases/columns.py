"""What a column of a table of cases can mean, and how its cells are spelled. Editing and importing share this."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

from ..plan.edits import label_of, parse_label
from ..plan.errors import InputError
from ..plan.groups import plan_in
from ..plan.model import Plan, Step
from ..plan.spelling import as_choices
from ..plan.values import Json, as_text, json_or_text, quote
from ..run.model.refusals import InnerPlanOf, step_refusal
from ..runtime.inputs import rule_of
from .model import CASE_KEYS, STEP_LISTS, Written, listed, names_in, part, step_title
from .turns import SAY, as_cell, from_cell

Kind: TypeAlias = Literal[
    "text", "input", "turns", "condition", "equals", "contains", "steps", "approval", "answer", "json"
]

_YES = ("yes", "y", "true", "1", "approve", "approved", "是", "同意", "批准")
_NO = ("no", "n", "false", "0", "reject", "rejected", "否", "拒绝")
_EMPTY_TEXT = '""'
_EMPTY_CELL = "Leave it empty for the plan's default."
_BETWEEN_STEPS = re.compile(r"[,;，、\n]|->|→")
_NUMBER_WORD = re.compile(r"\s*(?:[#＃№]|编号|号|(?<![^\W_])(?:no|nr|num|number|id)\.?)\s*$", re.IGNORECASE)


@dataclass(frozen=True)
class Column:
    title: str
    path: tuple[str, ...]
    """Where its value goes in a case."""
    kind: Kind
    also: str = ""
    """Other headers that mean it, between commas."""
    help: str = ""

    @property
    def id(self) -> str:
        return ":".join((self.kind, *self.path))


def folded(header: str) -> str:
    """Without letter case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", header).casefold())


def numbered(header: str) -> str | None:
    """What a header such as "Ticket #" or "Order no." numbers, folded."""
    return folded(header[: found.start()]) if (found := _NUMBER_WORD.search(header)) else None


class Columns:
    """The columns that the cases of one plan can have."""

    def __init__(self, plan: Plan, inner: InnerPlanOf | None = None) -> None:
        self.plan = plan
        self._inner = inner
        self.all = [
            NAME,
            *([MESSAGES] if plan.chat else []),
            *_input_columns(plan),
            *_answer_columns(dict(_steps_within([plan], "", inner))),
            *_REST,
        ]
        self._names = names_in(plan)

    def named(self, header: str) -> Column | None:
        """The column with exactly this title, or else the one that it most likely means."""
        exact = next((column for column in self.all if column.title == header.strip()), None)
        if exact or not (thing := numbered(header)):
            return exact or self._by_header.get(folded(header))
        inputs = (column for column in self.all if column.kind == "input")
        number = next((column for column in inputs if numbered(column.path[-1]) == thing), None)
        stem = self._by_header.get(thing)
        is_of_row = stem and (stem.kind == "input" or stem == NAME)
        return number or self._by_header.get(folded(header)) or (stem if is_of_row else None)

    def step_named(self, text: str) -> str | None:
        """The step with this id or name, or the child that `outer/inner` names."""
        return text if step_refusal(self.plan, text, self._inner) is None else self._by_step_name.get(folded(text))

    def steps_in(self, cell: Json) -> list[str]:
        """Ids for those that name a step. The others stay as they are."""
        if isinstance(cell, str) and not self.step_named(cell.strip()):
            spelled = json_or_text(cell)
            cell = spelled if isinstance(spelled, list) else _BETWEEN_STEPS.split(cell)
        named = [text.strip() for text in listed(cell) if text.strip()]
        return [step for text in named for step in self._one_or_several(text)]

    def _one_or_several(self, text: str) -> list[str]:
        if step := self.step_named(text):
            return [step]
        return text.split() if all(step_refusal(self.plan, word) is None for word in text.split()) else [text]

    def show(self, column: Column, written: Written) -> str:
        """The case's cell, which is empty if the case says nothing there."""
        if column.kind == "turns":
            return as_cell(self._with_turns(written))
        if self.is_message(column):
            return ""
        *within, key = column.path
        value = (part(written, within[0]) if within else written).get(key)
        if value is None:
            return ""
        if column.kind == "condition":
            return label_of(value)
        if column.kind == "approval" and isinstance(value, bool):
            return "approve" if value else "reject"
        if column.kind == "steps":
            titles = {step: step_title(self.plan, step) for step in listed(value)}
            return ", ".join(step if _BETWEEN_STEPS.search(title) else title for step, title in titles.items())
        return _EMPTY_TEXT if value == "" and column.kind in ("input", "answer") else as_text(value)

    def put(self, column: Column, written: Written, cell: Json) -> Written:
        """The case with that cell, and all else as it was. Raises InputError for a cell that makes no sense."""
        is_empty = cell is None or (isinstance(cell, str) and not cell.strip())
        if column.kind == "turns":
            written = self._with_turns(written)
            return with_value(written, column.path, None if is_empty else from_cell(cell, written))
        return with_value(written, column.path, None if is_empty else self._value(column, cell))

    def is_message(self, column: Column) -> bool:
        """Whether it is a conversation's input for messages. Only an import has it, since Messages shows them."""
        return self.plan.chat is not None and column.path == ("inputs", self.plan.chat.input)

    def _with_turns(self, written: Written) -> Written:
        """A case that gives its one message as an input, with that as its only turn."""
        name = self.plan.chat.input if self.plan.chat else ""
        if written.get("turns") is not None or (message := part(written, "inputs").get(name)) is None:
            return written
        return with_value(with_value(written, ("inputs", name), None), ("turns",), [{SAY: message}])

    def _value(self, column: Column, cell: Json) -> Json:
        text = as_text(cell).strip()
        match column.kind:
            case "input" if isinstance(cell, str):
                rule = rule_of(self.plan, column.path[-1])
                if rule.field.takes_files and text != _EMPTY_TEXT:
                    return as_choices(text) if rule.kind == "files" else text
                return "" if text == _EMPTY_TEXT else rule.read(text)
            case "condition" if isinstance(cell, str):
                return parse_label(text) or {"equals": text}  # "always" is a fallback only on an edge
            case "condition" if isinstance(cell, dict):
                return parse_label(text)
            case "condition":
                return {"equals": cell}
            case "equals" | "contains":
                return {column.kind: self._names.escape(text) if isinstance(cell, str) else cell}
            case "steps":
                return self.steps_in(cell)
            case "approval" if text.casefold() not in (*_YES, *_NO):
                raise InputError(f'{quote(text)} is no answer to an approval. Write "approve" or "reject".')
            case "approval":
                return text.casefold() in _YES
            case "json":
                return json_or_text(text.lower() if column.path == ("sample",) else text)
            case "text":
                return text
        return ("" if text == _EMPTY_TEXT else text) if isinstance(cell, str) else cell

    @cached_property
    def _by_header(self) -> dict[str, Column]:
        """An input's own name wins over a word that merely may mean something else."""
        headers = {folded(each): column for column in self.all for each in column.also.split(",") if folded(each)}
        return headers | {folded(column.title): column for column in self.all}

    @cached_property
    def _by_step_name(self) -> dict[str, str]:
        names = [folded(step.name) for step in self.plan.steps]
        known = {name: step.id for name, step in zip(names, self.plan.steps, strict=True) if names.count(name) == 1}
        known |= {folded(each): step for step in self.plan.by_id for each in (step, step_title(self.plan, step))}
        return {name: step for name, step in known.items() if name}


def with_value(written: Written, path: tuple[str, ...], value: Json) -> Written:
    """The case with that value at the path. None removes it."""
    *within, key = path
    if within:
        value, key = _with(part(written, within[0]), key, value) or None, within[0]
    changed = _with(written, key, value)
    return {name: changed[name] for name in CASE_KEYS if name in changed} | changed


def _with(mapping: dict[str, Json], key: str, value: Json) -> dict[str, Json]:
    return {name: each for name, each in (mapping | {key: value}).items() if name != key or value is not None}


def _input_columns(plan: Plan) -> list[Column]:
    reserved = {column.title for column in (NAME, *_REST)}
    return [
        Column(
            f"Input {name}" if name in reserved else name,
            ("inputs", name),
            "input",
            f"input {name},inputs {name},{name}s,{asked.label.replace(',', ' ')}",
            f"{asked.help} {'This input is required.' if default is None else _EMPTY_CELL}".strip(),
        )
        for name, default in plan.inputs.items()
        for asked in [rule_of(plan, name).field]
        if not (plan.chat and name in plan.chat.supplied)
    ]


def _steps_within(plans: list[Plan], prefix: str, inner: InnerPlanOf | None) -> Iterator[tuple[str, Step]]:
    """The last plan's steps and their children, by name. The other plans are those around it, which it may call."""
    for step in plans[-1].steps:
        yield prefix + step.id, step
        is_parent = step_refusal(plans[-1], f"{step.id}/") is None
        child = plan_in(step) or (inner(step) if inner and is_parent else None)
        if child and child not in plans:
            yield from _steps_within([*plans, child], f"{prefix}{step.id}/", inner)


def _answer_columns(steps: dict[str, Step]) -> list[Column]:
    asking = [name for name, step in steps.items() if step.tool.casefold() == "ask"]
    approving = [name for name, step in steps.items() if step.approve and name not in asking]
    own = [name for name in approving if "/" not in name] or approving
    return [
        *(
            Column(
                f"Approval of {name}",
                ("answers", name),
                "approval",
                "approval,approved,approve," * (own == [name]),
                "approve, or reject.",
            )
            for name in approving
        ),
        *(Column(f"Answer to {name}", ("answers", name), "answer", help="What a person says.") for name in asking),
    ]


_STEPS_HELP = "Steps by id or name, with commas between them."
NAME = Column(
    "Case name", ("name",), "text", "name,case,id,case id,test,test name,test case,title,ticket id,key,名称,编号,用例"
)
MESSAGES = Column(
    "Messages",
    ("turns",),
    "turns",
    "turns,conversation,chat,消息,对话",
    "One message on each line (Shift+Enter). The expected result is that of the last.",
)
_REST = (
    Column(
        "Expected result",
        ("expect", "result"),
        "condition",
        "expected,expect,expect result,result,expected output,output,expected answer,answer,expected reply,"
        "期望,预期,期望结果,预期结果",
        "The exact text, or a test such as: contains refund, > 10, matches ^Dear",
    ),
    Column("Result is exactly", ("expect", "result"), "equals", "equals,result equals"),
    Column("Result contains", ("expect", "result"), "contains", "contains,should contain,must contain,reply contains"),
    *(
        Column(title, ("expect", key), "steps", f"{key},expect {key},{also}", _STEPS_HELP)
        for key, title, also in zip(
            STEP_LISTS,
            ("Should reach", "Should skip", "Should fail at"),
            ("should run,steps,route,expected route,expected step,expected steps,path", "skip", ""),
            strict=True,
        )
    ),
    Column("Expected error", ("expect", "error"), "condition", "expect error", "Set this if the run should fail."),
    Column("Notes", ("notes",), "text", "note,comment,comments,备注"),
    Column("Pins", ("pins",), "json"),
    Column("Pinned failures", ("failures",), "json"),
    Column("All answers", ("answers",), "json", "answers"),
    Column("Sample data", ("sample",), "json", "sample"),
)
