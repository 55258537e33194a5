"""From an edit in JSON to the function that carries it out."""

from collections.abc import Callable
from functools import cache

from pydantic import ConfigDict, ValidationError, validate_call

from ..errors import InputError, StepError
from ..model import Document
from ..signature import Catalog
from ..values import Json, quote
from . import arguments, clipboard, edges, keys, naming
from .draft import WorkingCopy


def apply_edit(document: Document, edit: Json, catalog: Catalog) -> Document:
    """The document after the edit. What did not change is shared with the old one, so neither may be mutated."""
    draft = WorkingCopy(document, catalog)
    _carry_out(draft, edit)
    return draft.document


def several(draft: WorkingCopy, edits: list[Json]) -> None:
    for edit in edits:
        _carry_out(draft, edit)


_FUNCTIONS: tuple[Callable[..., None], ...] = (
    *(edges.add_step, edges.insert_step, edges.connect, edges.disconnect, edges.reconnect, edges.relabel),
    *(keys.move, keys.tidy, keys.set_step, keys.set_rules, keys.set_plan, keys.set_at),
    *(naming.rename, naming.delete_steps, naming.set_input, naming.delete_input, naming.replace_reference),
    *(clipboard.duplicate, clipboard.paste, arguments.set_tool, arguments.set_argument, several),
)
OPERATIONS = {function.__name__: function for function in _FUNCTIONS}


def _carry_out(draft: WorkingCopy, edit: Json) -> None:
    op = edit.get("op") if isinstance(edit, dict) else None
    if not isinstance(op, str) or op not in OPERATIONS:
        raise InputError(f"{quote(edit if op is None else op)} is not an edit.")
    fields = {"origin" if key == "from" else key: value for key, value in edit.items() if key != "op"}
    try:
        _validating(op)(draft, **fields)
    except StepError as error:  # from the catalog, and here nothing runs
        raise InputError(str(error)) from error
    except ValidationError as error:
        reason = error.errors()[0]
        raise InputError(f'The edit "{op}" is malformed at "{reason["loc"][0]}": {reason["msg"]}.') from error


@cache
def _validating(op: str) -> Callable[..., None]:
    return validate_call(config=ConfigDict(arbitrary_types_allowed=True))(OPERATIONS[op])
