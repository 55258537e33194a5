"""A step with `for_each` whose arguments still read the whole list."""

from ..model import ITEM, Step
from ..references import Reference
from ..structure import Structure
from .draft import WorkingCopy
from .rewriting import in_arguments


def reads_list_for_item(structure: Structure, step: Step) -> bool:
    """A step that reads both has a use for the whole list, and one that reads neither only runs that many times."""
    names = structure.names_at(step)
    read = list(names.references(structure.catalog.fillable(step.tool, step.args)))
    whole = names.sole(step.for_each)
    return any(_is_same(each, whole) for each in read) and all(each.name != ITEM for each in read)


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

    draft.replace_step(step_id, in_arguments(raw, draft.tool_of(raw), change))


def _is_same(one: Reference, other: Reference | None) -> bool:
    return other is not None and other.known and (one.name, one.path) == (other.name, other.path)
