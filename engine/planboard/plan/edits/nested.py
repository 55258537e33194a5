"""Carrying a change of names into groups, whose steps read the names around them."""

from ..errors import InputError
from ..model import ERROR, ITEM
from ..values import as_text, map_text
from .draft import RawStep, WorkingCopy, id_of, put
from .failures import error_targets
from .rewriting import PlanRewrite


def rewritten(draft: WorkingCopy, rewrite: PlanRewrite, step: RawStep, *, handles_errors: bool) -> RawStep:
    """The step after the rewrite, with all that is inside it."""
    plan = draft.structure.plan
    inputs = plan.inputs if plan.around is None else [name for name, kind in plan.around.items() if kind == "input"]
    return _step(draft, rewrite, step, {*inputs}, handles_errors)


def _step(draft: WorkingCopy, rewrite: PlanRewrite, step: RawStep, inputs: set[str], is_handler: bool) -> RawStep:
    step = rewrite.step(step, draft.tool_of(step), handles_errors=is_handler)
    if not isinstance(step.get("steps"), list):
        return step
    children = [each for each in step["steps"] if id_of(each)]
    own = {as_text(each["id"]) for each in children} | {
        name for each in children if isinstance(name := each.get("save_as"), str) and name not in inputs
    }
    inner = rewrite.within(own, [ITEM] * bool(step.get("for_each")) + [ERROR] * is_handler)
    changed = _inside(draft, inner, step, inputs - own)
    for old, new in inner.renames.items():
        if new.partition(".")[0] in own and changed != _inside(draft, inner.without(old), step, inputs - own):
            raise InputError(f"{step['id']} reads #{old}, and has a step of its own named {new}. Rename that first.")
    return changed


def _inside(draft: WorkingCopy, rewrite: PlanRewrite, group: RawStep, inputs: set[str]) -> RawStep:
    handlers = [target for each in group["steps"] if id_of(each) for target in error_targets(each.get("on_error"))]

    def child(step: RawStep) -> RawStep:
        step = _step(draft, rewrite, step, inputs, step["id"] in handlers)
        if needed := step.get("depends_on"):
            step = put(step, "depends_on", map_text(needed, lambda name: _renamed(rewrite, name).partition(".")[0]))
        saved = step.get("save_as")
        return put(step, "save_as", _renamed(rewrite, saved)) if isinstance(saved, str) else step

    group = put(group, "steps", [child(each) if id_of(each) else each for each in group["steps"]])
    return group if group.get("result") is None else put(group, "result", map_text(group["result"], rewrite.knowing()))


def _renamed(rewrite: PlanRewrite, name: str) -> str:
    return rewrite.renames.get(name, name)
