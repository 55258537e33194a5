"""What a fork keeps of a graph's nodes: each one, up to the superstep in which something is other than it was."""

from collections import Counter
from functools import cached_property

from ....plan.values import identical
from ...model.events import GIVEN
from ...model.nodes import NodeRun
from ...model.paths import general_name, reaches_under, stands_for
from ...model.pins import items_of, pin_for, typed_pins
from ...model.records import StepRecord
from ..reuse import Counterpart, Reuse
from .ways import node_of

_KEPT = ("args", "output", "produced", "calls")
_PINNED = {"pinned", "sample"}


class NodeReuse(Reuse):
    """A kept node is not called, nor are its routers: LangGraph is handed the writes that it made before."""

    @cached_property
    def _by_task(self) -> dict[str, StepRecord]:
        return {node["task"]: each for each in self._old.records.values() if (node := each["node"])}

    @cached_property
    def keeps_laps(self) -> bool:
        """Whether invocations stand apart: they ran at once, or one failed and may now take more laps than it did."""
        ran = [(node["superstep"][0], each["status"]) for each in self._old.records.values() if (node := each["node"])]
        last = max((number for number, _ in ran), default=0)
        return self._old.overlaps or any(status == "failed" and number < last for number, status in ran)

    @cached_property
    def _parted(self) -> dict[str, list[int]]:
        """For each strand, the first superstep in which a node was not kept whole."""
        begun = (each for each in self._new.records.values() if each["node"] and each["status"] != "pending")
        others = (node_of(each) for each in begun if "reused" not in each["marks"] and not self._fails_again(each))
        latest_first = sorted(others, key=lambda node: node["superstep"], reverse=True)
        return {self._strand(node): node["superstep"] for node in latest_first}

    def part_at(self, record: StepRecord) -> None:
        strand, superstep = self._strand(node_of(record)), node_of(record)["superstep"]
        if not self._fails_again(record):
            self._parted[strand] = min(self._parted.get(strand, superstep), superstep)

    def _fails_again(self, record: StepRecord) -> bool:
        """So far. A node that failed is called again for its exception, and changes nothing if that is the same."""
        old = self._by_task.get(node_of(record)["task"])
        if old is None or old["status"] != "failed" or record["status"] == "done" or self._is_rerun(record):
            return False
        return node_of(old)["input"] == node_of(record)["input"] and record["error"] in (None, old["error"])

    def lap_of(self, task: str, step_id: str) -> tuple[int | None, int]:
        """The lap that the task had, and its step's last, if laps are kept. A fork's changes name them."""
        old = self._by_task.get(task) if self.keeps_laps else None
        return old["lap"] if old else None, self._last_laps[step_id]

    @cached_property
    def _last_laps(self) -> Counter[str]:
        return Counter(dict(sorted(self._old.records)) if self.keeps_laps else {})

    def _strand(self, node: NodeRun) -> str:
        """Invocations that stand apart do not follow from each other."""
        return node["task"].rpartition(":")[0] if self.keeps_laps else ""

    def _is_rerun(self, record: StepRecord) -> bool:
        """A later lap runs again only if it follows this one, which those of one `Send` do not."""
        return any(stands_for(name, self._new.key(record)) for name in self._run.setup["rerun"])

    def same_task(self, record: StepRecord) -> StepRecord | None:
        """The old record of the task, if the graph has come to it as it did before."""
        node = node_of(record)
        old = self._by_task.get(node["task"])
        parted = self._parted.get(self._strand(node), node["superstep"])
        if old is None or self._origin.renewal or parted < node["superstep"]:
            return None
        causes = (self._new.records[step_id, lap] for step_id, lap in record["causes"])
        if any(each["status"] == "failed" and not self._fails_again(each) for each in causes):
            return None  # an error handler shares the superstep of the node that failed
        return old if node_of(old)["input"] == node["input"] else None

    def keeps_call(self, record: StepRecord, old: StepRecord) -> bool:
        key, setup = self._new.key(record), self._run.setup
        if old["status"] != "done" or self._is_rerun(record) or self._is_changed_inside(record):
            return False
        if (pin := pin_for(self._run, key)) is not None:
            was_given = not GIVEN.isdisjoint(old["marks"])
            return was_given and pin in setup["pins"] and identical(setup["pins"][pin], old["output"])
        is_same_code = node_of(old)["code"] == node_of(record)["code"] or "edited" in old["marks"]
        return is_same_code and _PINNED.isdisjoint(old["marks"])

    def copy_call(self, record: StepRecord, old: StepRecord) -> None:
        self._copy(self._old, old, self._new.key(record), _KEPT)

    def inside(self, record: StepRecord) -> Counterpart | None:
        """The old steps of its subgraph."""
        old = None if self._is_rerun(record) else self.same_task(record)
        frame = old and self._old_run.frame_under(self._old, old, "")
        return Counterpart(self._old_run, frame, lambda: None) if frame else None

    def _is_changed_inside(self, record: StepRecord) -> bool:
        new, old = self._run.setup, self._old_run.setup
        pins, were = ({**each["pins"], **each["failures"]} for each in (new, old))
        moved = [
            name for name in {*pins, *were} - {*typed_pins(old)} if not identical([pins.get(name)], [were.get(name)])
        ]
        # A pin that follows a task may be named after a lap that the task no longer has.
        names = (*new["rerun"], *typed_pins(new), *moved)
        wide = (general_name(name) for name in moved if items_of(self._run, name) or items_of(self._old_run, name))
        return any(reaches_under(name, self._new.key(record)) for name in (*names, *wide))
