"""The graphs that a node runs as it would call a tool: those of `plan` steps, and of groups."""

import asyncio
import threading
import time
from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, TypeAlias

from langgraph.pregel import Pregel

from ....plan.errors import InputError, StepError
from ....plan.values import Json, quote
from ....runtime.attempts import Attempt, Tried
from ....tools.loop import submit
from ....tools.threads import on_thread
from .files import RUN_FILES, FolderFiles, using
from .progress import AROUND

Graphs: TypeAlias = Mapping[str, Pregel[Any, Any, Any, Any]]
"""By the name that `plan` steps give as `file`."""


class InnerGraphs:
    def __init__(self, graphs: Graphs) -> None:
        self._graphs = graphs

    async def result(self, files: FolderFiles, file: str, inputs: dict[str, Json]) -> Json:
        if file not in self._graphs:
            raise StepError(f"The plan {quote(file)} is not part of this graph.")
        try:
            return await _result_of(self._graphs[file], files, inputs)
        except InputError as error:
            raise StepError(f"The plan {quote(file)} cannot run. {error}") from error
        except StepError as error:
            raise StepError(f"The plan {quote(file)} failed. {error}") from error


async def _result_of(graph: Pregel[Any, Any, Any, Any], files: FolderFiles, inputs: dict[str, Json]) -> Json:
    """Once the outer step has timed out, no further inner step starts."""
    given_up = threading.Event()

    def run() -> Json:
        state: Json = {}
        with using(files):
            for state in graph.stream(inputs, stream_mode="values"):  # noqa: B007
                if given_up.is_set():
                    break
        return state.get("result")

    try:
        return await on_thread(run)
    finally:
        given_up.set()


@dataclass(frozen=True)
class GroupGraph:
    graph: Pregel[Any, Any, Any, Any]
    waits: bool = False
    """One of its steps waits for a person. It then runs as a subgraph of its node, for one item after another."""
    gives: str = ""
    """The tool whose reply it hands on."""

    def start(self, around: dict[str, Json], timeout: float | None) -> Future[Tried]:
        """`around` has the outer values that its steps read."""
        if not self.waits:
            return submit(self._attempt(RUN_FILES.get(), around, timeout))
        started, ended = time.time(), Future[Tried]()
        try:
            ended.set_result(_tried(started, output=self.graph.invoke({AROUND: around})["result"]))
        except StepError as error:
            ended.set_result(_tried(started, error=str(error)))
        return ended

    async def _attempt(self, files: FolderFiles, around: dict[str, Json], timeout: float | None) -> Tried:
        started = time.time()
        try:
            async with asyncio.timeout(timeout):
                return _tried(started, output=await _result_of(self.graph, files, {AROUND: around}))
        except StepError as error:
            return _tried(started, error=str(error))
        except TimeoutError:
            return _tried(started, error=f"It gave no answer within {timeout:g} s.")


def _tried(started: float, *, output: Json = None, error: str | None = None) -> Tried:
    attempt = Attempt(started=started, ended=time.time())
    return Tried(attempt if error is None else attempt | Attempt(error=error), output=output)
