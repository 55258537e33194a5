"""The choices of a user's graph in one run. They are no part of the plan, so each outcome holds them for coverage."""

from collections.abc import Iterator
from typing import NamedTuple

from ..plan.model import Document
from ..plan.nodes import NODE, NodeShape
from ..run.model.paths import general_name
from ..run.model.records import Run

UNKNOWN = "by an unknown route"


class WayOut(NamedTuple):
    step: str
    port: int | str
    """The index of a declared way, or UNKNOWN."""
    label: str
    to: list[str]
    is_taken: bool


def ways_out(run: Run) -> list[WayOut]:
    ways: dict[tuple[str, int | str], WayOut] = {}
    for frame, record in run.walk() if run.plans else ():
        for inner in run.children(frame, record) if record["tool"] != NODE else ():
            for way in _declared(general_name(frame.key(record)[0]), inner.opening):
                ways.setdefault((way.step, way.port), way)
        if record["node"] and record["status"] in ("done", "failed"):
            name = general_name(frame.key(record)[0])
            shape: NodeShape = next(step["args"] for step in frame.opening["steps"] if step["id"] == record["id"])
            taken = record["node"].get("taken", []) if record["status"] == "done" else []
            taken = taken or [at for at, way in enumerate(shape["ways"]) if way["by"] == "error" and record["to"]]
            ports: list[int | str] = [*taken, UNKNOWN]
            for port in (each for each in ports if (name, each) in ways):
                ways[name, port] = ways[name, port]._replace(is_taken=True)
    return list(ways.values())


def _declared(parent: str, document: Document) -> Iterator[WayOut]:
    """A node to which no known way leads counts as one route, so that a router with unknown targets is covered too."""
    shapes: dict[str, NodeShape] = {step["id"]: step["args"] for step in document["steps"] if step.get("tool") == NODE}
    reached = {target for shape in shapes.values() for way in shape["ways"] for target in way["to"]}
    for step_id, shape in shapes.items():
        name = f"{parent}/{step_id}"
        if step_id not in reached and not shape["is_first"]:
            yield WayOut(name, UNKNOWN, UNKNOWN, [], False)
        for index, way in enumerate(shape["ways"]):
            if way["by"] != "edge":
                yield WayOut(name, index, way["label"], way["to"], False)
        if shape["inside"]:
            yield from _declared(name, shape["inside"])
