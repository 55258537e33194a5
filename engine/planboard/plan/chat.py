"""What makes a plan a conversation. An export holds this module too."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Final

from .values import Json

HISTORY: Final = "history"
USUAL_TURNS = 20
USUAL_CHARACTERS = 40_000
NO_VALUE_YET: Final = ""
"""What a kept name that is no input starts with. It is read as a step that is not done is."""


@dataclass(frozen=True)
class Chat:
    input: str
    """The input that takes each message."""
    keep: tuple[str, ...] = ()
    turns: int = USUAL_TURNS
    """The most turns that `#history` holds."""
    characters: int = USUAL_CHARACTERS
    supplied: tuple[str, ...] = ()
    """The inputs that the plan has without declaring them: `history`, and kept names."""

    def first_values(self) -> dict[str, Json]:
        return {name: [] if name == HISTORY else NO_VALUE_YET for name in self.supplied}

    def lacks(self, name: str, value: Json) -> bool:
        """Whether this is a kept name that no turn has saved yet."""
        return name in self.supplied and value == NO_VALUE_YET


def telling_inputs(document: dict[str, Json], inputs: dict[str, Json]) -> dict[str, Json]:
    """The inputs by which a person knows one run from another. A conversation's history is none of them."""
    return without(inputs, [HISTORY]) if document.get("chat") else inputs


def without(inputs: dict[str, Json], names: Iterable[str]) -> dict[str, Json]:
    left_out = set(names)
    return {name: value for name, value in inputs.items() if name not in left_out}
