"""One run of all the cases, as a folder that any process can read while another writes it.

`setup.json` is written first. `outcomes.jsonl` gains a line as each case ends. `used.json` and `end.json` follow.
Whoever runs the batch holds `lock`, and stops once a file `stop` appears.
"""

import json
import threading
import time
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from filelock import FileLock, Timeout

from ..plan.errors import StorageError
from ..plan.model import Document, Plan
from ..plan.read import read_plan
from ..plan.signature import Catalog
from ..plan.structure import Structure
from ..plan.values import Json
from ..run.core.changes import is_same_plan
from ..tools.context import Usage, total_usage
from .coverage import Coverage, cover
from .graph_ways import WayOut
from .outcome import CaseOutcome, Visit
from .used import Used
from .variants import Variant

BatchStatus: TypeAlias = Literal["running", "stopping", "done", "stopped", "interrupted"]

SETUP, OUTCOMES, END, LOCK, STOP = "setup.json", "outcomes.jsonl", "end.json", "lock", "stop"
USED = "used.json"
ID_FORMAT = "%Y%m%d-%H%M%S-%f"
"""Its start in UTC, so that ids sort by time."""


class Tally(NamedTuple):
    total: int
    passed: int
    failed: int

    @property
    def not_run(self) -> int:
        return self.total - self.passed - self.failed


class Batch:
    """One batch's folder. It reads only the outcomes that are new, so keep the object while you follow the batch."""

    def __init__(self, folder: Path, over: threading.Event | None = None) -> None:
        """`over` is set as it ends, if this process runs it."""
        self.folder = folder
        self._over = over
        self.id = folder.name
        self._outcomes: dict[int, CaseOutcome] = {}
        self._read_to = 0
        self._reading = threading.Lock()

    @property
    def started(self) -> float:
        return datetime.strptime(self.id, ID_FORMAT).replace(tzinfo=UTC).timestamp()

    @property
    def document(self) -> Document:
        """The plan as it was run."""
        document: Document = self._setup["plan"]
        return document

    @cached_property
    def plan(self) -> Plan:
        return read_plan(self.document)[0]

    @property
    def name(self) -> str:
        return str(self._setup["name"])

    @property
    def variant(self) -> Variant:
        return Variant(**self._setup.get("variant", {}))

    @property
    def beside(self) -> str | None:
        """For the second of two batches that run side by side, the id of the first."""
        first: str | None = self._setup.get("beside")
        return first

    @property
    def case_names(self) -> list[str]:
        names: list[str] = self._setup["cases"]
        return names

    @property
    def status(self) -> BatchStatus:
        if not self._end and self._is_held():
            return "stopping" if (self.folder / STOP).exists() else "running"
        status: BatchStatus = self._end.get("status", "interrupted")  # it may have ended since the first look
        return status

    @property
    def is_active(self) -> bool:
        return self.status in ("running", "stopping")

    @property
    def error(self) -> str | None:
        """Why it was interrupted."""
        return self._end.get("error", "Its process ended before it did.") if self.status == "interrupted" else None

    @property
    def seconds(self) -> float | None:
        """From its start to its end, or to now."""
        ended = time.time() if self.is_active else self._end.get("ended")
        return None if ended is None else ended - self._end.get("began", self.started)

    @property
    def case_seconds(self) -> float:
        """The sum over its cases, however many ran at once."""
        return sum(outcome.seconds or 0 for outcome in self.outcomes)

    @property
    def outcomes(self) -> list[CaseOutcome]:
        """Those so far, in the order of the cases."""
        with self._reading:
            new = self._bytes(OUTCOMES, self._read_to)
            new = new[: new.rfind(b"\n") + 1]
            for fields in map(self._parse, new.splitlines()):
                fields["ways"] = [WayOut(*way) for way in fields.get("ways", ())]
                outcome = CaseOutcome(**{**fields, "trail": [Visit(*visit) for visit in fields["trail"]]})
                self._outcomes[outcome.index] = outcome
            self._read_to += len(new)
            return [self._outcomes[index] for index in sorted(self._outcomes)]

    @property
    def tally(self) -> Tally:
        if kept := self._end.get("tally"):
            return Tally(*kept)
        statuses = [outcome.status for outcome in self.outcomes]
        return Tally(len(self.case_names), statuses.count("passed"), statuses.count("failed"))

    @property
    def usage(self) -> Usage | None:
        return total_usage([outcome.usage for outcome in self.outcomes if outcome.usage])

    @property
    def coverage(self) -> Coverage:
        return cover(self.plan, self.outcomes)

    @property
    def used(self) -> Used:
        """Nothing until it has ended."""
        return Used(**self._parse(self._bytes(USED) or b"{}"))

    def ran(self, document: Document, catalog: Catalog) -> bool:
        """Whether that plan means the same as the one that was run."""
        return is_same_plan(Structure(self.plan, catalog), Structure.of(document, catalog))

    def stop(self) -> None:
        """Start no more cases, and stop those that are running."""
        try:
            (self.folder / STOP).touch()
        except OSError as error:
            raise StorageError(f"The batch cannot be stopped: {error.strerror}.") from error

    def settles(self, within: float) -> bool:
        """Whether it has ended, after at most that many seconds."""
        if self._over:
            return self._over.wait(within)
        deadline = time.monotonic() + within
        while self.is_active:
            if time.monotonic() >= deadline:
                return False
            time.sleep(0.02)
        return True

    @cached_property
    def _setup(self) -> dict[str, Json]:
        return self._parse(self._bytes(SETUP))

    @property
    def _end(self) -> dict[str, Json]:
        return self._parse(self._bytes(END) or b"{}")

    def _is_held(self) -> bool:
        try:
            with FileLock(self.folder / LOCK, blocking=False):
                return False
        except Timeout:
            return True

    def _bytes(self, name: str, start: int = 0) -> bytes:
        try:
            with (self.folder / name).open("rb") as file:
                file.seek(start)
                return file.read()
        except FileNotFoundError:
            return b""
        except OSError as error:
            raise StorageError(f"The batch in {self.folder} cannot be read: {error.strerror}.") from error

    def _parse(self, data: bytes) -> dict[str, Json]:
        try:
            return dict(json.loads(data))
        except (ValueError, TypeError) as error:
            raise StorageError(f"The batch in {self.folder} is damaged. Delete that folder.") from error
