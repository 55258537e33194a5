"""The breakpoints and pins of what the Studio has open."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from ..plan.errors import StorageError
from ..plan.model import Document, Plan
from ..plan.values import Json, identical
from ..run.model.events import Breakpoint
from ..run.model.paths import renamed_name, segments, stands_for
from ..run.model.pins import typed_pins
from ..run.model.records import Run
from ..store.debug_setup import DebugSetup, Pin, changing_setup, read_setup
from ..store.files import stamp_of
from .inner_files import InnerFiles
from .renames import renamed_steps


class DebugState:
    """Breakpoints and pins. A plan file's are stored, and those of a run's own copy last while it is open."""

    def __init__(self, inner: InnerFiles, setup: DebugSetup) -> None:
        self._inner = inner
        self.setup = setup
        self.changes = 0
        self._file: Path | None = None
        self._stamp: object = None
        self._document: Document = {}

    def follow(self, file: Path, document: Document) -> None:
        """Take up what another tab has set, and a step's new id, however it was given: by form, text or undo."""
        self._file = file
        if (stamp := stamp_of(file)) != self._stamp:
            self.setup, self._stamp = read_setup(file), stamp
            self.changes += 1
        if document is not self._document:
            for old, new in renamed_steps(self._document, document).items():
                if self.setup.names(old):
                    with suppress(StorageError), self.changing() as setup:
                        setup.rename(new, partial(renamed_name, renames={old: new}))
            self._document = document

    @contextmanager
    def changing(self) -> Iterator[DebugSetup]:
        if self._file is None:
            yield self.setup
        else:
            with changing_setup(self._file) as setup:
                yield setup
            self.setup = setup
        self.changes += 1

    def breakpoints(self, plan: Plan) -> list[Breakpoint]:
        return [
            Breakpoint(step=each.step, at=each.at, when=each.when)
            for each in self.setup.breakpoints
            if not self._inner.stop_refusal(plan, each.step)
        ]

    def controls(self, plan: Plan) -> dict[str, Json]:
        """What makes a run stop, as options of `Runner.start`."""
        return {"breakpoints": self.breakpoints(plan), "pause_on_failure": self.setup.pause_on_failure}

    def pins(self, plan: Plan) -> list[Pin]:
        named = [pin for pin in self.setup.pins if not self._inner.refusal(plan, pin.step)]
        return [pin for pin in named if not (step := self._inner.step_named(plan, pin.step)) or step.tool == pin.tool]

    def pinned(self, plan: Plan) -> dict[str, Json]:
        return {pin.key: pin.value for pin in self.pins(plan)}

    def pinned_items(self, plan: Plan) -> dict[str, list[Json]]:
        return {pin.key: pin.items for pin in self.pins(plan)}

    def repinned(self, plan: Plan, run: Run) -> set[str]:
        """The plan's steps whose pins, or whose children's, have been set, changed or taken off since the run."""
        now, then = self.pinned(plan), run.setup["pins"]

        def is_news(name: str) -> bool:
            if name in then and name not in typed_pins(run.setup):
                return not identical(now[name], then[name])
            met = [each for frame, each in run.walk() if stands_for(name, frame.key(each))]
            return not (met and all(each["produced"] and identical(each["output"], now[name]) for each in met))

        taken_off = [name for name in own_pins(run) if name not in now] if self._file else []
        return {segments(name)[0].id for name in (*filter(is_news, now), *taken_off)} & plan.by_id.keys()


def own_pins(run: Run) -> list[str]:
    """The names of the pins that the Studio gave the run."""
    setup = run.setup
    pinned = [name for name in setup["pins"] if setup["pin_marks"].get(name, "pinned") == "pinned"]
    return pinned if setup["origin"] == "app" else []
