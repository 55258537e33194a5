"""A run as its events add up to it: a record for each step and lap, and the frames that child steps are in."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NotRequired, TypeAlias, cast

from typing_extensions import TypedDict

from ...plan.errors import InputError
from ...plan.form import read_form
from ...plan.keywords import ALL
from ...plan.model import GROUP, ITEM, Document
from ...plan.values import Json, as_text
from ...runtime.attempts import Wait
from ...runtime.typed_inputs import as_passed
from ...tools.context import Exchange, Usage, total_usage
from .events import Call, Event, InnerPlan, Mark, RunState, RunStatus, StepFields
from .paths import Key, closest_name, prefix_under, segments, split

FINISHED: frozenset[RunStatus] = frozenset({"done", "failed", "cancelled"})

Place: TypeAlias = tuple[str, int, str]
"""Where a call is in a run: its step's path and lap, and its item."""


class StepRecord(StepFields):
    """One step in one lap. Unlike an event it has every field, since it starts as `blank_record`."""

    id: str
    lap: int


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
    pinned_items: NotRequired[dict[str, list[Json]]]
    """What each segment of a pin's name stands for: see `items_named`. The pin follows that wherever it stands."""
    origin: str
    """What started it: `app`, `cli`, `api`, `case` or `serve`. Release 0.1.0 also stored `plan`."""
    parent: str | None
    """Set only in a run that release 0.1.0 made for a `plan` step: the run of that step."""
    fork_of: str | None
    rerun: list[str]
    """The steps of a fork that run again although nothing changed for them: in the lap named, and after it."""
    batch: str | None
    model: NotRequired[str]
    """It answers every request to a model, whichever one a step names."""
    answers: dict[str, Json] | None
    """If set, nobody is there to ask. Each step's answer is here, with true or false for an approval, or it fails."""
    planning: list[Exchange]
    """The planner's requests, whose tokens count toward the run."""


def blank_record(step_id: str, lap: int) -> StepRecord:
    return StepRecord(
        id=step_id, lap=lap, status="pending", tool="", args={}, output=None, error=None, started=None, ended=None,
        why="", causes=[], sources={}, rules=[], rule=None, to=[], hold=None, marks=[], usage=None, calls={},
        produced=False, judging=[], gathered=[], untested=None, removed=[], added=None, node=None,
    )  # fmt: skip


def _blank_state() -> RunState:
    return RunState(
        status="queued", result=None, error=None, started=None, ended=None, pausing=False, breakpoints=[],
        pause_on_failure=False, run_to=None, pace=0.0, commands=0,
    )  # fmt: skip


@dataclass(frozen=True)
class Frame:
    """The steps of one plan in a run: the run's own, or the children of one call. Ids here are that plan's."""

    prefix: str
    name: str
    plan_id: str
    """For the run's own plan, the id of the run."""
    opening: Document
    """The plan that it started with."""
    inputs: dict[str, Json]
    records: dict[Key, StepRecord]
    item: str = ""
    """The index of the `for_each` item whose children these are."""

    @property
    def plan(self) -> Document:
        """With the steps that its source has added."""
        added = {record["id"]: each["step"] for record in self.records.values() if (each := record["added"])}
        if not added:
            return self.opening
        return self.opening | {"steps": [*({step["id"]: step for step in self.opening["steps"]} | added).values()]}

    def key(self, record: StepRecord) -> Key:
        """The record's path and lap."""
        return self.prefix + record["id"], record["lap"]

    @property
    def steps(self) -> list[StepRecord]:
        """A record for each step and lap, in the order decided. Steps not yet decided come last, as `pending`."""
        decided = {step_id for step_id, _ in self.records}
        undecided = [step["id"] for step in self.opening["steps"] if step["id"] not in decided]
        return [*self.records.values(), *(blank_record(step_id, 1) for step_id in undecided)]

    @property
    def overlaps(self) -> bool:
        """Whether these are a subgraph's nodes, whose laps another run would order otherwise."""
        return any("overlaps" in (record["node"] or ()) for record in self.records.values())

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
    waits_at: dict[Place, Wait] = field(default_factory=dict)
    """What waits for a person, so that it can be found without a walk."""
    told_items: dict[Key, tuple[Json, list[str | None]]] = field(default_factory=dict, compare=False, repr=False)
    """A step's list, and what tells its items apart. Pins ask for each item, so it is worked out once."""
    _by_prefix: dict[str, dict[Key, StepRecord]] = field(default_factory=lambda: {"": {}})

    def apply(self, event: Event) -> None:
        changes: dict[str, Json] = dict(event)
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
            if "wait" in changes:
                self._note_wait((path, key[1], item), changes["wait"])
            if "plan" in changes:
                self._drop_children(prefix_under((path, key[1]), item))
        else:
            if "calls" in changes:
                changes["calls"] = calls = dict(changes["calls"])  # later events must not write into this one
                for item in record["calls"] | calls:
                    self._note_wait((path, key[1], item), calls.get(item, {}).get("wait"))
            record.update(cast(StepRecord, changes))

    def _note_wait(self, place: Place, wait: Wait | None) -> None:
        if wait:
            self.waits_at[place] = wait
        else:
            self.waits_at.pop(place, None)

    def _drop_children(self, prefix: str) -> None:
        if self._by_prefix.get(prefix):
            self.waits_at = {place: each for place, each in self.waits_at.items() if not place[0].startswith(prefix)}
        self._by_prefix[prefix] = {}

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
        return Frame("", self.setup["name"], self.id, self.setup["plan"], self.setup["inputs"], self.records)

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
        inputs = args_of(record, item)
        if record["tool"] != GROUP:
            declared, passed = inner["plan"].get("inputs") or {}, inner_inputs(inputs)
            with suppress(InputError):  # arguments that a person has changed since
                passed = as_passed(declared, read_form(inner["plan"].get("form")), passed)
            inputs = declared | passed
        return Frame(
            prefix, inner["name"], plan_id, inner["plan"], inputs, self._by_prefix.setdefault(prefix, {}), item
        )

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
    def marks(self) -> list[Mark]:
        """Those of its steps, at any depth."""
        has_any = any(record["marks"] for records in self._by_prefix.values() for record in records.values())
        return sorted({mark for _, record in self.walk() for mark in record["marks"]}) if has_any else []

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
            **({"model": self.setup["model"]} if "model" in self.setup else {}),
            "steps": self._entries(self.root),
        }

    def _entries(self, frame: Frame) -> list[dict[str, Json]]:
        entries = []
        for record in frame.steps:
            entries.append(entry := dict(record, item=int(frame.item)) if frame.item else dict(record))
            if children := self.children(frame, record):
                entry["steps"] = [each for child in children for each in self._entries(child)]
        return entries


def plan_id_of(inner: InnerPlan) -> str:
    """An id that changes with the plan's text."""
    return hashlib.sha256(json.dumps(inner).encode()).hexdigest()[:16]


def item_number(item: str) -> int:
    return int(item or 0)


def args_of(record: StepRecord, item: str) -> dict[str, Json]:
    """The arguments of one of the step's calls."""
    args: dict[str, Json] = record["args"][int(item)] if item else record["args"]
    return args


def planned_args(record: StepRecord, item: str) -> dict[str, Json]:
    """Those before any correction on approval."""
    return record["calls"].get(item, {}).get("proposed") or args_of(record, item)


def identity(record: StepRecord, item: str) -> Json:
    """What tells a step's calls apart. A group's steps are weighed one by one, whatever else it passes to them."""
    args = planned_args(record, item)
    return args.get(ITEM) if record["tool"] == GROUP else args


def laps_named(record: StepRecord) -> Iterator[Key]:
    """The laps behind the names that it read. For `@all` these are all up to the one noted, done or not."""
    for name, (step_id, last) in record["sources"].items():
        yield from ((step_id, lap) for lap in range(1 if name.endswith(ALL) else last, last + 1))


def spelling(args: Json) -> str:
    """What tells items apart. The order of keys does not count, and 10.0 is 10, as a browser gives it back."""
    plain = json.loads(as_text([args]), parse_float=lambda text: int(n) if (n := float(text)).is_integer() else n)
    return json.dumps(plain, sort_keys=True)


def inner_inputs(args: dict[str, Json]) -> dict[str, Json]:
    """The arguments of a `plan` step that are its plan's inputs."""
    return {name: value for name, value in args.items() if name != "file"}


def answer_for(answers: Mapping[str, Json], key: Key) -> str | None:
    """The entry of `answers` that applies. A child step also takes the one for its id alone."""
    return closest_name(answers, key) or closest_name(answers, (split(key[0])[1], key[1]))
