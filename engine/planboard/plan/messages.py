"""Reading a message from outside, whose shape may be that of the function that handles it."""

import inspect
from collections.abc import Callable
from functools import cache
from typing import Any, NotRequired, TypeVar, get_type_hints

from pydantic import TypeAdapter, ValidationError, with_config
from typing_extensions import TypedDict

from .errors import InputError
from .values import Json, quote

_Shape = TypeVar("_Shape")


@cache
def fields_of(handler: Callable[..., object]) -> type[dict[str, Any]]:
    """A TypedDict of the parameters after the first. Those that have a default may be left out, and no other put in."""
    hints = get_type_hints(handler, include_extras=True)
    _, *parameters = inspect.signature(handler).parameters.values()
    fields = {
        each.name: hints.get(each.name, Json) if each.default is each.empty else NotRequired[hints.get(each.name, Json)]
        for each in parameters
        if each.kind is not each.VAR_KEYWORD
    }
    return with_config(extra="forbid")(TypedDict("Fields", fields))  # type: ignore[operator,no-any-return]


def read_message(shape: type[_Shape], given: Json, subject: str) -> _Shape:
    """Raises InputError, which names the first field at fault."""
    try:
        read: _Shape = _adapter(shape).validate_python(given)  # type: ignore[arg-type]
    except ValidationError as error:
        first, *others = error.errors()
        place = f" at {quote(first['loc'][0])}" if first["loc"] else ""
        # Each member of a union has its own complaint, and any one of them alone would mislead.
        reason = "" if others and others[0]["loc"][:1] == first["loc"][:1] else f": {first['msg']}"
        raise InputError(f"{subject} is malformed{place}{reason}.") from error
    return read


@cache
def _adapter(shape: type) -> TypeAdapter[Any]:
    """Made at first use, so that start-up pays for none."""
    return TypeAdapter(shape)
