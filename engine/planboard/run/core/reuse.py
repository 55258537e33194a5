"""What a fork keeps of the run that it comes from."""

import time
from functools import cached_property

from ...plan.model import Step
from ...plan.structure import Structure
from ...plan.values import Json, identical
from ..model.paths import Key, prefix_under, reaches_under, stands_for
from ..model.records import Frame, Run, StepRecord, args_of, pin_for
from .changes import has_same_plans, meaning, named_args, structure_of
from .context import RunContext
from .evidence import evidence_of
from .scheduler import Scheduler

_KEPT = ("args", "output", "produced", "error", "rules", "rule", "calls", "judging")
_KEPT_OF_A_CHILD = (*_KEPT, "status", "tool", "why", "causes", "sources", "gathered", "to")


class Reuse:
    """A call is kept if it would be made with the same arguments and nothing that it needs has run again.

    Equal arguments are not enough: a step that ran again may have changed what an equal path or id points to.
    A step with children is kept whole only if their plans are as they were. Otherwise each child is weighed in turn.
    """

    def __init__(self, context: RunContext, new: Frame, structure: Structure, scheduler: Scheduler, old: Frame) -> None:
        assert context.original
        self._context = context
        self._new, self._old = new, old
        self._run: Run = context.run
        self._old_run: Run = context.original
        self._structure = structure
        self._scheduler = scheduler
        self._matches: dict[Key, dict[str, str]] = {}

    @cached_property
    def _old_structure(self) -> Structure:
        return structure_of(self._old, self._context.plans)

    def earlier(self, step: Step, key: Key) -> StepRecord | None:
        """The old record of this step and lap, unless a change upstream or to the step's tool affects it."""
        old, was, record = self._old.records.get(key), self._old_structure.steps.get(step.id), self._new.records[key]
        if old is None or was is None:
            return None
        if any(stands_for(name, self._new.key(record)) for name in self._run.setup["rerun"]):
            return None
        if pin_for(self._old_run.setup, self._old.key(old)) is not None:
            return None  # the pin has been taken off
        if (old["tool"], {*was.depends_on}, not was.for_each) != (
            record["tool"],
            {*step.depends_on},
            not step.for_each,
        ):
            return None
        # What it waits for, or reads as a solver, does not show in its arguments.
        awaited = list(map(self._scheduler.key, step.depends_on))
        if any(map(self._ran_again, [*awaited, *map(_key, [*record["sources"].values(), *record["gathered"]])])):
            return None
        if self._structure.is_solver(step) and not self._has_same_prompt(record, old):
            return None
        return None if any(map(self._differs, awaited)) else old

    def keeps_outcome(self, step: Step, old: StepRecord) -> bool:
        """Whether its conditions, too, would be asked just what they were asked before."""
        spent = {index for index, verdict in enumerate(old["rules"]) if verdict.get("spent")}
        return (
            (old["status"] == "done" or (old["status"] == "failed" and bool(step.on_error)))
            and "forced" not in old["marks"]
            and meaning(self._structure, step.id) == meaning(self._old_structure, step.id)
            and (not old["rules"] or spent == self._scheduler.spent_rules(step.id))
            and self._reads_the_same(step, old)
            and self.keeps_arguments(step, old)
        )

    def keeps_arguments(self, step: Step, old: StepRecord) -> bool:
        if "edited-args" in old["marks"]:
            written = identical(
                *(named_args(each, each.steps[step.id]) for each in (self._structure, self._old_structure))
            )
            return written and self._reads_the_same(step, old)
        return identical(self._record(old)["args"], old["args"])

    def keeps_children(self, old: StepRecord) -> bool:
        """Whether the step's children, if it has any, would all run as they did."""
        return old["tool"] != "plan" or all(self._keeps_children_of(old, item) for item in old["calls"])

    def copy(self, old: StepRecord) -> None:
        self._copy(self._old, old, self._new.key(old), _KEPT)

    def copy_items(self, old: StepRecord) -> None:
        """Keep the done `for_each` items whose arguments the new step has too, wherever they now stand."""
        key, note_call = self._new.key(old), self._context.recorder.note_call
        corrected: dict[int, Json] = {}
        for item, old_item in self._matching_items(old).items():
            if (call := old["calls"][old_item]).get("done") and self._keeps_children_of(old, old_item):
                note_call(key, item, done=True, output=call["output"])
                self._copy_children(self._old, old, old_item, key, item)
                if "proposed" in call:
                    note_call(key, item, proposed=call["proposed"])
                    corrected[int(item)] = args_of(old, old_item)
        if corrected:
            args = [corrected.get(at, each) for at, each in enumerate(self._record(old)["args"])]
            self._context.recorder.note_step(key, args=args)
            self._context.recorder.mark(key, "edited-args")

    def counterpart(self, step: Step, record: StepRecord, item: str) -> Frame | None:
        """The old children that those of this call may be kept from."""
        if (old := self.earlier(step, (step.id, record["lap"]))) is None:
            return None
        old_item = self._matching_items(old).get(item) if item else ""
        if old_item is None or args_of(old, old_item).get("file") != args_of(record, item).get("file"):
            return None
        return self._old_run.frame_under(self._old, old, old_item)

    def _matching_items(self, old: StepRecord) -> dict[str, str]:
        """For each new item, an old one that the plan gave the same arguments."""
        if (key := (old["id"], old["lap"])) not in self._matches:
            by_args: dict[str, list[str]] = {}
            for item, call in sorted(old["calls"].items(), key=lambda each: not each[1].get("done")):
                if item:
                    by_args.setdefault(repr(call.get("proposed") or args_of(old, item)), []).append(item)
            listed = enumerate(self._record(old)["args"]) if by_args else ()
            self._matches[key] = {str(at): same.pop(0) for at, args in listed if (same := by_args.get(repr(args)))}
        return self._matches[key]

    def _keeps_children_of(self, old: StepRecord, item: str) -> bool:
        if old["tool"] != "plan":
            return True
        setups = self._run.setup, self._old_run.setup
        named = (name for each in setups for name in (*each["pins"], *each["failures"], *each["rerun"]))
        if any(reaches_under(name, self._new.key(old)) for name in named):
            return False
        children = self._old_run.frame_under(self._old, old, item)
        is_forced = children and any("forced" in each["marks"] for _, each in self._old_run.walk(children))
        return not is_forced and has_same_plans(self._old_run, self._old, old, item, self._context.plans)

    def _has_same_prompt(self, solver: StepRecord, old: StepRecord) -> bool:
        now, then = evidence_of(self._structure, self._new, solver), evidence_of(self._old_structure, self._old, old)
        has_own_task = isinstance(solver["args"], dict) and solver["args"].get("task")
        return identical(now, then) and self._same_inputs([] if has_own_task else ["task"])

    def _copy(self, frame: Frame, old: StepRecord, key: Key, fields: tuple[str, ...]) -> None:
        recorder = self._context.recorder
        kept: Json = {name: value for name, value in old.items() if name in fields}
        if old["started"] is not None:
            marks = [*(mark for mark in old["marks"] if mark not in ("forced", "reused")), "reused"]
            kept |= {"marks": marks, "started": (now := time.time()), "ended": now}
        for call in old["calls"].values():
            if plan_id := call.get("plan"):
                recorder.note_plan(plan_id, self._old_run.plans[plan_id])
        recorder.note_step(key, **kept)
        for item in old["calls"]:
            self._copy_children(frame, old, item, key, item)

    def _copy_children(self, frame: Frame, old: StepRecord, old_item: str, key: Key, item: str) -> None:
        if (children := self._old_run.frame_under(frame, old, old_item)) and (
            plan_id := old["calls"][old_item]["plan"]
        ):
            self._context.recorder.note_plan(plan_id, self._old_run.plans[plan_id])
            self._context.recorder.note_call(key, item, plan=plan_id)
            for child in children.records.values():
                self._copy(children, child, (prefix_under(key, item) + child["id"], child["lap"]), _KEPT_OF_A_CHILD)

    def _record(self, old: StepRecord) -> StepRecord:
        return self._new.records[old["id"], old["lap"]]

    def _reads_the_same(self, step: Step, old: StepRecord) -> bool:
        sources, old_sources = (
            {name: _key(key) for name, key in each["sources"].items()} for each in (self._record(old), old)
        )
        inputs = [name for name in self._structure.reads[step.id] if name not in sources]
        return sources == old_sources and not any(map(self._differs, sources.values())) and self._same_inputs(inputs)

    def _same_inputs(self, names: list[str]) -> bool:
        return all(identical(self._new.inputs.get(name), self._old.inputs.get(name)) for name in names)

    def _ran_again(self, key: Key) -> bool:
        """Whether a tool was called for the step, or for any of its children."""
        record = self._new.records[key]
        below = (each for frame in self._run.children(self._new, record) for _, each in self._run.walk(frame))
        return _was_called(record) or any(map(_was_called, below))

    def _differs(self, key: Key) -> bool:
        new, old = self._new.records[key], self._old.records.get(key)
        return old is None or not identical(_outcome(new), _outcome(old))


def _was_called(record: StepRecord) -> bool:
    calls = record["calls"].values()
    return "reused" not in record["marks"] and any(call.get("attempts") and not call.get("plan") for call in calls)


def _outcome(record: StepRecord) -> Json:
    return [record["status"], record["output"], record["error"]]


def _key(stored: Key) -> Key:
    return stored[0], stored[1]  # JSON has made a list of it
