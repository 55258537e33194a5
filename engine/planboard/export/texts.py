"""A plan as one file of text, in each form that has one."""

import json

from ..formats import planfile, rewoo
from ..plan.errors import InputError
from ..plan.model import Document
from ..plan.signature import Catalog
from ..plan.structure import Structure
from ..plan.view import view_plan
from .diagram.groups import view_groups
from .diagram.mermaid import write_mermaid
from .diagram.svg import write_svg

FORMS = ("yaml", "json", "rewoo", "mermaid", "svg")


def export_text(document: Document, catalog: Catalog, form: str) -> str:
    match form:
        case "yaml":
            return planfile.write(document)
        case "json":
            return json.dumps(document, ensure_ascii=False, indent=2) + "\n"
        case "rewoo":
            return _rewoo(document, catalog)
    structure = Structure.of(document, catalog)
    view, groups = view_plan(structure), view_groups(structure)
    return write_mermaid(view, groups) if form == "mermaid" else write_svg(view, groups)


def _rewoo(document: Document, catalog: Catalog) -> str:
    if (text := rewoo.write(document, catalog)) is not None:
        return text
    plain = {"id", "name", "description", "tool", "args"}
    extras = (f'{step["id"]} has "{key}"' for step in document.get("steps", []) for key in step if key not in plain)
    reason = next(extras, "its inputs, its result or its arguments would change")
    raise InputError(f"This plan cannot be written as ReWOO text, which holds only calls: {reason}. Use yaml.")
