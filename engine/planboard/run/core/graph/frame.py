"""The steps of a graph, or of one of its subgraphs. Each task that arrives is the next lap of its node's step."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import islice

from ....plan.model import END
from ....plan.nodes import NODE
from ....tools.graphs.messages import Arrived, Order, input_digest
from ...model.nodes import NodeRun
from ...model.paths import Key, reaches_under, segments, split
from ...model.records import Frame, StepRecord
from ..context import RunContext
from ..frame_context import FrameContext
from ..reuse import Counterpart
from ..scheduler import Decision
from ..scope import Scope
from ..step import StepExecution, forget_failure
from .keeping import NodeReuse
from .node import NodeExecution
from .node_call import NodePlace
from .sessions import Sessions
from .ways import Ways, node_of

_ENDED = ("done", "failed", "cancelled", "skipped")
_MOST_CAUSES = 20


@dataclass
class GraphState:
    """What the frames of one call share."""

    context: RunContext
    sessions: Sessions
    all_executions: dict[Key, StepExecution]
    homes: dict[str, "NodeFrame"] = field(default_factory=dict)
    """The frame of each task."""
    inner_frames: dict[str, "NodeFrame"] = field(default_factory=dict)
    """By the task of the node that has the subgraph."""
    last_failure: tuple[str, str] = ("", "")
    """The path of the innermost node that failed last, and its error."""


class NodeFrame:
    def __init__(
        self, graph: GraphState, frame: Frame, seed: str, original: Counterpart | None, on_change: Callable[[], None]
    ) -> None:
        self.prefix = frame.prefix
        self._graph, self._frame, self._on_change = graph, frame, on_change
        self._context = context = graph.context
        self._structure = structure = context.plans.structure(frame.plan_id, context.run.plans[frame.plan_id])
        scope = Scope(structure, {})
        shared = FrameContext(context, frame, structure, scope, seed, None, self._changed, lambda record: None)
        self._ways = Ways(context.recorder, frame, structure)
        reuse = NodeReuse(context, frame, structure, scope.scheduler, original) if original else None
        self._place = NodePlace(shared, graph.sessions, self._ways, reuse, self._open_inner)
        self._executions: dict[str, NodeExecution] = {}
        self._keys: dict[str, Key] = {}
        self._laps: Counter[str] = Counter()
        self._led_by: dict[tuple[int, str], list[StepRecord]] = defaultdict(list)
        """By the invocation, and the step that they led to."""
        self._last_ran: dict[tuple[int, str], list[int]] = {}
        self._has_own_laps = not (reuse and reuse.keeps_laps)
        self._to_raise: set[str] = set()
        """The tasks that have failed and have yet to tell LangGraph. Any other that failed is tried again."""
        self._raised: set[str] = set()

    @property
    def has_unended(self) -> bool:
        return bool(self._executions)

    @property
    def is_running(self) -> bool:
        return any(each.is_running for each in self._executions.values())

    def has_step(self, step_id: str) -> bool:
        return step_id in self._structure.steps

    def unclear_name(self) -> str | None:
        """A pin or an answer for a single lap, which cannot be followed if the order of the laps is chance."""
        if not self._has_own_laps:
            return None
        setup, depth = self._context.run.setup, self.prefix.count("/")
        owner = segments(self.prefix)[-2]
        key = split(self.prefix[:-1])[0] + owner.id, owner.lap or 1
        answers = setup["answers"] or {}
        under = (name for name in (*setup["pins"], *setup["failures"], *answers) if reaches_under(name, key))
        by_id = (name for name in answers if "/" not in name and self.has_step(segments(name)[0].id))
        return next((name for name in (*under, *by_id) if segments(name)[depth if "/" in name else 0].lap), None)

    def restore(self) -> None:
        """Go on from the records. A step that had not ended needs no session until it has an order to give."""
        for key, record in list(self._frame.records.items()):
            if node := record["node"]:
                self._keys[node["task"]], self._laps[key[0]] = key, max(key[1], self._laps[key[0]])
                self._graph.homes[node["task"]] = self
                self._last_ran[node["superstep"][0], key[0]] = node["superstep"]
                if record["status"] in _ENDED:
                    self._note_leads(record)
                else:
                    self._execute(node["task"], None)

    def arrive(self, note: Arrived) -> bool:
        """Whether the task is new."""
        task = note["task"]
        if task not in self._keys:
            self._add(note)
            return True
        key = self._keys[task]
        status = self._frame.records[key]["status"]
        if execution := self._executions.get(task):
            execution.state = note["state"]
        elif status != "done" and task not in self._to_raise:
            forget_failure(self._context.recorder, (self.prefix + key[0], key[1]))
            self._execute(task, note)
            return True
        return False

    def last_order(self, task: str) -> tuple[Order, str | None] | None:
        if execution := self._executions.get(task):
            return None if execution.is_running else (Order(do="park", task=task), None)
        record = self._frame.records[self._keys[task]]
        if record["status"] == "done":
            return Order(do="commit", task=task), node_of(record)["writes"]
        if task in self._to_raise:
            self._to_raise.remove(task)
            self._raised.add(task)
        return Order(
            do="raise" if record["status"] == "failed" else "park", task=task, error=record["error"] or ""
        ), None

    def cancel(self, task: str) -> None:
        if task in self._executions:
            self._cancel(
                task, "LangGraph cancelled it: it ran out of time, or a node beside it failed or left the graph."
            )

    def stop(self, why: str) -> None:
        for task in list(self._executions):
            self._cancel(task, why)
        for record in list(self._frame.records.values()):
            if record["status"] not in _ENDED:
                self._note_cancelled(record, why)
        self._changed()

    def finish(self) -> None:
        """The graph has ended, so the nodes that have not run never will."""
        self.stop("The graph ended without it.")
        for step_id, last in self._laps.items():
            for lap in (lap for lap in range(1, last) if (step_id, lap) not in self._frame.records):
                why = "The invocation that had this lap in the forked run went another way."
                self._context.recorder.note_step((self.prefix + step_id, lap), status="skipped", tool=NODE, why=why)
        latest = {record["id"]: record for record in self._frame.records.values() if record["node"]}
        for step_id in (each for each in self._structure.steps if each not in latest):
            sources = [latest[each] for each in self._structure.routed_from[step_id] if each in latest]
            went = [f"{each['id']} {_ending(each)}" for each in sources]
            causes = [(each["id"], each["lap"]) for each in sources]
            why = f"It did not run: {'; '.join(went)}." if went else "No node that ran led to it."
            self._context.recorder.note_step(
                (self.prefix + step_id, 1), status="skipped", tool=NODE, why=why, causes=causes
            )

    def _add(self, note: Arrived) -> None:
        step_id, task = note["id"], note["task"]
        had, last = self._place.reuse.lap_of(task, step_id) if self._place.reuse else (None, 0)
        key = self._keys[task] = step_id, had or max(self._laps[step_id], last) + 1
        self._laps[step_id] = max(self._laps[step_id], key[1])
        self._graph.homes[task] = self
        leads = self._leads(step_id, note["superstep"])
        digest = input_digest(note["state"])
        node = NodeRun(task=task, superstep=note["superstep"], input=digest, code=note["code"], wiring=note["wiring"])
        if note["is_sent"]:
            node["is_sent"] = True
        if note["overlaps"] or not self._has_own_laps:
            node["overlaps"] = True
        if "before" in self._ways.shape(step_id)["stops"] or any(
            "after" in self._ways.shape(each["id"])["stops"] for each in leads
        ):
            node["approve"] = True
        self._context.recorder.note_step(
            (self.prefix + step_id, key[1]),
            status="pending",
            tool=NODE,
            why=_why(leads, note["is_sent"], self._ways.shape(step_id)["is_first"]),
            causes=[(each["id"], each["lap"]) for each in leads],
            node=node,
        )
        self._execute(task, note)

    def _execute(self, task: str, note: Arrived | None) -> None:
        key = self._keys[task]
        record, path = self._frame.records[key], (self.prefix + key[0], key[1])

        def ended(_: str) -> None:
            if self._executions.pop(task, None) is None:
                return
            del self._graph.all_executions[path]
            self._note_leads(record)
            if self._place.reuse and "reused" not in record["marks"]:
                self._place.reuse.part_at(record)
            if record["status"] == "failed":
                self._to_raise.add(task)
                error, (last_path, last_error) = record["error"] or "", self._graph.last_failure
                if error != last_error or not last_path.startswith(path[0]):
                    self._graph.last_failure = path[0], error
            self._changed()

        execution = NodeExecution(self._place, Decision(*key, "run", record["why"]), ended)
        self._executions[task] = self._graph.all_executions[path] = execution
        execution.begin(note, is_retry=task in self._raised)

    def _open_inner(
        self, task: str, frame: Frame, original: Counterpart | None, on_change: Callable[[], None]
    ) -> "NodeFrame":
        inner = self._graph.inner_frames[task] = NodeFrame(self._graph, frame, "", original, on_change)
        return inner

    def _cancel(self, task: str, why: str) -> None:
        self._executions[task].stop(why)
        self._note_cancelled(self._frame.records[self._keys[task]], why)

    def _note_cancelled(self, record: StepRecord, why: str) -> None:
        ended = record["ended"] or (record["started"] and time.time())
        self._context.recorder.note_step(self._frame.key(record), status="cancelled", hold=None, ended=ended, why=why)

    def _note_leads(self, record: StepRecord) -> None:
        for target in record["to"]:
            self._led_by[node_of(record)["superstep"][0], target].append(record)

    def _leads(self, step_id: str, superstep: list[int]) -> list[StepRecord]:
        """The steps that have led to the node since it last ran."""
        place = superstep[0], step_id
        last, self._last_ran[place] = self._last_ran.get(place, superstep), superstep
        if last < superstep:
            self._led_by[place] = [each for each in self._led_by[place] if node_of(each)["superstep"] >= last]
        is_before = (
            each for each in self._led_by[place] if each["status"] == "failed" or node_of(each)["superstep"] < superstep
        )
        return list(islice(is_before, _MOST_CAUSES))

    def _changed(self) -> None:
        self._context.due[self._on_change] = None
        self._graph.sessions.look_again()


def _ending(record: StepRecord) -> str:
    if record["status"] == "done":
        return f"went to {' and '.join(record['to']) or END}"
    return "failed" if record["status"] == "failed" else "was cancelled"


def _why(leads: list[StepRecord], is_sent: bool, is_first: bool) -> str:
    names = " and ".join(dict.fromkeys(each["id"] for each in leads))
    if not names:
        return "The graph starts with it." if is_first else "LangGraph came to it."
    if all(each["status"] == "failed" for each in leads):
        return f"It handles the failure of {names}."
    return f"{names} sent it an input of its own." if is_sent else f"{names} led to it."
