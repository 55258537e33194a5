"""A plan as cards, ports and edges in plain JSON: all that is needed to draw it."""

from collections.abc import Iterator
from typing import Literal, NotRequired

from typing_extensions import TypedDict

from . import edits
from .chat import HISTORY
from .conditions import describe
from .form import InputField, InputType, type_of
from .keywords import ALL
from .model import END, UNCONNECTED, Disabled, Rule, Step
from .nodes import NodeShape, NodeView, back_edges, is_graph, shape_of
from .offered import offers_tools
from .signature import ToolSpec
from .structure import Structure
from .values import Json, as_text

INPUTS = "(inputs)"
"""The id of the card that holds the inputs, as in `layout`. No step can have it."""
_SUMMARY_LENGTH = 160


class Port(TypedDict):
    """One way out of a step: a rule by its index, or `on_error`."""

    id: int | Literal["error"]
    label: str
    text: str
    """Its condition as a person would type it."""
    is_fallback: bool
    """Whether it is a rule with no condition."""
    ends: bool
    repeat: int | None


class Card(TypedDict):
    id: str
    name: str
    description: str
    tool: str
    origin: Literal["built-in", "workspace", "mcp"] | None
    """None if there is no such tool."""
    summary: str
    """Its arguments on one line."""
    traits: list[str]
    """Short words for what changes how it runs, such as `each #list`. They are only for reading."""
    disabled: Disabled
    needs_approval: bool
    has_children: bool
    is_group: NotRequired[bool]
    is_graph: NotRequired[bool]
    node: NotRequired[NodeView]
    asks_person: bool
    ports: list[Port]


class EdgeView(TypedDict):
    """The source of a data edge may be an input's name."""

    source: str
    target: str
    kind: Literal["route", "repeat", "error", "data", "depends"]
    rule: int | None
    back: NotRequired[bool]
    """A data edge that reads the previous lap, or an error edge that starts a new one."""
    all_laps: NotRequired[bool]
    """A data edge that reads `@all`."""


class Input(TypedDict):
    """`text` is the default as a person would type it, or None if the input is required."""

    name: str
    text: str | None
    type: NotRequired[InputType]
    """What a typed value is read as. A report, where none is typed, has none of the fields from here on."""
    choices: NotRequired[list[Json]]
    label: NotRequired[str]
    help: NotRequired[str]


class PlanView(TypedDict):
    name: str
    description: str
    inputs: list[Input]
    cards: list[Card]
    edges: list[EdgeView]
    layout: dict[str, tuple[float, float]]
    chat: NotRequired[str]
    """In a conversation, the input that takes each message."""
    supplied: NotRequired[list[str]]
    """In a conversation, the inputs that nobody is asked for."""


def view_plan(structure: Structure) -> PlanView:
    plan = structure.plan
    view = PlanView(
        name=plan.name,
        description=plan.description,
        inputs=[_input(name, value, plan.form.get(name, InputField())) for name, value in plan.inputs.items()],
        cards=[_card(step, structure) for step in plan.steps],
        edges=[edge for step in plan.steps for edge in (*_routes_from(step, structure), *_needs_of(step, structure))],
        layout={key: (x, y) for key, (x, y) in plan.layout.items() if key in plan.by_id or key == INPUTS},
    )
    if plan.chat:
        view["chat"], view["supplied"] = plan.chat.input, list(dict.fromkeys([HISTORY, *plan.chat.supplied]))
    returning = back_edges(plan) if is_graph(plan) else set()
    for edge in view["edges"] if returning else ():
        if (edge["source"], edge["target"]) in returning:
            edge["kind"] = "repeat"
    return view


def has_children(spec: ToolSpec | None) -> bool:
    """Whether a step with this tool owns steps."""
    return spec is not None and spec.owns_steps


def _input(name: str, default: Json, field: InputField) -> Input:
    text = None if default is None else as_text(default)
    shown = Input(name=name, text=text, type=field.type or type_of(default) or "text")
    if field.choices:
        shown["choices"] = field.choices
    if field.label:
        shown["label"] = field.label
    if field.help:
        shown["help"] = field.help
    return shown


def _card(step: Step, structure: Structure) -> Card:
    spec = structure.catalog.find(step.tool)
    ports = [_port(index, rule, step.rules[:index]) for index, rule in enumerate(step.rules)]
    if step.handles_failure:
        ends, repeat = END in step.on_error, step.error_repeat.repeat if step.error_repeat else None
        ports.append(Port(id="error", label="on error", text="", is_fallback=False, ends=ends, repeat=repeat))
    card = Card(
        id=step.id,
        name=step.name,
        description=step.description,
        tool=spec.name if spec else step.tool,
        origin=spec.origin if spec else None,
        summary=_summary(spec.name_arguments(step.args).get("task") if spec and offers_tools(spec) else step.args),
        traits=_traits(step) + ["reads its earlier laps"] * (step.id in structure.carried[step.id]),
        disabled=step.disabled,
        needs_approval=bool(step.approve),
        has_children=has_children(spec),
        asks_person=spec is not None and spec.reaches == "person",
        ports=ports,
    )
    if step.id in structure.groups:
        titles = _summary([each.title for each in structure.groups[step.id].plan.steps]) or "No steps"
        summary = f"For each item of {step.for_each}: {titles}" if step.for_each else titles
        card.update({"tool": "group", "summary": summary, "is_group": True})
    if spec and spec.graph is not None:
        card["is_graph"] = True
    return _as_node(card, shape) if (shape := shape_of(step)) else card


def _as_node(card: Card, shape: NodeShape) -> Card:
    traits = {"first": shape["is_first"], "targets unknown": shape["is_open"], "stops": shape["stops"]}
    for port, way in zip(card["ports"], shape["ways"], strict=False):
        port["label"] = port["text"] = "" if way["label"] == END else way["label"][:_SUMMARY_LENGTH]
    return card | {
        "tool": "subgraph" if shape["inside"] else "node",
        "origin": "workspace",
        "summary": shape["place"] or _summary(card["description"]),
        "traits": [words for words, present in traits.items() if present],
        "has_children": bool(shape["inside"]),
        "is_graph": bool(shape["inside"]),
        "node": NodeView(place=shape["place"], routers=shape["routers"], is_open=shape["is_open"]),
    }


def _summary(args: Json) -> str:
    values = list(args.values()) if isinstance(args, dict) else args if isinstance(args, list) else [args]
    text = ", ".join(as_text(value) for value in values if value not in (None, ""))
    return " ".join(text[:_SUMMARY_LENGTH].split())


def _traits(step: Step) -> list[str]:
    traits = {
        "off until connected" if step.disabled == UNCONNECTED else "switched off": step.disabled,
        f"each {step.for_each}": step.for_each,
        "skips failed items" if step.item_errors == "skip" else "blanks failed items": step.spares_items,
        "approval": step.approve,
        "checked": step.accept is not None,
        f"{step.retries + 1} tries": step.retries,
        "joins any": step.join == "any",
        f"saves #{step.save_as}": step.save_as,
    }
    return [words for words, present in traits.items() if present]


def _port(index: int, rule: Rule, earlier: tuple[Rule, ...]) -> Port:
    text = edits.label_of(rule.when)
    label = "then" if rule.when is None and index == 0 else describe(rule.when) if text.startswith("{") else text
    if rule.when is None and any(each.when is None for each in earlier):
        label = "after that"
    return Port(
        id=index,
        label=label[:_SUMMARY_LENGTH],
        text=text,
        is_fallback=rule.when is None,
        ends=END in rule.to,
        repeat=rule.repeat,
    )


def _routes_from(step: Step, structure: Structure) -> Iterator[EdgeView]:
    for index, rule in enumerate(step.rules):
        for target in rule.targets:
            if target in structure.steps:
                yield EdgeView(source=step.id, target=target, kind="repeat" if rule.repeat else "route", rule=index)
    for target in step.on_error:
        if target in structure.steps:
            yield EdgeView(source=step.id, target=target, kind="error", rule=None)
    for target in step.error_repeat.to if step.error_repeat else ():
        if target in structure.steps and target not in step.on_error:
            yield EdgeView(source=step.id, target=target, kind="error", rule=None, back=True)


def _needs_of(step: Step, structure: Structure) -> Iterator[EdgeView]:
    """One edge from each input and step that it needs, unless a route joins the two already."""
    for name in structure.reads[step.id]:
        if name in structure.plan.inputs and name not in structure.steps:
            yield EdgeView(source=name, target=step.id, kind="data", rule=None)
    every_lap = {structure.step_named(key.removesuffix(ALL)) for key in structure.lookups[step.id] if key.endswith(ALL)}
    for source in structure.carried[step.id]:
        yield EdgeView(source=source, target=step.id, kind="data", rule=None, back=True, all_laps=source in every_lap)
    needs = structure.needs[step.id]
    collected = [each for each in (*structure.refers_to[step.id], *structure.collects[step.id]) if each in every_lap]
    for source in (each for each in collected if each not in structure.routed_from[step.id]):
        yield EdgeView(source=source, target=step.id, kind="data", rule=None, all_laps=True)
    for source in needs:
        if source in structure.routed_from[step.id] or source in collected:
            continue
        if source in structure.refers_to[step.id]:
            yield EdgeView(source=source, target=step.id, kind="data", rule=None)
        elif source in step.depends_on:
            yield EdgeView(source=source, target=step.id, kind="depends", rule=None)
        elif not any(after in needs for after in structure.graph.successors(source)):
            # A solver gathers every step. Edges from the last ones say so, without a thicket.
            yield EdgeView(source=source, target=step.id, kind="data", rule=None)
    for source in dict.fromkeys(wait.writer for wait in structure.waits.get(step.id, ())):
        yield EdgeView(source=source, target=step.id, kind="data", rule=None)
