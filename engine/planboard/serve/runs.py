"""The runs that the token can reach: those that a server started, with any inner runs from release 0.1.0."""

import asyncio
import json
from collections.abc import Coroutine, Mapping
from contextlib import suppress
from hashlib import blake2b
from typing import Any

from ..plan import limits
from ..plan.errors import InputError
from ..plan.files import describe_file
from ..plan.problems import refuse_errors
from ..plan.read import read_plan
from ..plan.values import Json, deeper_than, quote
from ..run.host import answers
from ..run.host.conversations import start_turn
from ..run.host.following import settle
from ..run.host.new_run import Options
from ..run.host.runner import Runner
from ..run.inspect.held import HeldRun
from ..run.inspect.history import RunSummary
from ..run.model.budgets import Budget
from ..run.model.commands import Command
from ..runtime.input_files import take_files
from ..store.database import Row
from ..store.journal import UnknownRun
from ..store.turns import TurnRefused, TurnStore
from .files import ORIGIN, ServedFiles
from .offers import NotFound, Offers
from .replies import encode
from .streams import OVER, EventStreams

ANSWERER = "the HTTP API"
_OWNER = "(the server)"
"""The token reaches no conversation that a person or a command began."""


class RequestConflict(InputError):
    """The request is well formed, but does not fit what has happened before."""


class ServedRuns:
    """The served runs. Public methods that are not async block, but for `stop_waiting`."""

    def __init__(self, runner: Runner, offers: Offers) -> None:
        self._runner = runner
        self._offers = offers
        self.files = ServedFiles(runner)
        self.streams = EventStreams(runner, self._spawn)
        self._tasks: set[asyncio.Task[None]] = set()
        self._is_stopping = False

    def start(
        self,
        name: str,
        inputs: Mapping[str, Json],
        key: str | None = None,
        budget: Budget | None = None,
        chat: str | None = None,
    ) -> tuple[str, bool]:
        """The run's id, and whether it is new. The same `key` gives the same run, whatever became of the plan."""
        _check_nesting(inputs)
        options: Options = {"name": name, "origin": ORIGIN, "budget": budget}
        if key is not None:
            options["run_id"] = blake2b(key.encode(), digest_size=8).hexdigest()
            with suppress(UnknownRun):
                self._check_repeat(options["run_id"], name, inputs, chat)
                return options["run_id"], False
        offer = self._offers.named(name)
        refuse_errors(offer.problems)
        offer.check_kinds(inputs)
        try:
            run_id = start_turn(
                self._runner, name, chat, offer.document, self.files.taken(offer.plan, inputs), options, _OWNER
            )
        except TurnRefused as error:
            if key is None or self._turn(run_id := options["run_id"]) is None:
                raise RequestConflict(str(error)) from error
        if key is not None:  # another request with this key may have come first
            self._check_repeat(run_id, name, inputs, chat)
        return run_id, True

    def check_reach(self, run_id: str) -> None:
        with suppress(UnknownRun):
            outermost = self._runner.summary(run_id)
            while outermost.parent:
                outermost = self._runner.summary(outermost.parent)
            if outermost.origin == ORIGIN:
                return
        raise NotFound(f"No run {quote(run_id)} was started through this server.")

    def listed(self, plan: str | None, status: str | None, limit: int, offset: int) -> list[dict[str, Json]]:
        return list(map(_line, self._runner.runs(origin=ORIGIN, name=plan, status=status, limit=limit, offset=offset)))

    def line(self, run_id: str) -> dict[str, Json]:
        return _line(self._runner.summary(run_id))

    def encoded(self, run_id: str) -> bytes:
        with self._runner.held(run_id) as held:
            return encode(held.run.as_json() | self._more(held))

    def outcome(self, run_id: str) -> dict[str, Json]:
        with self._runner.held(run_id) as held:
            run = held.run
            return {"run": run_id, "status": run.status, "result": run.result, "error": run.error} | self._more(held)

    def _more(self, held: HeldRun) -> dict[str, Json]:
        turn = self._turn(held.run.id)
        chat = {"chat": turn["name"], "history_cut": turn["remembered"] is not None} if turn else {}
        return {"waits": [each.as_json for each in held.waits]} | chat

    def _turn(self, run_id: str) -> Row | None:
        return TurnStore(self._runner.journal.database).turn(run_id)

    def answer(self, run_id: str, wait_id: str, reply: Mapping[str, Json]) -> None:
        _check_nesting(reply)
        waiting = next((each for each in self._runner.waiting(run_id) if each.as_json["id"] == wait_id), None)
        if waiting is None:
            raise NotFound(f"Nothing in run {run_id} waits under the id {quote(wait_id)}. It may have been answered.")
        try:
            answers.send(self._runner, [(waiting, reply)], ANSWERER)
        except answers.TooLate as error:
            raise RequestConflict(str(error)) from error

    def cancel(self, run_id: str) -> None:
        if self._runner.summary(run_id).status != "cancelled" or self._runner.needs_driving(run_id):
            self._send(run_id, {"do": "stop"})

    def resume(self, run_id: str, budget: Budget) -> None:
        if (status := self._runner.summary(run_id).status) not in OVER:
            raise RequestConflict(
                f"Run {run_id} is {status}. Only a failed, cancelled or interrupted run can be resumed."
            )
        self._send(run_id, {"do": "resume", "budget": budget})

    async def settle(self, run_id: str, seconds: float) -> None:
        """Return once the run has ended, waits or is paused, or else after that many seconds."""
        if not seconds:
            return
        task = self._spawn(settle(self._runner, run_id))
        try:
            await asyncio.wait([task], timeout=seconds)
        finally:
            if not task.cancel() and not task.cancelled():
                task.result()

    def stop_waiting(self) -> None:
        """End every wait and stream, and those that are still to begin."""
        self._is_stopping = True
        for task in self._tasks:
            task.cancel()

    def _spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)
        if self._is_stopping:
            task.cancel()
        return task

    def _check_repeat(self, run_id: str, name: str, inputs: Mapping[str, Json], chat: str | None) -> None:
        """Raise RequestConflict unless the run is what this request would have made."""
        setup = self._runner.setup(run_id)
        plan = read_plan(setup["plan"])[0]
        given = self.files.taken(plan, inputs)
        given = take_files(plan.inputs, plan.form, given, self._runner.workspace.docs, describe_file)[0]
        turn = self._turn(run_id)
        # A turn has inputs from the one before.
        asked = [name, chat, (setup["inputs"] if turn else plan.inputs) | given]
        sides = map(self._runner.toolbox.redact, (asked, [setup["name"], turn and turn["name"], setup["inputs"]]))
        if len({json.dumps(side, sort_keys=True) for side in sides}) > 1:
            raise RequestConflict("That Idempotency-Key was used with another plan or other inputs. Use a new key.")

    def _send(self, run_id: str, command: Command) -> None:
        try:
            self._runner.send(run_id, command)
        except InputError as error:
            raise RequestConflict(str(error)) from error


def _check_nesting(values: Mapping[str, Json]) -> None:
    if any(deeper_than(each, limits.NESTING) for each in values.values()):
        raise InputError(f"A value is nested more than {limits.NESTING} deep.")


def _line(run: RunSummary) -> dict[str, Json]:
    return {"plan": run.name} | {name: getattr(run, name) for name in ("run", "status", "error", "started", "ended")}
