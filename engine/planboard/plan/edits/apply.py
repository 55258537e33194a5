"""From an edit in JSON to the function that carries it out."""

from collections.abc import Callable
from copy import copy

from ..errors import InputError, StepError
from ..messages import fields_of, read_message
from ..model import Document
from ..problems import Edit
from ..signature import Catalog
from ..values import Json, quote
from . import arguments, chat, clipboard, edges, form, frames, grouping, keys, naming, ungrouping
from .draft import WorkingCopy, share
from .fields import rename_field
from .switching import switch_branches


def apply_edit(document: Document, edit: Edit, catalog: Catalog) -> Document:
    """The document after the edit. What did not change is shared with the old one, so neither may be mutated."""
    draft = WorkingCopy(document, catalog)
    _carry_out(draft, edit)
    after: Document = share(document, draft.document)  # an edit of several moves may end where it began
    return after


def several(draft: WorkingCopy, edits: list[Edit]) -> None:
    for edit in edits:
        _carry_out(draft, edit)


def inside(draft: WorkingCopy, group: str, edit: Edit) -> None:
    """`group` is a name such as `outer/inner`, and the edit names that group's steps by their ids."""
    outer, _, rest = group.partition("/")
    inner = frames.entered(draft, outer)
    _carry_out(inner, {"op": "inside", "group": rest, "edit": edit} if rest else edit)
    frames.leave(draft, outer, inner)


_FUNCTIONS: tuple[Callable[..., None], ...] = (
    *(edges.add_step, edges.insert_step, edges.connect, edges.disconnect, edges.reconnect, edges.relabel),
    *(keys.move, keys.tidy, keys.set_step, keys.set_rules, keys.set_plan, keys.set_at, form.set_field),
    *(naming.rename, naming.delete_steps, naming.set_input, naming.delete_input, naming.replace_reference),
    *(clipboard.duplicate, clipboard.paste, arguments.set_argument, several),
    *(grouping.group, ungrouping.ungroup, inside, chat.set_chat, rename_field),
)
OPERATIONS = {function.__name__: function for function in _FUNCTIONS}


def _carry_out(draft: WorkingCopy, edit: Json) -> None:
    op = edit.get("op") if isinstance(edit, dict) else None
    if not isinstance(op, str) or op not in OPERATIONS:
        raise InputError(f"{quote(edit if op is None else op)} is not an edit.")
    edit = frames.framed(edit)
    op = edit["op"]
    given = {key: value for key, value in edit.items() if key != "op"}
    fields = read_message(fields_of(OPERATIONS[op]), given, f'The edit "{op}"')
    earlier = copy(draft)
    try:
        OPERATIONS[op](draft, **fields)
    except StepError as error:  # from the catalog, and here nothing runs
        raise InputError(str(error)) from error
    if op not in ("several", "group", "ungroup"):  # its parts have been followed already, or it moves no branch
        switch_branches(draft, earlier)
        draft.connected.clear()
