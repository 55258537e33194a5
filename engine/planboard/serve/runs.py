"""The runs that the token can reach: those that a server started, with any inner runs from release 0.1.0."""

import json
import time
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import suppress
from hashlib import blake2b

from anyio import sleep, to_thread

from ..plan import limits
from ..plan.errors import InputError
from ..plan.files import describe_file
from ..plan.problems import refuse_errors
from ..plan.read import read_plan
from ..plan.values import Json, deeper_than, quote
from ..run.host import answers
from ..run.host.conversations import start_turn
from ..run.host.new_run import Options
from ..run.host.runner import Runner
from ..run.inspect.history import RunSummary
from ..run.model.budgets import Budget
from ..run.model.commands import Command
from ..run.model.events import Event, EventJson
from ..run.model.records import FINISHED
from ..run.model.waits import OpenWait
from ..runtime.input_files import take_files
from ..store.database import Row
from ..store.journal import UnknownRun
from ..store.turns import TurnRefused, TurnStore
from .files import ORIGIN, ServedFiles
from .offers import NotFound, Offers

ANSWERER = "the HTTP API"
_OWNER = "(the server)"
"""The token reaches no conversation that a person or a command began."""
_OVER = (*FINISHED, "interrupted")
_POLL_ACTIVE = 0.05
_POLL_HELD = 0.5


class RequestConflict(InputError):
    """The request is well formed, but does not fit what has happened before."""


class ServedRuns:
    """The served runs. Methods that are not async block. Waiting ends once `stopping` says that the server exits."""

    def __init__(self, runner: Runner, offers: Offers, stopping: Callable[[], bool]) -> None:
        self._runner = runner
        self._offers = offers
        self.files = ServedFiles(runner)
        self._stopping = stopping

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
            options["run_id"] = _digest(key)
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

    def read(self, run_id: str) -> dict[str, Json]:
        run = self._runner.load(run_id).as_json() | {"waits": list(map(_wait_json, self._runner.waiting(run_id)))}
        turn = self._turn(run_id)
        return run | ({"chat": turn["name"], "history_cut": turn["remembered"] is not None} if turn else {})

    def _turn(self, run_id: str) -> Row | None:
        return TurnStore(self._runner.journal.database).turn(run_id)

    def answer(self, run_id: str, wait_id: str, reply: Mapping[str, Json]) -> None:
        _check_nesting(reply)
        waiting = next((each for each in self._runner.waiting(run_id) if _wait_id(each) == wait_id), None)
        if waiting is None:
            raise NotFound(f"Nothing in run {run_id} waits under the id {quote(wait_id)}. It may have been answered.")
        try:
            answers.send(self._runner, [(waiting, reply)], ANSWERER)
        except answers.TooLate as error:
            raise RequestConflict(str(error)) from error

    def cancel(self, run_id: str) -> None:
        if self._runner.summary(run_id).status != "cancelled":
            self._send(run_id, {"do": "stop"})

    def resume(self, run_id: str, budget: Budget) -> None:
        if (status := self._runner.summary(run_id).status) not in _OVER:
            raise RequestConflict(
                f"Run {run_id} is {status}. Only a failed, cancelled or interrupted run can be resumed."
            )
        self._send(run_id, {"do": "resume", "budget": budget})

    async def settled(self, run_id: str, seconds: float) -> dict[str, Json]:
        """The run once it has ended, waits or is paused, or else as it stands after that many seconds."""
        deadline = time.monotonic() + seconds
        # Polled, since a thread for each waiting request would use up the pool that serves the others.
        while time.monotonic() < deadline and not self._stopping():
            if not await to_thread.run_sync(self._runner.is_active, run_id):
                break
            await sleep(_POLL_ACTIVE)
        return await to_thread.run_sync(self.read, run_id)

    async def follow(self, run_id: str, after: int) -> AsyncIterator[EventJson]:
        """The journal's events, among them `text`, `thinking` and `waits` as these change, and at last `end`."""
        told: dict[str, Json] = {"text": {}, "thinking": {}, "waits": []}
        while not self._stopping():
            try:
                is_active, events, now, end = await to_thread.run_sync(self._look, run_id, after)
            except UnknownRun:  # it was deleted in the app
                return
            for event in events:
                after = event["seq"]
                yield dict(event)
            for kind in now:
                if now[kind] != told[kind]:
                    told[kind] = now[kind]
                    yield {"type": kind, kind: now[kind]}
            if end:
                yield end
                return
            await sleep(_POLL_ACTIVE if is_active else _POLL_HELD)

    def _look(self, run_id: str, after: int) -> tuple[bool, list[Event], dict[str, Json], EventJson | None]:
        runner = self._runner
        is_active = runner.is_active(run_id)
        status = runner.summary(run_id).status
        events = runner.events(run_id, after)  # read last, so that none is missed at the end
        streams = runner.streams(run_id)
        now: dict[str, Json] = {
            kind: {step: text for step, stream in streams.items() if (text := stream.get(kind))}
            for kind in ("text", "thinking")
        }
        if events or not is_active:
            now["waits"] = list(map(_wait_json, runner.waiting(run_id)))
        if is_active or status not in _OVER:
            return is_active, events, now, None
        run = runner.load(run_id)
        return False, events, now, {"type": "end", "status": run.status, "result": run.result, "error": run.error}

    def _check_repeat(self, run_id: str, name: str, inputs: Mapping[str, Json], chat: str | None) -> None:
        """Raise RequestConflict unless the run is what this request would have made."""
        setup = self._runner.load(run_id).setup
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


def _digest(text: str) -> str:
    return blake2b(text.encode(), digest_size=8).hexdigest()


def _wait_id(waiting: OpenWait) -> str:
    """Two inner runs of one plan have waits of the same id."""
    return _digest(f"{waiting.run} {waiting.wait['id']}")


def _wait_json(waiting: OpenWait) -> dict[str, Json]:
    asked = {name: waiting.wait.get(name) for name in ("kind", "args", "question", "choices")}
    return {"id": _wait_id(waiting), "step": waiting.label, **asked, "again": waiting.wait.get("again", False)}


def _line(run: RunSummary) -> dict[str, Json]:
    return {"plan": run.name} | {name: getattr(run, name) for name in ("run", "status", "error", "started", "ended")}
