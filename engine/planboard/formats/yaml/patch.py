"""Rewrites a YAML or JSON text to hold a new value, and leaves the text of all that did not change."""

import json
import re
from typing import Protocol

from ...plan.problems import KeyPath
from ...plan.values import Json
from . import spelling
from .match import Match, identical, match_items, match_keys, match_reshaped
from .source import Entry, YamlSource
from .tree import Node, parse

_COMMA = re.compile(r"(#[^\n]*)|,")


class Style(Protocol):
    """What a kind of file prefers."""

    def key_order(self, path: KeyPath) -> tuple[str, ...] | None:
        """Where new keys go in a mapping whose order means nothing. None if the value's own order counts."""

    def spread(self, path: KeyPath) -> int:
        """How many levels of a new value get a line for each entry."""


def patch(text: str, value: Json, style: Style) -> str:
    """The text, a mapping or list, with that value. Rare layouts can defeat this, so read the result back."""
    return _Patcher(text, style).root(value)


class _Patcher:
    def __init__(self, text: str, style: Style) -> None:
        self._text = text
        self._source = YamlSource(text)
        self._style = style
        self._root = root = parse(text)
        first = next((child.key for child in root.children.values()), None)
        self._is_json = root.style == "flow" and (first is None or first.style == '"')
        self._json_indent = "  "
        if first and self._source.starts_line(first.start):
            self._json_indent = self._indent_at(first.start)

    def root(self, value: Json) -> str:
        node = self._root
        if node.style == "block":
            start, end, body = self._block(node, self._matches(node, value, ()), ())
        else:
            start, end, body = node.start, node.end, self._flow_value(node, value, (), spread=True)
        return self._text[:start] + body + self._text[end:]

    def _matches(self, node: Node, value: Json, path: KeyPath) -> list[Match]:
        """Nothing if the node cannot be turned into the value entry by entry."""
        if not node.children or type(value) is not type(node.value):
            return []
        if isinstance(value, list):
            return match_items(node.value, value)
        written = {name: child.value for name, child in node.children.items()}
        if "<<" not in written or "<<" in node.value:
            return match_keys(written, value, self._style.key_order(path))
        sources = written["<<"] if isinstance(written["<<"], list) else [written["<<"]]
        merged = {name: each for source in reversed(sources) for name, each in source.items()}
        if not merged.keys() <= value.keys():
            return []
        own = {
            name: each
            for name, each in value.items()
            if name in written or name not in merged or not identical(each, merged[name])
        }
        return match_keys(written, own | {"<<": written["<<"]}, ())

    def _block(self, node: Node, matches: list[Match], path: KeyPath) -> tuple[int, int, str]:
        """The stretch of text that a block takes up, and what replaces it."""
        entries = self._source.entries(node, is_root=not path)
        start = entries[0].start - sum(len(line) + 1 for line in entries[0].about)
        column = self._source.column(entries[0].start)
        spacer = [""] * (len(entries) > 1 and all("" in entry.apart for entry in entries[1:]))
        kept, lines = {match.old for match in matches}, list[str]()
        left_over: list[str] = []
        apart = {}
        for place, entry in enumerate(entries):
            if place in kept:
                apart[place], left_over = left_over + (entry.apart if place else spacer), []
            else:
                left_over += _outliving_lines(entry)
        neighbour = entries[0].node
        for match in matches:
            here = (*path, match.name)
            if match.old is None:
                lines += [*spacer, " " * column + self._new_entry(match, column, here, neighbour)]
            else:
                entry = entries[match.old]
                neighbour = entry.node
                lines += [*apart[match.old], *entry.about, " " * column + self._block_entry(entry, match, column, here)]
        return start, entries[-1].end, "\n".join(lines + left_over).lstrip()

    def _new_entry(self, match: Match, column: int, path: KeyPath, neighbour: Node) -> str:
        if isinstance(match.name, int) and neighbour.style == "flow" and spelling.fits_a_line(match.value, column + 2):
            return "- " + spelling.flow(match.value)
        return spelling.entry(match.name, match.value, column, spread=self._style.spread(path))

    def _block_entry(self, entry: Entry, match: Match, column: int, path: KeyPath) -> str:
        node, text = entry.node, self._text
        if isinstance(match.name, int) == bool(node.key):  # its block has been reshaped
            lead = spelling.key(match.name) if isinstance(match.name, str) else "-"
            return self._respelled(entry, lead, match.value, column, path)
        lead, rest = self._key(node, match.name, in_flow=False) if node.key else ("-", entry.start + 1)
        if identical(node.value, match.value):
            return lead + text[rest : entry.end]
        matches = self._matches(node, match.value, path) or self._reshaped(entry, match.value, column)
        if matches and node.style == "block":
            start, end, body = self._block(node, matches, path)
            return lead + text[rest:start] + body + text[end : entry.end]
        if matches and not self._is_as_we_spell_it(node, path):
            return lead + text[rest : node.start] + self._flow(node, matches, path) + text[node.end : entry.end]
        return self._respelled(entry, lead + ":" * bool(node.key), match.value, column, path)

    def _reshaped(self, entry: Entry, value: Json, column: int) -> list[Match]:
        """A block with comments that changes its kind, as a route does, keeps each comment with its entry."""
        node = entry.node
        if node.style != "block" or not value or {type(node.value), type(value)} != {dict, list}:
            return []
        is_indented = self._source.column(self._source.entries(node, is_root=False)[0].start) > column
        has_comments = self._source.comments(node, entry.start, entry.end)
        return match_reshaped(node.value, value) if node.key and is_indented and has_comments else []

    def _is_as_we_spell_it(self, node: Node, path: KeyPath) -> bool:
        """Such a value has no style of its own to keep, and is spread over lines once it outgrows one."""
        if self._style.spread(path) or self._style.key_order(path) is not None:
            return False
        fits = spelling.fits_a_line(node.value, self._source.column(node.start))
        return fits and self._text[node.start : node.end] == spelling.flow(node.value)

    def _respelled(self, entry: Entry, lead: str, value: Json, column: int, path: KeyPath) -> str:
        """An entry with a wholly new value, and all of its old comments."""
        node, text = entry.node, self._text
        spelled = self._in_old_style(node, value, column)
        spelled = spelled or spelling.after(value, column, len(lead), spread=self._style.spread(path))
        comments = self._source.comments(node, entry.start, entry.end)
        if comments and node.style == "" and _takes_in(value, comments[0][1]):
            del comments[0]
        beside = ""
        if comments and not self._source.starts_line(comments[0][0]):
            at, comment = comments.pop(0)
            before = text[entry.start : at]
            beside = (before[len(before.rstrip()) :] or " ") + comment
        if lead == "-" and not beside:
            spelled = " " + spelled.lstrip("\n ")
        first, *more = spelled.split("\n")
        indent = " " * (column + 2 * (not first))
        below = [
            indent + comment if more or not self._source.starts_line(at) else self._indent_at(at) + comment
            for at, comment in comments
        ]
        return "\n".join([lead + first + beside, *(more + below if first else below + more)])

    def _in_old_style(self, node: Node, value: Json, column: int) -> str | None:
        if not isinstance(value, str) or not isinstance(node.value, str):
            return None
        if node.style in ("|", ">"):
            indent = re.search(r"\n( *)\S", self._text[node.start : node.end])
            block = spelling.block_scalar(value, len(indent[1]) if indent else column + 2, node.style)
            return block and " " + block
        keeps_quotes = node.style in ("'", '"') and ("\n" in node.value or "\n" not in value)
        return " " + spelling.scalar(value, style=node.style) if keeps_quotes else None

    def _key(self, node: Node, name: str | int, *, in_flow: bool) -> tuple[str, int]:
        """A key as it is now spelled, without its colon, and where the old one ended."""
        key = node.key or node
        written = self._text[key.start : key.end]
        if name not in (key.value, written) and name != json.dumps(key.value):
            written = spelling.scalar(name, in_flow=in_flow, style='"' if self._is_json else key.style)
        return written, key.end

    def _flow(self, node: Node, matches: list[Match], path: KeyPath) -> str:
        text, children = self._text, list(node.children.values())
        starts = [(child.key or child).start for child in children]
        if starts[0] == node.start:  # a pair in a list, such as [a: 1], has no braces
            return spelling.flow({match.name: match.value for match in matches})
        ends = [*starts[1:], node.end - 1]
        gaps = [_split_gap(text[child.end : end]) for child, end in zip(children, ends, strict=True)]
        spread = self._source.starts_line(starts[0])
        indent = self._indent_at(starts[0])
        usual = "\n" + indent if spread else " "
        kept = {match.old for match in matches}
        left_over = "".join(
            notes[notes.find("\n") :] for at, (_, notes, _) in enumerate(gaps) if at not in kept and "\n" in notes
        )
        parts = [text[node.start : starts[0]]]
        for match in matches:
            comma, notes, space = ",", "", usual
            if match.old is None:
                name = f"{self._spell(match.name, indent, False)}: " if isinstance(match.name, str) else ""
                parts.append(name + self._spell(match.value, indent, spread))
            else:
                parts.append(self._flow_entry(children[match.old], match, (*path, match.name), spread))
                _, notes, old_space = gaps[match.old]
                space = old_space if match.old < len(children) - 1 else usual
            if match is matches[-1]:
                comma, notes, space = gaps[-1][0], notes + left_over, gaps[-1][2]
            parts.append(comma + notes + (f"\n{indent} " if notes and "\n" not in space else space))
        return "".join(parts) + text[node.end - 1]

    def _flow_entry(self, node: Node, match: Match, path: KeyPath, spread: bool) -> str:
        lead, rest = self._key(node, match.name, in_flow=True) if node.key else ("", node.start)
        if identical(node.value, match.value):
            return lead + self._text[rest : node.end]
        between = ": " if node.start == node.end else self._text[rest : node.start]
        return lead + between + self._flow_value(node, match.value, path, spread=spread)

    def _flow_value(self, node: Node, value: Json, path: KeyPath, *, spread: bool) -> str:
        if matches := self._matches(node, value, path):
            return self._flow(node, matches, path)
        if isinstance(value, str) and node.style in ("'", '"'):
            return spelling.scalar(value, in_flow=True, style=node.style)
        return self._spell(value, self._indent_at(node.start), spread)

    def _spell(self, value: Json, indent: str, spread: bool) -> str:
        if not self._is_json:
            return spelling.flow(value)
        is_row = isinstance(value, list) and not any(isinstance(each, list | dict) for each in value)
        spelled = json.dumps(value, ensure_ascii=False, indent=self._json_indent if spread and not is_row else None)
        return spelling.escape_unprintable(spelled).replace("\n", "\n" + indent)

    def _indent_at(self, at: int) -> str:
        line = self._text[at - self._source.column(at) : at]
        return line[: len(line) - len(line.lstrip())]


def _takes_in(value: Json, comment: str) -> bool:
    """Whether the comment was a cut-off reference, which is now part of the value."""
    return isinstance(value, str) and bool(comment[1:2].strip()) and comment.rstrip() in value


def _outliving_lines(removed: Entry) -> list[str]:
    lines = removed.apart + ([] if removed.own_comments else removed.about)
    while lines and not lines[-1].strip():
        lines.pop()
    return lines


def _split_gap(gap: str) -> tuple[str, str, str]:
    """What follows an entry in brackets: its comma, any comments, and the white space at the end."""
    bare = _COMMA.sub(lambda found: found[1] or "", gap)
    notes = bare.rstrip()
    return "," * (bare != gap), notes, bare[len(notes) :]
