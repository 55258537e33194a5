"""The text between a tree's nodes: its comments, blank lines and indentation. Lines end in a line feed alone."""

import re
from typing import NamedTuple

from .tree import Node

_COMMENT = re.compile(r"#[^\n]*")
_COMMENTED_OUT_ITEM = re.compile(r"\s*#\s*- ")
_BEFORE_DASH = re.compile(r"(?>(?:\s++|#[^\n]*+|[&!]\S*+)*)")
_COMMENT_LINE = re.compile(r"\n(?>(?: *+\n)*)( *+)#[^\n]*+")


def with_line_feeds(text: str) -> str:
    """The text with no byte order mark, and a line feed alone at each line's end."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def usual_newline(text: str) -> str:
    return "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"


class Entry(NamedTuple):
    """A key or list item of a block. `text[start:end]` runs from its key or dash to the end of its last line."""

    node: Node
    start: int
    end: int
    apart: list[str]
    """The blank lines and comments above it that are not about it."""
    about: list[str]
    """The comment lines right above it."""

    @property
    def own_comments(self) -> list[str]:
        """Those above a list item go wherever it goes. A key's heading and what is commented out stay behind."""
        return [] if self.node.key is not None or any(map(_COMMENTED_OUT_ITEM.match, self.about)) else self.about


class YamlSource:
    def __init__(self, text: str) -> None:
        self.text = text

    def column(self, at: int) -> int:
        return at - self.text.rfind("\n", 0, at) - 1

    def starts_line(self, at: int) -> bool:
        return not self.text[at - self.column(at) : at].strip()

    def end_of(self, node: Node) -> int:
        """Where a value ends, without the line breaks that a block scalar takes in."""
        while node.style == "block":
            node = next(reversed(node.children.values()))
        if node.style in ("|", ">"):
            return self._line_end(node.start + len(self.text[node.start : node.end].rstrip(" \n")))
        return node.end

    def entries(self, block: Node, *, is_root: bool) -> list[Entry]:
        found: list[Entry] = []
        for child in block.children.values():
            after = found[-1].end if found else block.start
            start = child.key.start if child.key else self._dash(after)
            if found:
                above = self.text[after:start].split("\n")[1:-1]
            else:  # comments at the top are about the whole file
                above = [] if is_root else self._comments_above(start)
            column = self.column(start)
            cut = len(above)
            while cut and above[cut - 1].startswith(" " * column + "#"):
                cut -= 1
            found.append(Entry(child, start, self._entry_end(child, column), above[:cut], above[cut:]))
        return found

    def comments(self, node: Node, start: int, end: int) -> list[tuple[int, str]]:
        """The comments in a stretch of text around a node, each with its position."""
        scalars = [each for _, part in node.walk() for each in (part.key, part) if each and not each.children]
        found: list[re.Match[str]] = []
        for scalar in scalars:
            header = self._line_end(scalar.start) if scalar.style in ("|", ">") else scalar.start
            found += _COMMENT.finditer(self.text, start, header)
            start = max(start, scalar.start + 1 if scalar.style == "flow" else self.end_of(scalar))
        return [(each.start(), each[0]) for each in [*found, *_COMMENT.finditer(self.text, start, end)]]

    def _line_end(self, at: int) -> int:
        end = self.text.find("\n", at)
        return len(self.text) if end < 0 else end

    def _dash(self, at: int) -> int:
        skipped = _BEFORE_DASH.match(self.text, at)
        return skipped.end() if skipped else at

    def _entry_end(self, node: Node, column: int) -> int:
        """Comments that are indented under an entry are part of it, also past blank lines."""
        end = self._line_end(self.end_of(node))
        while (comment := _COMMENT_LINE.match(self.text, end)) and len(comment[1]) > column:
            end = comment.end()
        return end

    def _comments_above(self, start: int) -> list[str]:
        column, lines = self.column(start), list[str]()
        end = start - column - 1 if self.starts_line(start) else -1
        while end > 0 and (line := self.text[end - self.column(end) : end]).startswith(" " * column + "#"):
            lines.append(line)
            end -= len(line) + 1
        return lines[::-1]
