"""Edits that change the plan's names, and so every place that mentions one."""

from collections.abc import Callable, Collection, Mapping

from ..chat import HISTORY
from ..errors import InputError
from ..model import END
from ..read import name_refusal
from ..read_chat import with_renamed
from ..references import Names
from ..values import Json, as_list, map_text, quote
from .draft import RawStep, WorkingCopy, id_of, put
from .failures import with_error_targets
from .form import typed_default
from .nested import rewritten
from .rewriting import PlanRewrite, Rewrite
from .rules import is_fallback, retargeted, rules_of, with_rules
from .wiring import swap_references


def rename(draft: WorkingCopy, name: str, to: str) -> None:
    structure = draft.structure
    if name not in structure.names.all and name not in draft.mapping("inputs"):
        raise InputError(f"The plan has no step, input or saved name {quote(name)}.")
    if name in (structure.plan.around or ()) and (
        name in structure.plan.inputs or name not in (*structure.steps, *structure.writers)
    ):
        raise InputError(f"{quote(name)} is a name from outside the group. Rename it there.")
    if name == to:
        return
    if name == HISTORY and structure.plan.chat and name in structure.plan.inputs:
        raise InputError("A conversation's earlier turns are always #history.")
    require_name(to)
    if to in structure.names.all:
        raise InputError(f"The name {quote(to)} is already in use. Choose another.")
    rewrite_plan(draft, structure.names.all - {name} | {to}, {name: to}, [to] * _is_awaited(draft, name, to))
    draft.change_steps(lambda step: with_names(step, {name: to}))
    draft.set("chat", with_renamed(draft.document.get("chat"), name, to))
    for key in ("inputs", "form", "layout"):
        if name in draft.mapping(key):
            draft.set(key, {to if each == name else each: value for each, value in draft.mapping(key).items()})


def _is_awaited(draft: WorkingCopy, name: str, to: str) -> bool:
    """Whether nothing reads it yet, and only text that could read it already calls it by its new name."""
    structure = draft.structure
    makers = [structure.steps[each] for each in structure.makers(name)]
    own = {name, *(each for step in makers for each in (step.id, step.save_as) if each)}
    earlier = {
        each for each in structure.steps for step in makers if each == step.id or structure.precedes(each, step.id)
    }
    too_early = [step for step in draft.steps if id_of(step) in earlier]
    return typed_names(draft, {*own, to}) == {to} and not typed_names(draft, {to}, too_early)


def save_as(draft: WorkingCopy, step_id: str, name: Json) -> None:
    """Whatever read the step under its old name goes on reading it."""
    old, structure = draft.step(step_id).get("save_as"), draft.structure
    if name is not None:
        require_name(name)
        if name in structure.steps:
            raise InputError(f"{quote(name)} is a step's id. Choose another name.")
    if isinstance(old, str) and old not in (name, step_id) and structure.step_named(old) == step_id:
        rewrite_plan(draft, structure.names.all - {old} | {name or step_id}, {old: name or step_id})
    draft.set_step(step_id, "save_as", name)


def set_input(draft: WorkingCopy, name: str, default: Json = None) -> None:
    inputs = draft.mapping("inputs")
    if name not in inputs:
        require_name(name)
        if name in map(id_of, draft.steps):
            raise InputError(f"{quote(name)} is a step's id. Choose another name.")
    draft.set("inputs", {**inputs, name: typed_default(draft, name, default)})


def delete_input(draft: WorkingCopy, name: str) -> None:
    if name not in draft.mapping("inputs"):
        raise InputError(f"The plan has no input {quote(name)}.")
    if name not in draft.structure.writers and name not in draft.structure.steps:
        rewrite_plan(draft, draft.structure.names.all - {name}, {})
    for key in ("inputs", "form"):
        draft.set(key, put(draft.mapping(key), name, None) or None)


def delete_steps(draft: WorkingCopy, ids: list[str], close_gap: bool = False) -> None:
    """Routes close the gap. References do so only if asked to, and else stay as problems to see."""
    for step_id in ids:
        draft.index(step_id)
    gone = set(ids)
    if close_gap:
        rewrite_plan(draft, draft.structure.names.all, stand_ins(draft, gone))
    onward = {step_id: onward_of(draft, step_id, gone) for step_id in gone}
    rewrite_plan(draft, draft.structure.names.all - names_lost(draft, gone), {})
    draft.set("steps", [step for step in draft.steps if id_of(step) not in gone])
    draft.change_steps(lambda step: without_targets(step, gone, lambda target: onward[target]))
    _unplace(draft, gone)


def replace_reference(draft: WorkingCopy, name: str, to: str, step: str | None = None) -> None:
    """With no step, in the plan's result."""
    if step is not None:
        swap_references(draft, step, {name: to})
    else:
        names = draft.structure.names
        draft.set("result", map_text(draft.document.get("result"), Rewrite(names, names, {name: to})))


def require_name(name: Json) -> None:
    if reason := name_refusal(name):
        raise InputError(reason)


def names_lost(draft: WorkingCopy, gone: Collection[str]) -> set[str]:
    structure = draft.structure
    saved = {name for name, writers in structure.writers.items() if all(each in gone for each in writers)}
    return {*gone, *saved} - structure.plan.inputs.keys()


def stand_ins(draft: WorkingCopy, gone: Collection[str]) -> dict[str, str]:
    """For each name that goes with these steps, the one thing that its step read, if there is just one that stays."""
    structure, lost, found = draft.structure, names_lost(draft, gone), {}
    for name in sorted(lost):
        source, seen = name, set()
        while source in lost and source not in seen and (step_id := structure.step_named(source)):
            seen.add(source)
            reads = [each for each in structure.reads[step_id] if each in structure.names.all]
            is_plain = len(reads) == 1 and reads[0] in structure.lookups[step_id] and not structure.carried[step_id]
            source = reads[0] if is_plain else source
        if source not in lost:
            found[name] = source
    return found


def onward_of(draft: WorkingCopy, step_id: str, gone: Collection[str]) -> list[Json]:
    """Where routes into a deleted step lead instead: on along plain routes, to the first steps that stay."""
    found: list[str] = []
    seen, waiting = {step_id}, [step_id]
    while waiting:
        rules = rules_of(draft.step(waiting.pop(0)))
        for target in as_list(rules[0].get("to")) if rules and is_fallback(rules[0]) else ():
            if isinstance(target, str) and target not in seen and target != END:
                seen.add(target)
                (waiting if target in gone else found).append(target)
    return found


def with_names(step: RawStep, renames: Mapping[str, str]) -> RawStep:
    """The step with the keys that hold bare names renamed."""

    def renamed(name: Json) -> Json:
        return renames.get(name, name) if isinstance(name, str) else name

    if (step_id := id_of(step) or "") in renames:
        step = put(step, "id", renames[step_id])
    for key in ("save_as", "depends_on"):
        if value := step.get(key):
            step = put(step, key, list(map(renamed, value)) if isinstance(value, list) else renamed(value))
    step = with_error_targets(step, lambda target: [renamed(target)])
    return with_rules(step, retargeted(rules_of(step), lambda target: [renamed(target)]))


def without_targets(step: RawStep, gone: Collection[str], onward: Callable[[str], list[Json]]) -> RawStep:
    """The step with no route to, or dependency on, a step that is gone."""

    def is_gone(target: Json) -> bool:
        return isinstance(target, str) and target in gone

    def forward(target: Json) -> list[Json]:
        return [each for each in onward(target) if each != step["id"]] if is_gone(target) else [target]

    if any(map(is_gone, needed := as_list(step.get("depends_on")))):
        step = put(step, "depends_on", [each for each in needed if not is_gone(each)] or None)
    step = with_error_targets(step, forward)
    before = rules_of(step)
    rules = retargeted(before, forward)
    return step if rules == before else with_rules(step, [] if rules == [{"to": END}] else rules)


def typed_names(draft: WorkingCopy, names: Collection[str], steps: list[RawStep] | None = None) -> set[str]:
    """Those that stand as `#name` in these steps, or else anywhere, whether or not the plan has them."""
    written = [draft.steps, draft.document.get("result")] if steps is None else steps
    known = Names({*draft.structure.names.all, *names})
    return {each.name for each in known.references(written)} & {*names}


def rewrite_plan(
    draft: WorkingCopy, after: Collection[str], renames: Mapping[str, str], awaited: Collection[str] = ()
) -> None:
    """Keeps the meaning of every text in the plan, for when its names are those `after`.

    Only where an `awaited` name was typed does text become a reference.
    """
    structure = draft.structure
    rewrite = PlanRewrite({*structure.names.all, *awaited}, after, renames)
    draft.change_steps(lambda step: rewritten(draft, rewrite, step, handles_errors=id_of(step) in structure.handlers))
    if draft.document.get("result") is not None:
        draft.set("result", map_text(draft.document["result"], rewrite.knowing()))


def _unplace(draft: WorkingCopy, names: Collection[str]) -> None:
    layout = draft.mapping("layout")
    if any(name in layout for name in names):
        draft.set("layout", {name: at for name, at in layout.items() if name not in names} or None)
