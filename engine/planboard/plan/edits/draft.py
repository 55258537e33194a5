"""A document on its way through one edit. Changes copy the path to what they touch and share the rest."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

from .. import limits
from ..errors import InputError
from ..model import GROUP, Document
from ..read import PLAN_KEYS, STEP_KEYS
from ..signature import Catalog, ToolSpec
from ..structure import Structure
from ..values import Json, as_text, quote

RawStep: TypeAlias = dict[str, Json]
"""A step as its file spells it."""
Position: TypeAlias = tuple[float, float]

_NUMBERED_ID = re.compile(r"([A-Z])[0-9]+")


class WorkingCopy:
    def __init__(self, document: Document, catalog: Catalog) -> None:
        self.document = document
        self.catalog = catalog
        self.connected: set[str] = set()
        """The steps that a person has drawn an edge to, from another step, in the present edit."""
        self._structure: tuple[Document, Structure] | None = None

    @property
    def structure(self) -> Structure:
        if self._structure is None or self._structure[0] is not self.document:
            self._structure = self.document, Structure.of(self.document, self.catalog)
        return self._structure[1]

    @property
    def steps(self) -> list[Json]:
        steps = self.document.get("steps") or []
        if not isinstance(steps, list):
            raise InputError('"steps" is not a list. Mend that in the plan\'s text first.')
        return steps

    def mapping(self, key: str) -> dict[str, Json]:
        value = self.document.get(key) or {}
        if not isinstance(value, dict):
            raise InputError(f'"{key}" is not a mapping. Mend that in the plan\'s text first.')
        return value

    def index(self, step_id: str) -> int:
        for index, step in enumerate(self.steps):
            if id_of(step) == step_id:
                return index
        raise InputError(f"The plan has no step {quote(step_id)}.")

    def step(self, step_id: str) -> RawStep:
        step: RawStep = self.steps[self.index(step_id)]
        return step

    def tool_of(self, step: RawStep) -> ToolSpec | None:
        return self.catalog.find(GROUP if "steps" in step else as_text(step.get("tool")))

    def set(self, key: str, value: Json) -> None:
        self.document = put(self.document, key, value, PLAN_KEYS)

    def set_step(self, step_id: str, key: str, value: Json) -> None:
        self.replace_step(step_id, put(self.step(step_id), key, value, STEP_KEYS))

    def replace_step(self, step_id: str, step: RawStep) -> None:
        index = self.index(step_id)
        self.set("steps", [*self.steps[:index], step, *self.steps[index + 1 :]])

    def change_steps(self, change: Callable[[RawStep], RawStep]) -> None:
        if self.steps:
            self.set("steps", [step if id_of(step) is None else change(step) for step in self.steps])

    def require_room(self, more_steps: int) -> None:
        if len(self.steps) + more_steps > limits.STEPS:
            raise InputError(f"A plan has at most {limits.STEPS:,} steps. Split it.")

    def add_steps(self, steps: list[RawStep], at: int | None = None) -> None:
        self.require_room(len(steps))
        at = len(self.steps) if at is None else at
        self.set("steps", [*self.steps[:at], *steps, *self.steps[at:]])

    def place(self, positions: dict[str, Position]) -> None:
        if not all(abs(each) < 1e9 for position in positions.values() for each in position):
            raise InputError("That position is off the canvas.")
        if positions:
            rounded = {name: [round(x), round(y)] for name, (x, y) in positions.items()}
            self.set("layout", self.mapping("layout") | rounded)

    def fresh_id(self, *also_in: Json) -> str:
        """The next id in the plan's own series. One that is still mentioned would pick up a deleted step's readers."""
        numbered = filter(None, (_NUMBERED_ID.fullmatch(id_of(step) or "") for step in reversed(self.steps)))
        letter = next((match[1] for match in numbered), "E")
        used = re.findall(rf'["#{{]{letter}([0-9]{{1,9}})\b', json.dumps([self.document, *also_in]))
        return f"{letter}{max(map(int, used), default=0) + 1}"


def id_of(step: Json) -> str | None:
    return as_text(step["id"]) if isinstance(step, dict) and step.get("id") is not None else None


def put(mapping: dict[str, Json], key: str, value: Json, order: Sequence[str] = ()) -> dict[str, Json]:
    """The mapping with the key set, or removed for None. A new key goes where `order` has it, else last."""
    if value is None:
        return {name: each for name, each in mapping.items() if name != key} if key in mapping else mapping
    if key in mapping:
        value = share(mapping[key], value)
        return mapping if value is mapping[key] else {**mapping, key: value}
    earlier = order[: order.index(key)] if key in order else list(mapping)
    at = max((index + 1 for index, name in enumerate(mapping) if name in earlier), default=0)
    items = list(mapping.items())
    return dict([*items[:at], (key, value), *items[at:]])


def share(old: Json, new: Json) -> Json:
    """`new`, made of `old`'s own objects wherever the two agree."""
    if old is new or type(old) is not type(new):
        return new
    if isinstance(new, dict):
        merged = {key: share(old.get(key), each) for key, each in new.items()}
        return old if list(old) == list(new) and all(merged[key] is old[key] for key in old) else merged
    if isinstance(new, list):
        kept = {id(each) for each in old}
        if len(old) != len(new) or any(id(b) in kept and a is not b for a, b in zip(old, new, strict=True)):
            return old if json.dumps(old) == json.dumps(new) else new
        items = list(map(share, old, new))
        return old if all(a is b for a, b in zip(old, items, strict=True)) else items
    return old if old == new else new


def spelled(ids: Iterable[Json], like: Json = None) -> Json:
    """The ids as such a key: a lone id stands bare unless the key was written as a list of one."""
    unique: list[Json] = []
    for each in ids:
        if each not in unique:
            unique.append(each)
    if len(unique) == 1 and not (isinstance(like, list) and len(like) == 1):
        return unique[0]
    return unique or None
