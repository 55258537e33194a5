"""The workspace's plans as the server offers them. Each is read from disk when it is asked for."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import blake2b

from ..examples import supply_tools
from ..formats.opened import Opened
from ..formats.opening import open_text
from ..plan.chat import HISTORY
from ..plan.errors import InputError
from ..plan.model import Document, Plan
from ..plan.problems import Problem, did_you_mean, errors_in
from ..plan.read import read_plan
from ..plan.values import Json, quote
from ..runtime.inputs import rule_of
from ..store.plans import PlanStore
from ..tools.toolbox import Toolbox
from .input_schemas import input_schema
from .replies import problems_json

RUN_READER = "planboard_get_run"
"""The one MCP tool that is not a plan."""
CHAT_HELP = "For a plan that is a conversation: its name. The same name goes on with it, and a new one starts anew."


class NotFound(InputError):
    """There is no such plan, run or wait, or none that the token can reach."""


@dataclass(frozen=True)
class ServedPlan:
    name: str
    document: Document
    plan: Plan
    problems: list[Problem]

    @property
    def runnable(self) -> bool:
        return not errors_in(self.problems)

    @property
    def title(self) -> str:
        return self.plan.name or self.name

    @property
    def input_schema(self) -> dict[str, Json]:
        """In a conversation only the message is required, since the other inputs stay from the turn before."""
        inputs, chat = self.plan.inputs, self.plan.chat
        kept = set(chat.supplied) - {HISTORY} if chat else set()
        return {
            "type": "object",
            "properties": {name: input_schema(rule_of(self.plan, name)) for name in inputs if name not in kept},
            "required": [chat.input] if chat else [name for name, default in inputs.items() if default is None],
            "additionalProperties": False,
        }

    def check_kinds(self, inputs: Mapping[str, Json]) -> None:
        """A caller is held to the schema, and so to the type of a default too."""
        for name, value in inputs.items():
            is_supplied = self.plan.chat and name in self.plan.chat.supplied
            if not (is_supplied or (rule := rule_of(self.plan, name)).field.takes_files):
                rule.check(value)


def identifier(name: str) -> str:
    """A plan's name as MCP clients and code generators accept it. It depends on no other plan, so it never moves."""
    return name if re.fullmatch(r"[A-Za-z0-9_-]{1,48}", name) and name != RUN_READER else _respelled(name, "plan")


def parameter_name(name: str) -> str:
    """An input's name over MCP. Anthropic's API refuses all of a request's tools for one name outside this pattern."""
    return name if re.fullmatch(r"[A-Za-z0-9_.-]{1,64}", name) else _respelled(name, "input")


def _respelled(name: str, fallback: str) -> str:
    readable = "_".join(re.findall(r"[A-Za-z0-9-]+", name))[:41] or fallback
    return f"{readable}_{blake2b(name.encode(), digest_size=3).hexdigest()}"


class Offers:
    def __init__(self, toolbox: Toolbox) -> None:
        self._toolbox = toolbox
        self._store = PlanStore(toolbox.workspace)

    def all(self) -> list[ServedPlan]:
        return [self._open(name) for name in self._store.names()]

    def named(self, name: str) -> ServedPlan:
        if name not in (names := self._store.names()):
            raise NotFound(f"There is no plan named {quote(name)}.{did_you_mean(name, names)}")
        return self._open(name)

    def name_behind(self, tool: str) -> str | None:
        return next((name for name in self._store.names() if identifier(name) == tool), None)

    def describe(self, offer: ServedPlan) -> dict[str, Json]:
        return {
            "name": offer.name,
            "title": offer.title,
            "description": offer.plan.description,
            "inputs": offer.input_schema,
            "chat": offer.plan.chat and offer.plan.chat.input,
            "runnable": offer.runnable,
            "problems": problems_json(offer.problems),
            "missing_setup": self._toolbox.missing_setup(offer.plan) if offer.runnable else [],
        }

    def _open(self, name: str) -> ServedPlan:
        try:
            text = self._store.read(name).text
        except InputError as error:
            opened = Opened({}, [Problem("unreadable", str(error), line=1)])
        else:
            supply_tools(self._toolbox.workspace, text)
            opened = open_text(text, self._toolbox.catalog())
        document = self._toolbox.redact(opened.document)  # a key may have been pasted in as a default
        return ServedPlan(name, document, read_plan(document)[0], opened.problems)
