"""A user's LangGraph graph, written as a plan so that it is drawn, covered and reported as any other.

Each node is a step whose tool is NODE and whose `args` are its NodeShape. Each way out of it is a rule. No such plan is
checked or scheduled: LangGraph decides what runs.
"""

from typing import Literal, NotRequired, cast

from typing_extensions import TypedDict

from .model import END, Document, Plan, Step
from .signature import Catalog
from .values import Json

NODE = "graph node"
READ_FIRST = "x-read-first"
"""In a parameter's schema: the graph's first nodes read it, so it is asked for although LangGraph requires nothing."""
UNDECLARED = "x-undeclared"
"""In a parameter's schema: the graph does not say that it takes it, so it is not asked for."""
START = "START"
"""The id of the step that stands for the graph's start, if a router chooses the first nodes."""


class Router(TypedDict):
    """A function on a node's conditional edges."""

    name: str
    place: str
    """Such as `graph.py:12`."""
    source: str


class Way(TypedDict):
    """One way out of a node: its plain edges, a return value of a router, or a target of its Command."""

    by: Literal["edge", "router", "command", "error"]
    router: NotRequired[int]
    label: str
    to: list[str]


class NodeShape(TypedDict):
    node: str
    """Its name in the graph, which may be no valid id."""
    place: str
    code: str
    """Changes with its function, and the user's code that this reaches."""
    wiring: str
    """Changes with its edges and the code of its routers."""
    is_first: bool
    routers: list[Router]
    ways: list[Way]
    is_open: bool
    """Whether it may also lead to nodes that its code does not declare."""
    stops: list[Literal["before", "after"]]
    """Where the graph was compiled to wait for a person."""
    inside: Document | None
    """Its subgraph."""


class NodeView(TypedDict):
    """What a node's card has beyond any other."""

    place: str
    routers: list[Router]
    is_open: bool


def shape_of(step: Step) -> NodeShape | None:
    is_node = step.tool == NODE and isinstance(step.args, dict) and step.args.keys() >= NodeShape.__required_keys__
    return cast(NodeShape, step.args) if is_node else None


def graph_under(step: Step, catalog: Catalog) -> Document | None:
    """The graph that a step runs, or the subgraph of a node. It is empty for a graph that cannot be loaded."""
    if shape := shape_of(step):
        return shape["inside"]
    spec = catalog.find(step.tool)
    return spec.graph if spec else None


def is_graph(plan: Plan) -> bool:
    return bool(plan.steps) and shape_of(plan.steps[0]) is not None


def node_step(step_id: str, description: str, shape: NodeShape) -> dict[str, Json]:
    rules = [
        {"to": way["to"]} | ({} if way["by"] == "edge" else {"when": {"equals": way["label"]}}) for way in shape["ways"]
    ]
    name = "" if shape["node"] in (step_id, "__start__") else shape["node"]
    step = {"id": step_id, "name": name, "description": description, "tool": NODE, "literal": True}
    return step | {"args": shape, "route": rules}


def back_edges(plan: Plan) -> set[tuple[str, str]]:
    """The edges that close a cycle, as seen from the first nodes, from which an unknown way leads to any other."""
    found: set[tuple[str, str]] = set()
    seen: set[str] = set()
    first = {step.id for step in plan.steps if (shape := shape_of(step)) and shape["is_first"]}
    for start in sorted(plan.steps, key=lambda step: step.id not in first):
        path = {} if start.id in seen else {start.id: iter(_targets(plan, start))}
        while path:
            seen.add(source := next(reversed(path)))
            if (target := next(path[source], None)) is None:
                del path[source]
            elif target in path or (target in first and start.id not in first):
                found.add((source, target))
            elif target not in seen:
                path[target] = iter(_targets(plan, plan.by_id[target]))
    return found


def _targets(plan: Plan, step: Step) -> list[str]:
    return [target for rule in step.rules for target in rule.to if target != END and target in plan.by_id]
