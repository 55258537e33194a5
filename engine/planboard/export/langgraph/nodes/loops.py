"""A plan's steps as nodes, for a plan whose rules lead back or that reads earlier laps."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Unpack

from ....plan import limits
from ....plan.errors import StepError
from ....plan.keywords import ALL
from ....plan.references import ABSENT
from ....plan.values import Json
from ....runtime.failures import LAPS_USED_UP, no_route
from .progress import LOG, Log, LogEntry, State, Update
from .step import Declared, GraphStep
from .steps import Body, GraphNode, NodeOptions, Sources, Steps


class LoopOptions(NodeOptions, total=False):
    error_repeat: tuple[str, int]
    """The step that a failure leads back to first, and at most how often."""
    previous: Mapping[str, str]
    """The names that it reads from the previous lap, each with the head of that loop. They start out empty."""
    keeps_laps: bool
    """The log keeps its output of every lap, for `@all`."""


class LoopStep(GraphStep):
    """A step whose node may also return its `repeat`."""

    keeps_laps = False
    _repeat_rules = 0
    _has_spent_rule = False

    def may_repeat(self, head: str, *, times: int) -> bool:
        """Whether this rule has led back to `head` fewer than that many times. Rules are told apart by their order."""
        self._repeat_rules += 1
        may = _repeats(self.log, self.declared.id, self._repeat_rules, head) < times
        self._has_spent_rule |= not may
        return may

    def repeat(self, head: str) -> Update:
        """End the step, and lead back to `head` by the rule that `may_repeat` was last asked about."""
        if self.log.laps(self.declared.id) + 1 >= limits.LAPS:
            raise StepError(LAPS_USED_UP)
        self.entry["repeat"] = self._repeat_rules
        return self.to(head)

    def done(self) -> Update:
        if self.keeps_laps:
            self.entry["output"] = self.output
        return super().done()

    def no_route(self) -> StepError:
        return no_route(self.output, has_spent_rule=self._has_spent_rule)


class LoopSteps(Steps):
    def __init__(self, folder: Path, inputs: dict[str, Json] | None = None, around: Sources | None = None) -> None:
        super().__init__(folder, inputs, around)
        self._options: dict[str, LoopOptions] = {}

    def node(self, step_id: str, **options: Unpack[LoopOptions]) -> Callable[[Body], GraphNode]:
        """Make a node of a function that takes a LoopStep."""
        self._options[step_id] = options
        return super().node(step_id, **options)  # type: ignore[misc]  # it passes over the further options

    def _step(self, declared: Declared, state: State) -> GraphStep:
        heads = [each["error_repeat"][0] for each in self._options.values() if "error_repeat" in each]
        is_handler = declared.id in heads or any(declared.id in each.on_error for each in self.declared.values())
        log = Log(state)
        step = LoopStep(declared, state, log, *self._reading(declared, state, log, is_handler=is_handler))
        step.keeps_laps = self._options[declared.id].get("keeps_laps", False)
        return step

    def _errors(self, log: Log, handler: str, *, back: bool = False) -> list[str]:
        """A failure that led back to the step comes before those of its own lap."""
        return super()._errors(_before_repeat(log, handler), handler, back=True) or super()._errors(log, handler)

    def _value(self, state: State, log: Log, name: str, reader: Declared | None) -> Json:
        sources = self._sources(name.removesuffix(ALL))
        if sources and name.endswith(ALL):
            return [entry["output"] for entry in log.entries if "output" in entry and entry["step"] in sources]
        head = self._options[reader.id].get("previous", {}).get(name) if reader else None
        if reader and head and sources and name not in self.inputs:
            if len(sources) == 1:
                is_there = _is_in_previous_lap(log, sources[0], reader.id, head)
                return self._output(state, log, sources[0]) if is_there else ABSENT
            if not self._latest_writer(log, name, sources):
                return ABSENT
        return super()._value(state, log, name, reader)

    def _run(self, declared: Declared, body: Body, state: State) -> Update:
        return self._with_lap(super()._run(declared, body, state), state)

    def _failed(self, entry: LogEntry, state: State) -> Update:
        log, step = Log(state), entry["step"]
        head, times = self._options[step].get("error_repeat", ("", 0))
        if times and _repeats(log, step, 0, head) < times and log.laps(step) + 1 < limits.LAPS:
            entry.update({"to": [head], "repeat": 0})
        return {LOG: [entry]} if entry["to"] else self._unhandled(entry, state)

    def _unhandled(self, entry: LogEntry, state: State) -> Update:
        return super()._failed(entry, state)

    def _with_lap(self, update: Update, state: State) -> Update:
        """After a repeat, whatever has run since the loop's head is decided afresh."""
        if LOG not in update or "repeat" not in (entry := update[LOG][-1]):
            return update
        head, ended = entry["to"][0], [*Log(state).present, entry["step"]]
        return update | {LOG: [entry, LogEntry(step=head, status="again", body=ended[ended.index(head) :])]}


def _before_repeat(log: Log, head: str) -> Log:
    """The log as it was when the present lap was led back to the head. In a first lap it is empty."""
    for at in reversed(range(len(log.entries))):
        if head in (entry := log.entries[at]).get("body", ()):
            return Log({LOG: log.entries[:at]} if entry["step"] == head else {})
    return Log({})


def _is_in_previous_lap(log: Log, step: str, reader: str, head: str) -> bool:
    """Whether the step's latest output is the previous lap's. Laps in which neither was done do not count."""
    is_earlier = False
    for entry in reversed(log.entries):
        if head in entry.get("body", ()):
            if entry["step"] != head:
                break  # the loop has started anew
            is_earlier = True
        elif is_earlier and entry["status"] == "done" and entry["step"] in (step, reader):
            return entry["step"] == step
    return False


def _repeats(log: Log, step: str, rule: int, head: str) -> int:
    """How often the rule was taken. The count starts anew in each lap of a loop further out."""
    count = 0
    for entry in reversed(log.entries):
        if entry["step"] != head and head in entry.get("body", ()):
            break
        count += entry["step"] == step and entry.get("repeat") == rule
    return count
