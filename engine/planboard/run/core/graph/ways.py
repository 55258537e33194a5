"""Which of a node's ways out it took. A way that its code did not declare is added to the frame's plan."""

from ....plan.nodes import NodeShape, Way, node_step, shape_of
from ....plan.structure import Structure
from ....plan.values import quote
from ....plan.view import view_plan
from ....runtime.verdicts import Verdict
from ...model.events import Added
from ...model.nodes import NodeRun
from ...model.records import Frame, StepRecord
from ..recorder import Recorder


def node_of(record: StepRecord) -> NodeRun:
    assert record["node"]
    return record["node"]


class Ways:
    def __init__(self, recorder: Recorder, frame: Frame, structure: Structure) -> None:
        self._recorder, self._frame, self._structure = recorder, frame, structure
        self._shapes = {step.id: shape for step in structure.plan.steps if (shape := shape_of(step))}
        for record in frame.records.values():
            self.take_over(record)

    def shape(self, step_id: str) -> NodeShape:
        return self._shapes[step_id]

    def take_over(self, record: StepRecord) -> None:
        """Know the ways that the record has added."""
        if (added := record["added"]) and len(added["step"]["args"]["ways"]) > len(self.shape(record["id"])["ways"]):
            self._shapes[record["id"]] = added["step"]["args"]

    def taken(self, record: StepRecord, ways: list[Way]) -> list[int]:
        """Their indexes. The plain edges are always taken, and come last: a choice says more."""
        shape = self.shape(record["id"])
        if new := [way for way in ways if _index(shape, way) is None]:
            shape = self._add(record, shape | {"ways": [*shape["ways"], *new]})
        chosen = [index for way in ways if (index := _index(shape, way)) is not None]
        return list(dict.fromkeys([*chosen, *(at for at, way in enumerate(shape["ways"]) if way["by"] == "edge")]))

    def verdicts(self, step_id: str, taken: list[int]) -> list[Verdict]:
        return [_verdict(way, at in taken) for at, way in enumerate(self.shape(step_id)["ways"])]

    def _add(self, record: StepRecord, shape: NodeShape) -> NodeShape:
        step_id, plan = record["id"], self._structure.plan
        self._shapes[step_id] = shape
        steps = [node_step(each.id, each.description, self._shapes[each.id]) for each in plan.steps]
        view = view_plan(Structure.of({"steps": steps}, self._structure.catalog))
        at = plan.by_id[step_id].position
        edges = [edge for edge in view["edges"] if edge["source"] == step_id]
        added = Added(round=0, step=steps[at], after=[], why="", card=view["cards"][at], edges=edges)
        self._recorder.note_step(self._frame.key(record), added=added)
        return shape


def _index(shape: NodeShape, way: Way) -> int | None:
    """A Send has no label, and takes the first way to its node."""
    alike = [
        at
        for at, each in enumerate(shape["ways"])
        if (each["by"], each.get("router"), each["to"]) == (way["by"], way.get("router"), way["to"])
    ]
    return next((at for at in alike if shape["ways"][at]["label"] == way["label"]), next(iter(alike), None))


def _verdict(way: Way, held: bool) -> Verdict:
    to, label = way["to"][0] if len(way["to"]) == 1 else way["to"], way["label"]
    if way["by"] == "edge":
        return Verdict(when=None, words="always", to=to, held=held)
    words, reason = {
        "router": (f"its router gives {quote(label)}", f"Its router gave {quote(label)}"),
        "command": (f"its Command names {quote(label)}", "It chose the next node itself"),
        "error": ("it fails", "It failed"),
    }[way["by"]]
    return Verdict(when={"equals": label}, words=words, reason=reason, to=to, held=held)
