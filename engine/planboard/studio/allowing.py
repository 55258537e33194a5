"""The person's answer when a plan from outside asks to send."""

from ..plan.exposure import ExposureView
from .state import Handler, Part, Studio


def _allow(studio: Studio, shown: ExposureView) -> None:
    studio.consent.allow(studio.document, shown)


INTENTIONS: dict[str, Handler] = {"allow": _allow}
PARTS: dict[str, Part] = {}
