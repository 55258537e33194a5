"""What is known of a run, as plain JSON: the journal's events, and the records that they add up to.

An event holds only what changed. To replay a run, merge each `step` event into the record of its `id` and `lap`,
and each `run` event into the run's state. A `call` event is merged into that record's `calls[item]`.
"""

from dataclasses import dataclass, field
from typing import Literal, NotRequired, TypeAlias, TypedDict, cast

from ..plan.model import Document
from ..plan.values import Json
from ..tools.context import Exchange, Usage, total_usage

RunStatus: TypeAlias = Literal["queued", "running", "paused", "waiting", "done", "failed", "cancelled", "interrupted"]
StepStatus: TypeAlias = Literal[
    "pending", "running", "paused", "waiting", "done", "skipped", "failed", "blocked", "cancelled"
]
Mark: TypeAlias = Literal["pinned", "sample", "edited", "edited-args", "forced", "reused", "redacted"]
Hold: TypeAlias = Literal["before", "after", "failure"]
Key: TypeAlias = tuple[str, int]
"""A step's id and lap."""
Event: TypeAlias = dict[str, Json]
"""`seq` (from 1), `at` (Unix seconds), `type` (`run`, `step` or `call`), and the fields that changed."""

FINISHED: frozenset[RunStatus] = frozenset({"done", "failed", "cancelled"})


class Breakpoint(TypedDict):
    """Before a step, `when` is about its arguments (the argument, if it has just one); after it, about its output."""

    step: str
    at: Literal["before", "after"]
    when: NotRequired[Json]


class Verdict(TypedDict):
    """A rule of a step, in order. `held` is None for one that was not tried, or was passed over as `spent`."""

    when: Json
    to: str | list[str]
    held: bool | None
    filled: NotRequired[Json]
    """`when` with the values of its references, if it has any."""
    repeat: NotRequired[int]
    spent: NotRequired[bool]


class Attempt(TypedDict, total=False):
    """One try of a call. Only one that failed keeps its `error`, and the `output` that was turned down."""

    started: float
    ended: float
    error: str
    output: Json
    exchanges: list[Exchange]


class Wait(TypedDict):
    """What a call waits for: an approval of `args`, an answer to `question`, or the inner run `run`."""

    id: str
    kind: Literal["approve", "ask", "plan"]
    args: NotRequired[dict[str, Json]]
    again: NotRequired[bool]
    """The call was approved before, and may already have had its effect."""
    question: NotRequired[str]
    choices: NotRequired[list[str] | None]
    run: NotRequired[str]


class Call(TypedDict, total=False):
    """A step makes the one call "", or with `for_each` the calls "0", "1" and so on."""

    attempts: list[Attempt]
    tries: int
    """How many attempts count against `retries`. A resumed step starts at none."""
    done: bool
    output: Json
    """Set for an item of `for_each` once it is done."""
    args: dict[str, Json]
    """Set if a person corrected them on approval."""
    wait: Wait | None
    approved: bool
    rejected: bool
    answered: bool
    answer: Json
    by: str | None
    """Who approved, rejected or answered, if people sign in."""
    inner_run: str


class StepRecord(TypedDict):
    id: str
    lap: int
    status: StepStatus
    tool: str
    args: Json
    """Filled in, by name. With `for_each`, a list of those."""
    output: Json
    produced: bool
    """Whether `output` holds a value. It is evidence only once the step is done."""
    error: str | None
    started: float | None
    ended: float | None
    why: str
    """One sentence: why it ran, or why not."""
    causes: list[Key]
    """The steps whose outcome that sentence rests on."""
    sources: dict[str, Key]
    """The step and lap behind each name that it read. An input has no entry."""
    rules: list[Verdict]
    rule: int | None
    """The index of the rule taken."""
    to: list[str]
    """The targets taken, by that rule or by `on_error`."""
    hold: Hold | None
    """Where it is paused."""
    marks: list[Mark]
    usage: Usage | None
    calls: dict[str, Call]
    judging: list[Exchange]
    """The requests that `judge` conditions made."""


class RunState(TypedDict):
    """What `run` events change."""

    status: RunStatus
    result: Json
    error: str | None
    started: float | None
    ended: float | None
    pausing: bool
    """No further step starts until the person steps or continues."""
    breakpoints: list[Breakpoint]
    pause_on_failure: bool
    run_to: str | None
    pace: float
    """The least time in seconds that a step shows as running."""
    commands: int
    """How many stored commands have been carried out."""


class RunSetup(TypedDict):
    """What is fixed when a run is made."""

    plan: Document
    inputs: dict[str, Json]
    name: str
    """The plan's name in `plans/`, or its file's stem."""
    pins: dict[str, Json]
    """Outputs by step, for every lap, or by `step@lap`."""
    failures: dict[str, str]
    """Errors that are pinned in the same way: the step fails with this message, and its tool is not called."""
    pin_marks: dict[str, Mark]
    """How a pin shows, if not as `pinned`."""
    origin: str
    """What started it: `app`, `cli`, `api`, `case`, `serve` or `plan`."""
    parent: str | None
    """The run whose `plan` step this is."""
    fork_of: str | None
    rerun: list[str]
    """The steps of a fork that run again although nothing changed for them."""
    batch: str | None
    answers: dict[str, Json] | None
    """If set, nobody is there to ask. Each step's answer is here, with true or false for an approval, or it fails."""
    planning: list[Exchange]
    """The planner's requests, whose tokens count toward the run."""


def blank_record(step_id: str, lap: int) -> StepRecord:
    return StepRecord(
        id=step_id, lap=lap, status="pending", tool="", args={}, output=None, error=None, started=None, ended=None,
        why="", causes=[], sources={}, rules=[], rule=None, to=[], hold=None, marks=[], usage=None, calls={},
        produced=False, judging=[],
    )  # fmt: skip


def _blank_state() -> RunState:
    return RunState(
        status="queued", result=None, error=None, started=None, ended=None, pausing=False, breakpoints=[],
        pause_on_failure=False, run_to=None, pace=0.0, commands=0,
    )  # fmt: skip


@dataclass
class Run:
    """A run as of its event `seq`."""

    id: str
    setup: RunSetup
    state: RunState = field(default_factory=_blank_state)
    records: dict[Key, StepRecord] = field(default_factory=dict)
    seq: int = 0

    def apply(self, event: Event) -> None:
        self.seq = event["seq"]
        changes = {name: value for name, value in event.items() if name not in ("seq", "at", "type")}
        if event["type"] == "run":
            self.state.update(cast(RunState, changes))
            return
        key = changes.pop("id"), changes.pop("lap")
        record = self.records.get(key) or self.records.setdefault(key, blank_record(*key))
        if event["type"] == "call":
            item = changes.pop("item")
            record["calls"][item] = cast(Call, {**record["calls"].get(item, {}), **changes})
        else:
            record.update(cast(StepRecord, changes))
            if "calls" in changes:
                record["calls"] = dict(changes["calls"])  # later events must not write into this one

    @property
    def status(self) -> RunStatus:
        return self.state["status"]

    @property
    def result(self) -> Json:
        return self.state["result"]

    @property
    def error(self) -> str | None:
        return self.state["error"]

    @property
    def is_stopping(self) -> bool:
        """Whether a Stop has cancelled its steps, and the run has yet to end."""
        return self.status == "running" and any(record["status"] == "cancelled" for record in self.records.values())

    @property
    def steps(self) -> list[StepRecord]:
        """A record for each step and lap, in the order decided. Steps not yet decided come last, as `pending`."""
        decided = {step_id for step_id, _ in self.records}
        undecided = [step["id"] for step in self.setup["plan"]["steps"] if step["id"] not in decided]
        return [*self.records.values(), *(blank_record(step_id, 1) for step_id in undecided)]

    @property
    def latest(self) -> dict[str, StepRecord]:
        """Each step's last lap."""
        return {record["id"]: record for record in sorted(self.steps, key=lambda record: record["lap"])}

    @property
    def seconds(self) -> float | None:
        started, ended = self.state["started"], self.state["ended"]
        return None if started is None or ended is None else ended - started

    @property
    def usage(self) -> Usage | None:
        spent = [record["usage"] for record in self.records.values() if record["usage"]]
        return total_usage([*(exchange["usage"] for exchange in self.setup["planning"]), *spent])

    def as_json(self) -> dict[str, Json]:
        return {
            "run": self.id,
            "status": self.status,
            "result": self.result,
            "error": self.error,
            "plan": self.setup["name"],
            "inputs": self.setup["inputs"],
            "started": self.state["started"],
            "ended": self.state["ended"],
            "usage": self.usage,
            "fork_of": self.setup["fork_of"],
            "parent": self.setup["parent"],
            "steps": self.steps,
        }


def given_for(by_step: dict[str, Json], key: Key) -> str | None:
    """The entry of `pins` or `answers` that applies to a step in a lap."""
    return next((name for name in (f"{key[0]}@{key[1]}", key[0]) if name in by_step), None)


def pin_for(setup: RunSetup, key: Key) -> str | None:
    """The entry of `pins` or `failures` that applies."""
    return given_for(setup["failures"] | setup["pins"], key)
