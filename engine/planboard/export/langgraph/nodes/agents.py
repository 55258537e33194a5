"""An `agent` step. LangChain's `create_agent` would end at a tool's exception, so it runs on Planboard's own rules."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from typing import Any, cast

from typing_extensions import TypedDict

from ....plan.errors import StepError
from ....plan.model import Step
from ....plan.signature import ToolSpec
from ....plan.values import Json
from ....runtime.attempts import Attempt, Tried, Wait, attempt
from ....runtime.calls import added_slot, idempotency_key
from ....tools.agents.agent import Agent, Answer
from ....tools.agents.conversation import TURN, Child, child_of
from ....tools.agents.offer import plan_as_tool
from ....tools.context import CallContext
from ....tools.loop import submit
from ....tools.threads import on_thread
from ....tools.toolkit import Toolkit
from .calls import Ledger, NodeCalls, answer_of


class _Entry(TypedDict):
    """A turn or a call, and how far it has come."""

    step: dict[str, Json]
    ledger: Ledger


class Turns:
    """Makes an agent's attempts. Its children are kept in the call's `answer`, so none repeats after a wait."""

    def __init__(self, plans: Mapping[str, Sequence[Json]] | None = None) -> None:
        """`plans` has the description and the inputs of each plan that is offered as a tool."""
        self._plans = plans or {}

    async def __call__(
        self, toolkit: Toolkit[Any], calls: NodeCalls, item: str, context: CallContext, timeout: float | None
    ) -> Tried:
        call, tried = calls.call(item), Tried(Attempt(started=time.time()))
        kept = call["answer"] if call.get("answered") else {}
        entries: list[_Entry] = list(kept.get("children", ()))
        if entries and entries[-1]["step"]["tool"] == TURN and "error" in entries[-1]["ledger"]:
            entries.pop()  # another attempt asks that turn again
        try:
            async with asyncio.timeout(timeout):
                catalog = await on_thread(toolkit.catalog)
                agent = Agent(calls.args_of(item), catalog, self._plan_tool, context.rejections)
                await _Conversation(agent, toolkit, context, entries).go_on(kept.get("reply"), tried)
        except TimeoutError:
            tried.attempt["error"] = f"It gave no answer within {timeout:g} s."
        except StepError as error:
            tried.attempt["error"] = str(error)
        tried.attempt["ended"] = time.time()
        calls.note(item, answered=True, answer={"children": entries})
        return tried

    def _plan_tool(self, file: str) -> ToolSpec:
        return plan_as_tool(file, *self._plans[file])


class _Conversation:
    def __init__(self, agent: Agent, toolkit: Toolkit[Any], context: CallContext, entries: list[_Entry]) -> None:
        self._agent, self._toolkit, self._context, self._entries = agent, toolkit, context, entries

    async def go_on(self, reply: dict[str, Json] | None, tried: Tried) -> None:
        """Until `tried` has the output or a wait. `reply` is a person's, for the first child that waits."""
        entries = self._entries
        while True:
            unended = [at for at, each in enumerate(entries) if not each["ledger"].keys() & {"output", "error"}]
            waits = {at: wait for at in unended if (wait := entries[at]["ledger"]["calls"].get("", {}).get("wait"))}
            if ready := [at for at in unended if at not in waits]:
                await asyncio.gather(*(self._play(at, None) for at in ready))
            elif waits and reply:
                await self._play(min(waits), reply)
                reply = None
            elif waits:
                child = {"step": entries[min(waits)]["step"], "wait": waits[min(waits)], "children": entries}
                tried.wait = cast(Wait, {"id": "", "kind": "ask", "child": child})
                return
            elif isinstance(move := self._agent.next(list(map(_child, entries))), Answer):
                tried.output = move.value
                return
            else:
                entries += map(_begun, move.steps)

    async def _play(self, at: int, reply: dict[str, Json] | None) -> None:
        step, ledger = self._entries[at]["step"], self._entries[at]["ledger"]
        planned = Step(step["id"], step["tool"], approve=bool(step.get("approve")))
        calls = NodeCalls(planned, ledger, partial(self._attempt, at))
        played = await on_thread(lambda: calls.play((lambda *_: reply) if reply else None, None))
        self._entries[at] = _Entry(step=step, ledger=played)

    def _attempt(self, at: int, calls: NodeCalls, item: str) -> Future[Tried]:
        step, outer, args = self._entries[at]["step"], self._context, calls.args_of(item)
        context = replace(
            outer,
            idempotency_key=idempotency_key(outer.idempotency_key, (step["id"], 1), added_slot(step["args"])),
            given=self._agent.request(list(map(_child, self._entries[:at])), args) if step["tool"] == TURN else None,
            ask=partial(answer_of, calls.call(item)),
            rejections=[],
            exchanges=[],
            threads=[],
        )
        return submit(attempt(self._toolkit, step["tool"], args, context, None))


def _begun(step: dict[str, Json]) -> _Entry:
    ledger = Ledger(args=step["args"], calls={})
    return _Entry(step=step, ledger=ledger | Ledger(error=step["refused"]) if "refused" in step else ledger)


def _child(entry: _Entry) -> Child:
    ledger = entry["ledger"]
    return child_of(entry["step"], ledger["args"], ledger.get("output"), ledger.get("error"), ledger["calls"])
