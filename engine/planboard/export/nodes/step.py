"""One step in one lap, as its node's function sees it."""

import contextvars
import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from langgraph.config import get_stream_writer

from ...plan import limits, model
from ...plan.conditions import fillable
from ...plan.errors import StepError
from ...plan.model import END, ERROR, ITEM
from ...plan.references import ABSENT, Names
from ...plan.values import Json, quote
from ...runtime.arguments import fill_calls, items_of
from ...runtime.bindings import Bindings
from ...runtime.judging import Judge
from ...tools.context import CallContext, Evidence
from ...tools.loop import submit
from .calls import Call, Calls, Person
from .progress import ID, LOG, Entry, Log, State, Update

if TYPE_CHECKING:
    from .steps import Steps


@dataclass(frozen=True)
class Declared:
    """What a node's decorator says of its step."""

    id: str
    key: str
    save_as: str | None
    on_error: list[str]
    joins_any: bool
    timeout: float | None


class Step:
    """`call` the tool, test its output with `holds`, and return `done`, `to` or `repeat`."""

    def __init__(self, steps: "Steps", declared: Declared, state: State) -> None:
        self.state = state
        self.output: Json = None
        """What the tool gave. Set it before returning to keep something else."""
        self._steps = steps
        self._declared = declared
        self._log = Log(state)
        self._bindings = Bindings()
        self._entry = Entry(step=declared.id, status="done")
        self._tool = ""
        self._repeat_rules = 0
        self._has_spent_rule = False

    def require(self, *names: str) -> None:
        """Fail unless each of these names has a value."""
        for name in names:
            if name not in self._bindings.values and (name != ITEM or ITEM in self._names.all):
                self._bindings.values[name] = self._value(name)

    def call(
        self,
        tool: str,
        args: dict[str, Json] | str | None = None,
        *,
        for_each: str | None = None,
        accept: Json = None,
        retries: int = 0,
        approve: Person | None = None,
        ask: Person | None = None,
        evidence: Mapping[str, str] | None = None,
    ) -> Json:
        """Fill in the `#name` references of `args`, call the tool, and give its output.

        Args:
            args: The arguments by name, or one reference to a mapping of them.
            for_each: A reference to a list. The tool is called for each `#item`, and the output is a list.
            accept: A condition on the output. A miss fails the attempt.
            retries: How many further attempts there are.
            approve: How to get a person's approval first.
            ask: How the `ask` tool reaches a person.
            evidence: For `solve`, the steps whose outputs it reads, each with what it was for.
        """
        self._tool = tool
        filled = self._fill(tool, args or {}, for_each)
        if self._steps.toolbox.catalog().require(tool).reaches == "model":
            self._entry["tool"] = tool  # conditions forgive a model's reply
        if self._steps.has_solver:
            self._entry |= {"tool": tool, "args": filled if for_each else filled[0]}
        gathered, write, captured = self._gather(evidence or {}), get_stream_writer(), contextvars.copy_context()
        about = [self.state.get(ID), self._declared.id, self._log.laps(self._declared.id)]

        def context(call: Call) -> CallContext:
            return CallContext(
                idempotency_key=hashlib.sha256(json.dumps([*about, call.item]).encode()).hexdigest()[:32],
                inputs={name: self.state[name] for name in self._steps.inputs},
                rejections=call.rejections,
                evidence=gathered,
                on_text=lambda text: captured.run(write, {"step": self._declared.id, "text": text}),
                run_plan=self._steps.plans.result,
            )

        each = [Call(args, index if for_each else None) for index, args in enumerate(filled)]
        calls = Calls(self._steps.toolbox, self._declared.id, tool, each, context, retries, self._declared.timeout)
        if approve:
            calls.approve(approve)
        while True:
            outputs = calls.make(ask)
            self.output = outputs if for_each else outputs[0]
            if accept is None or (miss := self._miss(accept)) is None:
                return self.output
            if not calls.turn_down(miss):
                raise StepError(miss)

    def holds(self, condition: Json, *, unless: Sequence[Json] = ()) -> bool:
        """Whether the condition holds for the output. One that cannot be tested fails the step.

        Args:
            unless: Other keys of the same route. One of them that the output equals more exactly wins.
        """
        judge = self._judge(condition)
        return submit(judge.holds(condition, judge.output_of(self._as_planned(), self.output), unless)).result()

    def may_repeat(self, head: str, *, times: int) -> bool:
        """Whether this rule has led back to `head` fewer than that many times. Rules are told apart by their order."""
        self._repeat_rules += 1
        may = self._log.repeats(self._declared.id, self._repeat_rules, head) < times
        self._has_spent_rule |= not may
        return may

    def done(self) -> Update:
        """End the step with no route of its own."""
        return {self._declared.key: self.output, LOG: [self._entry]}

    def to(self, *targets: str) -> Update:
        """End the step, and route to these steps."""
        self._entry["to"] = list(targets)
        return self.done()

    def end(self) -> Update:
        """End the step, and this path with it."""
        return self.to(END)

    def repeat(self, head: str) -> Update:
        """End the step, and lead back to `head` by the rule that `may_repeat` was last asked about."""
        if self._log.laps(self._declared.id) + 1 >= limits.LAPS:
            raise StepError(f"It has run {limits.LAPS:,} laps, which is the limit.")
        self._entry["repeat"] = self._repeat_rules
        return self.to(head)

    def no_route(self) -> StepError:
        if self._has_spent_rule:
            return StepError(f"Its repeats are used up, and no other rule holds for {quote(self.output)}.")
        return StepError(f'No rule holds for {quote(self.output)}. Add a rule for it, or a fallback ("*").')

    def _value(self, name: str) -> Json:
        if name != ERROR or not self._steps.is_handler(self._declared.id):
            return self._steps.value(self.state, self._log, name, reader=self._declared)
        failed = (step for step in self._steps.declared if self._log.status(step) == "failed")
        errors = [self._log.present[step]["error"] for step in failed if self._declared.id in self._log.taken(step)]
        return "\n".join(errors) if errors else ABSENT

    @cached_property
    def _names(self) -> Names:
        return self._steps.names_at(self._declared.id)

    def _fill(self, tool: str, args: Json, for_each: str | None) -> list[dict[str, Json]]:
        catalog = self._steps.toolbox.catalog()
        names = Names([*self._names.all, ITEM]) if for_each else self._names
        self.require(*(each.name for each in names.references([catalog.fillable(tool, args), for_each]) if each.known))
        spec, joins_any = catalog.require(tool), self._declared.joins_any
        items = items_of(for_each, self._names, self._bindings, joins_any=joins_any) if for_each else None
        return fill_calls(spec, args, names, self._bindings, items)

    def _gather(self, described: Mapping[str, str]) -> list[Evidence]:
        return [
            Evidence(
                id=step,
                description=description,
                tool=self._log.present[step].get("tool", ""),
                args=self._log.present[step].get("args", {}),
                output=self.state[self._steps.declared[step].key],
            )
            for step, description in described.items()
            if self._log.status(step) == "done"
        ]

    def _as_planned(self, accept: Json = None) -> model.Step:
        return model.Step(self._declared.id, self._tool, save_as=self._declared.save_as, accept=accept)

    def _miss(self, accept: Json) -> str | None:
        step = self._as_planned(accept)
        return submit(self._judge(accept).judge(step, self.output, frozenset(), given=False, forced=None)).result().miss

    def _judge(self, condition: Json) -> Judge:
        declared, toolbox = self._declared, self._steps.toolbox
        read = self._names.references(fillable(condition))
        self.require(*(each.name for each in read if each.known and each.name not in (declared.id, declared.save_as)))
        return Judge(toolbox, toolbox.catalog(), self._names, self._bindings, declared.timeout)
