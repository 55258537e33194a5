"""What all the steps of a running run share."""

from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field
from typing import Any, Generic, Protocol, TypeVar

from ...plan.structure import Structure
from ...tools.context import Stream
from ...tools.files import Files
from ...tools.toolbox import Toolbox
from ..model.events import InnerPlan
from ..model.paths import Key
from ..model.records import Run
from .recorder import Recorder
from .saves import Saves

T = TypeVar("T")


@dataclass(eq=False)
class Job(Generic[T]):
    """Work that the core asks for, and the driver has done."""

    work: Callable[[], Coroutine[Any, Any, T]]
    then: Callable[[T | None], None]
    """Is called once the work has really ended. It gets None if the job was cancelled."""
    has_effects: bool
    """If so, the events before it are stored before it starts, and those of its ending at once."""
    is_instant: bool = False
    """Whether its work is brief and waits for nothing. It is then done on the run's own thread."""
    is_cancelled: bool = False


class PlanSource(Protocol):
    def open(self, file: str) -> tuple[str, InnerPlan]:
        """The id and text of a plan in `plans/`, as it was when first asked for. Raises InputError."""

    def structure(self, plan_id: str, inner: InnerPlan) -> Structure: ...


@dataclass
class RunContext:
    recorder: Recorder
    toolbox: Toolbox
    plans: PlanSource
    original_of: Callable[[Run], Run | None]
    """Reads the run that a run is a fork of."""
    files: Files
    jobs: list[Job[Any]] = field(default_factory=list)
    """Those that the driver has yet to start."""
    cancelled: list[Job[Any]] = field(default_factory=list)
    """Those that the driver has yet to cancel."""
    due: dict[Callable[[], None], None] = field(default_factory=dict)
    """Calls to make, once each, when the present one has returned. So a long chain of steps does not recurse."""
    streams: dict[str, Stream] = field(default_factory=dict)
    """Each step's reply so far, by path. The tools' loop writes it."""
    on_stream: Callable[[], None] = lambda: None
    open_waits: set[tuple[Key, str]] = field(default_factory=set)
    """The calls that wait for a person."""
    saves: Saves = field(default_factory=Saves)
    child_steps: int = 0
    """How many steps the inner plans have that were opened."""

    @property
    def run(self) -> Run:
        return self.recorder.run

    def start(
        self,
        work: Callable[[], Coroutine[Any, Any, T]],
        then: Callable[[T | None], None],
        *,
        has_effects: bool,
        is_instant: bool = False,
    ) -> Job[T]:
        self.jobs.append(job := Job(work, then, has_effects, is_instant))
        return job

    def cancel(self, job: Job[Any]) -> None:
        if not job.is_cancelled:
            job.is_cancelled = True
            self.cancelled.append(job)

    def stream(self, path: str, part: Stream) -> None:
        self.streams[path] = self.streams.get(path, Stream()) | part
        self.on_stream()
