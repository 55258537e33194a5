"""A graph's input schema as a tool's parameters, and a step's arguments as the graph's input."""

import dataclasses
import re
import typing
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from langchain_core.messages import HumanMessage, convert_to_messages
from langgraph.channels import LastValue
from pydantic import BaseModel, ConfigDict, PydanticUserError, TypeAdapter, ValidationError
from typing_extensions import get_type_hints

from ...plan.errors import StepError
from ...plan.nodes import READ_FIRST, UNDECLARED
from ...plan.signature import Parameter
from ...plan.values import Json, json_or_text, quote
from ..function import readings, without_null
from .shape import Shape, function_of, source_of
from .views import is_plain, view

CONTEXT = "runtime_context"
"""The parameter that fills both `context` and `config["configurable"]`."""
WHOLE = "input"
"""The only parameter of a graph whose input has no fields."""
_TEXT = {"type": "string"}


@dataclasses.dataclass(frozen=True)
class _Field:
    parameter: Parameter
    adapter: TypeAdapter[Any] | None
    holds_messages: bool
    is_needed: bool
    """Whether the graph cannot start without it, so that blank text is passed on as that."""


class Inputs:
    def __init__(self, shape: Shape) -> None:
        graph = shape.graph
        builder = getattr(graph, "builder", None)
        self._context_schema = graph.context_schema
        keys = [key for key in builder.schemas[builder.input_schema] if key in graph.channels] if builder else []
        self._has_fields = builder is not None and keys != ["__root__"]
        schema, read = builder.input_schema if builder else None, _first_code(shape)
        self._optional = getattr(schema, "__optional_keys__", ())
        self._fields = {
            key: _field(schema, key, read if isinstance(graph.channels.get(key), LastValue) else "")
            for key in (keys if self._has_fields else [WHOLE])
        }

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        """The likeliest inputs come first, since a step may give its arguments by position."""
        fields = sorted(self._fields.values(), key=lambda each: (not each.is_needed, not each.holds_messages))
        names = ", ".join(_hints(self._context_schema)) if self._context_schema else ""
        about = f"The graph's runtime context{f' ({names})' if names else ''}, and its configurable values."
        context = Parameter(CONTEXT, description=about, schema={"type": "object", UNDECLARED: not names})
        listed = [each.parameter for each in fields]
        if fields and (fields[0].holds_messages or (len(fields) == 1 and listed[0].name not in self._optional)):
            listed[0] = dataclasses.replace(listed[0], schema=listed[0].schema | {READ_FIRST: True})
        return (*listed, context)

    def input_of(self, args: dict[str, Json]) -> Any:
        """What is null or blank is not given. Raises StepError."""
        given = {
            key: _typed(field, args[key])
            for key, field in self._fields.items()
            if key in args and ((field.is_needed and "string" in field.parameter.kinds) or args[key] not in (None, ""))
        }
        return given if self._has_fields else given.get(WHOLE, "")

    def context_of(self, args: dict[str, Json]) -> Any:
        given, schema = configurable(args), self._context_schema
        if schema is None:
            return given or None
        if not (dataclasses.is_dataclass(schema) or issubclass(schema, BaseModel)):
            return given
        try:
            return schema(**{key: value for key, value in given.items() if key in _hints(schema)})
        except (TypeError, ValidationError) as error:
            if given:
                raise StepError(f"{CONTEXT} does not fit {schema.__name__}: {' '.join(str(error).split())}") from None
            return None  # as under `invoke`, where a graph that never reads it needs none


def as_declared(schema: Any, key: str, value: Json) -> Any:
    """JSON as a value of the type that the state declares for the key. Raises StepError."""
    field = _field(schema, key, "")
    return _typed(field, value) if value is not None else None


def configurable(args: dict[str, Json]) -> dict[str, Json]:
    given = args.get(CONTEXT) or {}
    if not isinstance(given, dict):
        raise StepError(f"{CONTEXT} must be a mapping by name, and is {quote(given)}.")
    return given


def _first_code(shape: Shape) -> str:
    first = [step["args"] for step in shape.document["steps"] if step["args"]["is_first"]]
    own = [source_of(function_of(shape.graph.nodes[each["node"]].bound)) for each in first]
    return "\n".join([*own, *(router["source"] for each in first if not each["place"] for router in each["routers"])])


def _hints(schema: Any) -> dict[str, Any]:
    if isinstance(schema, type) and issubclass(schema, BaseModel):
        return {name: each.annotation for name, each in schema.model_fields.items()}
    with suppress(NameError, TypeError):
        return get_type_hints(schema)
    return dict.fromkeys(getattr(schema, "__annotations__", ()), Any)


def _field(schema: Any, key: str, first_code: str) -> _Field:
    annotation = _hints(schema).get(key, Any)
    required, default, description = _declared(schema, key)
    holds_messages = "Message" in repr(annotation) or (key == "messages" and annotation is not str)
    adapter, json_schema = None, {}
    if holds_messages:
        json_schema = {"anyOf": [_TEXT, {"type": "array"}], "format": "messages"}
        description = description or "A user's message, or a list of {role, content}."
    else:
        with suppress(PydanticUserError, NameError):  # a type that JSON cannot spell takes any value
            options = None if _has_config(annotation) else ConfigDict(arbitrary_types_allowed=True)
            adapter = TypeAdapter(annotation, config=options)
            json_schema = without_null(adapter.json_schema())
    is_needed = required or bool(re.search(rf"""\[["']{re.escape(key)}["']\](?!\s*=[^=])""", first_code))
    parameter = Parameter(key, required, view(default), description, view(json_schema) | {READ_FIRST: is_needed})
    return _Field(parameter, adapter, holds_messages, is_needed)


def _has_config(annotation: Any) -> bool:
    is_class = isinstance(annotation, type) and typing.get_origin(annotation) is None
    return is_class and (issubclass(annotation, BaseModel | Mapping) or dataclasses.is_dataclass(annotation))


def _declared(schema: Any, key: str) -> tuple[bool, Any, str]:
    """Whether it is required, its default and its description. LangGraph requires no key of a TypedDict."""
    if isinstance(schema, type) and issubclass(schema, BaseModel) and (info := schema.model_fields.get(key)):
        has_value = not info.is_required() and info.default_factory is None
        return info.is_required(), info.default if has_value else None, info.description or ""
    for each in dataclasses.fields(schema) if dataclasses.is_dataclass(schema) else ():
        if each.name == key:
            has_value = each.default is not dataclasses.MISSING
            required = not has_value and each.default_factory is dataclasses.MISSING
            return required, each.default if has_value else None, each.metadata.get("description", "")
    return False, None, ""


def _typed(field: _Field, value: Json) -> Any:
    if field.holds_messages:
        return _messages(value)
    if field.adapter is None:
        return value
    for reading in readings(value):
        with suppress(ValidationError, PydanticUserError):
            typed = field.adapter.validate_python(reading)
            # Validation drops the keys that a TypedDict does not list, and `invoke` would pass them on.
            return reading if isinstance(reading, dict | list) and is_plain(typed) else typed
    if isinstance(value, str) and "string" not in field.parameter.kinds:
        kinds = " or ".join(sorted(field.parameter.kinds))
        raise StepError(f'The graph cannot take {quote(value)} as "{field.parameter.name}": it should be {kinds}.')
    return value


def _messages(value: Json) -> list[Any]:
    listed = json_or_text(value) if isinstance(value, str) else value
    listed = listed if isinstance(listed, list) else [listed]
    try:
        if all(isinstance(each, dict | list) for each in listed) or not isinstance(value, str):
            return list(convert_to_messages(tuple(each) if isinstance(each, list) else each for each in listed))
    except (ValueError, KeyError, NotImplementedError):
        if not isinstance(value, str):
            raise StepError(f"{quote(value)} is not a list of messages, each with a role and content.") from None
    return [HumanMessage(value)]
