"""Making a plan a conversation, or none."""

from collections.abc import Mapping

from ..chat import HISTORY
from ..form import InputField, type_of
from ..model import Step
from ..structure import Structure
from .arguments import set_argument
from .draft import WorkingCopy, put
from .frames import entered, leave
from .naming import rewrite_plan, set_input, typed_names

_LIKELY = ("question", "message", "query", "task", "prompt", "问题", "消息")
_WIRED = f"#{HISTORY}"


def set_chat(draft: WorkingCopy, on: bool) -> None:
    """On, it picks the input that takes each message, and gives `#history` to the models that read or answer that."""
    if on and not draft.structure.plan.chat:
        _switch_on(draft)
    elif not on and "chat" in draft.document:
        _switch_off(draft)


def _switch_on(draft: WorkingCopy) -> None:
    typed = typed_names(draft, [*_LIKELY, HISTORY])
    if (name := _message_input(draft.structure)) is None:
        free = [each for each in (*_LIKELY, draft.fresh_id()) if each not in draft.structure.names.all]
        name = next(filter(typed.__contains__, free), free[0])
        rewrite_plan(draft, {*draft.structure.names.all, name}, {}, typed & {name})
        set_input(draft, name)
    rewrite_plan(draft, {*draft.structure.names.all, HISTORY}, {}, typed & {HISTORY})
    draft.set("chat", name)
    _wire(draft, name, ends=True)


def _wire(draft: WorkingCopy, message: str, *, ends: bool) -> None:
    """`ends` says whether no model comes after these steps, which may be those of a group."""
    structure = draft.structure
    askers = [step for step in structure.plan.steps if _has_model(structure, step)]
    for step in askers:
        is_last = ends and not any(structure.precedes(step.id, other.id) for other in askers)
        if step.id in structure.groups:
            _wire(inner := entered(draft, step.id), message, ends=is_last)
            leave(draft, step.id, inner)
        elif HISTORY in (*structure.reads[step.id], *(_arguments(structure, step) or {})):
            continue
        elif is_last or message in structure.reads[step.id]:
            set_argument(draft, step.id, HISTORY, _WIRED)


def _unwire(draft: WorkingCopy) -> None:
    structure = draft.structure
    for step in structure.plan.steps:
        if step.id in structure.groups:
            _unwire(inner := entered(draft, step.id))
            leave(draft, step.id, inner)
        elif isinstance(step.args, dict) and step.args.get(HISTORY) == _WIRED:
            draft.set_step(step.id, "args", put(step.args, HISTORY, None))


def _has_model(structure: Structure, step: Step) -> bool:
    if inner := structure.groups.get(step.id):
        return any(_has_model(inner, each) for each in inner.plan.steps)
    return _arguments(structure, step) is not None


def _switch_off(draft: WorkingCopy) -> None:
    structure = draft.structure
    if structure.plan.chat and HISTORY in structure.plan.chat.supplied:
        _unwire(draft)
        rewrite_plan(draft, structure.names.all - {HISTORY}, {})
    draft.set("chat", None)


def _message_input(structure: Structure) -> str | None:
    plan = structure.plan

    def takes_text(name: str) -> bool:
        field = plan.form.get(name, InputField())
        return name != HISTORY and not field.choices and (field.type or type_of(plan.inputs[name])) in ("text", None)

    texts = list(filter(takes_text, plan.inputs))
    return min(texts, key=lambda name: (name not in _LIKELY, plan.inputs[name] is not None), default=None)


def _arguments(structure: Structure, step: Step) -> Mapping[str, object] | None:
    """None unless the step's tool is a built-in that takes a history."""
    spec = structure.catalog.find(step.tool)
    return spec.name_arguments(step.args) if spec and spec.takes_history else None
