"""Markdown for a place that shows plain text: its words, without the marks."""

import re
from collections.abc import Iterator
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

_IS_DATA = re.compile(r"""\s*(?:[{\[]\s*["{\[]|[-+*>]\s*[\d.=$]+\s*\Z|\d+[.)]\s*\Z)""")
"""JSON, and a short answer such as `- 5` or `1984.`."""
_IN_A_FORMULA = re.compile(r"[A-Za-z0-9)\]/\\]\Z")
"""What stands before the first star of `2*3*4` or `logs/*/a/*`."""


@cache
def _parser() -> MarkdownIt:
    """Each rule that is off would hide text that was not written as Markdown."""
    unread = ["code", "lheading", "reference", "blockquote", "hr", "image", "escape", "entity"]
    return MarkdownIt("commonmark", {"html": False}).enable("table").disable(unread)


def unmarked(text: str) -> str:
    if _IS_DATA.match(text):
        return text
    return "\n".join(_lines(SyntaxTreeNode(_parser().parse(text)))).strip() or text


def _lines(node: SyntaxTreeNode) -> Iterator[str]:
    for each in node.children:
        if each.type == "inline":
            yield _words(each)
        elif each.type == "fence":
            yield each.content.rstrip()
        elif each.type == "tr":
            yield " · ".join(_lines(each))
        elif each.type == "list_item":
            yield f"{each.info}{'•' if each.markup in '-*' else each.markup} " + "\n".join(_lines(each))
        else:
            yield from _lines(each)


def _words(node: SyntaxTreeNode) -> str:
    said = ""
    for each in node.children:
        if each.type in ("em", "strong"):
            is_meant = "*" in each.markup and not _IN_A_FORMULA.search(said[-1:])
            mark = "" if is_meant else each.markup
            said += mark + _words(each) + mark
        elif each.type.endswith("break"):
            said += "\n"
        else:
            said += _words(each) if each.children else each.content
    return said
