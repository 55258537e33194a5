"""A group as a plan of its own, whose inputs are the names around it that its steps read."""

from collections.abc import Iterator
from dataclasses import replace

from .conditions import step_operands
from .graph import WrittenGraph
from .model import AROUND, ERROR, ITEM, SOURCES, Around, Document, Plan, Step
from .read import read_plan
from .references import Reference


def group_documents(plan: Plan) -> dict[str, Document]:
    """Each group of the plan as a document that can be read, checked, edited and run alone."""
    groups = [step for step in plan.steps if step.group is not None]
    if not groups:
        return {}
    names: Around = {step.save_as: "value" for step in plan.steps if step.save_as}
    names |= dict.fromkeys(plan.inputs, "input") if plan.around is None else {}
    names = (plan.around or {}) | names | _starts(plan) | dict.fromkeys(plan.by_id, "step")
    handlers = {target for step in plan.steps for target in step.error_targets}
    documents = {}
    for step in groups:
        own: Around = dict.fromkeys([ITEM] * bool(step.for_each) + [ERROR] * (step.id in handlers), "value")
        documents[step.id] = {**(step.group or {}), AROUND: names | own}
    return documents


def with_names_around(plan: Plan) -> Plan:
    """A group's plan with an input for each name around it. Its own names hide those, but may start from an input."""
    if plan.around is None:
        return plan
    hidden = {*plan.by_id, *(step.save_as for step in plan.steps)} - _starts(plan).keys()
    outside = {name for name, kind in plan.around.items() if kind == "step"} - plan.by_id.keys()
    steps = (
        replace(
            step,
            depends_on=tuple(each for each in step.depends_on if each not in outside),
            awaits=(*step.awaits, *(each for each in step.depends_on if each in outside)),
        )
        if not outside.isdisjoint(step.depends_on)
        else step
        for step in plan.steps
    )
    return replace(plan, steps=tuple(steps), inputs=dict.fromkeys(name for name in plan.around if name not in hidden))


def as_call(step: Step, inner: WrittenGraph) -> Step:
    """The group as a step that passes on what its steps read, and waits for what they depend on."""
    passed = {ITEM: f"#{{{ITEM}}}"} if step.for_each else {}
    awaited = (each for child in inner.plan.steps for each in child.awaits)
    return replace(
        step,
        args=passed | outer_references(inner) | passed,  # the item comes first, and whole
        depends_on=tuple(dict.fromkeys([*step.depends_on, *awaited])),
        gives=_giver(inner),
    )


def with_sources(outer: WrittenGraph, group: str, document: Document) -> Document:
    """A value is read inside a group as it is outside: an input's text has no parts, and a model's reply is untidy."""
    sources, step = {}, outer.steps[group]
    for name in (name for name in step.args if not (step.for_each and name == ITEM)):
        if makers := outer.makers(name):
            sources[name] = "model" if _are_replies(outer, [outer.steps[each] for each in makers]) else None
        else:
            is_input = outer.plan.around is None and name in outer.plan.inputs
            sources[name] = "input" if is_input else outer.plan.sources.get(name)
    return document | {SOURCES: {name: source for name, source in sources.items() if source}}


def outer_references(inner: WrittenGraph) -> dict[str, str]:
    """For each name around a group that is read inside it, the references to it as one text."""
    found: dict[str, dict[str, None]] = {}
    for each in (*_references(inner), *inner.result_references):
        if each.name in inner.plan.inputs:
            found.setdefault(each.key, {})[f"#{{{each.name}{each.path}}}"] = None
    if "task" in inner.plan.inputs and inner.readers_of("task"):
        found["task"] = {"#{task}": None}
    return {name: " ".join(written) for name, written in found.items()}


def _references(inner: WrittenGraph) -> Iterator[Reference]:
    for step in inner.plan.steps:
        own = {ERROR} if step.id in inner.handlers else set()
        in_args = inner.names_at(step).references(inner.catalog.fillable(step.tool, step.args))
        yield from (each for each in in_args if each.name not in own and not (step.for_each and each.name == ITEM))
        elsewhere = inner.names_at(step, in_args=False).references([step.for_each, step_operands(step)])
        yield from (each for each in elsewhere if each.name not in own)


def result_steps(inner: WrittenGraph) -> list[Step]:
    """The steps of which one gives the plan's result unchanged. There are none if it is put together."""
    if inner.plan.result is None:
        return list(filter(inner.may_end, inner.plan.steps))
    sole = inner.names.sole(inner.plan.result)
    if sole is None or sole.path:
        return []
    return [inner.steps[each] for each in inner.makers(sole.name)]


def _giver(inner: WrittenGraph) -> str:
    """A model's reply is still one when a group hands it on, whole or in part."""
    sole = inner.names.sole(inner.plan.result)
    source = inner.step_named(sole.name) if sole else None
    steps = [inner.steps[source]] if source else result_steps(inner)
    return steps[0].source_tool if steps and _are_replies(inner, steps) else ""


def _are_replies(structure: WrittenGraph, steps: list[Step]) -> bool:
    return all((spec := structure.catalog.find(step.source_tool)) and spec.gives_replies for step in steps)


def _starts(plan: Plan) -> Around:
    """The plan's inputs that a step of this group saves anew."""
    around = plan.around or {}
    saved = (step.save_as for step in plan.steps if step.save_as and step.save_as not in plan.by_id)
    return {name: "input" for name in saved if around.get(name) == "input"}


def plan_in(step: Step) -> Plan | None:
    """A group's steps, for callers that need no names."""
    return None if step.group is None else read_plan(step.group)[0]


def every_step(plan: Plan, prefix: str = "") -> Iterator[tuple[str, Step]]:
    """Each step by its name, such as `outer/inner`, with those of a group after the group."""
    for step in plan.steps:
        yield prefix + step.id, step
        if inner := plan_in(step):
            yield from every_step(inner, f"{prefix}{step.id}/")


def inner_names(plan: Plan) -> dict[str, str]:
    """The ids and saved names in the plan's groups at any depth, each with the nearest group that has it."""
    inner = [(name.rpartition("/")[0], step) for name, step in every_step(plan) if "/" in name]
    inner.sort(key=lambda each: -each[0].count("/"))
    return {name: group for group, step in inner for name in (step.id, step.save_as) if name}


def step_at(plan: Plan, name: str) -> Step | None:
    """The step with a name such as `outer/inner`, if that leads through groups alone."""
    first, slash, rest = name.partition("/")
    step = plan.by_id.get(first)
    if not (step and slash):
        return step
    return step_at(inner, rest) if (inner := plan_in(step)) else None
