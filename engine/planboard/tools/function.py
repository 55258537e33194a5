"""A Python function as a tool: its spec from its signature and docstring, and its arguments from JSON."""

import copy
import inspect
import re
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import PydanticUserError, TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python

from ..plan.errors import StepError
from ..plan.files import is_file
from ..plan.signature import Parameter, ToolSpec
from ..plan.values import Json, as_text, json_or_text, quote
from .context import CallContext
from .traits import Others, Traits

IDEMPOTENCY_KEY = "idempotency_key"
_SECTION = re.compile(r"^(?:Args|Arguments|Parameters|Returns|Raises|Examples?):\s*$|^:(?:param|return)", re.MULTILINE)
_DOCUMENTED = re.compile(r"^(?:( +)|:param )(\w+)(?: \(.*?\))?: *(.+(?:\n(?(1)\1) +\S.*)*)", re.MULTILINE)


@dataclass(frozen=True)
class Tool:
    spec: ToolSpec
    run: Callable[[dict[str, Json], CallContext], Awaitable[object]]
    is_remote: bool = False
    """Whether it runs where it cannot open this machine's files."""


@dataclass
class Loaded:
    tools: list[Tool] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)
    """The file of each tool, by the tool's name in folded case."""


class Function:
    """A built-in's keyword-only parameters, and a workspace function's `idempotency_key`, are hidden from plans."""

    def __init__(self, name: str, function: Callable[..., Any], origin: Literal["built-in", "workspace"]) -> None:
        self.function = function
        self._signature = inspect.signature(function)
        self._adapters: dict[str, TypeAdapter[Any]] = {}
        self.hidden: dict[str, Any] = {}
        """The annotation of each hidden parameter."""
        traits = getattr(function, "traits", None) or Traits()
        summary, described = read_docstring(inspect.getdoc(function) or "")
        parameters, takes_others = [], False
        for each in self._signature.parameters.values():
            annotation = _annotation(each, function)
            if each.kind is each.VAR_KEYWORD or annotation == Others:
                takes_others = True
            elif each.name == IDEMPOTENCY_KEY or (origin == "built-in" and each.kind is each.KEYWORD_ONLY):
                self.hidden[each.name] = annotation
            else:
                parameters.append(self._describe(each, annotation, described.get(each.name, ""), traits))
        self.spec = ToolSpec(
            name,
            summary,
            tuple(parameters),
            traits.aliases,
            takes_others,
            origin,
            traits.reaches,
            traits.owns_steps,
            traits.is_listed,
        )

    def _describe(self, each: inspect.Parameter, annotation: Any, description: str, traits: Traits) -> Parameter:
        many = each.kind is each.VAR_POSITIONAL
        schema: dict[str, Json] = {}
        with suppress(PydanticUserError):  # a type that JSON cannot spell takes any value
            adapter: TypeAdapter[Any] = TypeAdapter(list[annotation] if many else annotation)
            schema = adapter.json_schema()
            self._adapters[each.name] = adapter
        optional = each.default is not each.empty
        return Parameter(
            each.name,
            required=not optional and not many,
            default=to_jsonable_python(each.default, fallback=str, inf_nan_mode="null") if optional else None,
            description=description or schema.get("description", ""),
            schema=without_null(schema),
            filled=each.name not in traits.verbatim,
            render=traits.render.get(each.name),
        )

    def bind(self, args: dict[str, Json], hidden: dict[str, Any]) -> Callable[[], Any]:
        """The call, with each argument made into its annotated type."""
        # A copy, as the function may change what is another step's evidence.
        others = copy.deepcopy(args)
        given = dict(hidden)
        for parameter in self.spec.parameters:
            if (value := others.pop(parameter.name, None)) is not None or parameter.required:
                given[parameter.name] = self._coerce(parameter.name, value)
        for each in self._signature.parameters.values():
            if each.kind is each.VAR_KEYWORD or each.annotation == Others:
                given[each.name] = others
        (call := inspect.BoundArguments(self._signature, OrderedDict(given))).apply_defaults()
        return lambda: self.function(*call.args, **call.kwargs)

    def _coerce(self, name: str, value: Json) -> Any:
        if name not in self._adapters:
            return value
        if is_file(value) and self.spec.parameter(name).kinds == {"string"} and self.spec.reaches != "model":
            raise StepError(
                f'{self.spec.name} takes text as "{name}", but is given the file {quote(value["name"])}. '
                "Give it the output of a read step."
            )
        reasons = []
        for reading in readings(value):
            try:
                return self._adapters[name].validate_python(reading)
            except ValidationError as error:
                first = error.errors()[0]
                inside = "".join(f"{part}: " for part in first["loc"] if "[" not in str(part))
                reasons.append(inside + first["msg"].removeprefix("Value error, ").replace("Input should", "it should"))
        reason = reasons[0].split(", unable to")[0]
        raise StepError(f'{self.spec.name} cannot take {quote(value)} as "{name}": {reason}.')


def readings(value: Json) -> list[Json]:
    """The value, then what it may stand for: text may spell JSON, and anything but null can be written as text."""
    with suppress(TypeError):  # it holds a file's bytes
        if value is not None:
            return [value, json_or_text(value) if isinstance(value, str) else as_text(value)]
    return [value]


def read_docstring(text: str) -> tuple[str, dict[str, str]]:
    """What the function does, and what each parameter is, from an `Args:` section or `:param` lines."""
    section = _SECTION.search(text)
    cut = section.start() if section else len(text)
    described = {name: " ".join(words.split()) for _, name, words in _DOCUMENTED.findall(text[cut:])}
    return "\n\n".join(" ".join(part.split()) for part in text[:cut].strip().split("\n\n")), described


def without_null(schema: dict[str, Json]) -> dict[str, Json]:
    """The schema of `X | None` as that of `X`, from which a form field can be made."""
    kinds = [each for each in schema.get("anyOf", ()) if each != {"type": "null"}]
    rest = {key: value for key, value in schema.items() if key != "anyOf"}
    return {**rest, **kinds[0]} if len(kinds) == 1 and isinstance(kinds[0], dict) else schema


def _annotation(parameter: inspect.Parameter, function: Callable[..., Any]) -> Any:
    annotation = parameter.annotation
    if isinstance(annotation, str):
        try:
            return eval(annotation, inspect.unwrap(function).__globals__)  # as typing.get_type_hints does
        except Exception:
            return Any  # such as a name imported only for type checkers
    return Any if annotation is parameter.empty else annotation
