"""A plan's steps as nodes, for a plan in which one step runs at a time."""

import pkgutil
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Literal, Protocol, TypeAlias, TypedDict, Unpack
from uuid import uuid4

from langgraph.types import Overwrite

from ...plan.errors import StepError
from ...plan.model import END, ERROR, Plan
from ...plan.references import ABSENT, Names, Sourced
from ...plan.values import Json
from ...runtime.inputs import complete_inputs
from ...store.workspace import Workspace
from ...tools import builtin
from ...tools.toolbox import Toolbox
from .inner import Graphs, InnerPlans
from .progress import ID, LOG, Entry, Log, State, Update
from .step import Declared, Step

Body: TypeAlias = Callable[[Step], Update]

FAILED = "(failed)"
_BUILT_INS = [module.name for module in pkgutil.iter_modules(builtin.__path__)]


class Node(Protocol):
    def __call__(self, state: Any) -> Update: ...


class Options(TypedDict, total=False):
    key: str
    """The node's name and the state's key for its output, where the id cannot be those."""
    save_as: str
    """A second name for the output. If several steps share it, a reader gets the latest."""
    on_error: Sequence[str]
    """Where a failure leads. There, `#error` is its message."""
    join: Literal["all", "any"]
    """With "any", a reference to a step that is not done is empty, and fails nothing."""
    timeout: float
    """Seconds for each attempt, and for each condition."""


class Steps:
    """The edges alone decide what runs. A failure with no `on_error` raises StepError from its node."""

    def __init__(self, folder: Path, inputs: dict[str, Json] | None = None, plans: Graphs | None = None) -> None:
        """`folder` holds the settings, tools/ and docs/. `inputs` has each input's default, or None if required."""
        self.inputs = inputs or {}
        self.plans = InnerPlans(plans or {})
        self.toolbox = _toolbox(folder.resolve())
        self.has_solver = "solve" in _BUILT_INS
        self.declared: dict[str, Declared] = {}

    def node(self, step_id: str, **options: Unpack[Options]) -> Callable[[Body], Node]:
        """Make a node of a function that takes a Step."""
        declared = self.declared[step_id] = Declared(
            step_id,
            key=options.get("key", step_id),
            save_as=options.get("save_as"),
            on_error=list(options.get("on_error", ())),
            joins_any=options.get("join") == "any",
            timeout=options.get("timeout"),
        )

        def decorate(body: Body) -> Node:
            def node(state: Any) -> Update:
                return self._run(declared, body, state)

            node.__name__, node.__doc__ = body.__name__, body.__doc__
            return node

        return decorate

    def start(self, state: Any) -> Update:
        """The first node. It gives the inputs their defaults, and forgets an earlier run on the same thread."""
        given = {name: state[name] for name in self.inputs if name in state}
        return {**complete_inputs(Plan(inputs=self.inputs), given), ID: uuid4().hex, LOG: Overwrite([])}

    def route(self, state: Any) -> str:
        """For a conditional edge: where the step that has just ended leads. "(failed)" is `on_error: END`."""
        entry = next(entry for entry in reversed(state[LOG]) if entry["status"] != "again")
        onward = [target for target in entry.get("to", ()) if target != END]
        if onward:
            return str(onward[0])
        return FAILED if entry["status"] == "failed" else END

    def result(self, state: State, written: Json) -> Json:
        """The value with its references filled in."""
        log = Log(state)
        self._refuse_failures(log)
        try:
            return self._names.fill(written, lambda name: self.value(state, log, name, reader=None))
        except StepError as error:
            raise StepError(f"The result cannot be filled in. {error}") from error

    def ending(self, state: State, last: Sequence[str] = ()) -> Json:
        """The output of the step that the run ended on: one of the `last`, or one that routed to END."""
        log = Log(state)
        self._refuse_failures(log)
        for step in self._furthest(log):
            if step in last or END in log.taken(step):
                return state[self.declared[step].key]
        raise StepError("The run has no result: no path reached a last step or END with a value.")

    def is_handler(self, step_id: str) -> bool:
        return any(step_id in each.on_error for each in self.declared.values())

    def names_at(self, step_id: str) -> Names:
        return Names([*self._names.all, ERROR]) if self.is_handler(step_id) else self._names

    def value(self, state: State, log: Log, name: str, reader: Declared | None) -> Json:
        """What `#name` stands for. With no reader, it is read for the result."""
        sources = (
            [name] if name in self.declared else [each.id for each in self.declared.values() if each.save_as == name]
        )
        if not sources:
            return Sourced(state[name], "input")
        if name not in self.inputs and len(sources) == 1:
            if (status := log.status(sources[0])) == "done":
                return self._output(state, log, sources[0])
            if reader and reader.joins_any:
                return ABSENT
            fate = "failed" if status == "failed" else f"was {status}"
            advice = " Set join: any if it may be empty." if reader else ""
            raise StepError(f"#{name} has no value, because {sources[0]} {fate}.{advice}")
        if writer := self._latest_writer(log, name, sources):
            return self._output(state, log, writer)
        if name in self.inputs:
            return Sourced(state[name], "input")
        if reader and reader.joins_any:
            return ABSENT
        raise StepError(f"#{name} has no value: no step before this point saved one, and it is not an input.")

    def _output(self, state: State, log: Log, step_id: str) -> Json:
        done = next(each for each in reversed(log.entries) if (each["step"], each["status"]) == (step_id, "done"))
        output = state[self.declared[step_id].key]
        return self.toolbox.catalog().sourced(done["tool"], output) if "tool" in done else output

    @cached_property
    def _names(self) -> Names:
        return Names([*self.inputs, *self.declared, *filter(None, (each.save_as for each in self.declared.values()))])

    def _run(self, declared: Declared, body: Body, state: State) -> Update:
        try:
            update = body(Step(self, declared, state))
        except StepError as error:
            if not declared.on_error:
                return self._fail(declared, error)
            return {LOG: [Entry(step=declared.id, status="failed", to=declared.on_error, error=str(error))]}
        return self._with_lap(update, state)

    def _fail(self, declared: Declared, error: StepError) -> Update:
        raise StepError(f"{declared.id} failed: {error}") from None

    def _with_lap(self, update: Update, state: State) -> Update:
        """After a repeat, whatever has run since the loop's head is decided afresh."""
        if LOG not in update or "repeat" not in (entry := update[LOG][-1]):
            return update
        head, ended = entry["to"][0], [*Log(state).present, entry["step"]]
        return update | {LOG: [entry, Entry(step=head, status="again", body=ended[ended.index(head) :])]}

    def _latest_writer(self, log: Log, name: str, writers: list[str]) -> str | None:
        saves = (entry["step"] for entry in reversed(log.entries) if entry["status"] == "done")
        return next((step for step in saves if step in writers), None)

    def _furthest(self, log: Log) -> list[str]:
        """The done steps with no done step after them."""
        return [step for step in log.present if log.status(step) == "done"][-1:]

    def _refuse_failures(self, log: Log) -> None:
        for step in self.declared.values():
            if log.status(step.id) == "failed" and not step.on_error:
                raise StepError(f"{step.id} failed: {log.present[step.id]['error']}")


@cache
def _toolbox(folder: Path) -> Toolbox:
    return Toolbox(Workspace(folder), _BUILT_INS, direct=True)
