"""What a fork keeps of the run that it comes from."""

import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cache, cached_property

from ...plan.keywords import ALL
from ...plan.model import GROUP, ITEM, Step
from ...plan.structure import Structure
from ...plan.values import Json, identical
from ..model.events import Mark
from ..model.paths import Key, prefix_under, reaches_under
from ..model.pins import is_rerun, pin_for, typed_pins
from ..model.records import Frame, Run, StepRecord, args_of, identity, laps_named, planned_args, spelling
from .changes import has_other_code, has_other_group, has_same_plans, meaning, named_args, structure_of
from .context import RunContext
from .evidence import evidence_of
from .items import match_items
from .scheduler import Scheduler
from .sources import source_of

_KEPT = ("args", "output", "produced", "error", "rules", "rule", "calls", "judging")
_KEPT_OF_A_CHILD = (*_KEPT, "status", "tool", "why", "causes", "sources", "gathered", "to", "added", "node")


class Renewal(IntEnum):
    """What has run again upstream."""

    NOTHING = 0
    VALUES = 1
    """Only steps that do no more than give a value."""
    EFFECTS = 2
    """A step that may have changed what an equal path or id points to."""


@dataclass(frozen=True)
class Counterpart:
    """A frame's counterpart in the run that was forked."""

    run: Run
    frame: Frame
    before: Callable[[], "Counterpart | None"]
    """The counterpart in the run that that one was forked from."""
    renewal: Renewal = Renewal.NOTHING
    """Of what the frame's inputs come from."""
    renewed: Mapping[str, Renewal] = field(default_factory=dict)
    """In a group, that of each name around it, which touches only the steps that read it."""


def origin_of(context: RunContext, run: Run) -> Counterpart | None:
    old = context.original_of(run)
    return Counterpart(old, old.root, cache(lambda: origin_of(context, old))) if old else None


class Reuse:
    """A call is kept if it would be made with the same arguments and nothing that it needs has run again.

    Equal arguments are not enough: a step that ran again may have changed what an equal path or id points to.
    The items of a list are the exception, since mending the list must not send them twice: see `_keeps_items`.
    A step with children is kept whole only if their plans are as they were. Otherwise each child is weighed in turn.
    """

    def __init__(
        self, context: RunContext, new: Frame, structure: Structure, scheduler: Scheduler, old: Counterpart
    ) -> None:
        self._context = context
        self._origin = old
        self._new, self._old = new, old.frame
        self._run: Run = context.run
        self._old_run: Run = old.run
        self._structure = structure
        self._scheduler = scheduler
        self._matches: dict[Key, tuple[Json, dict[str, str]]] = {}
        self._renewals: dict[Key, Renewal] = {}
        """Of steps that have ended, so that each step of a chain does not walk all those before it."""
        # These are worked out once for all the items of a list.
        self._earlier_parent = cache(lambda key: self.earlier(structure.steps[key[0]], key))
        self._renewed_around = cache(self._find_renewed)
        self._is_other_group = cache(lambda step_id: has_other_group(self._old_structure, structure, step_id))

    @cached_property
    def _old_structure(self) -> Structure:
        return structure_of(self._old, self._context.plans)

    @cached_property
    def _before(self) -> "Reuse | None":
        if (origin := self._origin.before()) is None:
            return None
        origin = replace(origin, renewal=max(origin.renewal, self._origin.renewal, Renewal.VALUES))
        return Reuse(self._context, self._new, self._structure, self._scheduler, origin)

    def for_step(self, step: Step, key: Key) -> "Reuse":
        """That of the latest run that got to the step's items, so that a fork which failed on the way loses none."""
        reuse, has_parts = self, step.for_each or self._is_parent(step.id)
        while has_parts and not _has_begun(reuse._old.records.get(key)) and reuse._before:
            reuse = reuse._before
        return reuse

    def has_parted(self, ended: Iterable[Key]) -> bool:
        """Whether the frame has gone another way. A source reads all that has ended, so no later round is kept."""
        return any(self._differs(key) or self._ran_again(key) for key in ended)

    def earlier(self, step: Step, key: Key) -> StepRecord | None:
        """The old record of this step and lap, unless a change upstream or to the step's tool affects it."""
        old, was, record = self._old.records.get(key), self._old_structure.steps.get(step.id), self._new.records[key]
        if old is None or was is None or is_rerun(self._run.setup, self._new.key(record)):
            return None
        pin = pin_for(self._old_run, self._old.key(old))
        if pin is not None and pin not in typed_pins(self._old_run.setup) and not old["calls"]:
            return None  # the pin has been taken off
        if (old["tool"], {*was.depends_on}, not was.for_each) != (
            record["tool"],
            {*step.depends_on},
            not step.for_each,
        ):
            return None
        if any(has_other_code(self._structure, old, item) for item in old["calls"]):
            return None
        if self._structure.is_solver(step) and not self._has_same_prompt(record, old):
            return None
        # What it waits for does not show in its arguments.
        awaited = {*map(self._scheduler.key, step.depends_on)} - self._list_makers(step, record)
        if any(map(self._differs, awaited)):
            return None
        if "edited" in old["marks"] and self.keeps_arguments(step, old):
            return old  # a call would give no newer form of what a person typed
        if any(map(self._ran_again, awaited)):
            return None
        if step.for_each:
            return old if self._keeps_items(step, record, old) else None
        return old if _has_children(old) or not self._is_renewed(record) else None

    def keeps_outcome(self, step: Step, old: StepRecord) -> bool:
        """Whether its conditions, too, would be asked just what they were asked before."""
        spent = {index for index, verdict in enumerate(old["rules"]) if verdict.get("spent")}
        return (
            (old["status"] == "done" or (old["status"] == "failed" and bool(old["to"])))
            and "forced" not in old["marks"]
            and meaning(self._structure, step.id) == meaning(self._old_structure, step.id)
            and (not old["rules"] or spent == self._scheduler.spent_rules(step.id))
            and self._reads_the_same(step, old)
            and self.keeps_arguments(step, old)
        )

    def keeps_output(self, step: Step, old: StepRecord) -> bool:
        """Whether the same calls would be put together as they were."""
        has_gaps = any(call.get("error") for call in old["calls"].values())
        is_alike = not has_gaps or step.item_errors == self._old_structure.steps[step.id].item_errors
        return is_alike and self.keeps_arguments(step, old)

    def keeps_arguments(self, step: Step, old: StepRecord) -> bool:
        if "edited-args" in old["marks"]:
            written = identical(
                *(named_args(each, each.steps[step.id]) for each in (self._structure, self._old_structure))
            )
            return written and self._reads_the_same(step, old)
        return identical(self._record(old)["args"], old["args"])

    def keeps_children(self, step: Step, old: StepRecord) -> bool:
        """Whether the step's children, if it has any, would all run as they did."""
        if not self._is_parent(step.id):
            return True
        if "edited" in old["marks"]:
            return not self._names_a_child([*self._run.setup["rerun"], *typed_pins(self._run.setup)], old)
        is_renewed = not step.for_each and self._is_renewed(self._record(old))
        return not is_renewed and all(self._keeps_children_of(old, item) for item in old["calls"])

    def copy(self, old: StepRecord) -> None:
        self._copy(self._old, old, self._new.key(old), _KEPT)

    def copy_corrections(self, step: Step, old: StepRecord) -> None:
        """Keep the arguments that a person gave, for a step that is called again on the same evidence."""
        if "edited-args" in old["marks"] and _has_children(old) and self.keeps_arguments(step, old):
            key, recorder = self._new.key(old), self._context.recorder
            recorder.note_step(key, args=old["args"])
            recorder.mark(key, "edited-args")
            for item, call in old["calls"].items():
                if "proposed" in call:
                    recorder.note_call(key, item, proposed=call["proposed"])

    def copy_items(self, old: StepRecord) -> None:
        """Keep the done `for_each` items whose arguments the new step has too, wherever they now stand."""
        key, note_call = self._new.key(old), self._context.recorder.note_call
        corrected: dict[int, Json] = {}
        for item, old_item in self._matching_items(old).items():
            call = old["calls"][old_item]
            is_same = old["tool"] != GROUP or spelling(planned_args(old, old_item)) == spelling(
                planned_args(self._record(old), item)
            )
            if call.get("done") and is_same and self._keeps_children_of(old, old_item):
                note_call(key, item, done=True, output=call["output"])
                if "code" in call:
                    note_call(key, item, code=call["code"])
                self._copy_children(self._old, old, old_item, key, item)
            if "proposed" in call and is_same and (call.get("done") or call.get("plan")):
                note_call(key, item, proposed=call["proposed"])
                corrected[int(item)] = args_of(old, old_item)
        if corrected:
            args = [corrected.get(at, each) for at, each in enumerate(self._record(old)["args"])]
            self._context.recorder.note_step(key, args=args)
            self._context.recorder.mark(key, "edited-args")

    def counterpart(self, step: Step, record: StepRecord, item: str) -> Counterpart | None:
        """The old children that those of this call may be kept from."""
        return self.for_step(step, (step.id, record["lap"]))._counterpart(step, record, item)

    def _counterpart(self, step: Step, record: StepRecord, item: str) -> Counterpart | None:
        if (old := self._earlier_parent((step.id, record["lap"]))) is None:
            return None
        old_item = self._matching_items(old).get(item) if item else ""
        source = source_of(self._structure, step)
        if old_item is None or not (source and source.continues(args_of(old, old_item), args_of(record, item))):
            return None
        if step.group is None:
            renewal, renewed = max(self._from_outside(step.id), self._renewal(set() if item else _read_by(record))), {}
        else:
            renewal, renewed = self._origin.renewal, self._renewed_around((step.id, record["lap"]))
        renewal = Renewal.NOTHING if item else renewal
        frame = self._old_run.frame_under(self._old, old, old_item)
        before = cache(lambda: self._before.counterpart(step, record, item) if self._before else None)
        return Counterpart(self._old_run, frame, before, renewal, renewed) if frame else None

    def _find_renewed(self, at: Key) -> dict[str, Renewal]:
        """Of the names that a group reads. For the items of a list, only effects count, as they do for a tool's."""
        group, record = self._structure.steps[at[0]], self._new.records[at]
        least, found = Renewal.EFFECTS if group.for_each else Renewal.VALUES, {}
        for name in self._structure.reads[group.id]:
            keys = {_key(key) for read, key in record["sources"].items() if read == name or read.endswith(ALL)}
            outside = (
                Renewal.NOTHING if name == ITEM and group.for_each else self._origin.renewed.get(name, Renewal.NOTHING)
            )
            found[name] = max(self._renewal(keys), outside)
        is_read = self._structure.groups[group.id].plan.inputs.__contains__
        return {name: renewal for name, renewal in found.items() if renewal >= least and is_read(name)}

    def _from_outside(self, step_id: str) -> Renewal:
        renewed = self._origin.renewed
        return max(
            self._origin.renewal,
            *(renewed.get(name, Renewal.NOTHING) for name in ("", *self._structure.reads[step_id])),
        )

    def _keeps_items(self, step: Step, record: StepRecord, old: StepRecord) -> bool:
        """Unless a step with effects ran again that the items read, or that made the same list as was done before."""
        makers = self._list_makers(step, record)
        if step.group is None and self._renewal(_read_by(record) - makers) is Renewal.EFFECTS:
            return False
        is_repeat = old["status"] == "done" and "edited-args" not in old["marks"] and self.keeps_arguments(step, old)
        return not (is_repeat and Renewal.EFFECTS in (self._from_outside(step.id), self._renewal(makers)))

    def _list_makers(self, step: Step, record: StepRecord) -> set[Key]:
        names = {each.key for each in self._structure.names.references(step.for_each)} if step.for_each else ()
        return {_key(key) for name, key in record["sources"].items() if name in names}

    def _matching_items(self, old: StepRecord) -> dict[str, str]:
        """For each new item, an old one that the plan gave the same arguments."""
        key, new = (old["id"], old["lap"]), self._record(old)
        if key not in self._matches or self._matches[key][0] is not new["args"]:
            known = [(item, identity(old, item), call) for item, call in old["calls"].items() if item]
            listed = [identity(new, str(at)) for at in range(len(new["args"]))] if known else []
            self._matches[key] = new["args"], match_items(listed, known)
        return self._matches[key][1]

    def _is_parent(self, step_id: str) -> bool:
        return source_of(self._structure, self._structure.steps[step_id]) is not None

    def _names_a_child(self, names: Iterable[str], old: StepRecord) -> bool:
        return any(reaches_under(name, self._new.key(old)) for name in names)

    def _keeps_children_of(self, old: StepRecord, item: str) -> bool:
        if not self._is_parent(old["id"]):
            return True
        if old["tool"] == GROUP and (self._renewed_around((old["id"], old["lap"])) or self._is_other_group(old["id"])):
            return False
        setups = self._run.setup, self._old_run.setup
        if any(self._names_a_child([*each["pins"], *each["failures"], *each["rerun"]], old) for each in setups):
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
            marks: list[Mark] = [mark for mark in old["marks"] if mark not in ("forced", "reused")]
            marks += ["reused"] if old["calls"] or "edited" not in marks else []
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
        inputs = [name for name in self._structure.lookups[step.id] if name not in sources]
        return sources == old_sources and not any(map(self._differs, laps_named(old))) and self._same_inputs(inputs)

    def _same_inputs(self, names: list[str]) -> bool:
        return all(
            identical(self._new.inputs.get(name), self._old.inputs.get(name))
            for bare in names
            for name in (bare, bare + ALL)
        )

    def _is_renewed(self, record: StepRecord) -> bool:
        return bool(self._from_outside(record["id"])) or any(map(self._ran_again, _read_by(record)))

    def _renewal(self, keys: set[Key]) -> Renewal:
        """Of these steps, and of all that made them run again."""
        for key in keys - self._renewals.keys():
            self._renewals[key] = self._find_renewal(key)
        return max(map(self._renewals.__getitem__, keys), default=Renewal.NOTHING)

    def _find_renewal(self, start: Key) -> Renewal:
        renewal, left, seen = Renewal.NOTHING, [start], {start}
        while left and renewal is not Renewal.EFFECTS:
            if (key := left.pop()) in self._renewals or not self._ran_again(key):
                renewal = max(renewal, self._renewals.get(key, Renewal.NOTHING))
                continue
            record, renewal = self._new.records[key], Renewal.VALUES
            if self._has_effects(self._new, record) or (
                self._origin.renewed and self._from_outside(key[0]) is Renewal.EFFECTS
            ):
                return Renewal.EFFECTS
            above = (_read_by(record) | {*map(_key, record["causes"])}) - seen
            seen |= above
            left += above & self._new.records.keys()
        return renewal

    def _has_effects(self, frame: Frame, record: StepRecord) -> bool:
        if record["tool"] == GROUP:
            children = ((each, child) for each in self._run.children(frame, record) for child in each.records.values())
            return any(
                self._has_effects(*each) for each in children if each[1]["calls"] and "reused" not in each[1]["marks"]
            )
        spec = self._structure.catalog.find(record["tool"])
        return spec is None or spec.origin != "built-in" or spec.reaches == "network" or spec.owns_steps

    def _ran_again(self, key: Key) -> bool:
        """Whether a tool was called for the step, or for any of its children."""
        record = self._new.records[key]
        below = (each for frame in self._run.children(self._new, record) for _, each in self._run.walk(frame))
        return _was_called(record) or any(map(_was_called, below))

    def _differs(self, key: Key) -> bool:
        new, old = self._new.records[key], self._old.records.get(key)
        return old is None or not identical(_outcome(new), _outcome(old))


def _read_by(record: StepRecord) -> set[Key]:
    return {*laps_named(record), *map(_key, record["gathered"])}


def _has_begun(record: StepRecord | None) -> bool:
    return record is not None and bool(record["calls"] or record["produced"])


def _has_children(record: StepRecord) -> bool:
    return any(call.get("plan") for call in record["calls"].values())


def _was_called(record: StepRecord) -> bool:
    calls = record["calls"].values()
    return "reused" not in record["marks"] and any(call.get("attempts") and not call.get("plan") for call in calls)


def _outcome(record: StepRecord) -> Json:
    return [record["status"], record["output"], record["error"]]


def _key(stored: Key) -> Key:
    return stored[0], stored[1]  # JSON has made a list of it
