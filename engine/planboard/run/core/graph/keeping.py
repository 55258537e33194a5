"""What a fork keeps of a graph's nodes: each one, up to the superstep in which something is other than it was."""

from functools import cached_property

from ....plan.values import identical
from ...model.events import GIVEN
from ...model.paths import reaches_under
from ...model.pins import is_rerun, pin_for, typed_pins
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
    def _parted(self) -> list[list[int]]:
        """The first superstep in which a node was not kept whole, if there is one."""
        begun = (each for each in self._new.records.values() if each["node"] and each["status"] != "pending")
        return sorted(node_of(each)["superstep"] for each in begun if "reused" not in each["marks"])[:1]

    def part_at(self, record: StepRecord) -> None:
        self._parted[:] = sorted([*self._parted, node_of(record)["superstep"]])[:1]

    def same_task(self, record: StepRecord) -> StepRecord | None:
        """The old record of the task, if the graph has come to it as it did before."""
        node = node_of(record)
        old = self._by_task.get(node["task"])
        if old is None or self._origin.renewal or any(at < node["superstep"] for at in self._parted):
            return None
        return old if node_of(old)["input"] == node["input"] else None

    def keeps_call(self, record: StepRecord, old: StepRecord) -> bool:
        key, setup = self._new.key(record), self._run.setup
        if old["status"] != "done" or is_rerun(setup, key) or self._is_changed_inside(record):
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
        old = None if is_rerun(self._run.setup, self._new.key(record)) else self.same_task(record)
        frame = old and self._old_run.frame_under(self._old, old, "")
        return Counterpart(self._old_run, frame, lambda: None) if frame else None

    def _is_changed_inside(self, record: StepRecord) -> bool:
        new, old = self._run.setup, self._old_run.setup
        pins, were = ({**each["pins"], **each["failures"]} for each in (new, old))
        moved = [
            name for name in {*pins, *were} - {*typed_pins(old)} if not identical([pins.get(name)], [were.get(name)])
        ]
        return any(reaches_under(name, self._new.key(record)) for name in (*new["rerun"], *typed_pins(new), *moved))
