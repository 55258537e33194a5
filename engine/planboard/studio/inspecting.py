"""What the inspector's forms show: the selected step, or the plan's own settings."""

import re
from typing import Literal

from typing_extensions import TypedDict

from ..plan.chat import without
from ..plan.conditions import expand, expand_accept
from ..plan.edits import Suggestion, gap_closers, likely_outputs
from ..plan.edits.draft import WorkingCopy
from ..plan.edits.frames import local
from ..plan.edits.routing import read_label
from ..plan.errors import InputError
from ..plan.model import Disabled, ItemErrors, Step, named_steps
from ..plan.structure import Structure
from ..plan.values import Json, json_or_text, quote
from .prompting import offers, offers_key
from .state import Handler, Part, Studio

_NAME_AND_DEFAULT = re.compile(r"#?([^=:：]*)(?:[=:：](.*))?", re.DOTALL)


class RuleView(TypedDict):
    when: dict[str, Json] | None
    to: tuple[str, ...]
    repeat: int | None


class GroupView(TypedDict):
    result: Json
    offers: list[Suggestion]
    """Those for its result."""


class StepView(TypedDict):
    id: str
    """With the groups that it is in, such as `outer/inner`."""
    group: GroupView | None
    tool: str
    name: str
    description: str
    output: str
    args: Json
    named: dict[str, Json] | None
    """The arguments by name; None if they cannot be matched with the tool's parameters."""
    may_spread: bool
    """Whether `args` is one reference that fills the parameters by name, should it give a mapping."""
    depends_on: tuple[str, ...]
    save_as: str | None
    rules: list[RuleView]
    join: Literal["all", "any"]
    accept: dict[str, Json] | None
    retries: int
    timeout: Json
    """As the file spells it."""
    on_error: tuple[str, ...]
    """With `error_repeat`, the first leads back."""
    error_repeat: int | None
    item_errors: ItemErrors
    approve: bool
    disabled: Disabled
    for_each: str | None
    outputs: list[str]
    """Those that its arguments promise, such as a classifier's labels."""


class Inspected(TypedDict):
    step: StepView | None
    offers: list[Suggestion]
    """With no step, those for the plan's result."""
    tested: list[Suggestion] | None
    """Those for the step's conditions, if it has any."""


class InputDefault(TypedDict):
    name: str
    default: Json


class ChatSettings(TypedDict):
    input: str
    keep: list[str]
    turns: int
    keepable: list[str]
    written: dict[str, Json]
    """The `chat` key as a mapping."""


class PlanSettings(TypedDict):
    chat: ChatSettings | None
    name: str
    description: str
    inputs: list[InputDefault]
    result: Json


def _inspected(studio: Studio) -> Inspected:
    name = studio.selected[0] if len(studio.selected) == 1 else ""
    structure = studio.structure.holding(name)
    step = structure and structure.steps.get(name.rpartition("/")[2])
    return {
        "step": _step(studio, structure, step, name) if structure and step else None,
        "offers": offers(studio, name if step else ""),
        "tested": offers(studio, name, tested=True) if step and (step.rules or step.accept is not None) else None,
    }


def _step(studio: Studio, structure: Structure, step: Step, name: str) -> StepView:
    group = None
    if step.group is not None:
        group = GroupView(result=step.group.get("result"), offers=offers(studio, f"{name}/"))
    tool = studio.catalog.find(step.tool)
    named = tool.name_arguments(step.args) if tool else None
    if named is not None and isinstance(step.args, list) and len(named) < len(step.args):
        named = None
    return {
        "id": name,
        "group": group,
        "name": step.name,
        "description": step.description,
        "output": step.output,
        "args": step.args,
        "depends_on": step.depends_on,
        "save_as": step.save_as,
        "join": step.join,
        "retries": step.retries,
        "on_error": step.error_targets,
        "error_repeat": step.error_repeat.repeat if step.error_repeat else None,
        "item_errors": step.item_errors,
        "approve": step.approve,
        "disabled": step.disabled,
        "for_each": step.for_each,
        "tool": tool.name if tool else step.tool,
        "named": named,
        "may_spread": bool(tool and tool.may_spread(step.args, structure.names_at(step))),
        "timeout": named_steps(studio.document)[name].get("timeout"),
        "accept": None if step.accept is None else expand_accept(step.accept, studio.catalog.__contains__),
        "rules": [
            {"when": None if rule.when is None else expand(rule.when), "to": rule.to, "repeat": rule.repeat}
            for rule in step.rules
        ],
        "outputs": likely_outputs(step.args, tool),
    }


def _chat_settings(studio: Studio) -> ChatSettings | None:
    if (chat := studio.plan.chat) is None:
        return None
    written = studio.document["chat"]
    return ChatSettings(
        input=chat.input,
        keep=list(chat.keep),
        turns=chat.turns,
        keepable=list(dict.fromkeys([*studio.structure.writers, *chat.keep])),
        written=written if isinstance(written, dict) else {"input": written},
    )


def _settings(studio: Studio) -> PlanSettings:
    plan = studio.plan
    declared = without(plan.inputs, plan.chat.supplied if plan.chat else ())
    inputs = [InputDefault(name=name, default=default) for name, default in declared.items()]
    return {
        "chat": _chat_settings(studio),
        "name": plan.name,
        "description": plan.description,
        "inputs": inputs,
        "result": plan.result,
    }


def _rename(studio: Studio, name: str, to: str) -> str:
    """The selection follows at once, so that the step's form stays on the screen."""
    to = to.strip().removeprefix("#")
    studio.editing.apply({"op": "rename", "name": name, "to": to})
    to = name.removesuffix(name.rpartition("/")[2]) + to
    studio.selected = [to if each == name else each for each in studio.selected]
    return to


def _add_input(studio: Studio, text: str) -> None:
    """Takes `name`, or `name = default`."""
    [(name, default), *_] = _NAME_AND_DEFAULT.findall(text.strip())
    name, default = name.strip(), default.strip()
    if name in studio.plan.inputs:
        raise InputError(f"The plan already has the input {quote(name)}.")
    studio.editing.apply({"op": "set_input", "name": name, "default": _typed(default) if default else None})


def _typed(text: str) -> Json:
    """JSON, but a code such as 12E3 stays text."""
    value = json_or_text(text)
    return text if isinstance(value, float) and "e" in text.lower() else value


def _read_label(studio: Studio, source: str, rule: int | None, label: str) -> str:
    document, [source] = local(studio.document, [source], studio.catalog)
    return read_label(WorkingCopy(document, studio.catalog), source, rule, label)


def _gap_closers(studio: Studio, ids: list[str]) -> list[str]:
    return gap_closers(*local(studio.document, ids, studio.catalog), studio.catalog)


INTENTIONS: dict[str, Handler] = {
    "rename": _rename,
    "add_input": _add_input,
    "read_label": _read_label,
    "gap_closers": _gap_closers,
}
PARTS = {
    "inspected": Part(_inspected, key=lambda studio: (studio.structure, studio.selected, offers_key(studio))),
    "settings": Part(_settings, key=lambda studio: studio.structure),
}
