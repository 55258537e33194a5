"""What a plan needs to know of a tool: its names and parameters."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from .chat import HISTORY
from .errors import StepError
from .files import is_file
from .model import GROUP
from .problems import did_you_mean
from .references import ABSENT, Lookup, Names, Reference, Render, Sourced, unsourced
from .secrets import HeldSecret
from .values import Json, as_list, quote, size_of, structured

_PASSED_WHOLE = 2_000
_FIRST_WORD = re.compile(r"\.([A-Za-z0-9_]+|\w)")
_ANY_KIND = frozenset({"null", "boolean", "integer", "number", "string", "array", "object"})


@dataclass(frozen=True)
class ChosenRender:
    """Picks a parameter's Render from its argument as written, and a getter of the call's other arguments."""

    choose: Callable[[Json, Callable[[str], Json]], Render]


@dataclass(frozen=True)
class Parameter:
    name: str
    required: bool = False
    default: Json = None
    description: str = ""
    schema: dict[str, Json] = field(default_factory=dict)
    """Its JSON Schema; empty for any value."""
    filled: bool = True
    """False where `#` is never a reference, as in Python code."""
    render: Render | ChosenRender | None = None
    """How referenced values enter its text, where pasting them in would be wrong."""

    @property
    def kinds(self) -> frozenset[str]:
        """The JSON types that it takes."""
        return _kinds(self.schema, self.schema.get("$defs", {}))


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str = ""
    parameters: tuple[Parameter, ...] = ()
    aliases: tuple[str, ...] = ()
    takes_others: bool = False
    """Whether it also takes arguments of any other name."""
    origin: Literal["built-in", "workspace", "mcp"] = "built-in"
    reaches: Literal["model", "search", "network", "person", "plan"] | None = None
    """What a call needs outside this process."""
    owns_steps: bool = False
    """Whether child steps answer its calls."""
    is_listed: bool = True
    """False for a tool that only a parent's own steps use, such as an agent's turn."""
    graph: dict[str, Json] | None = None
    """For a user's graph, its nodes as a plan (see `nodes`). It is empty while the graph is not loaded."""
    fault: str = ""
    """Why that graph cannot be loaded."""
    code: str = ""
    """For a tool in `tools/`, a digest of its code."""

    @property
    def gives_replies(self) -> bool:
        """Whether its output is in a model's or a person's own words, which conditions read forgivingly."""
        return self.reaches in ("model", "person")

    def is_built_in(self, name: str) -> bool:
        """Whether it is that built-in tool, and not a workspace's tool of the same name."""
        return (self.name, self.origin) == (name, "built-in")

    @property
    def takes_history(self) -> bool:
        """Whether it is a built-in tool whose model can be given a conversation's earlier turns."""
        return self.origin == "built-in" and any(each.name == HISTORY for each in self.parameters)

    @cached_property
    def unfilled(self) -> frozenset[str | int]:
        """The name and the position of each parameter in which `#` is never a reference."""
        return frozenset(key for at, each in enumerate(self.parameters) if not each.filled for key in (at, each.name))

    def parameter(self, name: str) -> Parameter:
        return next((each for each in self.parameters if each.name == name), Parameter(name))

    def name_arguments(self, args: Json) -> dict[str, Json]:
        """A step's `args` by name. Positions past the last parameter are left out."""
        if isinstance(args, dict):
            return args
        return {each.name: value for each, value in zip(self.parameters, as_list(args), strict=False)}

    def may_spread(self, args: Json, names: Names) -> bool:
        """Whether `args` is one reference that fills the parameters by name, should its value be a mapping."""
        takes_mapping = self.parameters and "object" in self.parameters[0].kinds
        return self.origin != "built-in" and not takes_mapping and names.sole(args) is not None

    def misfits(self, args: Json) -> list[str]:
        """A sentence for each way in which `args` does not fit the parameters."""
        known = [each.name for each in self.parameters]
        takes = f"It takes {', '.join(known) or 'no arguments'}."
        named = self.name_arguments(args)
        found = []
        if not isinstance(args, dict) and len(as_list(args)) > len(known):
            found.append(f"{self.name} is given too many arguments. {takes}")
        if not self.takes_others:
            unknown = [name for name in named if name not in known]
            found += [
                f'{self.name} has no parameter "{name}".{did_you_mean(name, known) or " " + takes}' for name in unknown
            ]
        missing = [each.name for each in self.parameters if each.required and each.name not in named]
        return found + [f'{self.name} needs the argument "{name}". Add it to args.' for name in missing]

    def fill(self, args: Json, names: Names, lookup: Lookup) -> dict[str, Json]:
        """The arguments of one call, by name and filled in."""
        if self.may_spread(args, names) and (spread := self._spread(args, names.fill(args, lookup))) is not None:
            return {name: _as_taken(self.parameter(name), value) for name, value in spread.items()}
        if misfits := self.misfits(args):
            raise StepError(misfits[0])
        named, filled = self.name_arguments(args), {}
        for name, value in named.items():
            parameter = self.parameter(name)
            render = parameter.render
            if isinstance(render, ChosenRender):
                render = render.choose(value, lambda other: names.fill(named.get(other), lookup))
            filled[name] = _as_taken(parameter, names.fill(value, lookup, render)) if parameter.filled else value
        return filled

    def _spread(self, reference: str, value: Json) -> dict[str, Json] | None:
        mapping = structured(value)
        if not isinstance(mapping, dict) or is_file(mapping):
            return None
        names_one = any(each.name in mapping for each in self.parameters)
        if isinstance(value, str) and not (names_one or self.misfits(reference)):
            return None  # such as a reply in JSON, for a tool that takes text
        if misfits := self.misfits(mapping):
            whole = f' To pass it whole, write args: ["{reference}"].' if not self.misfits(reference) else ""
            raise StepError(f"{reference} fills the arguments by name, and {misfits[0]}{whole}")
        return mapping


class _GroupSpec(ToolSpec):
    """A group's arguments are the values around it that its steps read. One that is absent stays so."""

    def fill(self, args: Json, names: Names, lookup: Lookup) -> dict[str, Json]:
        read: dict[str, list[Reference]] = {}
        for each in names.references(args):
            read.setdefault(each.key, []).append(each)
        found = {key: value for key in read if (value := lookup(key)) is not ABSENT}
        return {key: _parts_read(unsourced(value), read[key]) for key, value in found.items()}


def _parts_read(value: Json, references: list[Reference]) -> Json:
    """A large mapping less the fields that no reference can mean, since a group stores its arguments for each item."""
    words = [found[1] for each in references if (found := _FIRST_WORD.match(each.path))]
    if len(words) < len(references) or size_of(value, _PASSED_WHOLE) <= _PASSED_WHOLE:
        return value
    fields = structured(value)
    if not isinstance(fields, dict) or not all(any(key.startswith(word) for key in fields) for word in words):
        return value
    return {key: each for key, each in fields.items() if key.startswith(tuple(words))}


_GROUP_SPEC = _GroupSpec(GROUP, takes_others=True, owns_steps=True, is_listed=False)


def _as_taken(parameter: Parameter, value: Json) -> Json:
    """A parameter that asks for a list or a mapping, and takes no text, reads the JSON that a text holds."""
    return structured(value) if isinstance(value, str) and "string" not in parameter.kinds else value


def _kinds(schema: Json, defined: Json) -> frozenset[str]:
    if not isinstance(schema, dict):
        return _ANY_KIND
    if "type" in schema:
        return frozenset(as_list(schema["type"]))
    if options := schema.get("anyOf") or schema.get("oneOf"):
        return frozenset().union(*(_kinds(each, defined) for each in options))
    if "$ref" in schema:
        return _kinds(defined.get(str(schema["$ref"]).removeprefix("#/$defs/")), {})
    return _ANY_KIND - {"array", "object"} if "enum" in schema or "const" in schema else _ANY_KIND


class Catalog:
    """The tools of a workspace. Of two with one name, the later wins."""

    embeds = False
    """Whether `retrieve` sends its query and the text that it searches to an embedding model."""

    def __init__(self, tools: Iterable[ToolSpec]) -> None:
        listed = [*tools, _GROUP_SPEC]
        self._tools = {tool.name.casefold(): tool for tool in listed}
        self._aliases = {alias.casefold(): tool.name.casefold() for tool in listed for alias in tool.aliases}

    def find(self, name: str) -> ToolSpec | None:
        """The tool with that name or alias, in any letter case."""
        folded = name.strip().casefold()
        return self._tools.get(folded) or self._tools.get(self._aliases.get(folded, ""))

    def require(self, name: str) -> ToolSpec:
        if spec := self.find(name):
            return spec
        unknown = f"There is no tool {quote(name)}.{did_you_mean(name, [tool.name for tool in self])}"
        raise StepError(" ".join([unknown, *self.faults()]))

    def faults(self) -> list[str]:
        """A sentence for each file or server that could not be loaded, and so may hold a tool that is missing."""
        return []

    def secrets_in(self, value: Json) -> list[HeldSecret]:
        """Where the value holds a secret of the workspace."""
        return []

    def __contains__(self, name: str) -> bool:
        return self.find(name) is not None

    def __iter__(self) -> Iterator[ToolSpec]:
        return (tool for tool in self._tools.values() if tool.is_listed)

    def sourced(self, tool: str, output: Json) -> Json:
        """A tool's output as references and conditions get it: `Sourced` if it is a reply."""
        spec = self.find(tool)
        return Sourced(output, "model") if spec and spec.gives_replies else output

    def fillable(self, tool: str, args: Json) -> Json:
        """The part of a step's `args` in which references count."""
        spec = self.find(tool)
        if spec is None or not spec.unfilled:
            return args
        return [value for name, value in spec.name_arguments(args).items() if name not in spec.unfilled]
