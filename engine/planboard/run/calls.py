"""The calls of one step in one lap: its items, their attempts, and their waits for a person."""

import hashlib
import json
from collections import deque
from collections.abc import Callable
from functools import partial

from ..plan import limits
from ..plan.model import Step
from ..plan.values import Json, quote
from ..tools.context import CallContext, Evidence, Rejection, Stream, Usage
from .attempts import Final, Tried, Waiting, attempt
from .ledger import Ledger
from .records import Attempt, Call, Key, StepRecord, Wait, given_for

_LONGEST_PAUSE = 2.0


class Calls:
    """All progress is in the step's record, so that another process can take over from it."""

    def __init__(
        self, ledger: Ledger, step: Step, key: Key, produced: Callable[[Json], None], failed: Callable[[str], None]
    ) -> None:
        self._ledger = ledger
        self._step = step
        self._key = key
        self._produced = produced
        self._failed = failed
        self._queue: deque[str] = deque()
        self._flying: set[str] = set()
        self._waiting: set[str] = set()
        self._woken: set[str] = set()
        self._outputs: dict[str, Json] = {}
        self._error: str | None = None
        self._span: list[float] = []

    @property
    def _record(self) -> StepRecord:
        return self._ledger.run.records[self._key]

    @property
    def _items(self) -> list[str]:
        return [str(index) for index in range(len(self._record["args"]))] if self._step.for_each else [""]

    def begin(self) -> None:
        """Make every call that has no committed output and does not wait."""
        self._error = None
        self._outputs.clear()
        for item in self._items:
            call = self._call(item)
            if call.get("done"):
                self._outputs[item] = call["output"]
            elif wait := call.get("wait"):
                self._register(item, wait)
            elif call.get("approved") and not call.get("answered"):
                self._seek_approval(item, again=True)
            else:
                self._queue.append(item)
        self._advance()

    def turn_down(self, output: Json, reason: str) -> bool:
        """Note that the accept check missed, and say whether there are attempts left. If so, they start."""
        for item in self._items:
            *earlier, last = self._call(item).get("attempts") or [Attempt()]
            missed = last | Attempt(error=reason, output=output[int(item)] if item else output)
            self._note(item, attempts=[*earlier, missed], done=False, answered=False)
        if not self._items or any(self._call(item).get("tries", 0) > self._step.retries for item in self._items):
            return False
        self._outputs.clear()
        self._queue.extend(self._items)
        self._advance()
        return True

    def answer(self, item: str, command: dict[str, Json]) -> None:
        wait = self._call(item)["wait"]
        assert wait is not None
        if wait["kind"] == "ask":
            self._note(item, answered=True, answer=command["answer"], by=command.get("by"))
        else:
            self._note(item, approved=command["approve"], rejected=not command["approve"], by=command.get("by"))
            if command.get("args") not in (None, wait["args"]):
                self._note(item, args=command["args"])
                self._ledger.mark(self._key, "edited-args")
        self._end_wait(item)
        self._queue.append(item)
        self._advance()

    def wake(self, inner_run: str | None) -> None:
        """Go on with the calls whose inner run may be able to: that one, or all."""
        for item, call in self._record["calls"].items():
            if "inner_run" in call and inner_run in (None, call["inner_run"]):
                if item in self._flying:
                    self._woken.add(item)  # its report that it waits may be on the way
                elif (wait := call.get("wait")) and wait["kind"] == "plan":
                    self._end_wait(item)
                    self._queue.append(item)
        if self._queue:
            self._advance()

    def withdraw(self) -> None:
        """Start no more calls, and stop waiting for people."""
        self._queue.clear()
        for item in sorted(self._waiting):
            self._end_wait(item)

    def _advance(self) -> None:
        while self._queue and len(self._flying) < limits.ITEMS_AT_ONCE:
            self._start(self._queue.popleft())
        if self._flying or self._waiting:
            status = "running" if self._flying else "waiting"
            if status != self._record["status"]:
                self._ledger.note_step(self._key, status=status)
            return
        if self._span:
            self._ledger.note_step(self._key, started=min(self._span), ended=max(self._span))
        if self._error is not None:
            self._failed(self._error)
        else:
            outputs = [self._outputs[item] for item in self._items]
            self._produced(outputs if self._step.for_each else outputs[0])

    def _start(self, item: str) -> None:
        if self._step.approve and not self._call(item).get("approved") and not self._call(item).get("rejected"):
            self._seek_approval(item, again=False)
        call = self._call(item)
        if call.get("rejected"):
            self._fail(item, f"It was rejected{' by ' + by if (by := call.get('by')) else ''}.")
        elif not self._step.approve or call.get("approved"):
            self._flying.add(item)
            self._ledger.start(partial(self._attempt, item, *self._context(item)), partial(self._on_tried, item))

    async def _attempt(self, item: str, context: CallContext, inner_usages: list[Usage]) -> Tried:
        step, tries = self._step, self._call(item).get("tries", 0)
        delay = min(0.05 * 2**tries, _LONGEST_PAUSE) if tries else 0
        more = tries < step.retries
        tried = await attempt(
            self._ledger.toolbox, step.tool, self._args(item), context, step.timeout, delay=delay, more_to_come=more
        )
        tried.usages += inner_usages
        return tried

    def _on_tried(self, item: str, tried: Tried) -> None:
        self._flying.remove(item)
        self._ledger.charge(self._key, tried.usages)
        if tried.redacted:
            self._ledger.mark(self._key, "redacted")
        call, woken = self._call(item), item in self._woken
        self._woken.discard(item)
        if not tried.wait:
            self._span += [tried.attempt["started"], tried.attempt["ended"]]
            self._note(item, attempts=[*call.get("attempts", []), tried.attempt], tries=call.get("tries", 0) + 1)
        if not tried.wait and "error" not in tried.attempt:
            self._outputs[item] = tried.output
            if self._step.for_each:
                self._note(item, done=True, output=tried.output)
        elif self._error is not None:
            pass  # another item has failed the step
        elif tried.wait and not woken:
            self._wait(item, tried.wait)
        elif tried.wait or (not tried.final and call.get("tries", 0) < self._step.retries):
            self._queue.append(item)
        else:
            self._fail(item, tried.attempt["error"])
        self._advance()

    def _fail(self, item: str, error: str) -> None:
        self._error = f"Item {item}: {error}" if item else error
        self.withdraw()

    def _seek_approval(self, item: str, *, again: bool) -> None:
        answers = self._ledger.run.setup["answers"]
        if answers is None:
            self._note(item, approved=False)
            self._wait(item, Wait(id="", kind="approve", args=self._args(item), again=again))
            return
        given = given_for(answers, self._key)
        if given is None or not isinstance(answers[given], bool):
            self._fail(
                item, f"It waits for a person's approval, and the answers hold no true or false for {self._step.id}."
            )
            return
        self._note(item, approved=answers[given], rejected=not answers[given])
        if again:
            self._queue.append(item)

    def _wait(self, item: str, wait: Wait) -> None:
        # The event's number makes the id unique, so that a late answer cannot reach a later wait.
        wait["id"] = f"{self._step.id}.{item}.{self._ledger.run.seq}"
        self._note(item, wait=wait)
        self._register(item, wait)

    def _register(self, item: str, wait: Wait) -> None:
        self._waiting.add(item)
        if wait["kind"] != "plan":
            self._ledger.open_waits.add((self._key, item))

    def _end_wait(self, item: str) -> None:
        self._note(item, wait=None)
        self._waiting.discard(item)
        self._ledger.open_waits.discard((self._key, item))

    def _context(self, item: str) -> tuple[CallContext, list[Usage]]:
        ledger, call = self._ledger, self._call(item)
        context = CallContext(
            idempotency_key=idempotency_key(ledger.run.id, self._key, item),
            run=ledger.run.id,
            inputs=ledger.run.setup["inputs"],
            rejections=[
                Rejection(output=each["output"], reason=each["error"])
                for each in call.get("attempts", [])
                if "output" in each
            ],
            evidence=_gather_evidence(ledger, self._step),
            on_text=lambda text: ledger.stream(self._step.id, Stream(text=text)),
            on_thinking=lambda thinking: ledger.stream(self._step.id, Stream(thinking=thinking)),
            ask=partial(self._ask, call),
        )
        usages: list[Usage] = []
        if (spec := ledger.structure.catalog.find(self._step.tool)) and spec.reaches == "plan":
            # The same id after a failure or a crash, so that the inner run is resumed and not repeated.
            inner = _digest(context.idempotency_key, len(context.rejections), self._args(item))[:12]
            self._note(item, inner_run=inner)
            context.run_plan = lambda file, inputs: ledger.inner_plans.result(ledger.run, inner, file, inputs, usages)
        return context, usages

    def _ask(self, call: Call, question: str, choices: list[str] | None) -> Json:
        if call.get("answered"):
            return call["answer"]
        answers = self._ledger.run.setup["answers"]
        if answers is None:
            raise Waiting(Wait(id="", kind="ask", question=question, choices=choices))
        if (given := given_for(answers, self._key)) is None:
            raise Final(f"It asks a person {quote(question)}, and the answers hold none for {self._step.id}.")
        return answers[given]

    def _call(self, item: str) -> Call:
        return self._record["calls"].get(item, {})

    def _args(self, item: str) -> dict[str, Json]:
        filled: dict[str, Json] = self._record["args"][int(item)] if item else self._record["args"]
        return self._call(item).get("args", filled)

    def _note(self, item: str, **changes: Json) -> None:
        self._ledger.note_call(self._key, item, **changes)


def _gather_evidence(ledger: Ledger, step: Step) -> list[Evidence]:
    """What a solver reads: the done steps upstream of it."""
    if not ledger.structure.is_solver(step):
        return []
    scheduler = ledger.scope.scheduler
    done = [each for each in ledger.structure.upstream_of(step.id) if scheduler.is_done(each.id)]
    return [evidence_of(each, ledger.run.records[scheduler.key(each.id)]) for each in done]


def evidence_of(step: Step, record: StepRecord) -> Evidence:
    description = step.description or step.name
    return Evidence(id=step.id, description=description, tool=step.tool, args=record["args"], output=record["output"])


def idempotency_key(run_id: str, key: Key, item: str) -> str:
    return _digest(run_id, *key, item)


def _digest(*parts: Json) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]
