"""Carries steps' comments from one plan's text into another's."""

import re

from ...plan.model import Document
from ...plan.values import as_text
from .. import planfile
from .source import Entry, YamlSource, usual_newline, with_line_feeds
from .tree import Node, parse


def write_with_comments(document: Document, source: str, origins: dict[str, str], over: str = "") -> str:
    """As `planfile.write`, with comments from `source`. `origins` gives a step's name there, by its name here."""
    text = planfile.write(document, over)
    into, out_of = YamlSource(with_line_feeds(text)), YamlSource(with_line_feeds(source))
    originals = _steps(out_of)
    parts, done = [], 0
    for step_id, entry in _steps(into).items():
        original = originals.get(origins[step_id]) if step_id in origins else None
        if original and (lines := _commented_lines(out_of, original)):
            column = into.column(entry.start)
            parts += [into.text[done : entry.start - column], "\n".join(line and " " * column + line for line in lines)]
            done = entry.end
    if not parts:
        return text
    # The lines are the step as it was, so the writer brings them up to date.
    grafted = "".join(parts) + into.text[done:]
    if not planfile.read(grafted).readable:
        return text
    return planfile.write(document, over=grafted.replace("\n", usual_newline(text)))


def _steps(source: YamlSource, holder: Node | None = None, prefix: str = "") -> dict[str, Entry]:
    """By name, with those in groups. Only a list with dashes has a place for each step's comments."""
    steps, found = (holder or parse(source.text)).find(("steps",)), dict[str, Entry]()
    for each in source.entries(steps, is_root=False) if steps and steps.style == "block" else []:
        if isinstance(each.node.value, dict):
            name = prefix + as_text(each.node.value.get("id"))
            found |= {name: each, **_steps(source, each.node, f"{name}/")}
    return found


def _commented_lines(source: YamlSource, entry: Entry) -> list[str]:
    """The step's lines, less their indent. There are none if it has no comment, or could not stand in another file."""
    has_anchors = any(source.text.startswith(("&", "*"), node.start) for _, node in entry.node.walk())
    if has_anchors or not (entry.own_comments or source.comments(entry.node, entry.start, entry.end)):
        return []
    column = source.column(entry.start)
    lines = [*entry.own_comments, *source.text[entry.start - column : entry.end].split("\n")]
    return [re.sub(f"^ {{0,{column}}}", "", line) for line in lines]
