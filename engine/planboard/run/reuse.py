"""What a fork keeps of the run that it comes from."""

from dataclasses import replace

from ..plan.model import Step
from ..plan.read import read_plan
from ..plan.values import Json, identical
from .ledger import Ledger
from .records import Key, Run, StepRecord, pin_for


class Reuse:
    """A call is kept if it would be made with the same arguments and nothing that it needs has run again.

    Equal arguments are not enough: a step that ran again may have changed what an equal path or id points to.
    """

    def __init__(self, ledger: Ledger, old: Run) -> None:
        self._ledger = ledger
        self._old = old
        self._old_steps = read_plan(old.setup["plan"])[0].by_id

    def earlier(self, step: Step, key: Key) -> StepRecord | None:
        """The old record of this step and lap, unless a change upstream or to the step's tool affects it."""
        old, was = self._old.records.get(key), self._old_steps.get(step.id)
        if old is None or was is None or step.id in self._ledger.run.setup["rerun"]:
            return None
        if pin_for(self._old.setup, key) is not None:
            return None  # the pin has been taken off
        record, structure = self._ledger.run.records[key], self._ledger.structure
        if (old["tool"], was.depends_on, bool(was.for_each)) != (record["tool"], step.depends_on, bool(step.for_each)):
            return None
        # What it waits for, or reads as a solver, does not show in its arguments.
        unseen = list(step.depends_on)
        if structure.is_solver(step):
            upstream = list(structure.upstream_of(step.id))
            unseen += [each.id for each in upstream]
            captions = all(_caption(each) == _caption(self._old_steps.get(each.id)) for each in upstream)
            if not (captions and self._same_inputs() and self._old_steps.keys() <= structure.steps.keys()):
                return None
        unseen_keys = list(map(self._ledger.scope.scheduler.key, unseen))
        if any(map(self._ran_again, [*unseen_keys, *map(_key, record["sources"].values())])):
            return None
        return None if any(map(self._differs, unseen_keys)) else old

    def keeps_outcome(self, step: Step, old: StepRecord) -> bool:
        """Whether its conditions, too, would be asked just what they were asked before."""
        key = old["id"], old["lap"]
        record, was = self._ledger.run.records[key], self._old_steps[step.id]
        spent = {index for index, verdict in enumerate(old["rules"]) if verdict.get("spent")}
        return (
            (old["status"] == "done" or (old["status"] == "failed" and bool(step.on_error)))
            and "forced" not in old["marks"]
            and _meaning(step) == _meaning(was)
            and (not old["rules"] or spent == self._ledger.scope.scheduler.spent_rules(step.id))
            and self._reads_the_same(step, record, old)
            and self.keeps_arguments(step, old)
        )

    def keeps_arguments(self, step: Step, old: StepRecord) -> bool:
        record = self._ledger.run.records[old["id"], old["lap"]]
        if "edited-args" in old["marks"]:
            return identical(step.args, self._old_steps[step.id].args) and self._reads_the_same(step, record, old)
        return identical(record["args"], old["args"])

    def items(self, old: StepRecord) -> dict[str, Json]:
        """The outputs of those `for_each` items whose arguments the old run also had."""
        outputs: dict[str, list[Json]] = {}
        for item, call in old["calls"].items():
            if item and call.get("done"):
                outputs.setdefault(repr(old["args"][int(item)]), []).append(call["output"])
        calls = self._ledger.run.records[old["id"], old["lap"]]["args"]
        return {str(index): kept.pop(0) for index, args in enumerate(calls) if (kept := outputs.get(repr(args)))}

    def _reads_the_same(self, step: Step, record: StepRecord, old: StepRecord) -> bool:
        sources, old_sources = ({name: _key(key) for name, key in each["sources"].items()} for each in (record, old))
        inputs = [name for name in self._ledger.structure.reads[step.id] if name not in sources]
        return sources == old_sources and not any(map(self._differs, sources.values())) and self._same_inputs(inputs)

    def _same_inputs(self, names: list[str] | None = None) -> bool:
        new, old = self._ledger.run.setup["inputs"], self._old.setup["inputs"]
        return identical(new, old) if names is None else all(identical(new.get(name), old.get(name)) for name in names)

    def _ran_again(self, key: Key) -> bool:
        record = self._ledger.run.records[key]
        return "reused" not in record["marks"] and any(call.get("attempts") for call in record["calls"].values())

    def _differs(self, key: Key) -> bool:
        new, old = self._ledger.run.records[key], self._old.records.get(key)
        return old is None or not identical(
            [new["status"], new["output"], new["error"]], [old["status"], old["output"], old["error"]]
        )


def _key(stored: Key) -> Key:
    return stored[0], stored[1]  # JSON has made a list of it


def _caption(step: Step | None) -> str | None:
    return None if step is None else step.description or step.name


def _meaning(step: Step) -> str:
    return repr(replace(step, position=0, name="", description="", output=""))  # repr tells 1 from true
