"""What the inspector lists for a step that offers tools to a model."""

from typing import Literal

from typing_extensions import TypedDict

from ..plan.offered import PLAN, offer_refusal
from .state import Handler, Part, Studio


class Offerable(TypedDict):
    name: str
    """As `tools` lists it."""
    aliases: tuple[str, ...]
    description: str
    origin: Literal["built-in", "workspace", "mcp", "plan"]


def _offerable(studio: Studio) -> list[Offerable]:
    tools = [
        Offerable(name=each.name, aliases=each.aliases, description=each.description, origin=each.origin)
        for each in studio.catalog
        if not (offer_refusal(each) or each.is_built_in("solve"))
    ]
    plans = (name for name in studio.store.names() if name != studio.name)
    return tools + [Offerable(name=PLAN + name, aliases=(), description="", origin="plan") for name in plans]


INTENTIONS: dict[str, Handler] = {"offerable": _offerable}
PARTS: dict[str, Part] = {}
