"""What is known of a run, as plain JSON: the journal's events, and the records that they add up to.

An event holds only what changed. To replay a run, merge each `step` event into the record of its `id` and `lap`,
and each `run` event into the run's state. A `call` event is merged into that record's `calls[item]`. The `id` of a
child step's event is its path (see `paths`). A `plan` event adds a plan that steps run, under its `id`. A `call`
event that has `plan` starts that call's children afresh, so the records of any earlier ones are dropped.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal, NotRequired, TypeAlias, TypedDict, cast

from ..plan.model import Document
from ..plan.values import Json
from ..tools.context import Exchange, Usage, total_usage
from .paths import Key, closest_name, prefix_under, segments, split
from .verdicts import Verdict

__all__ = ["Key", "Verdict"]

RunStatus: TypeAlias = Literal["queued", "running", "paused", "waiting", "done", "failed", "cancelled", "interrupted"]
StepStatus: TypeAlias = Literal[
    "pending", "running", "paused", "waiting", "done", "skipped", "failed", "blocked", "cancelled"
]
Mark: TypeAlias = Literal["pinned", "sample", "edited", "edited-args", "forced", "reused", "redacted"]
Hold: TypeAlias = Literal["before", "after", "failure"]
Event: TypeAlias = dict[str, Json]
"""`seq` (from 1), `at` (Unix seconds), `type` (`run`, `step`, `call` or `plan`), and the fields that changed."""

FINISHED: frozenset[RunStatus] = frozenset({"done", "failed", "cancelled"})


class Breakpoint(TypedDict):
    """Before a step, `when` is about its arguments (the argument, if it has just one); after it, about its output."""

    step: str
    at: Literal["before", "after"]
    when: NotRequired[Json]


class Attempt(TypedDict, total=False):
    """One try of a call. Only one that failed keeps its `error`, and the `output` that was turned down."""

    started: float
    ended: float
    error: str
    output: Json
    exchanges: list[Exchange]


class Wait(TypedDict):
    """What a call waits for: an approval of `args`, or an answer to `question`."""

    id: str
    kind: Literal["approve", "ask"]
    args: NotRequired[dict[str, Json]]
    again: NotRequired[bool]
    """The call was approved before, and may already have had its effect."""
    question: NotRequired[str]
    choices: NotRequired[list[str] | None]


class Call(TypedDict, total=False):
    """A step makes the one call "", or with `for_each` the calls "0", "1" and so on."""

    attempts: list[Attempt]
    tries: int
    """How many attempts count against `retries`. A resumed step starts at none."""
    done: bool
    output: Json
    """Set for an item of `for_each` once it is done."""
    proposed: dict[str, Json]
    """The arguments as the plan filled them in, if a person corrected them on approval."""
    wait: Wait | None
    approved: bool
    rejected: bool
    answered: bool
    answer: Json
    unanswered: Literal["approve", "ask"]
    """Set if it failed because the run's `answers` hold none for it."""
    by: str | None
    """Who approved, rejected or answered, if people sign in."""
    plan: str | None
    """The id of the plan whose steps are this call's children."""
    since: float | None
    """When the attempt began whose children are under way."""
    inner_run: str
    """The run that release 0.1.0 made for these children. Their idempotency keys derive from it."""


class StepRecord(TypedDict):
    id: str
    lap: int
    status: StepStatus
    tool: str
    args: Json
    """What the tool is really given, by name. With `for_each`, a list of those."""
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
    """With that of its children."""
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
    """Outputs by a step's name (see `paths`)."""
    failures: dict[str, str]
    """Errors that are pinned in the same way: the step fails with this message, and its tool is not called."""
    pin_marks: dict[str, Mark]
    """How a pin shows, if not as `pinned`."""
    origin: str
    """What started it: `app`, `cli`, `api`, `case` or `serve`. Release 0.1.0 also stored `plan`."""
    parent: str | None
    """Set only in a run that release 0.1.0 made for a `plan` step: the run of that step."""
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


class InnerPlan(TypedDict):
    """A run's own copy of a plan that its steps run."""

    name: str
    plan: Document


@dataclass(frozen=True)
class Frame:
    """The steps of one plan in a run: the run's own, or the children of one call. Ids here are that plan's."""

    prefix: str
    name: str
    plan: Document
    inputs: dict[str, Json]
    records: dict[Key, StepRecord]
    item: str = ""
    """The index of the `for_each` item whose children these are."""

    def key(self, record: StepRecord) -> Key:
        """The record's path and lap."""
        return self.prefix + record["id"], record["lap"]

    @property
    def steps(self) -> list[StepRecord]:
        """A record for each step and lap, in the order decided. Steps not yet decided come last, as `pending`."""
        decided = {step_id for step_id, _ in self.records}
        undecided = [step["id"] for step in self.plan["steps"] if step["id"] not in decided]
        return [*self.records.values(), *(blank_record(step_id, 1) for step_id in undecided)]

    @property
    def latest(self) -> dict[str, StepRecord]:
        """Each step's last lap."""
        return {record["id"]: record for record in sorted(self.steps, key=lambda record: record["lap"])}


@dataclass
class Run:
    """A run as of its event `seq`. `records`, `steps` and `latest` are those of its own plan, without children."""

    id: str
    setup: RunSetup
    state: RunState = field(default_factory=_blank_state)
    plans: dict[str, InnerPlan] = field(default_factory=dict)
    seq: int = 0
    changed_at: float = 0.0
    """The time of that event."""
    _by_prefix: dict[str, dict[Key, StepRecord]] = field(default_factory=lambda: {"": {}})

    def apply(self, event: Event) -> None:
        changes = dict(event)
        self.seq, self.changed_at, kind = changes.pop("seq"), changes.pop("at"), changes.pop("type")
        if kind == "run":
            self.state.update(cast(RunState, changes))
            return
        path = changes.pop("id")
        if kind == "plan":
            self.plans[path] = cast(InnerPlan, changes)
            return
        prefix, step_id = split(path)
        key, records = (step_id, changes.pop("lap")), self._by_prefix.setdefault(prefix, {})
        record = records.get(key) or records.setdefault(key, blank_record(*key))
        if kind == "call":
            item = changes.pop("item")
            record["calls"][item] = cast(Call, {**record["calls"].get(item, {}), **changes})
            if "plan" in changes:
                self._by_prefix[prefix_under((path, key[1]), item)] = {}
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
    def records(self) -> dict[Key, StepRecord]:
        return self._by_prefix[""]

    @property
    def root(self) -> Frame:
        return Frame("", self.setup["name"], self.setup["plan"], self.setup["inputs"], self.records)

    @property
    def steps(self) -> list[StepRecord]:
        return self.root.steps

    @property
    def latest(self) -> dict[str, StepRecord]:
        return self.root.latest

    def record(self, key: Key) -> StepRecord:
        """The record at a path and lap. Raises KeyError."""
        prefix, step_id = split(key[0])
        return self._by_prefix[prefix][step_id, key[1]]

    def frame(self, prefix: str) -> Frame | None:
        """The frame whose paths begin so."""
        frame: Frame | None = self.root
        for step_id, lap, item in segments(prefix)[:-1]:
            record = frame and frame.records.get((step_id, lap or 1))
            frame = self.frame_under(frame, record, item) if frame and record else None
        return frame

    def frame_under(self, frame: Frame, record: StepRecord, item: str) -> Frame | None:
        """The children of one call, if it has any."""
        if (plan_id := record["calls"].get(item, {}).get("plan")) is None:
            return None
        inner, prefix = self.plans[plan_id], prefix_under(frame.key(record), item)
        inputs = (inner["plan"].get("inputs") or {}) | inner_inputs(args_of(record, item))
        return Frame(prefix, inner["name"], inner["plan"], inputs, self._by_prefix.setdefault(prefix, {}), item)

    def children(self, frame: Frame, record: StepRecord) -> list[Frame]:
        """A frame for each of the step's calls that has children, in the order of the items."""
        items = [item for item, call in record["calls"].items() if call.get("plan")]
        return list(filter(None, (self.frame_under(frame, record, item) for item in sorted(items, key=item_number))))

    def walk(self, frame: Frame | None = None) -> Iterator[tuple[Frame, StepRecord]]:
        """Each decided step of the frame, or of the run, followed by its children at any depth."""
        frame = frame or self.root
        for record in frame.records.values():
            yield frame, record
            for child in self.children(frame, record) if self.plans else ():
                yield from self.walk(child)

    @property
    def seconds(self) -> float | None:
        started, ended = self.state["started"], self.state["ended"]
        return None if started is None or ended is None else max(ended - started, 0.0)  # the clock may be set back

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
            "steps": self._entries(self.root),
        }

    def _entries(self, frame: Frame) -> list[dict[str, Json]]:
        entries = []
        for record in frame.steps:
            entries.append(entry := dict(record, item=int(frame.item)) if frame.item else dict(record))
            if children := self.children(frame, record):
                entry["steps"] = [each for child in children for each in self._entries(child)]
        return entries


def item_number(item: str) -> int:
    return int(item or 0)


def args_of(record: StepRecord, item: str) -> dict[str, Json]:
    """The arguments of one of the step's calls."""
    args: dict[str, Json] = record["args"][int(item)] if item else record["args"]
    return args


def inner_inputs(args: dict[str, Json]) -> dict[str, Json]:
    """The arguments of a `plan` step that are its plan's inputs."""
    return {name: value for name, value in args.items() if name != "file"}


def answer_for(answers: Mapping[str, Json], key: Key) -> str | None:
    """The entry of `answers` that applies. A child step also takes the one for its id alone."""
    return closest_name(answers, key) or closest_name(answers, (split(key[0])[1], key[1]))


def pin_for(setup: RunSetup, key: Key) -> str | None:
    """The entry of `pins` or `failures` that applies."""
    return closest_name([*setup["pins"], *setup["failures"]], key) if setup["pins"] or setup["failures"] else None
