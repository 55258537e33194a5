"""Which entry of an old list or mapping each entry of the new one continues."""

from collections import defaultdict, deque
from typing import NamedTuple

from ...plan.values import Json


class Match(NamedTuple):
    name: str | int
    """Its key or index in the new value."""
    value: Json
    old: int | None
    """The place of the old entry, or None if it is new."""


def identical(left: Json, right: Json) -> bool:
    """Unlike `==`, this tells 1 from true, and one order of keys from another."""
    return bool(left == right) and repr(left) == repr(right)


def match_items(old: list[Json], new: list[Json]) -> list[Match]:
    """Items are followed by their `id` or else their value, and what is left by its place."""
    places = _follow([_identity(each) for each in old], [_identity(each) for each in new])
    filled = enumerate(_fill_in_place(places, len(old)))
    return [Match(index, new[index], None if at is None or _holds(new[index], old[at]) else at) for index, at in filled]


def match_keys(old: dict[str, Json], new: dict[str, Json], order: tuple[str, ...] | None) -> list[Match]:
    """Keys are followed by their name, and a renamed one by its value or place.

    With an `order`, the keys keep their old sequence, and a new one goes where that order puts it.
    """
    before = [name if name in new else (repr(value),) for name, value in old.items()]
    places = _follow(before, [name if name in old else (repr(value),) for name, value in new.items()])
    if order is None:
        places = _fill_in_place(places, len(old))
    matches = [Match(name, value, place) for (name, value), place in zip(new.items(), places, strict=True)]
    if order is None:
        return matches
    kept = sorted((each for each in matches if each.old is not None), key=lambda each: each.old or 0)
    for added in (each for each in matches if each.old is None):
        at = len(kept)
        if added.name in order:
            earlier = order[: order.index(added.name)]
            at = max((at + 1 for at, each in enumerate(kept) if each.name in earlier), default=0)
        kept.insert(at, added)
    return kept


def match_reshaped(old: Json, new: Json) -> list[Match]:
    """For a mapping that becomes a list, or the reverse: `a: E2` and `{when: a, to: E2}` end in the same value."""
    before, after = (list(each.items() if isinstance(each, dict) else enumerate(each)) for each in (old, new))
    places = _fill_in_place(_follow([*map(_ending, before)], [*map(_ending, after)]), len(before))
    return [Match(name, value, place) for (name, value), place in zip(after, places, strict=True)]


def _ending(entry: tuple[Json, Json]) -> str:
    value = entry[1]
    return repr([*value.values()][-1:] if isinstance(value, dict) else [value])


def _holds(group: Json, step: Json) -> bool:
    """A group does not continue a step that has moved into it, whose comments go along."""
    inner = group.get("steps") if isinstance(group, dict) and _identity(group) != _identity(step) else None
    return isinstance(inner, list) and _identity(step) in map(_identity, inner)


def _identity(item: Json) -> object:
    return (repr(item["id"]),) if isinstance(item, dict) and "id" in item else repr(item)


def _follow(old: list[Json], new: list[Json]) -> list[int | None]:
    waiting: dict[object, deque[int]] = defaultdict(deque)
    for place, identity in enumerate(old):
        waiting[identity].append(place)
    return [waiting[identity].popleft() if waiting[identity] else None for identity in new]


def _fill_in_place(places: list[int | None], count: int) -> list[int | None]:
    free = set(range(count)).difference(places)
    filled: list[int | None] = []
    following = 0
    for place in places:
        found = following if place is None and following in free else place
        if found is not None:
            free.discard(found)
            following = found + 1
        filled.append(found)
    return filled
