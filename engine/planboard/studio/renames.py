"""Names that an edit has changed, however it was made: by form, text or undo."""

from ..plan.edits.frames import moved_steps
from ..plan.model import Document, written_steps
from ..plan.values import Json


def renamed_steps(before: Document, after: Document) -> dict[str, str]:
    """By name, such as `outer/inner`. A step that has gone into a group or come out of one has a new name too."""
    return _renamed_in(before, after) | moved_steps(before, after)


def _renamed_in(before: Document, after: Document) -> dict[str, str]:
    renames = _replaced(_steps_by("id", "tool", before), _steps_by("id", "tool", after))
    new = written_steps(after)
    for group, step in written_steps(before).items():
        if "steps" in step and new.get(group, step) != step:
            renames |= {f"{group}/{old}": f"{group}/{to}" for old, to in _renamed_in(step, new[group]).items()}
    return renames


def renamed_names(before: Document, after: Document) -> dict[str, str]:
    """Of steps, saved names and inputs."""
    saved = _replaced(_steps_by("save_as", "id", before), _steps_by("save_as", "id", after))
    return saved | _replaced(_inputs(before), _inputs(after)) | renamed_steps(before, after)


def _replaced(old: dict[str, Json], new: dict[str, Json]) -> dict[str, str]:
    """A name was changed if a new one stands in the place of one that is gone, for the same thing."""
    if len(old) != len(new):
        return {}
    pairs = zip(old, new, strict=True)
    return {was: now for was, now in pairs if was not in new and now not in old and old[was] == new[now]}


def _steps_by(name: str, key: str, document: Document) -> dict[str, Json]:
    return {str(step[name]): step.get(key) for step in written_steps(document).values() if step.get(name)}


def _inputs(document: Document) -> dict[str, Json]:
    inputs = document.get("inputs")
    return inputs if isinstance(inputs, dict) else {}
