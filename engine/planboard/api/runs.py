"""Reading, following and steering a stored run from Python."""

import asyncio
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import TypeAlias

from ..plan.errors import InputError
from ..plan.files import is_file
from ..plan.model import Document
from ..plan.values import Json, quote
from ..run.host import answers
from ..run.host.following import ended_steps, settle
from ..run.host.runner import Runner
from ..run.model.budgets import Budget
from ..run.model.records import Run, StepRecord
from ..run.model.waits import OpenWait, open_waits
from ..runtime.inputs import with_paths
from ..store.workspace import Workspace

Folder: TypeAlias = str | os.PathLike[str] | None


class StoredRun(Run):
    """A run as it stood when it was read. Each method that changes it blocks like `wait`, and gives it anew."""

    def __init__(self, runner: Runner, run: Run) -> None:
        vars(self).update(vars(run))
        self._runner = runner

    @property
    def waits(self) -> list[OpenWait]:
        return open_waits(self)

    def read_file(self, file: Json) -> bytes:
        """The content of a file value that the run was given or has made, such as its result."""
        if not (is_file(file) and self._runner.files.holds(self.id, file["$file"])):
            raise InputError(f"{quote(file)} is not a file of run {self.id}.")
        return self._runner.files.read(file)

    def wait(self) -> "StoredRun":
        """The run once it has ended, waits for a person or is paused."""
        return StoredRun(self._runner, self._runner.wait(self.id))

    async def async_wait(self) -> "StoredRun":
        """`wait` for async code. It holds no thread meanwhile."""
        await settle(self._runner, self.id)
        return await asyncio.to_thread(self.wait)

    def follow(self) -> Iterator[tuple[str, StepRecord]]:
        """The path and record of each step as it ends, from the run's start until `wait` would return."""
        return ended_steps(self._runner, self.id)

    def answer(self, step: str, value: Json) -> "StoredRun":
        (waiting,) = answers.by_label(self.waits, step, several=False)
        return self._reply([(waiting, {"answer": value})])

    def approve(self, step: str, corrections: Mapping[str, Json] | None = None) -> "StoredRun":
        """It approves the call that this object shows, and never a later one."""
        found = answers.by_label(self.waits, step, several=not corrections)
        return self._reply([(each, answers.approval(each, corrections or {})) for each in found])

    def reject(self, step: str) -> "StoredRun":
        return self._reply([(each, answers.REJECTION) for each in answers.by_label(self.waits, step, several=True)])

    def resume(self, *, budget: Budget | None = None) -> "StoredRun":
        """The limits in `budget` replace those of the run, and None lifts one."""
        self._runner.send(self.id, {"do": "resume", "budget": budget or {}})
        return self.wait()

    def stop(self) -> "StoredRun":
        with suppress(InputError):  # it has ended already
            self._runner.send(self.id, {"do": "stop"})
        return self.wait()

    def fork(
        self,
        outputs: Mapping[str, Json] | None = None,
        *,
        inputs: Mapping[str, Json] | None = None,
        document: Document | None = None,
        rerun: Sequence[str] = (),
        budget: Budget | None = None,
    ) -> "StoredRun":
        """A new run, which calls only what the changes affect."""
        again = [rerun] if isinstance(rerun, str) else rerun
        given = given_inputs(document or self.setup["plan"], inputs)
        run_id = self._runner.fork(
            self.id, outputs=outputs, inputs=given, document=document, rerun=again, budget=budget
        )
        return StoredRun(self._runner, self._runner.wait(run_id))

    def keep(self, step: str | None = None) -> Document:
        """The run's plan, with the calls of its planner or agent as ordinary steps."""
        from ..run.inspect.keeping import kept_plan

        return kept_plan(self, step, self._runner.toolbox.catalog())

    def _reply(self, replies: list[tuple[OpenWait, answers.Reply]]) -> "StoredRun":
        answers.send(self._runner, replies)
        return self.wait()


def given_inputs(document: Document, inputs: object) -> dict[str, Json]:
    if not isinstance(inputs, Mapping | None):
        raise InputError(f'Give the inputs by name, as in {{"name": value}}, not as a {type(inputs).__name__}.')
    return with_paths(document, inputs or {})


def load_run(run_id: str, *, workspace: Folder = None) -> StoredRun:
    """A run of the workspace as it stands, whatever started it."""
    runner = Runner.of(Workspace.open(workspace))
    return StoredRun(runner, runner.load(str(run_id)))
