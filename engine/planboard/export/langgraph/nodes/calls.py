"""A node's calls of its tool, made by the same rules as in Planboard."""

import contextvars
import logging
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from concurrent.futures import Future
from functools import partial
from queue import SimpleQueue
from typing import Any, Protocol, TypeAlias, Unpack

from langgraph.config import get_stream_writer
from typing_extensions import TypedDict

from ....plan.errors import StepError
from ....plan.model import ITEM, ItemErrors, Step
from ....plan.references import Names, unsourced
from ....plan.values import Json
from ....runtime.arguments import fill_calls, items_of
from ....runtime.attempts import Tried, Wait, Waiting, attempt
from ....runtime.calls import Call, CallRules, CallState, idempotency_key
from ....tools.context import CallContext, Evidence
from ....tools.loop import submit
from ....tools.toolkit import Toolkit
from .files import RUN_FILES, FolderFiles
from .progress import ID
from .step import GraphStep
from .steps import Steps

Miss: TypeAlias = tuple[str, tuple[int, ...]]
"""Why an accept check turns an output down, and which of its items to call again."""
Accept: TypeAlias = Callable[[GraphStep, Step, Json, bool], Miss | None]
"""The flag says whether any item could be called again."""
Person: TypeAlias = Callable[[str, Wait], dict[str, Json]]
"""Gives the reply to an item's wait."""
Round: TypeAlias = Callable[["Ledger", Person | None], "Ledger"]
"""Takes at most one reply, and makes the calls that then need none."""
Rounds: TypeAlias = Callable[[Step, Round, "Ledger"], "Ledger"]
"""Plays rounds until no call waits."""
Converse: TypeAlias = Callable[[Toolkit[Any], "NodeCalls", str, CallContext, float | None], Coroutine[Any, Any, Tried]]
"""Makes one attempt at an item of an agent."""

_log = logging.getLogger(__name__)


class Subgraph(Protocol):
    @property
    def gives(self) -> str: ...
    def start(self, around: dict[str, Json], timeout: float | None) -> Future[Tried]: ...


class Ledger(TypedDict, total=False):
    """How far a step's calls have come. Once they have ended, it has the `output` or an `error`."""

    args: Json
    calls: dict[str, Call]
    output: Json
    error: str


class Tools:
    def __init__(
        self,
        steps: Steps,
        toolkit: Toolkit[Any],
        run_plan: Callable[[FolderFiles, str, Json], Awaitable[Json]] | None = None,
    ) -> None:
        self._steps, self.toolkit, self._run_plan = steps, toolkit, run_plan

    def call(
        self,
        step: GraphStep,
        tool: str,
        args: dict[str, Json] | str | None = None,
        *,
        for_each: str | None = None,
        item_errors: ItemErrors = "fail",
        accept: Accept | None = None,
        retries: int = 0,
        approve: Rounds | None = None,
        ask: Rounds | None = None,
        evidence: Mapping[str, str] | None = None,
        group: Subgraph | None = None,
        turns: Converse | None = None,
    ) -> Json:
        """Fill in the `#name` references of `args`, call the tool, and make its answer the step's output.

        Args:
            args: The arguments by name, or one reference to a mapping of them.
            for_each: A reference to a list. The tool is called for each `#item`, and the output is a list.
            item_errors: With "skip" a failed item is left out of that list, and with "blank" it gives None.
            accept: A check of the output. A miss fails the attempt.
            retries: How many further attempts there are.
            approve: How to get a person's approval for each attempt.
            ask: How the `ask` tool reaches a person.
            evidence: For `solve`, the steps whose outputs it reads, each with what it was for.
            group: For a group, the graph of its steps. `args` then names the outer values that those read.
            turns: For `agent`, what asks the model and makes its calls.
        """
        catalog, declared = self.toolkit.catalog(), step.declared
        planned = Step(
            declared.id,
            tool,
            save_as=declared.save_as,
            retries=retries,
            approve=bool(approve),
            for_each=for_each,
            item_errors=item_errors,
            gives=group.gives if group else "",
        )
        names = Names([*step.names.all, ITEM]) if for_each else step.names
        read = names.references([catalog.fillable(tool, args or {}), for_each])
        step.require(*(each.key for each in read if each.name in step.names.all))
        items = items_of(for_each, step.names, step.bindings, joins_any=declared.joins_any) if for_each else None
        spec, unfilled = catalog.require(tool), dict[str, str]()
        filled = fill_calls(spec, args or {}, names, step.bindings, items, unfilled if planned.spares_items else None)
        gathered = [
            _evidence(step, source, said)
            for source, said in (evidence or {}).items()
            if step.log.status(source) == "done"
        ]
        files = RUN_FILES.get()
        write, captured = get_stream_writer(), contextvars.copy_context()
        seed, key = step.state.get(ID, ""), (declared.id, step.log.laps(declared.id) + 1)

        def make(calls: NodeCalls, item: str) -> Coroutine[Any, Any, Tried]:
            context = CallContext(
                idempotency_key=idempotency_key(seed, key, item),
                inputs=self._steps.given(step.state),
                files=files,
                rejections=calls.rejections(item),
                evidence=gathered,
                on_text=lambda text: captured.run(write, {"step": declared.id, "text": text}),
            )
            context.ask = partial(answer_of, calls.call(item)) if ask else context.ask
            context.run_plan = partial(self._run_plan, files) if self._run_plan else context.run_plan
            if turns:
                return turns(self.toolkit, calls, item, context, declared.timeout)
            tries = calls.call(item).get("tries", 0)
            return attempt(
                self.toolkit, tool, calls.args_of(item), context, declared.timeout, tries=tries, retries=retries
            )

        def start(calls: NodeCalls, item: str) -> Future[Tried]:
            return group.start(calls.args_of(item), declared.timeout) if group else submit(make(calls, item))

        def play(ledger: Ledger, person: Person | None) -> Ledger:
            return NodeCalls(planned, ledger, start).play(person, accept and partial(accept, step, planned))

        spared = {item: Call(error=reason) for item, reason in unfilled.items()}
        ledger, rounds = Ledger(args=filled if for_each else filled[0], calls=spared), approve or ask
        ledger = rounds(planned, play, ledger) if rounds else play(ledger, None)
        if "error" in ledger:
            raise StepError(ledger["error"])
        if spec.gives_replies or planned.gives:
            step.entry["is_reply"] = True
        if "solve" in catalog:
            step.entry.update({"tool": spec.name, "args": ledger["args"]})
        step.output = ledger["output"]
        return step.output


class NodeCalls(CallRules[Future[Tried]]):
    def __init__(self, step: Step, ledger: Ledger, start: Callable[["NodeCalls", str], Future[Tried]]) -> None:
        super().__init__(step)
        self._ledger, self._start_call = Ledger(args=ledger["args"], calls=dict(ledger["calls"])), start
        self._ended: SimpleQueue[str] = SimpleQueue()

    def play(self, person: Person | None, check: Callable[[Json, bool], Miss | None] | None) -> Ledger:
        self.begin()
        if person and self.state is CallState.WAITING:
            item, wait = next((item, wait) for item in self._items if (wait := self.call(item).get("wait")))
            self.answer(item, person(item, wait))
        while True:
            while self._running:
                tried = self._running[item := self._ended.get()].result()
                if tried.redacted:
                    _log.warning("A secret was removed from the output of %s.", self.step.id)
                self.on_tried(item, tried)
            if self.state is not CallState.DONE:
                return self._ledger if self.error is None else self._ledger | Ledger(error=self.error)
            if not (miss := check and check(self.output, bool(self.step.for_each) and self.has_attempts_left)):
                return self._ledger | Ledger(output=self.output)
            if not self.turn_down(self.output, *miss):
                return self._ledger | Ledger(error=miss[0])
            self.begin()

    @property
    def args(self) -> Json:
        return self._ledger["args"]

    def _set_args(self, args: Json) -> None:
        self._ledger["args"] = args

    def call(self, item: str) -> Call:
        return self._ledger["calls"].get(item, {})

    def note(self, item: str, **changes: Unpack[Call]) -> None:
        self._ledger["calls"][item] = self.call(item) | changes

    def _launch(self, item: str) -> Future[Tried]:
        future = self._start_call(self, item)
        future.add_done_callback(lambda _: self._ended.put(item))
        return future


def answer_of(call: Call, question: str, choices: list[str] | None) -> Json:
    if not call.get("answered"):
        raise Waiting(Wait(id="", kind="ask", question=question, choices=choices))
    return call["answer"]


def _evidence(step: GraphStep, source: str, description: str) -> Evidence:
    ended, output = step.log.present[source], unsourced(step.lookup(source))
    return Evidence(
        id=source, description=description, tool=ended.get("tool", ""), args=ended.get("args", {}), output=output
    )
