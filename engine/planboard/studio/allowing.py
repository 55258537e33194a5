"""The person's answer when a plan from outside asks to send."""

from ..plan.values import Json
from .state import Handler, Part, Studio


def _allow(studio: Studio, shown: dict[str, Json]) -> None:
    studio.consent.allow(studio.document, shown)


INTENTIONS: dict[str, Handler] = {"allow": _allow}
PARTS: dict[str, Part] = {}
