"""The calls of one step: one for each item, with their attempts and their waits for a person."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import TypeAlias

from ...plan import limits
from ...plan.errors import StepError
from ...plan.values import Json, quote, same
from ...runtime.attempts import Wait, Waiting, attempt
from ...runtime.retrying import pause_before
from ...tools.context import CallContext, Rejection
from ...tools.loop import submit
from ...tools.toolbox import Toolbox

Person: TypeAlias = Callable[[Json], Json]
"""Puts a request to a person and gives the reply, as LangGraph's `interrupt` does."""

_log = logging.getLogger(__name__)


@dataclass
class Call:
    args: dict[str, Json]
    item: int | None
    """Its index, under `for_each`."""
    tries: int = 0
    rejections: list[Rejection] = field(default_factory=list)
    wait: Wait | None = None
    answers: list[Json] = field(default_factory=list)
    done: bool = False
    output: Json = None

    def fault(self, error: str) -> StepError:
        return StepError(error if self.item is None else f"Item {self.item}: {error}")


@dataclass
class Calls:
    """A person is reached from the node's own thread, one request at a time, so that no reply goes astray."""

    toolbox: Toolbox
    step: str
    tool: str
    calls: list[Call]
    context: Callable[[Call], CallContext]
    retries: int
    timeout: float | None
    _fault: StepError | None = None

    def approve(self, person: Person) -> None:
        """A node starts again each time that it is resumed, so no call is made until all are approved."""
        for call in self.calls:
            request = {**self._about(call), "kind": "approve", "tool": self.tool, "args": call.args}
            while (reply := _as_approval(person(request))) is None:
                request = request | {"error": 'Resume with true, false, or {"approve": true, "args": {...}}.'}
            if not reply["approve"]:
                raise call.fault(f"It was rejected{f' by {by}' if (by := reply.get('by')) else ''}.")
            call.args = reply.get("args") or call.args

    def make(self, person: Person | None) -> list[Json]:
        """The output of each call. Raises StepError once one has no attempt left."""
        while due := [call for call in self.calls if not call.done]:
            submit(self._make_all(due, can_ask=person is not None)).result()
            if self._fault:
                raise self._fault
            for call in due:
                if call.wait and person:
                    call.answers, call.wait = [self._ask(person, call, call.wait)], None
        return [call.output for call in self.calls]

    def turn_down(self, reason: str) -> bool:
        """Note that the accept check missed, and say whether there are attempts left."""
        for call in self.calls:
            call.rejections.append(Rejection(output=call.output, reason=reason))
            call.done, call.answers = False, []
        return bool(self.calls) and all(call.tries <= self.retries for call in self.calls)

    async def _make_all(self, due: list[Call], *, can_ask: bool) -> None:
        places = asyncio.Semaphore(limits.ITEMS_AT_ONCE)

        async def make(call: Call) -> None:
            async with places:
                while not (self._fault or call.done or call.wait):
                    await self._attempt(call, can_ask)

        await asyncio.gather(*map(make, due))

    async def _attempt(self, call: Call, can_ask: bool) -> None:
        context = self.context(call)
        if can_ask:
            context.ask = partial(_answer, call)
        delay, more = pause_before(call.tries), call.tries < self.retries
        tried = await attempt(self.toolbox, self.tool, call.args, context, self.timeout, delay=delay, more_to_come=more)
        if tried.wait:
            call.wait = tried.wait
            return
        call.tries += 1
        if tried.redacted:
            _log.warning("A secret was removed from the output of %s.", self.step)
        if "error" not in tried.attempt:
            call.done, call.output = True, tried.output
        elif tried.final or not more:
            self._fault = self._fault or call.fault(tried.attempt["error"])

    def _ask(self, person: Person, call: Call, wait: Wait) -> Json:
        choices = wait.get("choices")
        request = {**self._about(call), "kind": "ask", "question": wait["question"], "choices": choices}
        while True:
            answer = person(request)
            if not choices or any(same(choice, answer) for choice in choices):
                return answer
            request = request | {"error": f"The answer must be one of: {', '.join(map(quote, choices))}."}

    def _about(self, call: Call) -> dict[str, Json]:
        return {"step": self.step} if call.item is None else {"step": self.step, "item": call.item}


def _answer(call: Call, question: str, choices: list[str] | None) -> Json:
    if not call.answers:
        raise Waiting(Wait(id="", kind="ask", question=question, choices=choices))
    return call.answers[0]


def _as_approval(reply: Json) -> dict[str, Json] | None:
    """Only a real `True` approves: the text "no" is truthy too."""
    approval = reply if isinstance(reply, dict) else {"approve": reply}
    is_clear = isinstance(approval.get("approve"), bool) and isinstance(approval.get("args") or {}, dict)
    return approval if is_clear else None
