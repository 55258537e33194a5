"""How child steps are named.

A step's *path* is its id after those of the steps that own it, each with its lap and item: `each@2.0/ask` is the step
`ask` in item 0 of the second lap of `each`. A path leaves out a first lap. A *name*, which a person gives, may leave
out any lap or item, and then stands for all of them: `each/ask`.
"""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeAlias

Key: TypeAlias = tuple[str, int]
"""A step's id, or its path, and its lap."""

_SEGMENT = re.compile(r"(.*?)(?:@([1-9][0-9]{0,8}))?(?:\.([0-9]{1,9}))?", re.DOTALL)


class Segment(NamedTuple):
    """One step of a path or name."""

    id: str
    lap: int | None
    item: str


def segments(path: str) -> list[Segment]:
    matches = (_SEGMENT.fullmatch(each) for each in path.split("/"))
    return [Segment(each[1], int(each[2]) if each[2] else None, each[3] or "") for each in matches if each]


def split(path: str) -> tuple[str, str]:
    """The prefix, which is empty or ends in a slash, and the step's own id."""
    at = path.rfind("/") + 1
    return path[:at], path[at:]


def prefix_under(key: Key, item: str) -> str:
    """What stands before the id in the path of each child of that call."""
    path, lap = key
    return f"{path}{f'@{lap}' if lap > 1 else ''}{f'.{item}' if item else ''}/"


def general_name(path: str) -> str:
    """The name that stands for the step in every lap and item."""
    return "/".join(each.id for each in segments(path))


def exact_name(key: Key) -> str:
    """The name that stands for the step in that lap and item alone."""
    return "/".join(f"{each.id}@{each.lap or 1}{f'.{each.item}' if each.item else ''}" for each in _segments_of(key))


def renamed_name(name: str, renames: Mapping[str, str]) -> str:
    """The name once its step, or one that owns it, has another general name. Its laps and items stay."""
    parts, ids = name.split("/"), [each.id for each in segments(name)]
    for depth in range(len(ids), 0, -1):
        if new := renames.get("/".join(ids[:depth])):
            *groups, step_id = new.split("/")
            owners = [parts[at] if ids[: at + 1] == groups[: at + 1] else each for at, each in enumerate(groups)]
            return "/".join([*owners, step_id + parts[depth - 1].removeprefix(ids[depth - 1]), *parts[depth:]])
    return name


def stands_for(name: str, key: Key) -> bool:
    return name.count("/") == key[0].count("/") and _begins_with(name, key)


def covers(name: str, other: str) -> bool:
    """Whether the name stands for all that the other does."""
    return general_name(name) == general_name(other) and all(
        wide.lap in (None, each.lap) and wide.item in ("", each.item)
        for wide, each in zip(segments(name), segments(other), strict=True)
    )


def reaches_under(name: str, key: Key) -> bool:
    """Whether the name is that of a step which this step owns, at any depth."""
    return name.count("/") > key[0].count("/") and _begins_with(name, key, any_item=True)


def closest_name(names: Iterable[str], key: Key) -> str | None:
    """Of the names that stand for the step, the one that says most, and of those the last."""
    fitting = [name for name in names if name.startswith(_first_id(key)) and stands_for(name, key)]
    return max(reversed(fitting), key=lambda name: name.count("@") + name.count("."), default=None)


def _first_id(key: Key) -> str:
    return key[0].partition("/")[0].partition("@")[0].partition(".")[0]


def _segments_of(key: Key) -> list[Segment]:
    return segments(f"{key[0]}@{key[1]}")


def _begins_with(name: str, key: Key, *, any_item: bool = False) -> bool:
    actual = _segments_of(key)
    return all(
        wanted.id == each.id
        and wanted.lap in (None, each.lap or 1)
        and (wanted.item in ("", each.item) or (any_item and each is actual[-1]))
        for wanted, each in zip(segments(name), actual, strict=False)
    )
