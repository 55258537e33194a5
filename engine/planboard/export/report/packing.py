"""A report's data as text that holds each large value once. `canvas/src/report/unpack.ts` reads it.

Each large event and input leaves the data for a line of its own, where what it repeats is a copy, as in the journal.
"""

import json
import re
from collections.abc import Collection
from typing import NamedTuple

from ...plan.values import Json, structured
from ...run.inspect.previews import LONGEST_WHOLE
from ...store.repeats import Repeats

_UNSAFE = re.compile("[<\ud800-\udfff\U00010000-\U0010ffff]")
"""What could end a script, has no UTF-8, or counts as two characters in a browser."""


class Packed(NamedTuple):
    data: str
    """As JSON. Its `lines` has the path to the place of each line."""
    lines: str


def pack(data: Json, not_text: Collection[str]) -> Packed:
    """`not_text` names the inputs whose text spells a list or a mapping. A line holds that as the events do."""
    paths: list[list[str | int]] = []
    lines: list[str] = []
    repeats = Repeats(lines.__getitem__)

    def kept(value: Json, *path: str | int) -> Json:
        if len(text := _written(value)) <= LONGEST_WHOLE:
            return value
        paths.append(list(path))
        lines.append(repeats.pack(len(lines), text, [(0, len(text))]))
        return None

    def kept_input(name: str, text: str | None, *path: str | int) -> str | None:
        return None if kept(structured(text) if name in not_text else text, *path) is None else text

    view, setup = data["view"], data["setup"]
    asked = [
        each | {"text": kept_input(each["name"], each["text"], "view", "inputs", at, "text")}
        for at, each in enumerate(view["inputs"])
    ]
    given = {name: kept_input(name, text, "setup", "inputs", name) for name, text in setup["inputs"].items()}
    rest = {
        "view": view | {"inputs": asked},
        "setup": setup | {"inputs": given},
        "events": [kept(event, "events", at) for at, event in enumerate(data["events"])],
        "sources": kept(data["sources"], "sources"),
    }
    return Packed(_written(data | rest | {"lines": paths}), "\n".join(lines))


def _written(value: Json) -> str:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return _UNSAFE.sub(lambda found: "\\u003c" if found[0] == "<" else json.dumps(found[0])[1:-1], text)
