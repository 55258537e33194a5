"""Which plan a page showed when a person acted on it. An epoch ends when the plan is replaced from disk."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from ..plan.model import Document, named_steps

Epoch: TypeAlias = int | str | None
"""By number, or by the plan's text if the page had it from an earlier server."""

_NAMED_STEPS = 3


@dataclass
class Past:
    """The plan as a page still shows it, with the edits that the page has made to it since."""

    base: str
    text: str
    document: Document


class Epochs:
    def __init__(self, past_of: Callable[[str], Past | None]) -> None:
        """`past_of` gives None for the present text."""
        self._past_of = past_of
        self._ended: list[Past] = []
        self._by_text: dict[str, Past | int] = {}
        """A text is placed once, or a page's second edit after a restart would seem to be behind its first."""

    @property
    def present(self) -> int:
        return len(self._ended)

    def end(self, past: Past) -> None:
        self._ended.append(past)

    def past(self, epoch: Epoch) -> Past | None:
        """None for the present epoch."""
        if isinstance(epoch, str) and epoch not in self._by_text:
            self._by_text[epoch] = self._past_of(epoch) or self.present
        placed = self._by_text[epoch] if isinstance(epoch, str) else epoch
        if isinstance(placed, int):
            return self._ended[placed] if 0 <= placed < self.present else None
        return placed


def news_of(before: Document, after: Document, author: str | None) -> str:
    """What to tell a person whose plan was changed elsewhere."""
    old, new = ({name: step | {"steps": None} for name, step in named_steps(each).items()} for each in (before, after))
    groups = {
        "Deleted": [each for each in old if each not in new],
        "Changed": [each for each in old if each in new and old[each] != new[each]],
        "Added": [each for each in new if each not in old],
    }
    opening = f"{author} changed this plan." if author else "This plan was changed in another tab or program."
    return " ".join([opening, *(f"{verb}: {_listed(ids)}." for verb, ids in groups.items() if ids)])


def _listed(ids: list[str]) -> str:
    named, rest = ", ".join(f"#{each}" for each in ids[:_NAMED_STEPS]), len(ids) - _NAMED_STEPS
    return f"{named} and {rest} more" if rest > 0 else named
