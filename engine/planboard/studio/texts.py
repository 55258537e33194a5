"""The plan as text: what is typed, its earlier versions, and the two sides of a conflict."""

from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Literal, TypeAlias

from typing_extensions import TypedDict

from ..formats import planfile, rewoo
from ..formats.yaml.source import usual_newline
from ..plan.errors import InputError
from ..plan.problems import Problem
from ..store.versions import Reason, Version, revision_of
from .state import Handler, Part, Studio

_CONTEXT_LINES = 2


class TextView(TypedDict):
    text: str
    readable: bool
    """If it is not, the canvas shows an earlier text."""
    names: list[str]


class VersionView(TypedDict):
    number: int
    time: float
    reason: Reason
    author: str | None
    current: bool


class LinePair(TypedDict):
    """Each side is a line's number and text, or None if it has no line here."""

    changed: bool
    left: tuple[int, str] | None
    right: tuple[int, str] | None


Hunk: TypeAlias = list[LinePair]
"""A run of changed lines, with a few around it."""


class ConflictView(TypedDict):
    gone: bool
    theirs: str
    """The revision of the file's text."""
    hunks: list[Hunk]
    """The file's text on the left, and this tab's on the right."""


def _text(studio: Studio) -> TextView:
    editor = studio.editor
    return {
        "text": editor.text.replace("\r\n", "\n") if editor else planfile.write(studio.document),
        "readable": editor is None or editor.readable,
        "names": sorted(studio.structure.names.all),
    }


def _set_text(studio: Studio, text: str, over: str | None = None, pasted: bool = False) -> None:
    """A browser's editor knows one kind of line ending, so the file's own is put back."""
    editor = studio.editing
    with studio.taking_text(from_outside=pasted):
        editor.set_text(text.replace("\n", usual_newline(editor.text)), over)


def _discard_draft(studio: Studio) -> None:
    studio.editing.discard_draft()


def _rewoo(studio: Studio) -> str | None:
    return rewoo.write(studio.document, studio.catalog)


def _set_rewoo(studio: Studio, text: str, pasted: bool = False) -> list[Problem]:
    with studio.taking_text(from_outside=pasted):
        return studio.editing.set_rewoo(text)


def _versions(studio: Studio, most: int) -> list[VersionView]:
    editor = studio.editing
    return view_versions(editor.versions(most), editor.text)


def view_versions(versions: list[Version], text: str | None) -> list[VersionView]:
    return [
        VersionView(
            number=each.number, time=each.time, reason=each.reason, author=each.author, current=each.text == text
        )
        for each in versions
    ]


def _compare_version(studio: Studio, number: int) -> list[Hunk]:
    editor = studio.editing
    return side_by_side(studio.store.version(editor.name, number).text, editor.text)


def _restore(studio: Studio, number: int) -> None:
    studio.editing.restore(number)


def _resolve(studio: Studio, choice: Literal["mine", "theirs", "both"], theirs: str) -> str | None:
    """`theirs` is that of the conflict that was shown."""
    if (conflict := _conflict(studio)) and conflict["theirs"] != theirs:
        raise InputError("The file has changed once more, so nothing was chosen. Compare the two again.")
    return studio.editing.resolve(choice)


def _conflict(studio: Studio) -> ConflictView | None:
    if studio.editor is None or (clash := studio.editor.conflict) is None:
        return None
    theirs = clash.theirs or ""
    return {"gone": clash.theirs is None, "theirs": revision_of(theirs), "hunks": side_by_side(theirs, clash.mine)}


def side_by_side(left: str, right: str) -> list[Hunk]:
    old, new = left.splitlines(), right.splitlines()
    return [
        [
            {
                "changed": tag != "equal",
                "left": None if at is None else (at + 1, old[at]),
                "right": None if to is None else (to + 1, new[to]),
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
    "discard_draft": _discard_draft,
    "rewoo": _rewoo,
    "set_rewoo": _set_rewoo,
    "versions": _versions,
    "compare_version": _compare_version,
    "restore": _restore,
    "resolve": _resolve,
}
PARTS = {"text": Part(_text, key=_revision), "conflict": Part(_conflict, key=_revision)}
