"""A step with `for_each` whose arguments still read the whole list, or its first item."""

import re
from typing import Literal

from ..model import ITEM, Step, written_steps
from ..references import Reference
from ..structure import Structure
from ..values import map_text
from .draft import RawStep, WorkingCopy, id_of, put
from .rewriting import in_arguments, in_conditions

_FIRST = re.compile(r"(?:\.0|\[0\])(?![\w-])")


def list_read_for_item(structure: Structure, step: Step) -> Literal["whole", "first"] | None:
    """A step that reads both has a use for the whole list, and one that reads neither only runs that many times."""
    names = structure.names_at(step)
    read = list(names.references(structure.catalog.fillable(step.tool, step.args)))
    whole, inner = names.sole(step.for_each), structure.groups.get(step.id)
    reads_item = ITEM in inner.plan.inputs if inner else any(each.name == ITEM for each in read)
    if reads_item:
        return None
    if any(_rest(each, whole, "whole") is not None for each in read):
        return "whole"
    return "first" if any(_rest(each, whole, "first") is not None for each in read) else None


def read_item(draft: WorkingCopy, step_id: str) -> None:
    """Turns the references to the whole list, or else those to its first item, into `#item`."""
    structure, raw = draft.structure, draft.step(step_id)
    step = structure.steps.get(step_id)
    if step is None or (read := list_read_for_item(structure, step)) is None:
        return
    names = structure.names_at(step)
    whole = names.sole(step.for_each)

    def change(text: str) -> str:
        for each in reversed(list(names.references(text))):
            if (rest := _rest(each, whole, read)) is not None:
                text = (
                    text[: each.start] + (f"#{{{ITEM}{rest}}}" if each.braced else f"#{ITEM}{rest}") + text[each.end :]
                )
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


def _rest(one: Reference, whole: Reference | None, read: Literal["whole", "first"]) -> str | None:
    """The parts that follow the list or its first item, if the reference reads that."""
    if whole is None or not whole.known or one.name != whole.name or not one.path.startswith(whole.path):
        return None
    rest = one.path.removeprefix(whole.path)
    if read == "whole":
        return None if rest else ""
    first = _FIRST.match(rest)
    return rest[first.end() :] if first else None
