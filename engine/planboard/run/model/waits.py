"""The calls of a run that wait for a person."""

import re
from collections import Counter
from dataclasses import dataclass, replace

from ...runtime.attempts import Wait
from .paths import exact_name, stands_for
from .records import Run, item_number


@dataclass(frozen=True)
class OpenWait:
    run: str
    plan: str
    """The name of the plan that the step is in."""
    step: str
    lap: int
    item: str
    """The index of a `for_each` item, or empty."""
    wait: Wait
    prefix: str = ""
    """What stands before `step` in its path."""
    shares_label: bool = False
    """Whether another lap waits too, as the tasks of a graph's Send can. Its label then has its lap."""

    @property
    def within(self) -> str:
        """The prefix without laps, unless several wait."""
        return self.prefix if self.shares_label else re.sub(r"@\d+", "", self.prefix)

    @property
    def label(self) -> str:
        if self.shares_label:
            return exact_name((self.prefix + self.step, self.lap))
        return f"{self.within}{self.step}.{self.item}" if self.item else f"{self.within}{self.step}"

    def has_name(self, name: str) -> bool:
        """A name may end in the wait's own item, and may leave out any lap or item."""
        return stands_for(name.removesuffix(f".{self.item}"), (self.prefix + self.step, self.lap))


def open_waits(run: Run) -> list[OpenWait]:
    """A step's items come in the list's order, whichever began to wait first."""
    found = []
    for frame, record in run.walk():
        waits = {item: wait for item, call in record["calls"].items() if (wait := call.get("wait"))}
        for item in sorted(waits, key=item_number):
            found.append(OpenWait(run.id, frame.name, record["id"], record["lap"], item, waits[item], frame.prefix))
    labels = Counter(each.label for each in found)
    return [replace(each, shares_label=True) if labels[each.label] > 1 else each for each in found]


def find_wait(run: Run, wait_id: str) -> OpenWait | None:
    return next((each for each in open_waits(run) if each.wait["id"] == wait_id), None)
