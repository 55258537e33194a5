"""Whether two people's changes to one plan touch the same thing."""

import json

from ..model import Document, named_steps
from ..problems import KeyPath
from ..values import Json


def collide(base: Document, mine: Document, theirs: Document) -> bool:
    """Whether both changed one key, input or argument of `base`, and differently. Positions and new steps never do."""
    known = set(named_steps(base))
    was, ours, others = (_settings(document, known) for document in (base, mine, theirs))
    return any(len({was.get(path), ours.get(path), others.get(path)}) == 3 for path in {*was, *ours, *others})


def carries_over(base: Document, mine: Document, theirs: Document, merged: Document) -> bool:
    """Whether the edit that made `mine` of `base` changed the same things when it made `merged` of `theirs`.

    One that goes by place may have met another step there, and a deletion may have taken more than was seen.
    """
    still_to_do = _changed(base, mine) & _changed(theirs, mine)
    return not collide(base, mine, theirs) and _changed(theirs, merged) == still_to_do


def _changed(before: Document, after: Document) -> set[KeyPath]:
    known = set(named_steps(before))
    was, now = _settings(before, known), _settings(after, known)
    return {path for path in {*was, *now} if was.get(path) != now.get(path)}


def _settings(document: Document, step_ids: set[str]) -> dict[KeyPath, str]:
    found: dict[KeyPath, str] = {}
    for key, value in document.items():
        if key not in ("steps", "layout"):
            found |= _spread((key,), value)
    for name, step in named_steps(document).items():
        for key in step.keys() - {"steps", "layout"} if name in step_ids else ():
            found |= _spread(("steps", name, key), step[key])
    return found


def _spread(path: KeyPath, value: Json) -> dict[KeyPath, str]:
    if path[-1] in ("inputs", "form", "args") and isinstance(value, dict):
        return {(*path, name): json.dumps(each) for name, each in value.items()}
    return {path: json.dumps(value)}
