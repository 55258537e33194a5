"""A plan's breakpoints and pins. They lie beside its versions, never in its file."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal

from ..plan.values import Json
from .files import storage_errors, write_atomically


@dataclass
class Stop:
    """A breakpoint. `when` is None for one that always stops."""

    step: str
    at: Literal["before", "after"]
    when: Json = None


@dataclass
class Pin:
    step: str
    """A step's id, or a child's name, which may hold the laps and items of its parents."""
    lap: int | None
    """None for every lap."""
    tool: str
    """The tool that the value stands in for. A later step that takes the same id is not pinned by it."""
    value: Json
    items: list[Json] = field(default_factory=list)
    """What tells apart the items and tasks that its key holds, as they were when it was pinned."""

    @property
    def key(self) -> str:
        return self.step if self.lap is None else f"{self.step}@{self.lap}"


@dataclass
class DebugSetup:
    """A plan's breakpoints and pins. Those of a deleted step are kept, so that an undo brings them back."""

    breakpoints: list[Stop] = field(default_factory=list)
    pins: list[Pin] = field(default_factory=list)
    pause_on_failure: bool = True
    holder: str = ""
    """Under this name the store of files keeps those of the pins, whatever becomes of their runs."""

    def names(self, name: str) -> bool:
        return any(_is_within(each.step, name) for each in self._entries)

    def rename(self, name: str, renamed: Callable[[str], str]) -> None:
        """The entries of the step that is now called `name`, and of its children, replace any under that name."""
        self.breakpoints = [each for each in self.breakpoints if not _is_within(each.step, name)]
        self.pins = [each for each in self.pins if not _is_within(each.step, name)]
        for each in self._entries:
            each.step = renamed(each.step)

    @property
    def _entries(self) -> list[Stop | Pin]:
        return [*self.breakpoints, *self.pins]


def _is_within(entry: str, name: str) -> bool:
    return f"{re.sub('[@.][0-9]+', '', entry)}/".startswith(f"{name}/")


def read_setup(file: Path) -> DebugSetup:
    try:
        stored = json.loads(file.read_bytes())
        return DebugSetup(
            [Stop(**each) for each in stored["breakpoints"]],
            [Pin(**each) for each in stored["pins"]],
            stored["pause_on_failure"],
            stored.get("holder", ""),
        )
    except (OSError, ValueError, TypeError, KeyError):
        return DebugSetup()  # a damaged file must not keep the plan from opening


@contextmanager
def changing_setup(file: Path) -> Iterator[DebugSetup]:
    """Read afresh, so that what another tab has set is kept."""
    setup = read_setup(file)
    yield setup
    with storage_errors("Breakpoints and pins cannot be saved"):
        write_atomically(file, json.dumps(asdict(setup)).encode())
