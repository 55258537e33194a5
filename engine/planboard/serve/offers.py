"""The workspace's plans as the server offers them. Each is checked again once it, a tool or a setting has changed."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from hashlib import blake2b

from ..examples import supply_tools
from ..formats.opening import open_text
from ..plan.chat import HISTORY
from ..plan.errors import InputError
from ..plan.model import Document, Plan
from ..plan.problems import Problem, did_you_mean, errors_in
from ..plan.read import read_plan
from ..plan.signature import Catalog
from ..plan.values import Json, quote
from ..runtime.inputs import rule_of
from ..store.plan_list import ListedPlan, PlanChecks
from ..store.plans import PlanStore
from ..tools.toolbox import Toolbox
from .input_schemas import input_schema
from .replies import problems_json

RUN_READER, RUN_STOPPER = "planboard_get_run", "planboard_cancel_run"
"""The MCP tools that are not plans."""
CHAT_HELP = "For a plan that is a conversation: its name. The same name goes on with it, and a new one starts anew."


class NotFound(InputError):
    """There is no such plan, run or wait, or none that the token can reach."""


@dataclass(frozen=True, eq=False)
class ServedPlan:
    name: str
    text: str
    document: Document
    plan: Plan
    problems: list[Problem]
    missing_setup: list[str]

    @cached_property
    def runnable(self) -> bool:
        return not errors_in(self.problems)

    @property
    def title(self) -> str:
        return self.plan.name or self.name

    @cached_property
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

    def as_json(self) -> dict[str, Json]:
        return {
            "name": self.name,
            "title": self.title,
            "description": self.plan.description,
            "inputs": self.input_schema,
            "chat": self.plan.chat and self.plan.chat.input,
            "runnable": self.runnable,
            "problems": problems_json(self.problems),
            "missing_setup": self.missing_setup,
        }

    def check_kinds(self, inputs: Mapping[str, Json]) -> None:
        """A caller is held to the schema, and so to the type of a default too."""
        for name, value in inputs.items():
            is_supplied = self.plan.chat and name in self.plan.chat.supplied
            if not (is_supplied or (rule := rule_of(self.plan, name)).field.takes_files):
                rule.check(value)


def identifier(name: str) -> str:
    """A plan's name as MCP clients and code generators accept it. It depends on no other plan, so it never moves."""
    fits = re.fullmatch(r"[A-Za-z0-9_-]{1,48}", name) and name not in (RUN_READER, RUN_STOPPER)
    return name if fits else _respelled(name, "plan")


def parameter_name(name: str) -> str:
    """An input's name over MCP. Anthropic's API refuses all of a request's tools for one name outside this pattern."""
    return name if re.fullmatch(r"[A-Za-z0-9_.-]{1,64}", name) else _respelled(name, "input")


def _respelled(name: str, fallback: str) -> str:
    readable = "_".join(re.findall(r"[A-Za-z0-9-]+", name))[:41] or fallback
    return f"{readable}_{blake2b(name.encode(errors='replace'), digest_size=3).hexdigest()}"


class Offers:
    def __init__(self, toolbox: Toolbox) -> None:
        self._toolbox = toolbox
        self._store = PlanStore(toolbox.workspace)
        self._checks = PlanChecks(self._check)
        self._names: dict[str, str] = {}
        """By their identifiers, as they were when last listed. It spares a look at the whole folder."""

    def all(self) -> tuple[ServedPlan, ...]:
        """Equal to the last one if nothing has changed, so what is made of it can be kept."""
        return self._served(self._store.listed())

    def named(self, name: str) -> ServedPlan:
        if self.name_behind(identifier(name)) != name:
            raise NotFound(f"There is no plan named {quote(name)}.{did_you_mean(name, self._store.names())}")
        return self._served([ListedPlan(name, str(self._store.path(name)))])[0]

    def name_behind(self, tool: str) -> str | None:
        if (name := self._names.get(tool)) is None or not self._store.exists(name):
            self._names = {identifier(name): name for name in reversed(self._store.names())}
        return self._names.get(tool)

    def _served(self, files: list[ListedPlan]) -> tuple[ServedPlan, ...]:
        plans = self._checked(files)
        if lacking := [plan.text for plan in plans if not plan.runnable]:
            supply_tools(self._toolbox.workspace, "\n".join(lacking))
            return self._checked(files)
        return plans

    def _checked(self, files: list[ListedPlan]) -> tuple[ServedPlan, ...]:
        check, plans = self._checks.under(self._toolbox.catalog(), self._toolbox.settings), []
        for file in files:
            try:
                plans.append(check(file.name, file.text))
            except InputError as error:
                plans.append(_unreadable(file.name, str(error)))
        return tuple(plans)

    def _check(self, name: str, text: str, catalog: Catalog) -> ServedPlan:
        opened = open_text(text, catalog)
        document = self._toolbox.redact(opened.document)  # a key may have been pasted in as a default
        plan, problems = read_plan(document)[0], opened.problems
        missing = [] if errors_in(problems) else self._toolbox.missing_setup(plan)
        return ServedPlan(name, text, document, plan, problems, missing)


@lru_cache
def _unreadable(name: str, reason: str) -> ServedPlan:
    return ServedPlan(name, "", {}, read_plan({})[0], [Problem("unreadable", reason, line=1)], [])
