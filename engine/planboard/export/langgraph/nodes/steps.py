"""A plan's steps as nodes, for a plan in which one step runs at a time."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Protocol, TypeAlias, TypedDict, Unpack
from uuid import uuid4

from langgraph.types import Overwrite

from ....plan.errors import StepError
from ....plan.keywords import END, ERROR
from ....plan.references import ABSENT, Lookup, Names, Sourced
from ....plan.values import Json
from ....runtime.bindings import fill_result
from ....runtime.failures import FAILED, NO_RESULT, not_done, not_saved
from .progress import AROUND, ID, LOG, Log, LogEntry, State, Update
from .step import Declared, GraphStep

Sources: TypeAlias = Mapping[str, Literal["input", "model"] | None]
"""The outer names that a group reads, with whether each is read as an input's text or as a model's reply."""
Body: TypeAlias = Callable[[Any], Update]
"""It takes a GraphStep, or in a plan with loops a LoopStep."""


class GraphNode(Protocol):
    def __call__(self, state: Any) -> Update: ...


class NodeOptions(TypedDict, total=False):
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
    """Makes nodes of steps. Edges alone decide what runs, and a failure with no `on_error` raises StepError."""

    def __init__(self, folder: Path, inputs: dict[str, Json] | None = None, around: Sources | None = None) -> None:
        """`folder` holds the settings. `inputs` has each input's default, or None if required.

        A group has `around` in place of inputs.
        """
        self.inputs = inputs or dict.fromkeys(around or ())
        self.around = around
        self.lacks: Callable[[str, Json], bool] = lambda name, value: False
        """Whether an input is a name that a conversation keeps, and that has no value yet."""
        self.folder = folder
        self.declared: dict[str, Declared] = {}

    def node(self, step_id: str, **options: Unpack[NodeOptions]) -> Callable[[Body], GraphNode]:
        """Make a node of a function that takes a GraphStep."""
        declared = self.declared[step_id] = Declared(
            step_id,
            key=options.get("key", step_id),
            save_as=options.get("save_as"),
            on_error=list(options.get("on_error", ())),
            joins_any=options.get("join") == "any",
            timeout=options.get("timeout"),
        )

        def decorate(body: Body) -> GraphNode:
            def node(state: Any) -> Update:
                return self._run(declared, body, state)

            node.__name__, node.__doc__ = body.__name__, body.__doc__
            return node

        return decorate

    def start(self, state: Any) -> Update:
        """The first node. It forgets an earlier run on the same thread."""
        is_stale = "result" in state and (self.around is not None or "result" not in self.inputs)
        return {ID: uuid4().hex, LOG: Overwrite([]), **({"result": None} if is_stale else {})}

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
        return fill_result(self._names, written, lambda name: self._value(state, log, name, reader=None))

    def ending(self, state: State, last: Sequence[str] = ()) -> Json:
        """The output of the step that the run ended on: one of the `last`, or one that routed to END."""
        log = Log(state)
        self._refuse_failures(log)
        for step in self._furthest(log):
            if step in last or END in log.taken(step):
                return state[self.declared[step].key]
        raise StepError(NO_RESULT)

    def _step(self, declared: Declared, state: State) -> GraphStep:
        log, is_handler = Log(state), any(declared.id in each.on_error for each in self.declared.values())
        return GraphStep(declared, state, log, *self._reading(declared, state, log, is_handler=is_handler))

    def _reading(self, declared: Declared, state: State, log: Log, *, is_handler: bool) -> tuple[Names, Lookup]:
        def lookup(name: str) -> Json:
            if name != ERROR or not is_handler:
                return self._value(state, log, name, reader=declared)
            return "\n".join(errors) if (errors := self._errors(log, declared.id)) else ABSENT

        return Names([*self._names.all, ERROR]) if is_handler else self._names, lookup

    def _errors(self, log: Log, handler: str, *, back: bool = False) -> list[str]:
        failed = (step for step in self.declared if log.status(step) == "failed" and handler in log.taken(step))
        return [entry["error"] for entry in map(log.present.__getitem__, failed) if ("repeat" in entry) == back]

    def _sources(self, name: str) -> list[str]:
        return [each.id for each in self.declared.values() if name in (each.id, each.save_as)]

    def _value(self, state: State, log: Log, name: str, reader: Declared | None) -> Json:
        """What `#name` stands for. With no reader, it is read for the result."""
        if not (sources := self._sources(name)):
            return self._input(state, name)
        if name not in self.inputs and len(sources) == 1:
            if (status := log.status(sources[0])) == "done":
                return self._output(state, log, sources[0])
            if reader and reader.joins_any:
                return ABSENT
            raise not_done(name, sources[0], status, in_step=reader is not None)
        if writer := self._latest_writer(log, name, sources):
            return self._output(state, log, writer)
        if name in self.inputs:
            return self._input(state, name)
        if reader and reader.joins_any:
            return ABSENT
        raise not_saved(name)

    def given(self, state: State) -> dict[str, Json]:
        """The values of the inputs. In a group, an outer step that is not done has none."""
        return {name: state[name] for name in self.inputs} if self.around is None else state[AROUND]

    def _input(self, state: State, name: str) -> Json:
        given, source = self.given(state), "input" if self.around is None else self.around.get(name)
        if name not in given or self.lacks(name, given[name]):
            return ABSENT
        return Sourced(given[name], source) if source else given[name]

    def _output(self, state: State, log: Log, step_id: str) -> Json:
        done = next(each for each in reversed(log.entries) if (each["step"], each["status"]) == (step_id, "done"))
        output = state[self.declared[step_id].key]
        return Sourced(output, "model") if done.get("is_reply") else output

    @cached_property
    def _names(self) -> Names:
        return Names([*self.inputs, *self.declared, *filter(None, (each.save_as for each in self.declared.values()))])

    def _run(self, declared: Declared, body: Body, state: State) -> Update:
        try:
            return body(self._step(declared, state))
        except StepError as error:
            entry = LogEntry(step=declared.id, status="failed", to=declared.on_error, error=str(error))
            return self._failed(entry, state)

    def _failed(self, entry: LogEntry, state: State) -> Update:
        if not entry["to"]:
            raise StepError(f"{entry['step']} failed: {entry['error']}") from None
        return {LOG: [entry]}

    def _latest_writer(self, log: Log, name: str, writers: list[str]) -> str | None:
        saves = (entry["step"] for entry in reversed(log.entries) if entry["status"] == "done")
        return next((step for step in saves if step in writers), None)

    def _furthest(self, log: Log) -> list[str]:
        """The done steps with no done step after them."""
        return [step for step in log.present if log.status(step) == "done"][-1:]

    def _refuse_failures(self, log: Log) -> None:
        for step in self.declared.values():
            if log.status(step.id) == "failed" and not log.taken(step.id):
                raise StepError(f"{step.id} failed: {log.present[step.id]['error']}")
