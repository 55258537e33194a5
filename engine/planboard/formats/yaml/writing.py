"""Writing a mapping or a list over an older text, of which as much as possible stays."""

import re
from collections.abc import Iterator
from contextlib import suppress

from ...plan.values import Json
from . import spelling
from .errors import YamlError
from .patch import Style, patch
from .source import YamlSource
from .tree import parse

_BLANK_LINE = re.compile(r"^[ \t]++$", re.MULTILINE)
_ANCHOR = re.compile(r"&([\w-]+)")


def rewritings(old: str, value: Json, style: Style) -> Iterator[str]:
    """Texts that may hold the value, those that keep most of the old text first. Take the first that reads back."""
    # A new text of several lines would take in the spaces of a blank line below it, or lack the file's last line break.
    for start in (old, _BLANK_LINE.sub("", old).removesuffix("\n") + "\n"):
        with suppress(YamlError):
            held = parse(start).value
            if value and type(held) is type(value) and held != []:  # in `[]`, all would go on one line
                yield (text := patch(start, value, style))
                # A change to an anchored value reaches its aliases, which the second pass sets right.
                yield (text := patch(_without_aliases(start, keep=set(_ANCHOR.findall(text))), value, style))
                yield patch(text, value, style)
    comments = []
    with suppress(YamlError):
        comments = [comment + "\n" for _, comment in YamlSource(old).comments(parse(old), 0, len(old))]
    yield "".join(comments) + afresh(value, style)


def afresh(value: Json, style: Style) -> str:
    entries = value.items() if isinstance(value, dict) else enumerate(value)
    lines = (spelling.entry(key, each, 0, spread=style.spread((key,))) + "\n" for key, each in entries)
    return "{}\n" if value == {} else "".join(lines)


def _without_aliases(text: str, keep: set[str]) -> str:
    """The text with its aliases written out, but for those of the anchors to keep."""
    parts, done = [], 0
    for _, node in parse(text).walk():
        if node.style == "*" and text[node.start + 1 : node.end] not in keep:
            parts += [text[done : node.start], spelling.flow(node.value)]
            done = node.end
    return "".join(parts) + text[done:]
