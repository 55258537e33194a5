"""What grouping and ungrouping share: the other steps go on reading, and leading to, steps that have moved."""

from collections.abc import Collection, Mapping

from ..model import written_steps
from ..values import Json, as_list, map_text
from .draft import RawStep, WorkingCopy, id_of, put, spelled
from .failures import with_error_targets
from .nested import rewritten
from .rewriting import PlanRewrite
from .rules import retargeted, rules_of, with_rules


def with_readers(draft: WorkingCopy, steps: list[Json], names: Collection[str], renames: Mapping[str, str]) -> None:
    """Makes these the plan's steps, with the references in them and in the result renamed."""
    rewrite = PlanRewrite(names, names, renames)
    draft.set(
        "steps", [rewritten(draft, rewrite, each, handles_errors=False) if id_of(each) else each for each in steps]
    )
    if draft.document.get("result") is not None:
        draft.set("result", map_text(draft.document["result"], rewrite.knowing()))


def redirected(step: Json, targets: Mapping[str, list[str]], awaited: Mapping[str, list[str]]) -> Json:
    """The step with other ids in its routes and `on_error`, and in its `depends_on`."""
    if id_of(step) is None:
        return step
    step = with_error_targets(step, lambda target: _replaced(targets, target))
    return _awaiting(with_rules(step, retargeted(rules_of(step), lambda target: _replaced(targets, target))), awaited)


def _awaiting(step: RawStep, awaited: Mapping[str, list[str]]) -> RawStep:
    before = as_list(step.get("depends_on"))
    if (after := [new for old in before for new in _replaced(awaited, old)]) != before:
        step = put(step, "depends_on", as_list(spelled(after)) or None)
    if own := written_steps(step):
        visible = {name: ids for name, ids in awaited.items() if name not in own}
        step = put(step, "steps", [_awaiting(each, visible) if id_of(each) else each for each in step["steps"]])
    return step


def _replaced(ids: Mapping[str, list[str]], target: Json) -> list[Json]:
    return ids.get(target, [target]) if isinstance(target, str) else [target]
