"""What the browser may ask of tool files. Each request goes through `_editor`, which admits only admins."""

from concurrent.futures import wait
from typing import Annotated, Literal

from pydantic import AfterValidator, StringConstraints
from typing_extensions import TypedDict

from ...plan.errors import InputError
from ...plan.groups import step_at
from ...plan.model import Step
from ...plan.values import Json, as_list
from ...store.tool_files import revision
from ...tools.custom.loader import survey
from ...tools.probe import read_others
from ..editing import ToolView, tool_view
from ..state import Handler, Part, Studio
from ..texts import Hunk, VersionView, side_by_side, view_versions
from . import source
from .editor import ToolEditor
from .source import CodeProblem
from .uses import PlanUse, uses_of

_Text = Annotated[str, AfterValidator(lambda text: text.replace("\r\n", "\n").replace("\r", "\n"))]
_Revision = Annotated[str, StringConstraints(pattern=r"^[0-9a-z]{1,40}$")]
_TRIAL_WAIT = 0.3
"""How long a question about a try may hold up the tab's other requests."""


class ToolText(TypedDict):
    text: str
    base: str
    """The revision of the file that it was typed over."""


class ToolFileView(TypedDict):
    saved: str | None
    """The file's text. None once it is deleted."""
    revision: str
    problems: list[CodeProblem]
    tools: list[ToolView]
    conflict: list[Hunk] | None
    """The file beside the typed text, if it has changed since the typing began."""


class ToolSaved(TypedDict):
    revision: str | None
    """That of the saved file. None if it was not saved, for the reasons that follow."""
    errors: list[CodeProblem]
    breaks: list[str]
    renames: dict[str, str]
    """The tools that it would rename, which `save_renamed_tool` has the plans follow."""


class ToolTrialView(TypedDict):
    seconds: float
    output: Json
    error: CodeProblem | None


def _editor(studio: Studio) -> ToolEditor:
    if not studio.is_admin():
        raise InputError("Only admins can see, change and try the code of tools. They are listed in planboard.toml.")
    return studio.tool_editor


def _tool_file(studio: Studio, tool: str) -> str | None:
    return _editor(studio).file_of(tool)


def _new_tool(studio: Studio, name: str, step: str | None = None) -> str:
    """The file's name. `step` is one that names the tool already, and gives it its parameters."""
    editor, name = _editor(studio), name.strip()
    caller = step_at(studio.plan, step) if step else None
    file = editor.create(name, _parameters(caller, name) if caller else None)
    studio.refresh()
    return file


def _parameters(caller: Step, tool: str) -> list[str]:
    if caller.tool.strip().casefold() != tool.casefold():
        return ["value"]  # a condition names it, or a list of offered tools
    if isinstance(caller.args, dict):
        return list(caller.args)
    count = len(as_list(caller.args))
    return ["value"] if count == 1 else [f"value_{at + 1}" for at in range(count)]


def _open_tool(studio: Studio, name: str) -> ToolText:
    """The text to go on with: an unsaved one, or else the file's, or a deleted file's last."""
    editor = _editor(studio)
    if draft := editor.find_draft(name):
        return ToolText(text=draft.text, base=draft.base)
    saved = editor.store.read(name)
    if saved is not None:
        return ToolText(text=saved, base=revision(saved))
    versions = editor.store.history(name).versions()
    if last := next((each for each in versions if each.reason != "set aside"), None):
        return ToolText(text=last.text, base=revision(None))
    raise InputError(f"There is no file tools/{name}.")


def _type_tool(studio: Studio, name: str, text: _Text, base: _Revision) -> ToolFileView:
    """Keeps the text as a draft, and checks it without running it."""
    editor = _editor(studio)
    saved = editor.store.read(name)
    if saved is not None:
        editor.store.notice(name, saved)
    is_typed = text != saved and revision(text) != base
    editor.keep(name, text if is_typed else None, base)
    is_conflict = is_typed and saved is not None and revision(saved) != base
    return {
        "saved": saved,
        "revision": revision(saved),
        "problems": editor.problems(name, text),
        "tools": list(map(tool_view, editor.specs(name, text))),
        "conflict": side_by_side(saved or "", text) if is_conflict else None,
    }


def _discard_tool_text(studio: Studio, name: str, text: _Text) -> None:
    editor = _editor(studio)
    editor.store.record(name, text, "set aside")
    editor.keep(name, None)


def _save_tool(
    studio: Studio,
    name: str,
    text: _Text,
    base: _Revision,
    anyway: bool = False,
    reason: Literal["edited", "restored", "chosen"] = "edited",
) -> ToolSaved:
    foreseen = _editor(studio).save(name, text, base, reason, anyway)
    studio.refresh()
    errors, breaks, renames = foreseen or ([], [], {})
    return ToolSaved(revision=None if foreseen else revision(text), errors=errors, breaks=breaks, renames=renames)


def _save_renamed_tool(studio: Studio, name: str, text: _Text, base: _Revision) -> ToolSaved:
    """It is saved. `breaks` are about the plans that could not follow."""
    missed = _editor(studio).save_renamed(name, text, base)
    studio.refresh()
    return ToolSaved(revision=revision(text), errors=[], breaks=missed, renames={})


def _delete_tool(studio: Studio, name: str, base: _Revision, anyway: bool = False) -> list[str]:
    """Without `anyway` it deletes nothing, and gives what would break."""
    breaks = _editor(studio).delete(name, base, anyway)
    studio.refresh()
    return breaks


class ToolRenamed(TypedDict):
    name: str
    breaks: list[str]
    """If there are any, the file still has its name."""


def _rename_tool(studio: Studio, name: str, to: str, anyway: bool = False) -> ToolRenamed:
    editor = _editor(studio)
    new = name if to.strip() == name else source.file_name(to)
    breaks = [] if new == name else editor.rename(name, new, anyway)
    studio.refresh()
    return ToolRenamed(name=name if breaks else new, breaks=breaks)


def _tool_versions(studio: Studio, name: str, most: int) -> list[VersionView]:
    editor = _editor(studio)
    saved = editor.store.read(name)
    return view_versions(editor.store.history(name).versions(most), None if saved is None else editor.conceal(saved))


def _tool_version(studio: Studio, name: str, number: int) -> str:
    """With the keys that the file has now."""
    editor = _editor(studio)
    if (version := editor.store.history(name).version(number)) is None:
        raise InputError(f"tools/{name} has no version {number}.")
    return editor.reveal(name, version.text)


def _compare_tool_version(studio: Studio, name: str, number: int) -> list[Hunk]:
    return side_by_side(_tool_version(studio, name, number), _editor(studio).store.read(name) or "")


def _tool_uses(studio: Studio, name: str) -> list[PlanUse]:
    editor = _editor(studio)
    return uses_of(editor.toolbox, editor.tool_names(name))


def _try_tool(studio: Studio, name: str, text: _Text, tool: str, typed: dict[str, Json], others: str = "") -> None:
    """Calls the tool as the text has it, saved or not."""
    _editor(studio).begin_trial(name, text, tool, read_others(others) | typed)


def _tool_trial(studio: Studio) -> ToolTrialView | None:
    """None while the last try goes on."""
    if (trial := _editor(studio).trial) is None:
        raise InputError("The try was lost, as the server has started anew.")
    name, outcome = trial
    if wait([outcome], _TRIAL_WAIT).not_done:
        return None
    result = outcome.result()
    error = source.placed(result.error, name) if result.error else None
    return ToolTrialView(seconds=result.seconds, output=result.output, error=error)


def _stamp(studio: Studio) -> str | None:
    """It changes with any tool file. None for a person who may not edit them."""
    return revision(repr(survey(studio.runner.workspace.tools)[1])) if studio.is_admin() else None


INTENTIONS: dict[str, Handler] = {
    "tool_file": _tool_file,
    "new_tool": _new_tool,
    "open_tool": _open_tool,
    "type_tool": _type_tool,
    "discard_tool_text": _discard_tool_text,
    "save_tool": _save_tool,
    "save_renamed_tool": _save_renamed_tool,
    "delete_tool": _delete_tool,
    "rename_tool": _rename_tool,
    "tool_versions": _tool_versions,
    "tool_version": _tool_version,
    "compare_tool_version": _compare_tool_version,
    "tool_uses": _tool_uses,
    "try_tool": _try_tool,
    "tool_trial": _tool_trial,
}
PARTS = {"tool_files": Part(_stamp)}
