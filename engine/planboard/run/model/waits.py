"""The calls of a run that wait for a person."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import blake2b

from ...plan.values import Json
from ...runtime.attempts import Wait
from .paths import exact_name, split, stands_for
from .records import Place, Run, item_number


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
    def place(self) -> Place:
        return self.prefix + self.step, self.lap, self.item

    @property
    def within(self) -> str:
        """The prefix without laps, unless several wait."""
        return self.prefix if self.shares_label or "@" not in self.prefix else re.sub(r"@\d+", "", self.prefix)

    @property
    def label(self) -> str:
        if self.shares_label:
            return exact_name((self.prefix + self.step, self.lap))
        return f"{self.within}{self.step}.{self.item}" if self.item else f"{self.within}{self.step}"

    @cached_property
    def as_json(self) -> dict[str, Json]:
        """As the server tells of it. Its id fits in a URL, and no other run has it."""
        digest = blake2b(f"{self.run} {self.wait['id']}".encode(), digest_size=8).hexdigest()
        asked = {name: self.wait.get(name) for name in ("kind", "args", "question", "choices")}
        return {"id": digest, "step": self.label, **asked, "again": self.wait.get("again", False)}

    def has_name(self, name: str) -> bool:
        """A name may end in the wait's own item, and may leave out any lap or item."""
        return stands_for(name.removesuffix(f".{self.item}"), (self.prefix + self.step, self.lap))


def open_waits(run: Run) -> list[OpenWait]:
    """A step's items come in the list's order, whichever began to wait first."""
    found = []
    for frame, record in run.walk() if run.waits_at else ():
        waits = {item: wait for item, call in record["calls"].items() if (wait := call.get("wait"))}
        for item in sorted(waits, key=item_number):
            found.append(OpenWait(run.id, frame.name, record["id"], record["lap"], item, waits[item], frame.prefix))
    labels = Counter(each.label for each in found)
    return [replace(each, shares_label=True) if labels[each.label] > 1 else each for each in found]


def find_wait(run: Run, wait_id: str) -> OpenWait | None:
    """It looks at no other wait, so its label has no lap."""
    for (path, lap, item), wait in (each for each in run.waits_at.items() if each[1]["id"] == wait_id):
        prefix, step = split(path)
        if frame := run.frame(prefix):
            return OpenWait(run.id, frame.name, step, lap, item, wait, prefix)
    return None
