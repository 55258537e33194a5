"""A plan's steps as nodes, for a plan in which one step runs at a time."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Protocol, TypeAlias, TypedDict, Unpack
from uuid import uuid4

from langgraph.types import Overwrite

from ....plan import limits
from ....plan.errors import StepError
from ....plan.keywords import ALL, END, ERROR
from ....plan.references import ABSENT, Names, Sourced
from ....plan.values import Json
from ....runtime.bindings import fill_result
from ....runtime.failures import FAILED, NO_RESULT, not_done, not_saved
from .progress import AROUND, ID, LOG, Log, LogEntry, State, Update
from .step import Declared, GraphStep

Sources: TypeAlias = Mapping[str, Literal["input", "model"] | None]
"""The outer names that a group reads, with whether each is read as an input's text or as a model's reply."""
Body: TypeAlias = Callable[[GraphStep], Update]


class GraphNode(Protocol):
    def __call__(self, state: Any) -> Update: ...


class NodeOptions(TypedDict, total=False):
    key: str
    """The node's name and the state's key for its output, where the id cannot be those."""
    save_as: str
    """A second name for the output. If several steps share it, a reader gets the latest."""
    on_error: Sequence[str]
    """Where a failure leads. There, `#error` is its message."""
    error_repeat: tuple[str, int]
    """The step that a failure leads back to first, and at most how often."""
    previous: Mapping[str, str]
    """The names that it reads from the previous lap, each with the head of that loop. They start out empty."""
    keeps_laps: bool
    """The log keeps its output of every lap, for `@all`."""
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
        self.form: dict[str, Json] = {}
        """The `type` and `choices` of those inputs that have them."""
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
            error_repeat=options.get("error_repeat"),
            previous=options.get("previous", {}),
            keeps_laps=options.get("keeps_laps", False),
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
        log, is_handler = Log(state), any(declared.id in each.error_targets for each in self.declared.values())

        def lookup(name: str) -> Json:
            if name != ERROR or not is_handler:
                return self._value(state, log, name, reader=declared)
            errors = self._errors(log.before_repeat(declared.id), declared.id, back=True)
            return "\n".join(errors) if (errors := errors or self._errors(log, declared.id, back=False)) else ABSENT

        return GraphStep(declared, state, log, Names([*self._names.all, ERROR]) if is_handler else self._names, lookup)

    def _errors(self, log: Log, handler: str, *, back: bool) -> list[str]:
        failed = (step for step in self.declared if log.status(step) == "failed" and handler in log.taken(step))
        return [entry["error"] for entry in map(log.present.__getitem__, failed) if ("repeat" in entry) == back]

    def _value(self, state: State, log: Log, name: str, reader: Declared | None) -> Json:
        """What `#name` stands for. With no reader, it is read for the result."""
        sources = [each.id for each in self.declared.values() if name.removesuffix(ALL) in (each.id, each.save_as)]
        if not sources:
            return self._input(state, name)
        if name.endswith(ALL):
            return [entry["output"] for entry in log.entries if "output" in entry and entry["step"] in sources]
        if name not in self.inputs and len(sources) == 1:
            if reader and name in reader.previous:
                is_there = log.is_in_previous_lap(sources[0], reader.id, reader.previous[name])
                return self._output(state, log, sources[0]) if is_there else ABSENT
            if (status := log.status(sources[0])) == "done":
                return self._output(state, log, sources[0])
            if reader and reader.joins_any:
                return ABSENT
            raise not_done(name, sources[0], status, in_step=reader is not None)
        if writer := self._latest_writer(log, name, sources):
            return self._output(state, log, writer)
        if name in self.inputs:
            return self._input(state, name)
        if reader and (reader.joins_any or name in reader.previous):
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
            update = body(self._step(declared, state))
        except StepError as error:
            log, (head, times) = Log(state), declared.error_repeat or ("", 0)
            entry = LogEntry(step=declared.id, status="failed", to=declared.on_error, error=str(error))
            if times and log.repeats(declared.id, 0, head) < times and log.laps(declared.id) + 1 < limits.LAPS:
                entry.update({"to": [head], "repeat": 0})
            update = {LOG: [entry]} if entry["to"] else self._fail(declared, error)
        return self._with_lap(update, state)

    def _fail(self, declared: Declared, error: StepError) -> Update:
        raise StepError(f"{declared.id} failed: {error}") from None

    def _with_lap(self, update: Update, state: State) -> Update:
        """After a repeat, whatever has run since the loop's head is decided afresh."""
        if LOG not in update or "repeat" not in (entry := update[LOG][-1]):
            return update
        head, ended = entry["to"][0], [*Log(state).present, entry["step"]]
        return update | {LOG: [entry, LogEntry(step=head, status="again", body=ended[ended.index(head) :])]}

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
