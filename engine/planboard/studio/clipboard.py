"""Steps to and from the clipboard, as a plan's YAML."""

from typing_extensions import TypedDict

from ..formats import planfile
from ..formats.yaml.comments import write_with_comments
from ..plan.edits import copy_steps, notices, ties_dropped
from ..plan.edits.draft import Position
from ..plan.edits.frames import local
from ..plan.errors import InputError
from ..plan.model import Document, added_steps, written_steps
from ..plan.problems import Edit
from .state import Handler, Part, Studio


class Pasted(TypedDict):
    added: list[str]
    dropped: list[str]
    """The steps that they led to or waited for, and that this plan lacks."""
    notices: list[str]


def _copy(studio: Studio, ids: list[str]) -> str:
    source = studio.editor.plan_text if studio.editor else ""
    document, own = local(studio.document, ids, studio.catalog)
    text = write_with_comments(copy_steps(document, own), source, dict(zip(own, ids, strict=True)))
    studio.copied = text if studio.consent.is_own(studio.document) else None
    return text


def _steps_in(text: str) -> tuple[str, Document]:
    """Lines from a plan file may lack its `steps:`, and a selection that starts at a dash lacks the first indent."""
    if (fragment := planfile.read(text).document).get("steps"):
        return text, fragment
    for source in (f"steps:\n{text}", f"steps:\n  {text}"):
        steps = (fragment := planfile.read(source).document).get("steps")
        if steps and isinstance(steps, list) and all(isinstance(each, dict) and "id" in each for each in steps):
            return source, fragment
    raise InputError("The clipboard holds no steps. Copy some from a canvas or from a plan file.")


def _paste(
    studio: Studio,
    text: str,
    position: Position | None = None,
    others: dict[str, Position] | None = None,
    under: str = "",
) -> Pasted:
    """`others` are the places of the cards that are there, which would else shift around a placed one.

    `under` is the name of the group to paste in, with a slash after it.
    """
    source, fragment = _steps_in(text)
    before = studio.document
    paste: Edit = {"op": "paste", "fragment": fragment, "position": position}
    paste = {"op": "inside", "group": under.removesuffix("/"), "edit": paste} if under else paste
    edit: Edit = {"op": "several", "edits": [{"op": "move", "positions": others}, paste]} if others else paste
    # A clipboard may change the line endings.
    with studio.taking_text(from_outside=text.splitlines() != (studio.copied or "").splitlines()):
        studio.editing.paste(edit, source, list(written_steps(fragment)))
    added = added_steps(before, studio.document)
    dropped = ties_dropped(fragment["steps"], list(added.values()))
    return {"added": list(added), "dropped": dropped, "notices": notices(before, studio.document, studio.catalog)}


INTENTIONS: dict[str, Handler] = {"copy": _copy, "paste": _paste}
PARTS: dict[str, Part] = {}
