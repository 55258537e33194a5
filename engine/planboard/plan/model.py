"""A plan as the engine sees it. `plan.read` makes one from a document."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Final, Literal, TypeAlias

from .chat import Chat
from .form import InputField
from .keywords import END as END
from .keywords import ERROR as ERROR
from .keywords import ITEM as ITEM
from .values import Json, as_text

Document: TypeAlias = dict[str, Json]
"""A plan as its file spells it. This is what is edited and stored, and it may be half built."""

FORMAT = 1
DEFAULT_TIMEOUT = 120.0
DEFAULT_REPEATS = 3
"""How often a loop that is drawn, or made by a fix, may go round again."""
UNCONNECTED: Final = "unconnected"
"""The `disabled` of a step that an edit cut off its branch. Connecting the step switches it on again."""
ItemErrors: TypeAlias = Literal["fail", "skip", "blank"]
Disabled: TypeAlias = bool | Literal["unconnected"]
GROUP: Final = "(group)"
"""The `tool` of a group. No tool can have this name."""
GROUP_KEYS = ("steps", "result", "layout")
AROUND: Final = "(around)"
SOURCES: Final = "(sources)"
"""These two keys make a document that of a group. No plan file can have them."""
Around: TypeAlias = dict[str, Literal["input", "step", "value"]]


@dataclass(frozen=True)
class Rule:
    """One way out of a step. With no `when` it always holds."""

    to: tuple[str, ...]
    when: Json = None
    repeat: int | None = None

    @property
    def targets(self) -> tuple[str, ...]:
        return tuple(target for target in self.to if target != END)

    def written(self) -> dict[str, Json]:
        """As it stands in a list of rules."""
        keys = {"when": self.when, "to": self.to[0] if len(self.to) == 1 else list(self.to), "repeat": self.repeat}
        return {key: value for key, value in keys.items() if value is not None}


@dataclass(frozen=True)
class Step:
    id: str
    tool: str
    position: int = 0
    """Its index in the document's `steps`."""
    name: str = ""
    description: str = ""
    output: str = ""
    args: Json = None
    depends_on: tuple[str, ...] = ()
    save_as: str | None = None
    rules: tuple[Rule, ...] = ()
    join: Literal["all", "any"] = "all"
    accept: Json = None
    retries: int = 0
    timeout: float | None = None
    """None leaves it to DEFAULT_TIMEOUT, and to the settings of the service that it calls."""
    on_error: tuple[str, ...] = ()
    """Where a failure leads on, once any `error_repeat` is used up."""
    error_repeat: Rule | None = None
    """The rule of `on_error` that leads back."""
    approve: bool = False
    for_each: str | None = None
    item_errors: ItemErrors = "fail"
    disabled: Disabled = False
    literal: bool = False
    """Its `args` are by name and hold no reference, since a model or a tool wrote them. No plan file can say so."""
    refused: str = ""
    """The error with which it fails, uncalled. Only a step that a parent adds can have one."""
    group: Document | None = None
    """A group's own keys as written. `Structure` reads them, and gives the group `args` that pass its steps' needs."""
    awaits: tuple[str, ...] = ()
    """The steps around its group that its `depends_on` names. The group waits for them."""
    gives: str = ""
    """For a group whose result is a model's reply, that model's tool."""

    @property
    def source_tool(self) -> str:
        """The tool that makes its output."""
        return self.gives or self.tool

    @property
    def title(self) -> str:
        return self.name or self.id

    @property
    def error_targets(self) -> tuple[str, ...]:
        """Everywhere that a failure may lead, back or on."""
        return (*self.error_repeat.to, *self.on_error) if self.error_repeat else self.on_error

    @property
    def handles_failure(self) -> bool:
        return bool(self.error_targets)

    @property
    def repeat_rules(self) -> list[Rule]:
        return [rule for rule in (*self.rules, self.error_repeat) if rule and rule.repeat]

    @property
    def heads(self) -> list[str]:
        """The steps that it may lead back to."""
        return list(dict.fromkeys(head for rule in self.repeat_rules for head in rule.to))

    @property
    def spares_items(self) -> bool:
        """Whether it goes on when some of its items fail."""
        return bool(self.for_each) and self.item_errors != "fail"


@dataclass(frozen=True)
class Plan:
    steps: tuple[Step, ...] = ()
    name: str = ""
    description: str = ""
    inputs: dict[str, Json] = field(default_factory=dict)
    """Each input's default. None means that it is required."""
    form: dict[str, InputField] = field(default_factory=dict)
    """What `form` says of some of the inputs."""
    chat: Chat | None = None
    """Set for a conversation, whose `inputs` include those that earlier turns supply."""
    result: Json = None
    layout: dict[str, tuple[float, float]] = field(default_factory=dict)
    around: Around | None = None
    """For the plan of a group, the names that it can read from outside."""
    sources: dict[str, Literal["input", "model"]] = field(default_factory=dict)
    """Which of those values are read as an input's text or a model's reply."""

    @cached_property
    def by_id(self) -> dict[str, Step]:
        return {step.id: step for step in self.steps}


def written_steps(document: Document) -> dict[str, dict[str, Json]]:
    """The steps by id, as the document spells them. It takes a broken document too."""
    steps = document.get("steps")
    listed = steps if isinstance(steps, list) else []
    return {as_text(step.get("id")): step for step in listed if isinstance(step, dict)}


def named_steps(document: Document) -> dict[str, dict[str, Json]]:
    """As `written_steps`, with those in groups after their group, by names such as `outer/inner`."""
    found = {}
    for step_id, step in written_steps(document).items():
        found[step_id] = step
        found |= {f"{step_id}/{name}": each for name, each in named_steps(step).items()} if "steps" in step else {}
    return found


def added_steps(before: Document, after: Document) -> dict[str, dict[str, Json]]:
    """By name. The steps in a new group are part of that."""
    known = named_steps(before)
    new = {name: step for name, step in named_steps(after).items() if name not in known}
    return {name: step for name, step in new.items() if name.rpartition("/")[0] not in new}
