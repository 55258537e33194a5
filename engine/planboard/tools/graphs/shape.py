"""A graph's true shape, read from its builder. `get_graph` would draw an edge to END wherever it knows no target."""

import hashlib
import inspect
import re
import textwrap
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Literal

from langgraph.graph import END, START, StateGraph
from langgraph.pregel import Pregel

from ...plan import keywords, nodes
from ...plan.limits import NAME_LENGTH
from ...plan.model import Document
from ...plan.nodes import NodeShape, Router, Way
from .loading import AnyGraph, is_own, shown_path
from .reach import code_reached

_SOURCE_CHARACTERS = 6_000


@dataclass
class Shape:
    graph: AnyGraph
    ids: dict[str, str]
    """The id of each node's step, by its name."""
    document: Document = field(default_factory=dict)
    facts: dict[str, NodeShape] = field(default_factory=dict)
    inner: dict[str, "Shape"] = field(default_factory=dict)
    """The subgraphs, by the names of their nodes."""

    def id_of(self, target: object) -> str:
        name = str(getattr(target, "value", target))
        return keywords.END if name == END else self.ids.get(name, name)


def read_shape(graph: AnyGraph, title: str, root: Path, around: tuple[AnyGraph, ...] = ()) -> Shape:
    """`around` has the graphs that hold this one. A node that calls one of them again gets no inside."""
    builder: StateGraph[Any] | None = getattr(graph, "builder", None)
    names = [name for name in graph.nodes if name != START or (builder and builder.branches.get(START))]
    shape = Shape(graph, _ids(names))
    for name in names:
        node = graph.nodes[name]
        named = (*node.subgraphs, *_globals_named(function_of(node.bound)))
        subgraphs = (each for each in named if isinstance(each, Pregel) and each.checkpointer is not False)
        if inner := next((each for each in subgraphs if each not in (graph, *around)), None):
            shape.inner[name] = read_shape(inner, name, root, (graph, *around))
    steps = [_step(shape, builder, name, root) for name in names]
    _mark_open(steps)
    shape.document = {"name": title, "inputs": {}, "steps": steps}
    return shape


def label_of(key: object) -> str:
    """A router's return value as a port shows it."""
    key = getattr(key, "value", key)
    return keywords.END if key == END else str(key)


def function_of(runnable: object) -> Any:
    """The user's function inside LangGraph's wrappers, or else the object that does the work."""
    function = getattr(runnable, "func", None) or getattr(runnable, "afunc", None) or runnable
    while isinstance(function, partial):
        function = function.func
    return inspect.unwrap(function) if inspect.isroutine(function) else function


def source_of(function: object) -> str:
    with suppress(OSError, TypeError):
        return textwrap.dedent(inspect.getsource(function if inspect.isroutine(function) else type(function)))
    return ""


def _globals_named(function: Any) -> list[object]:
    """LangGraph misses a subgraph that is named only in a comprehension or an inner function."""
    codes = [function.__code__] if _is_users(function) else []
    for code in codes:
        codes += filter(inspect.iscode, code.co_consts)
    return [function.__globals__.get(name) for code in codes for name in code.co_names]


def _ids(names: list[str]) -> dict[str, str]:
    ids = {name: name for name in names if name.isidentifier() and name not in (START, keywords.END)}
    for name in names:
        if name not in ids:
            made = nodes.START if name == START else re.sub(r"\W+", "_", name).strip("_")[:NAME_LENGTH]
            made = made if made.isidentifier() else f"node_{made}".rstrip("_")
            while made in (*ids.values(), keywords.END):
                made += "_"
            ids[name] = made
    return ids


def _step(shape: Shape, builder: "StateGraph[Any] | None", name: str, root: Path) -> Document:
    graph, node = shape.graph, shape.graph.nodes[name]
    function = None if name == START else function_of(node.bound)
    is_function = inspect.isroutine(function)
    branches = list(builder.branches.get(name, {}).items()) if builder else []
    routers = [
        Router(name=key, place=_place(path, root), source=source_of(path)[:_SOURCE_CHARACTERS])
        for key, path in ((key, function_of(branch.path)) for key, branch in branches)
    ]
    ways = _ways(shape, builder, name) if builder else []
    source = source_of(function) if is_function else type(function).__name__
    has_bare_command = "goto" in source and not any(way["by"] == "command" for way in ways)
    stops: dict[Literal["before", "after"], Any] = {
        "before": graph.interrupt_before_nodes,
        "after": graph.interrupt_after_nodes,
    }
    inner = shape.inner.get(name)
    reached = type(function).__name__, code_reached(node.bound) if function else []
    shape.facts[name] = facts = NodeShape(
        node=name,
        place=_place(function, root) if _is_users(function) else "",
        code=_digest([reached, inner and [(each["code"], each["wiring"]) for each in inner.facts.values()]]),
        wiring=_digest([ways, [code_reached(branch.path) for _, branch in branches]]),
        is_first=name == START or not builder or (START not in shape.ids and (START, name) in builder.edges),
        routers=routers,
        ways=ways,
        is_open=has_bare_command or any(not branch.ends for _, branch in branches),
        stops=[at for at, listed in stops.items() if name != START and (listed == "*" or name in listed)],
        inside=inner.document if inner else None,
    )
    description = (inspect.getdoc(function) or "").partition("\n\n")[0] if _is_users(function) else ""
    if tools := getattr(node.bound, "tools_by_name", None):
        description = f"Its tools: {', '.join(tools)}."
    return nodes.node_step(shape.ids[name], " ".join(description.split()), facts)


def _ways(shape: Shape, builder: "StateGraph[Any]", name: str) -> list[Way]:
    plain = {target for source, target in builder.edges if source == name}
    plain |= {target for sources, target in builder.waiting_edges if name in sources}
    ways = [Way(by="edge", label="then", to=sorted(map(shape.id_of, plain)))] if plain else []
    for index, branch in enumerate(builder.branches.get(name, {}).values()):
        ends = (branch.ends or {}).items()
        ways += [Way(by="router", router=index, label=label_of(key), to=[shape.id_of(to)]) for key, to in ends]
    if spec := builder.nodes.get(name):
        ways += [Way(by="command", label=label_of(to), to=[shape.id_of(to)]) for to in spec.ends or ()]
        if spec.error_handler_node:
            ways.append(Way(by="error", label="on error", to=[shape.id_of(spec.error_handler_node)]))
    return ways


def _mark_open(steps: list[Document]) -> None:
    """If nothing is known to lead to some node, a Command may, from any node that has no way out."""
    shapes: dict[str, NodeShape] = {step["id"]: step["args"] for step in steps}
    reached = {target for shape in shapes.values() for way in shape["ways"] for target in way["to"]}
    unreached = any(not shape["is_first"] and step_id not in reached for step_id, shape in shapes.items())
    if unreached and not any(shape["is_open"] for shape in shapes.values()):
        for shape in shapes.values():
            shape["is_open"] = not shape["ways"]


def _is_users(function: object) -> bool:
    return is_own(getattr(getattr(function, "__code__", None), "co_filename", ""))


def _place(function: object, root: Path) -> str:
    code = getattr(function, "__code__", None)
    return f"{shown_path(code.co_filename, root)}:{code.co_firstlineno}" if code else ""


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode(errors="replace")).hexdigest()[:12]
