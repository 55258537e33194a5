"""Finds the references that YAML has read as comments: in `args: Reply to #ticket`, the value is "Reply to"."""

import re
from collections.abc import Iterator

from ..plan.model import ERROR, ITEM, Document
from ..plan.problems import Fix, KeyPath, Problem
from ..plan.references import Names
from ..plan.values import Json, as_text, quote
from .yamlerrors import line_at
from .yamltree import Node

# A comment with a space after its # is taken for a real one.
_SAME_LINE = re.compile(r"([ \t]*+)(#[^\s#][^\r\n]*+|#{2,}+[^\s#][^\r\n]*+)")
_NEXT_LINE = re.compile(r"\s*\n( *+)(#(?![\w.]++:(?:\s|\Z))[^\s#][^\r\n]*+)")
_IN_BRACKETS = re.compile(r"#[^\r\n]*+")
_LIST_ITEM = re.compile(r"#[\w.{}]++[ \t]*+(?:[,\]]|\Z)")
_FILLED_KEYS = ("args", "for_each", "accept", "route")
_ADVICE = "Put the value in quotes. If it is a comment, put a space after the #."


def cut_references(text: str, root: Node) -> Iterator[Problem]:
    names = None
    for step_id, path, node, column in _filled_values(text, root):
        for at, comment, joined in _suspects(text, node, column):
            names = names or _names_in(root.value)
            if reference := next(names.scan(comment), None):
                cut = comment[reference.start : reference.end][:80]
                left = f"only {quote(node.value)}" if node.value is not None and node.style == "" else "empty"
                said = "it is left out" if node.style == "flow" else f"the value is {left}"
                message = f"YAML reads {cut} as part of a comment, so {said}. {_ADVICE}"
                edit = {"op": "set_at", "path": list(path), "value": joined}
                fix = Fix("Put it in quotes", edit) if joined else None
                line = node.line + line_at(text[node.start : at], at - node.start) - 1
                yield Problem("cut-reference", message, step_id, path, line=line, fix=fix)
                break


def _filled_values(text: str, root: Node) -> Iterator[tuple[str | None, KeyPath, Node, int]]:
    """Each unquoted scalar and bracketed list in which references count, with the column of its key or dash."""
    tops: list[tuple[str | None, KeyPath, Node | None]] = [(None, ("result",), root.children.get("result"))]
    steps = root.children.get("steps")
    for index, step in steps.children.items() if steps else ():
        step_id = as_text(step.children["id"].value) if "id" in step.children else None
        tops += [(step_id, ("steps", index, key), step.children[key]) for key in _FILLED_KEYS if key in step.children]
    for step_id, top, start in tops:
        for path, node in start.walk(top) if start else ():
            is_target = top[-1] == "route" and "when" not in path[4:5]
            if node.style in ("", "flow") and not is_target and path[-1] != "code":
                at = node.key.start if node.key else text.rfind("-", max(node.start - 80, 0), node.start)
                yield step_id, path, node, _column(text, at)


def _column(text: str, at: int) -> int:
    return at - text.rfind("\n", max(at - 1000, 0), max(at, 0)) - 1


def _suspects(text: str, node: Node, column: int) -> Iterator[tuple[int, str, str | None]]:
    """Comments that may be meant as part of the value: where, what, and the value as it was likely meant."""
    if node.style == "flow":
        items = list(node.children.values()) if isinstance(node.value, list) else None
        if items is not None:
            gaps = zip(
                [node.start, *(each.end for each in items)], [*(each.start for each in items), node.end], strict=True
            )
            for start, end in gaps:
                comments = _IN_BRACKETS.finditer(text, start, end)
                yield from ((each.start(), each[0], None) for each in comments if _LIST_ITEM.match(each[0]))
        return
    written = node.value if isinstance(node.value, str) else text[node.start : node.end]
    if found := _SAME_LINE.match(text, node.end):
        yield found.start(2), found[2], (written + found[1] + found[2]).strip()
    elif (found := _NEXT_LINE.match(text, node.end)) and len(found[1]) > column:
        yield found.start(2), found[2], f"{written} {found[2]}".strip()


def _names_in(document: Document) -> Names:
    inputs, steps = document.get("inputs"), document.get("steps")
    named: list[Json] = [ITEM, ERROR, *(inputs if isinstance(inputs, dict) else ())]
    for step in steps if isinstance(steps, list) else ():
        named += [step.get("id"), step.get("save_as")] if isinstance(step, dict) else []
    return Names(name for name in named if isinstance(name, str) and name.isidentifier() and len(name) < 200)
