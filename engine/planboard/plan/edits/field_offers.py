"""What `#` offers, with the fields that each name is known to have."""

from collections import deque
from collections.abc import Iterator, Mapping
from itertools import islice

from ..shapes import Shapes, ValueShape
from ..structure import Structure
from ..values import Json, quote
from .advice import Suggestion, references_in
from .fields import UNSPELLABLE, spelled_key

_FIELDS_OFFERED = 80


def offers_at(structure: Structure, name: str, seen: Mapping[str, Json], *, tested: bool = False) -> list[Suggestion]:
    """As `references_in`, with the known fields. A `tested` step's conditions also read its own output."""
    shapes, step_id = Shapes(structure, seen).around(name), name.rpartition("/")[2]
    step = shapes.structure.steps.get(step_id)
    own = [Suggestion(step_id, "step", "this step's output")] if step and tested else []
    offers: dict[str, Suggestion] = {}
    for offer in (*own, *references_in(structure, name)):
        if offer.name in offers or (own and step and step.for_each and offer.kind == "item"):
            continue
        offers[offer.name] = offer
        if offer.kind != "all":
            for path, shape in islice(_fields(offer.name, shapes.named(offer.name, step)), _FIELDS_OFFERED):
                detail = quote(shape.sample, 40) if shape.sample is not None else shape.note[:80] or offer.detail
                offers[path] = Suggestion(path, "previous" if offer.kind == "previous" else "field", detail)
    return list(offers.values())


def _fields(name: str, shape: ValueShape) -> Iterator[tuple[str, ValueShape]]:
    """The nearest first. A list stands for its first item."""
    waiting = deque([(name, shape)])
    while waiting:
        path, shape = waiting.popleft()
        if shape.item and shape.item.fields:
            waiting.append((f"{path}.0", shape.item))
        for key, inner in shape.fields.items():
            if not UNSPELLABLE.search(key):
                yield path + spelled_key(key), inner
                waiting.append((path + spelled_key(key), inner))
