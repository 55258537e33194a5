"""The tools that a model may choose from, under names that every provider takes."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from ...plan.errors import InputError, StepError
from ...plan.offered import approved, offer_refusal, offered, own_name, plan_named
from ...plan.signature import Catalog, Parameter, ToolSpec
from ...plan.values import Json, quote

_LONGEST_NAME = 60
"""Providers take 64 characters, and a number may be added."""
_TYPES = {str: "string", bool: "boolean", int: "number", float: "number", list: "array", dict: "object"}


@dataclass(frozen=True)
class Offered:
    name: str
    """As `tools` lists it: `search`, `files.read` or `plan:refund`."""
    spec: ToolSpec
    """For a plan, its inputs are the parameters."""
    needs_approval: bool
    called: str
    """Its name for the model: letters, digits and `_`."""

    def step(self, args: dict[str, Json]) -> dict[str, Json]:
        """The keys of a step that calls it."""
        file = plan_named(self.name)
        keys = {"tool": "plan", "args": {**args, "file": file}} if file else {"tool": self.name, "args": args}
        return keys | ({"approve": True} if self.needs_approval else {})

    @cached_property
    def parameters(self) -> dict[str, str]:
        """Each parameter's name for the model, by its own."""
        return _safe_names((each.name for each in self.spec.parameters), "argument")

    def definition(self) -> dict[str, Json]:
        """As OpenAI's protocol has it."""
        properties: dict[str, Json] = {}
        defined: dict[str, Json] = {}
        for each in self.spec.parameters:
            schema, called = _with_items(each.schema), self.parameters[each.name]
            defined |= schema.pop("$defs", {})  # its references start from the top
            about = {"description": _about(each.name, called, each.description), "default": each.default}
            properties[called] = schema | {key: value for key, value in about.items() if value not in (None, "")}
        required = [self.parameters[each.name] for each in self.spec.parameters if each.required]
        parameters = {"type": "object", "properties": properties}
        parameters |= {key: value for key, value in {"required": required, "$defs": defined}.items() if value}
        description = _about(self.name, self.called, self.spec.description) or self.name
        return {
            "type": "function",
            "function": {"name": self.called, "description": description, "parameters": parameters},
        }


class Offer:
    """Made from a step's `tools` and `approve`. Raises StepError."""

    def __init__(self, args: dict[str, Json], catalog: Catalog, plan_tool: Callable[[str], ToolSpec]) -> None:
        """`plan_tool` gives the plan of that name as a tool, or raises InputError."""
        wanted = offered(args, catalog)
        if not wanted:
            raise StepError('"tools" is empty. List the tools that the model may call.')
        for name in approved(args):
            if own_name(name, catalog) not in wanted:
                raise StepError(f'"approve" names {quote(name)}, which is not among "tools".')
        called = _safe_names(wanted, "tool")
        self._tools = {
            name: Offered(name, _spec(name, catalog, plan_tool), wanted[name], called[name]) for name in wanted
        }

    def __iter__(self) -> Iterator[Offered]:
        return iter(self._tools.values())

    def find(self, name: str) -> Offered | None:
        """By either of its names. Some models change the letter case, or put their own namespace first."""
        if name in self._tools:
            return self._tools[name]
        bare = re.sub(r"\A(?:functions\.|default_api[.:])", "", name.strip()).casefold()
        return next((each for each in self if bare in (each.called.casefold(), each.name.casefold())), None)


def plan_as_tool(name: str, description: str, inputs: Mapping[str, Json]) -> ToolSpec:
    """`inputs` has each default, or None. One named `file` is left out, since no `plan` step can give it."""
    parameters = (
        Parameter(key, default is None, default, schema={"type": _TYPES[type(default)]} if default is not None else {})
        for key, default in inputs.items()
        if key != "file"
    )
    return ToolSpec(name, description, tuple(parameters))


def _spec(name: str, catalog: Catalog, plan_tool: Callable[[str], ToolSpec]) -> ToolSpec:
    if (file := plan_named(name)) is not None:
        try:
            return plan_tool(file)
        except InputError as error:
            raise StepError(f"The plan {quote(file)} cannot run. {error}") from None
    if reason := offer_refusal(spec := catalog.require(name)):
        raise StepError(reason)
    return spec


def _safe_names(names: Iterable[str], fallback: str) -> dict[str, str]:
    """A name that needs no change keeps it, whatever the others become."""
    safe = {name: name if re.fullmatch(r"[A-Za-z_]\w{0,63}", name, re.ASCII) else "" for name in names}
    for name in (name for name, kept in safe.items() if not kept):
        stem = "_".join(re.findall("[A-Za-z0-9]+", name))
        stem = (stem if stem[:1].isalpha() else f"{fallback}_{stem}").rstrip("_")[:_LONGEST_NAME]
        taken = {each.casefold() for each in safe.values()}
        tries = (stem, *(f"{stem}_{number}" for number in range(2, len(safe) + 2)))
        safe[name] = next(each for each in tries if each.casefold() not in taken)
    return safe


def _about(name: str, called: str, description: str) -> str:
    """A name in another script is lost in its safe form, so the description tells it."""
    return description if name.isascii() or name == called else f"{name}: {description}".removesuffix(": ")


def _with_items(schema: Json) -> Json:
    """A copy in which each array says what it holds. OpenAI and Gemini refuse one that does not."""
    if isinstance(schema, list):
        return list(map(_with_items, schema))
    if not isinstance(schema, dict):
        return schema
    data = ("default", "const", "enum", "examples")
    copy = {key: each if key in data else _with_items(each) for key, each in schema.items()}
    return {"items": {}, **copy} if copy.get("type") == "array" else copy
