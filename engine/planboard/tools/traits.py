"""What a built-in tool's signature can say beyond its parameters."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, TypeAlias, TypeVar

from pydantic import BeforeValidator, WithJsonSchema

from ..plan.references import Render
from ..plan.signature import ChosenRender
from ..plan.spelling import as_choices
from ..plan.values import Json

F = TypeVar("F", bound=Callable[..., Any])

Others: TypeAlias = Annotated[dict[str, Json], "others"]
"""A keyword-only parameter of this type gets the arguments of any other name. With `**`, some names would clash."""


Choices: TypeAlias = Annotated[
    list[Json], BeforeValidator(as_choices), WithJsonSchema({"type": "array", "items": {"type": "string"}})
]
"""A list, which may be typed as text with commas."""


@dataclass(frozen=True)
class Traits:
    """A decorator that notes a built-in tool's traits, and leaves the function as it is."""

    aliases: tuple[str, ...] = ()
    reaches: Literal["model", "search", "network", "person", "plan"] | None = None
    verbatim: tuple[str, ...] = ()
    """The parameters in which `#` is never a reference."""
    render: Mapping[str, Render | ChosenRender] = field(default_factory=dict)
    """By parameter, how referenced values enter its text."""
    owns_steps: bool = False
    is_listed: bool = True

    def __call__(self, function: F) -> F:
        vars(function)["traits"] = self
        return function
