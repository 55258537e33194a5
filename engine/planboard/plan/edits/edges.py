"""The edits that a person makes by dragging on the canvas, each sent on to its kind of edge."""

from dataclasses import dataclass
from typing import Annotated, Literal, TypeAlias

from pydantic import ConfigDict, Field, with_config

from ..chat import HISTORY
from ..errors import InputError
from ..model import END, ERROR, GROUP, ITEM, Rule
from . import routing, wiring
from .arguments import with_argument, with_reference
from .draft import Position, RawStep, WorkingCopy
from .feedback import feed_back
from .flow import leads_back
from .rules import RawRule, is_fallback, retargeted, rules_of, with_key

Port: TypeAlias = Literal["output", "route", "error"] | int
"""A number is the index of a rule."""


@with_config(ConfigDict(extra="ignore"))
@dataclass(frozen=True)
class Edge:
    """What tells an edge from the others. The canvas sends it back as drawn, with more keys."""

    source: str
    target: str
    kind: Literal["route", "repeat", "error", "data", "depends"]
    rule: int | None = None


@dataclass(frozen=True)
class Outlet:
    source: str
    port: Port


def connect(draft: WorkingCopy, source: str, port: Port, target: str) -> None:
    if target != END or port == "output":
        draft.index(target)
    if port == "error":
        routing.point_error(draft, source, target)
    elif isinstance(port, int):
        routing.point_rule(draft, source, port, target)
    elif port == "route":
        routing.add_rule(draft, source, target)
    elif leads_back(draft.structure, source, target):
        feed_back(draft, source, target)
    else:
        wiring.add_need(draft, source, target)
    _note_connection(draft, source, target)


def disconnect(draft: WorkingCopy, edge: Edge) -> None:
    if edge.kind in ("route", "repeat"):
        routing.cut_rule(draft, edge.source, edge.rule, edge.target)
    elif edge.kind == "error":
        routing.point_error(draft, edge.source, None, instead_of=edge.target)
    else:
        wiring.cut_need(draft, edge.source, edge.target)


def reconnect(
    draft: WorkingCopy, edge: Edge, source: str | None = None, port: Port | None = None, target: str | None = None
) -> None:
    """Moves either end of an edge. A rule takes its condition along, and a reference keeps its place in the text."""
    source, target = source or edge.source, target or edge.target
    if target != END:
        draft.index(target)
    own: Port = "error" if edge.kind == "error" else "output"
    rules: list[RawRule] = []
    if edge.kind in ("route", "repeat"):
        rules, own = routing.find_rule(draft, edge.source, edge.rule, edge.target)
    becomes_rule = port == "route" or (port == "output" and leads_back(draft.structure, source, target))
    if port is None or (becomes_rule and isinstance(own, int)):
        port = "route" if isinstance(own, int) and source != edge.source else own
    if (source, port, target) == (edge.source, own, edge.target):
        return
    if source == edge.source and port == own and isinstance(own, int):
        routing.point_rule(draft, source, own, target, instead_of=edge.target)
    elif port == own == "output" and target == edge.target and not leads_back(draft.structure, source, target):
        wiring.move_need(draft, edge.source, source, target)
    elif isinstance(own, int) and port == "route":
        disconnect(draft, edge)
        routing.add_rule(draft, source, target, rules[own].get("when"))
    else:
        disconnect(draft, edge)
        if source == edge.source and isinstance(own, int) and isinstance(port, int) and port > own:
            port -= len(rules) - len(rules_of(draft.step(source)))
        if edge.kind == "depends" and port == own and source in draft.structure.steps and target != END:
            _depend_or_repeat(draft, source, target)
        else:
            connect(draft, source, port, target)
    _note_connection(draft, source, target)


def relabel(draft: WorkingCopy, edge: Edge, label: str) -> None:
    if edge.kind not in ("route", "repeat"):
        raise InputError("Only a route has a condition to label.")
    routing.label_rule(draft, edge.source, edge.rule, edge.target if edge.rule is None else None, label)


def add_step(
    draft: WorkingCopy,
    tool: str,
    position: Position | None = None,
    origin: Annotated[Outlet | None, Field(alias="from")] = None,
) -> None:
    step_id = _new_step(draft, tool, position, _message_for(draft, tool, origin) or _first_argument(draft, origin))
    if origin is None:
        return
    connect(draft, origin.source, origin.port, step_id)
    if origin.port == "output" and origin.source in draft.structure.steps and step_id in draft.structure.gatherers:
        wiring.add_dependency(draft, origin.source, step_id)


def insert_step(draft: WorkingCopy, tool: str, edge: Edge, position: Position | None = None) -> None:
    is_back = edge.kind == "repeat" or leads_back(draft.structure, edge.source, edge.target)
    at = draft.index(edge.target) if not is_back and edge.target != END else None
    if edge.kind == "data" and is_back:
        raise InputError(f"This edge reads the previous lap. Insert the step on the route back to {edge.target}.")
    if edge.kind in ("data", "depends"):
        step_id = _new_step(draft, tool, position, None, at)
        wiring.move_need(draft, edge.source, step_id, edge.target)
        wiring.add_need(draft, edge.source, step_id)
        return
    if edge.kind == "error" and is_back:
        _insert_before_repeat(draft, edge, _new_step(draft, tool, position, ERROR))
        return
    if edge.kind == "error":
        step_id = _new_step(draft, tool, position, ERROR, at)
        if edge.target != END:
            wiring.swap_references(draft, edge.target, {ERROR: step_id})
        routing.point_error(draft, edge.source, step_id, instead_of=edge.target)
        draft.set_step(step_id, "route", edge.target)
        return
    rules, index = routing.find_rule(draft, edge.source, edge.rule, edge.target)
    step_id = _new_step(draft, tool, position, _first_argument(draft, Outlet(edge.source, index)), at)
    onward = [{"to": edge.target}]
    if repeat := rules[index].get("repeat"):
        # The new step now closes the loop, so it also takes the way out once the laps are used up.
        way_out = next((rule for rule in rules[index:] if is_fallback(rule)), {"to": END})
        onward = [with_key(onward[0], "repeat", repeat), way_out]
    [rule] = retargeted([with_key(rules[index], "repeat", None)], lambda to: [step_id if to == edge.target else to])
    rules[index] = rule
    if repeat and is_fallback(rule):
        del rules[index + 1 :]
    routing.save_rules(draft, edge.source, rules)
    routing.save_rules(draft, step_id, onward)


def _insert_before_repeat(draft: WorkingCopy, edge: Edge, step_id: str) -> None:
    """The new step takes the failure, and with it the way back and the way out once the laps are used up."""
    failing = draft.structure.steps[edge.source]
    rules = [failing.error_repeat, Rule(failing.on_error) if failing.on_error else None]
    wiring.swap_references(draft, edge.target, {ERROR: step_id})
    draft.set_step(edge.source, "on_error", step_id)
    routing.save_rules(draft, step_id, [rule.written() for rule in rules if rule])


def _note_connection(draft: WorkingCopy, source: str, target: str) -> None:
    """An edge from an input, or one that leads back, says nothing of when its target first runs."""
    if source in draft.structure.steps and not leads_back(draft.structure, source, target):
        draft.connected.add(target)


def _depend_or_repeat(draft: WorkingCopy, source: str, target: str) -> None:
    if leads_back(draft.structure, source, target):
        routing.add_rule(draft, source, target)
    else:
        wiring.add_dependency(draft, source, target)


def _new_step(
    draft: WorkingCopy, tool: str, position: Position | None, reads: str | None, at: int | None = None
) -> str:
    spec, step_id = draft.catalog.require(tool), draft.fresh_id()
    step: RawStep = {"id": step_id, "steps": []} if spec.name == GROUP else {"id": step_id, "tool": spec.name}
    if spec.is_built_in("solve"):
        inputs = draft.structure.plan.around or draft.mapping("inputs")
        reads = "task" if "task" in inputs else next(iter(inputs), None)
    step = (with_reference(step, spec, reads) if reads else None) or step
    if spec.takes_history and draft.structure.plan.chat:
        step = with_argument(step, spec, HISTORY, f"#{HISTORY}")
    draft.add_steps([step], at)
    if position:
        draft.place({step_id: position})
    return step_id


def _message_for(draft: WorkingCopy, tool: str, origin: Outlet | None) -> str | None:
    """A conversation's model answers the message, unless it works on another model's reply or on a branch."""
    structure = draft.structure
    if not (structure.plan.chat and draft.catalog.require(tool).takes_history):
        return None
    if origin is not None:
        source = draft.catalog.find(step.tool) if (step := structure.steps.get(origin.source)) else None
        if origin.port != "output" or (source and source.takes_history):
            return None
    return structure.plan.chat.input


def _first_argument(draft: WorkingCopy, origin: Outlet | None) -> str | None:
    """What a new step most likely works on, where no data edge says so."""
    structure = draft.structure
    if origin is None:
        read = {name for names in structure.reads.values() for name in names}
        if structure.plan.around is not None:
            return ITEM if ITEM in structure.plan.around and ITEM not in read else None
        if chat := structure.plan.chat:
            read |= {HISTORY, *chat.supplied}
        return next((name for name in structure.plan.inputs if name not in read), chat.input if chat else None)
    if origin.port == "output":
        return None
    if origin.port == "error":
        return ERROR
    # A choosing step's output is the choice. Its branches work on what it looked at.
    return next((name for name in structure.reads.get(origin.source, ()) if name not in (ITEM, ERROR)), None)
