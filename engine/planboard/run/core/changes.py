"""Whether a plan has changed in a way that can matter. Forks, the Studio's marks and cases all ask here."""

from collections.abc import Callable, Collection, Container, Iterable
from dataclasses import replace

import networkx as nx

from ...plan.conditions import expand_accept, filled
from ...plan.errors import InputError
from ...plan.model import END, ITEM, Rule, Step
from ...plan.structure import Structure
from ...plan.values import Json, as_text, identical
from ..model.events import InnerPlan
from ..model.records import Frame, Run, StepRecord, args_of, inner_inputs, plan_id_of
from .context import PlanSource


def meaning(structure: Structure, step_id: str) -> str | None:
    """All of a step that bears on its own run, but for a group's steps, in one spelling. A repr tells 1 from true."""
    if (step := structure.steps.get(step_id)) is None:
        return None
    spec = structure.catalog.find(step.tool)
    step = replace(step, tool=spec.name if spec else step.tool, args=named_args(structure, step), group=None)
    accept = None if step.accept is None else expand_accept(step.accept, structure.catalog.__contains__)
    rules = [Rule(tuple(sorted(rule.to)), _spelled_out(rule.when), rule.repeat) for rule in step.rules]
    rest = replace(
        step, position=0, name="", description="", output="", accept=None, rules=(), depends_on=(), on_error=()
    )
    return repr([rest, _spelled_out(accept), rules, sorted(step.depends_on), sorted(step.on_error)])


def named_args(structure: Structure, step: Step) -> Json:
    """The step's `args` as written, but by name where that means the same."""
    spec = structure.catalog.find(step.tool)
    if step.group is not None:
        return dict(sorted((step.args or {}).items()))
    if spec is None or spec.misfits(step.args) or spec.may_spread(step.args, structure.names_at(step)):
        return step.args
    return spec.name_arguments(step.args)


def changed_steps(then: Structure, now: Structure, records: Collection[StepRecord] = ()) -> set[str]:
    """Those that were added, removed or changed, and the solvers whose prompt would describe the steps otherwise.

    With the `records` of an ended run, only the steps that a solver really read count for it.
    """
    edited = (each for each in {*then.steps, *now.steps} if repr(then.steps.get(each)) != repr(now.steps.get(each)))
    changed = {each for each in edited if meaning(then, each) != meaning(now, each) or has_other_group(then, now, each)}
    for solver in (step.id for step in now.plan.steps if now.is_solver(step) and step.id not in changed):
        laps = [record["gathered"] for record in records if record["id"] == solver]
        read = {step_id for lap in laps for step_id, _ in lap} if laps else now.steps.keys()
        before, after = ([pair for pair in each.captions(solver).items() if pair[0] in read] for each in (then, now))
        if before != after:
            changed.add(solver)
    return changed


def has_other_group(then: Structure, now: Structure, step_id: str) -> bool:
    before, after = then.groups.get(step_id), now.groups.get(step_id)
    return before is not None and after is not None and not is_same_plan(before, after)


def has_other_result(then: Structure, now: Structure) -> bool:
    """Whether equal steps could give another result. Without `result`, the order of the last steps decides."""
    return not identical(then.plan.result, now.plan.result) or (now.plan.result is None and _ends(then) != _ends(now))


def is_same_plan(
    then: Structure, now: Structure, records: Collection[StepRecord] = (), given: Container[str] = ()
) -> bool:
    """The defaults of the inputs that are `given` do not count."""
    before, after = (
        [[name, None if name in given else each.plan.inputs[name]] for name in sorted(each.plan.inputs)]
        for each in (then, now)
    )
    return identical(before, after) and not (has_other_result(then, now) or changed_steps(then, now, records))


def has_other_code(structure: Structure, record: StepRecord, item: str) -> bool:
    """Whether the tool's code has changed since the call. What a person typed in place of its output stays."""
    if not (code := record["calls"][item].get("code")) or "edited" in record["marks"]:
        return False
    spec = structure.catalog.find(record["tool"])
    return spec is None or spec.code != code


def has_same_plans(run: Run, frame: Frame, record: StepRecord, item: str, plans: PlanSource) -> bool:
    """Whether the plans and tools of one call, at any depth, mean what they meant in the run."""
    if "code" in record["calls"][item]:
        return not has_other_code(structure_of(frame, plans), record, item)
    if record["tool"] != "plan":
        below = run.frame_under(frame, record, item)
        spec = structure_of(frame, plans).catalog.find(record["tool"]) if below else None
        if below and spec and spec.graph not in (None, below.opening):
            return False
        return not below or _have_same_plans(run, below, plans)
    args, call = args_of(record, item), record["calls"][item]
    try:
        now = plans.structure(*plans.open(as_text(args.get("file", ""))))
    except InputError:
        now = None
    if (children := run.frame_under(frame, record, item)) is None:  # the file could not run, or was never opened
        return now is None or not call.get("attempts") or bool(call.get("rejected"))
    then, records = structure_of(children, plans), children.records.values()
    if now is None or not (now is then or is_same_plan(then, now, records, inner_inputs(args))):
        return False
    return _have_same_plans(run, children, plans)


def _have_same_plans(run: Run, frame: Frame, plans: PlanSource) -> bool:
    return all(has_same_plans(run, frame, each, at, plans) for each in frame.records.values() for at in each["calls"])


def structure_of(frame: Frame, plans: PlanSource) -> Structure:
    inner = InnerPlan(name=frame.name, plan=frame.plan)
    return plans.structure(frame.plan_id if inner["plan"] is frame.opening else plan_id_of(inner), inner)


def affected(then: Structure, now: Structure) -> Callable[[Iterable[str]], list[str]]:
    """Gives some steps with all that follow them in either plan, in a loop's next lap too."""
    graph = nx.compose(then.graph, now.graph)
    graph.add_edges_from((tail, loop.head) for loop in [*then.loops, *now.loops] for tail in loop.tails)
    return lambda steps: sorted(each for layer in nx.bfs_layers(graph, {*steps}) for each in layer if each in now.steps)


def affected_inside(then: Structure, now: Structure, names: Collection[str], steps: Collection[str]) -> list[str]:
    """The steps in groups, as `outer/inner`, that are affected by changes in them or in these inputs and steps."""
    found = []
    changed = {*names, *steps, *(now.steps[each].save_as or each for each in steps if each in now.steps)}
    for group in filter(now.groups.__contains__, steps):
        step, after, before = now.steps[group], now.groups[group], then.groups.get(group)
        listed = {each.name for each in now.names.references(step.for_each)}
        if before is None or step.for_each != then.steps[group].for_each:
            before, direct, read = after, {*after.steps}, {*after.plan.inputs}
        else:
            read = (changed - {group}) & after.plan.inputs.keys() | ({ITEM} if listed & changed else set())
            direct = changed_steps(before, after).union(*map(after.readers_of, read))
        inside = affected(before, after)(direct)
        found += [f"{group}/{name}" for name in (*inside, *affected_inside(before, after, read, inside))]
    return found


def _spelled_out(condition: Json) -> Json:
    try:
        return None if condition is None else filled(condition, lambda operand: operand)
    except TypeError:  # a plan that is being edited may hold any value under `any`
        return condition


def _ends(structure: Structure) -> list[str]:
    return [
        step.id
        for step in structure.plan.steps
        if structure.is_last(step.id) or any(END in to for to in (step.on_error, *(rule.to for rule in step.rules)))
    ]
