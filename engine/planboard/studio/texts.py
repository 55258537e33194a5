"""The plan as text: what is typed, its earlier versions, and the two sides of a conflict."""

from dataclasses import asdict
from difflib import SequenceMatcher
from itertools import zip_longest

from ..formats import planfile, rewoo
from ..plan.values import Json
from .editor import Epoch
from .state import Handler, Part, Studio

_CONTEXT_LINES = 2


def _text(studio: Studio) -> Json:
    editor = studio.editor
    return {
        "text": editor.text.replace("\r\n", "\n") if editor else planfile.write(studio.document),
        "epoch": editor.epoch if editor else 0,
        "readable": editor is None or editor.readable,
        "names": sorted(studio.structure.names.all),
    }


def _set_text(studio: Studio, text: str, epoch: Epoch, pasted: bool = False) -> None:
    """A browser's editor knows one kind of line ending, so the file's own is put back."""
    editor = studio.editing
    with studio.taking_text(from_outside=pasted):
        editor.set_text(text.replace("\n", "\r\n") if "\r\n" in editor.text else text, epoch)


def _set_rewoo(studio: Studio, text: str, epoch: Epoch, pasted: bool = False) -> Json:
    with studio.taking_text(from_outside=pasted):
        return list(map(asdict, studio.editing.set_rewoo(text, epoch)))


def _versions(studio: Studio, most: int) -> Json:
    editor = studio.editing
    return [
        {
            "number": each.number,
            "time": each.time,
            "reason": each.reason,
            "author": each.author,
            "current": each.text == editor.text,
        }
        for each in editor.versions(most)
    ]


def _compare_version(studio: Studio, number: int) -> Json:
    editor = studio.editing
    return _side_by_side(studio.store.version(editor.name, number).text, editor.text)


def _conflict(studio: Studio) -> Json:
    clash = studio.editor.conflict if studio.editor else None
    return clash and {"gone": clash.theirs is None, "hunks": _side_by_side(clash.theirs or "", clash.mine)}


def _side_by_side(left: str, right: str) -> Json:
    """Each run of changed lines with a few around it. A row pairs two `[number, text]`, either of which may be null."""
    old, new = left.splitlines(), right.splitlines()
    return [
        [
            {
                "changed": tag != "equal",
                "left": None if at is None else [at + 1, old[at]],
                "right": None if to is None else [to + 1, new[to]],
            }
            for tag, old_start, old_end, new_start, new_end in group
            for at, to in zip_longest(range(old_start, old_end), range(new_start, new_end))
        ]
        for group in SequenceMatcher(None, old, new).get_grouped_opcodes(_CONTEXT_LINES)
    ]


def _revision(studio: Studio) -> object:
    return studio.editor.changes if studio.editor else studio.structure


INTENTIONS: dict[str, Handler] = {
    "set_text": _set_text,
    "discard_draft": lambda studio: studio.editing.discard_draft(),
    "rewoo": lambda studio: rewoo.write(studio.document, studio.catalog),
    "set_rewoo": _set_rewoo,
    "versions": _versions,
    "compare_version": _compare_version,
    "restore": lambda studio, number: studio.editing.restore(number),
    "resolve": lambda studio, choice: studio.editing.resolve(choice),
}
PARTS = {"text": Part(_text, key=_revision), "conflict": Part(_conflict, key=_revision)}
