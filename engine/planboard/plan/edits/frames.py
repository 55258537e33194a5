"""Edits inside a group. The group is opened as a plan of its own, so every edit works there as it does outside."""

from collections.abc import Iterable

from ..errors import InputError
from ..model import AROUND, END, GROUP_KEYS, Document, named_steps
from ..problems import Edit
from ..read import STEP_KEYS
from ..signature import Catalog
from ..values import Json, quote
from .draft import WorkingCopy, put

_NAMING_KEYS = ("step", "ids", "source", "target", "edge", "from", "positions")


def entered(draft: WorkingCopy, group: str) -> WorkingCopy:
    draft.index(group)
    if (document := draft.structure.group_documents.get(group)) is None:
        raise InputError(f"{group} is no group, so its steps cannot be edited here.")
    return WorkingCopy(document, draft.catalog)


def leave(draft: WorkingCopy, group: str, inner: WorkingCopy) -> None:
    """Takes the group's changes back. An input that was added inside is the whole plan's."""
    step = draft.step(group)
    for key in GROUP_KEYS:
        step = put(step, key, inner.document.get(key), STEP_KEYS)
    draft.replace_step(group, step)
    if added := {name: each for name, each in inner.mapping("inputs").items() if name not in inner.document[AROUND]}:
        draft.set("inputs", draft.mapping("inputs") | added)


def document_of(document: Document, group: str, catalog: Catalog) -> Document:
    """The plan of the group with that name, such as `outer/inner`; with no name, the plan itself."""
    draft = WorkingCopy(document, catalog)
    for each in filter(None, group.split("/")):
        draft = entered(draft, each)
    return draft.document


def local(document: Document, names: list[str], catalog: Catalog) -> tuple[Document, list[str]]:
    """The plan that holds these steps, and their ids in it."""
    return document_of(document, _shared_group(names), catalog), list(map(_id_in, names))


def moved_steps(before: Document, after: Document) -> dict[str, str]:
    """The new name of each step that has gone into a new group, or come out of one that is gone, by its old name."""
    old, new = named_steps(before), named_steps(after)
    moved: dict[str, str] = {}
    for outer, inner in ((old, new), (new, old)):
        for name in (each for each in inner if each not in outer):
            group, _, step_id = name.rpartition("/")
            outside = group.removesuffix(_id_in(group)) + step_id
            if group and "steps" not in outer.get(group, {}) and outside in outer and outside not in inner:
                moved |= {outside: name} if outer is old else {name: outside}
    return moved


def framed(edit: Edit) -> Edit:
    """An edit that names steps as `group/step`, as the `inside` edit that it stands for."""
    keys = [key for key in edit if key in _NAMING_KEYS or (key, edit["op"]) == ("name", "rename")]
    named = [each for key in keys for each in _names_in(key, edit[key])]
    if not any("/" in name for name, _ in named):
        return edit
    group = _shared_group([name for name, is_read in named if not is_read] or [name for name, _ in named])
    if edit.get("port", "output") != "output" and len({name.rpartition("/")[0] for name, _ in named}) > 1:
        raise InputError("A route cannot cross the edge of a group. Draw it from or to the group's own card.")
    for name in (name for name, _ in named if not f"{group}/".startswith(name.removesuffix(_id_in(name)))):
        holder = name.rpartition("/")[0]
        raise InputError(f"Only the result of {holder} leaves it. Draw the wire from the group's own card.")
    return {"op": "inside", "group": group, "edit": edit | {key: _localized(key, edit[key]) for key in keys}}


def _names_in(key: str, value: Json) -> Iterable[tuple[str, bool]]:
    """Each name with whether its value is only read, which a step inside a group may do of one around it."""
    if key in ("edge", "from") and isinstance(value, dict):
        return [each for end in ("source", "target") for each in _names_in(end, value.get(end))]
    listed = value if isinstance(value, list | dict) else [value]
    return [(name, key == "source") for name in listed if isinstance(name, str) and name != END]


def _localized(key: str, value: Json) -> Json:
    if isinstance(value, dict):
        if key == "positions":
            return {_id_in(name): at for name, at in value.items()}
        return {end: _localized(end, each) if end in ("source", "target") else each for end, each in value.items()}
    if isinstance(value, list):
        return [_localized(key, each) for each in value]
    return _id_in(value) if isinstance(value, str) else value


def _shared_group(names: list[str]) -> str:
    groups = {name.rpartition("/")[0]: name for name in names}
    if len(groups) > 1:
        one, other, *_ = groups.values()
        raise InputError(f"{quote(one)} and {quote(other)} are not in the same group.")
    return next(iter(groups), "")


def _id_in(name: str) -> str:
    return name.rpartition("/")[2]
