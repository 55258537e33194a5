"""The run behind a `plan` step."""

import asyncio
from contextlib import suppress
from typing import TYPE_CHECKING

from ..formats.opening import open_file
from ..plan import limits
from ..plan.errors import InputError, StepError, StorageError
from ..plan.model import Document
from ..plan.problems import refuse_errors
from ..plan.values import Json, quote
from ..store.journal import UnknownRun
from ..tools.context import Usage
from .attempts import Final, Interruption, Waiting
from .records import FINISHED, Run, Wait

if TYPE_CHECKING:
    from .runner import Runner

_SUFFIXES = ("", ".yaml", ".yml", ".json")


class InnerRuns:
    """An inner run is driven by the process that drives its outer run, so that it never queues behind it."""

    def __init__(self, runner: "Runner") -> None:
        self._runner = runner

    async def result(self, outer: Run, run_id: str, file: str, inputs: dict[str, Json], usages: list[Usage]) -> Json:
        runner = self._runner
        try:
            while await asyncio.to_thread(self._is_owned, run_id):
                await asyncio.sleep(0.1)  # an earlier attempt may still be stopping it
            counted = await asyncio.to_thread(self._prepare, outer, run_id, file, inputs)
            while (driving := await asyncio.to_thread(runner.drive, run_id)) is None:
                await asyncio.sleep(0.1)  # an owner that has died keeps its lease for a while
            await asyncio.shield(asyncio.wrap_future(driving))
            run = await asyncio.to_thread(runner.load, run_id)
        except asyncio.CancelledError:
            runner.cancel_here(run_id)
            raise
        except StorageError as error:
            raise Interruption(str(error)) from error
        if run.status in ("waiting", "paused"):
            raise Waiting(Wait(id="", kind="plan", run=run_id))
        if run.status not in FINISHED:
            raise Interruption(run.error or f"Another process has taken over the run of {quote(file)}.")
        if usage := run.usage:
            usages.append(usage if counted is None else _less(usage, counted))
        if run.status != "done":
            raise StepError(
                f"The plan {quote(file)} {'was stopped.' if run.status == 'cancelled' else f'failed. {run.error}'}"
            )
        return run.result

    def _is_owned(self, run_id: str) -> bool:
        with suppress(UnknownRun):
            return self._runner.journal.leases.is_owned(self._runner.journal.row(run_id))
        return False

    def _prepare(self, outer: Run, run_id: str, file: str, inputs: dict[str, Json]) -> Usage | None:
        """Make the run, or have it go on. Gives the usage that an earlier, failed attempt has already counted."""
        runner = self._runner
        try:
            earlier = runner.summary(run_id)
        except UnknownRun:
            self._check_depth(outer)
            try:
                name, document = self._open(file)
                runner.create(
                    document,
                    inputs,
                    run_id=run_id,
                    name=name,
                    origin="plan",
                    parent=outer.id,
                    batch=outer.setup["batch"],
                    answers=outer.setup["answers"],
                )
            except InputError as error:
                raise Final(f"The plan {quote(file)} cannot run. {error}") from error
            return None
        if earlier.status not in ("failed", "cancelled"):
            return None
        runner.journal.add_command(run_id, {"do": "resume"}, once=None, refused_when=("done",))
        return earlier.usage if earlier.status == "failed" else None

    def _open(self, file: str) -> tuple[str, Document]:
        folder = self._runner.workspace.plans
        paths = (folder / f"{file.removeprefix('plans/')}{suffix}" for suffix in _SUFFIXES)
        try:
            path = next(path for path in paths if path.is_file() and path.resolve().is_relative_to(folder.resolve()))
        except (StopIteration, OSError, ValueError):
            raise InputError("There is no such file in plans/.") from None
        opened = open_file(path, self._runner.toolbox.catalog())
        refuse_errors(opened.problems)
        return path.stem, opened.document

    def _check_depth(self, outer: Run) -> None:
        depth, parent = 1, outer.setup["parent"]
        while parent:
            depth, parent = depth + 1, self._runner.journal.row(parent)["parent"]
        if depth > limits.INNER_PLAN_DEPTH:
            raise Final(
                f"Plans call each other more than {limits.INNER_PLAN_DEPTH} deep. Does one call itself with no end?"
            )


def _less(usage: Usage, counted: Usage) -> Usage:
    def less(now: Json, before: Json) -> Json:
        return None if now is None or before is None else now - before

    return Usage(
        input_tokens=less(usage["input_tokens"], counted["input_tokens"]),
        output_tokens=less(usage["output_tokens"], counted["output_tokens"]),
        cost=less(usage["cost"], counted["cost"]),
    )
