"""Finds the references that YAML has read as comments: in `args: Reply to #ticket`, the value is "Reply to"."""

import re
from collections.abc import Iterator

from ...plan.model import ERROR, ITEM, Document, named_steps
from ...plan.problems import Fix, KeyPath, Problem
from ...plan.references import Names
from ...plan.values import Json, as_text, quote
from .errors import line_at
from .tree import Node

# A comment with a space after its # is taken for a real one.
_SAME_LINE = re.compile(r"([ \t]*+)(#[^\s#][^\r\n]*+|#{2,}+[^\s#][^\r\n]*+)")
_NEXT_LINE = re.compile(r"\s*\n( *+)(#(?![\w.]++:(?:\s|\Z))[^\s#][^\r\n]*+)")
_IN_BRACKETS = re.compile(r"#[^\r\n]*+")
_LIST_ITEM = re.compile(r"#[\w.{}]++[ \t]*+(?:[,\]]|\Z)")
_FILLED_KEYS = ("args", "for_each", "accept", "route", "result")
_TARGET_KEYS = ("route", "on_error", "depends_on")
_PROSE_KEYS = ("name", "description", "output")
_WATCHED = frozenset((*_FILLED_KEYS, *_TARGET_KEYS, *_PROSE_KEYS))
_ADVICE = "Put the value in quotes. If it is a comment, put a space after the #."


def cut_references(text: str, root: Node, names: Names | None = None) -> Iterator[Problem]:
    """`names` is for a text that is only part of a plan."""
    for step_id, key, path, node in _unquoted_values(root):
        for at, comment, joined in _suspects(text, node):
            names = names or names_in(root.value)
            if reference := next(names.scan(comment), None):
                cut = comment[reference.start : reference.end][:80]
                left = "empty" if node.value is None else f"only {quote(node.value)}"
                effect = "it is left out" if node.style == "flow" else f"the value is {left}"
                message = f"YAML reads {cut} as part of a comment, so {effect}. {_ADVICE}"
                fix = Fix("Put it in quotes", {"op": "set_at", "path": list(path), "value": joined}) if joined else None
                line = node.line + line_at(text[node.start : at], at - node.start) - 1
                if key in _PROSE_KEYS:
                    yield Problem("cut-text", message, step_id, path, "warning", line, fix)
                else:
                    yield Problem("cut-reference", message, step_id, path, "error", line, fix)
                break


def _unquoted_values(root: Node) -> Iterator[tuple[str | None, str, KeyPath, Node]]:
    """Each unquoted scalar and bracketed list that may have been meant to go on, with its step and that step's key."""
    for top, step_id, holder in _holders(root, (), None):
        for key in filter(_WATCHED.__contains__, holder.children):
            for path, node in holder.children[key].walk((*top, key)):
                # A target that is there is whole, and Python has comments of its own.
                is_whole = (
                    key in _TARGET_KEYS
                    and "when" not in path[len(top) + 2 : len(top) + 3]
                    and node.value not in (None, [])
                )
                if node.style in ("", "flow") and not is_whole and path[-1] not in ("code", "python"):
                    yield step_id, key, path, node


def _holders(node: Node, path: KeyPath, name: str | None) -> Iterator[tuple[KeyPath, str | None, Node]]:
    """The plan and each of its steps, in groups too."""
    yield path, name, node
    for at, step in steps.children.items() if (steps := node.children.get("steps")) else ():
        step_id = as_text(step.children["id"].value) if "id" in step.children else None
        yield from _holders(step, (*path, "steps", at), f"{name}/{step_id}" if name and step_id else step_id)


def _column(text: str, node: Node) -> int:
    """Where the node's key or dash stands in its line."""
    at = node.key.start if node.key else max(text.rfind("-", max(node.start - 80, 0), node.start), 0)
    return at - text.rfind("\n", max(at - 1000, 0), at) - 1


def _suspects(text: str, node: Node) -> Iterator[tuple[int, str, str | None]]:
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
    elif (found := _NEXT_LINE.match(text, node.end)) and len(found[1]) > _column(text, node):
        yield found.start(2), found[2], f"{written} {found[2]}".strip()


def names_in(document: Document) -> Names:
    inputs = document.get("inputs")
    named: list[Json] = [ITEM, ERROR, *(inputs if isinstance(inputs, dict) else ())]
    for step in named_steps(document).values():
        named += [step.get("id"), step.get("save_as")]
    return Names(name for name in named if isinstance(name, str) and name.isidentifier() and len(name) < 200)
