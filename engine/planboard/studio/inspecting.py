"""What the inspector's forms show: the selected step, or the plan's own settings."""

import re
from dataclasses import asdict

from ..plan.conditions import expand, expand_accept
from ..plan.edits import likely_outputs, references_for
from ..plan.errors import InputError
from ..plan.model import Step
from ..plan.values import Json, json_or_text, quote
from .state import Handler, Part, Studio

_NAME_AND_DEFAULT = re.compile(r"#?([^=:：]*)(?:[=:：](.*))?", re.DOTALL)


def _inspected(studio: Studio) -> Json:
    step = studio.plan.by_id.get(studio.selected[0]) if len(studio.selected) == 1 else None
    return {
        "step": step and _step(studio, step),
        "offers": [vars(offer) for offer in references_for(studio.structure, step.id if step else None)],
    }


def _step(studio: Studio, step: Step) -> Json:
    tool = studio.catalog.find(step.tool)
    named = tool.name_arguments(step.args) if tool else None
    if named is not None and isinstance(step.args, list) and len(named) < len(step.args):
        named = None
    return {
        **asdict(step),
        "tool": tool.name if tool else step.tool,
        "named": named,
        "may_spread": bool(tool and tool.may_spread(step.args, studio.structure.names_at(step))),
        "timeout": studio.document["steps"][step.position].get("timeout"),
        "accept": None if step.accept is None else expand_accept(step.accept, studio.catalog.__contains__),
        "rules": [
            {"when": None if rule.when is None else expand(rule.when), "to": rule.to, "repeat": rule.repeat}
            for rule in step.rules
        ],
        "outputs": likely_outputs(step.args, tool),
    }


def _settings(studio: Studio) -> Json:
    plan = studio.plan
    inputs = [{"name": name, "default": default} for name, default in plan.inputs.items()]
    return {"name": plan.name, "description": plan.description, "inputs": inputs, "result": plan.result}


def _rename(studio: Studio, name: str, to: str) -> str:
    """The selection follows at once, so that the step's form stays on the screen."""
    to = to.strip().removeprefix("#")
    studio.editing.apply({"op": "rename", "name": name, "to": to})
    studio.selected = [to if each == name else each for each in studio.selected]
    return to


def _add_input(studio: Studio, text: str) -> None:
    """Takes `name`, or `name = default`."""
    [(name, default), *_] = _NAME_AND_DEFAULT.findall(text.strip())
    name, default = name.strip(), default.strip()
    if name in studio.plan.inputs:
        raise InputError(f"The plan already has the input {quote(name)}.")
    studio.editing.apply({"op": "set_input", "name": name, "default": json_or_text(default) if default else None})


INTENTIONS: dict[str, Handler] = {"rename": _rename, "add_input": _add_input}
PARTS = {
    "inspected": Part(_inspected, key=lambda studio: (studio.structure, studio.selected)),
    "settings": Part(_settings, key=lambda studio: studio.structure),
}
