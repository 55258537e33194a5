"""A step with `for_each` whose arguments still read the whole list."""

from ..model import ITEM, Step, written_steps
from ..references import Reference
from ..structure import Structure
from ..values import map_text
from .draft import RawStep, WorkingCopy, id_of, put
from .rewriting import in_arguments, in_conditions


def reads_list_for_item(structure: Structure, step: Step) -> bool:
    """A step that reads both has a use for the whole list, and one that reads neither only runs that many times."""
    names = structure.names_at(step)
    read = list(names.references(structure.catalog.fillable(step.tool, step.args)))
    whole, inner = names.sole(step.for_each), structure.groups.get(step.id)
    reads_item = ITEM in inner.plan.inputs if inner else any(each.name == ITEM for each in read)
    return any(_is_same(each, whole) for each in read) and not reads_item


def read_item(draft: WorkingCopy, step_id: str) -> None:
    """Turns the references to the whole list into `#item`."""
    structure, raw = draft.structure, draft.step(step_id)
    step = structure.steps.get(step_id)
    if step is None or not reads_list_for_item(structure, step):
        return
    names = structure.names_at(step)
    whole = names.sole(step.for_each)

    def change(text: str) -> str:
        for each in reversed(list(names.references(text))):
            if _is_same(each, whole):
                text = text[: each.start] + (f"#{{{ITEM}}}" if each.braced else f"#{ITEM}") + text[each.end :]
        return text

    def changed(step: RawStep) -> RawStep:
        if not (own := written_steps(step)):
            return in_arguments(step, draft.tool_of(step), change)
        if whole and whole.name in own:
            return step
        children = [child(each) if id_of(each) else each for each in step["steps"]]
        return put(put(step, "steps", children), "result", map_text(step.get("result"), change))

    def child(step: RawStep) -> RawStep:
        """In the arguments of one that has a list of its own, `#item` is an item of that."""
        if step.get("for_each"):
            return in_conditions(put(step, "for_each", map_text(step["for_each"], change)), change)
        return in_conditions(changed(step), change)

    draft.replace_step(step_id, changed(raw))


def _is_same(one: Reference, other: Reference | None) -> bool:
    return other is not None and other.known and (one.name, one.path) == (other.name, other.path)
