"""YAML 1.2 or JSON text as a tree of plain JSON values, each with its place in the text.

libyaml finds the structure, since it is fast enough to run on every edit. What a scalar means is decided here.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import yaml

from ...plan import limits
from ...plan.problems import KeyPath
from ...plan.values import Json, as_text, quote
from .errors import TOO_DEEP, YamlError, explain, line_at

_WORDS: dict[str, Json] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_WHOLE = re.compile(r"[-+]?(?:0|[1-9][0-9]{0,999})|0o[0-7]{1,999}|0x[0-9a-fA-F]{1,999}")
_FRACTION = re.compile(r"[-+]?(?:\.[0-9]+|(?:0|[1-9][0-9]*)\.[0-9]*|(?:0|[1-9][0-9]*)(?=[eE]))(?:[eE][-+]?[0-9]+)?")
_STANDARD = "tag:yaml.org,2002:"
_TEXT_TAGS = ("!", _STANDARD + "str")
_CLOSINGS: Any = (yaml.MappingEndEvent, yaml.SequenceEndEvent)
_TAGGED = {"null": type(None), "bool": bool, "int": int, "float": float, "str": str, "seq": list, "map": dict}
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufdd0-\ufdd3\ufffe\uffff]")

# libyaml breaks lines at three characters that YAML 1.2 and JSON take as text, and refuses JSON's surrogate pairs.
# While it reads, a Unicode noncharacter stands in for each of the three, and for the backslash of such an escape.
_STAND_INS = {"\x85": "\ufdd0", "\u2028": "\ufdd1", "\u2029": "\ufdd2", "\\": "\ufdd3"}
_ORIGINALS = str.maketrans({stand_in: original for original, stand_in in _STAND_INS.items()})
_TO_HIDE = re.compile(r"[\x85\u2028\u2029]|\\\\|\\(?=u[dD][89a-fA-F][0-9a-fA-F]{2})")
_HIDDEN_ESCAPE = re.compile("\ufdd3u(.{4})")


@dataclass(slots=True, eq=False)
class Node:
    """`text[start:end]` spells `value`, with any anchor or tag."""

    value: Json
    start: int
    end: int
    line: int
    style: str
    """A scalar's opening `"`, `'`, `|` or `>`, or nothing; `*` for an alias; `flow` or `block` for a collection."""
    children: dict[Any, "Node"]
    """By key or index. What an alias or a `<<` key brings in has no node."""
    key: "Node | None" = None

    def find(self, path: KeyPath) -> "Node | None":
        node: Node | None = self
        for part in path:
            node = node.children.get(part) if node else None
        return node

    def walk(self, path: KeyPath = ()) -> Iterator[tuple[KeyPath, "Node"]]:
        yield path, self
        for part, child in self.children.items():
            yield from child.walk((*path, part))


_NO_CHILDREN: dict[Any, Node] = {}


def load(text: str) -> Json:
    """The value of any YAML or JSON text, such as a file of test cases. Raises YamlError."""
    return _copy(parse(text).value)


@lru_cache(maxsize=4)
def parse(text: str) -> Node:
    """The tree, which callers share and so must not change. Raises YamlError."""
    if len(text) > limits.FILE_BYTES or len(text.encode(errors="replace")) > limits.FILE_BYTES:
        raise YamlError(f"The text is over the limit of {limits.FILE_BYTES:,} bytes. Split it.", 1, "limit")
    if odd := _FORBIDDEN.search(text):
        message = f"There is an invisible control character (U+{ord(odd[0]):04X}). Remove it."
        raise YamlError(message, line_at(text, odd.start()))
    try:
        return _Composer(text).document()
    except yaml.MarkedYAMLError as error:
        raise explain(error, text) from error


def resolve(plain: str) -> Json:
    """What an unquoted scalar means. Padded numbers such as 007, and those that JSON lacks, stay text."""
    if plain in _WORDS:
        return _WORDS[plain]
    if plain[0] not in "0123456789+-.":
        return plain
    if _WHOLE.fullmatch(plain):
        return int(plain, 0)
    return float(plain) if _FRACTION.fullmatch(plain) and math.isfinite(float(plain)) else plain


class _Composer:
    def __init__(self, text: str) -> None:
        shown = _TO_HIDE.sub(lambda found: _STAND_INS.get(found[0], found[0]), text)
        self._text = text
        self._shown = shown if shown != text else None
        # libyaml leaves a byte order mark out of its positions.
        self._offset = int(text.startswith("\ufeff"))
        self._next: Any = yaml.CBaseLoader(shown).get_event
        self._anchors: dict[str, tuple[Json, int, int, int]] = {}
        self._values = self._characters = self._deepest = 0

    def document(self) -> Node:
        root = None
        while not isinstance(event := self._next(), yaml.StreamEndEvent):
            if isinstance(event, yaml.NodeEvent):
                node = self._node(event, 0)
                if root and node.value is not None:
                    raise YamlError("A second document starts here. Remove the ---, or use two files.", node.line)
                root = root or (None if node.value is None else node)
        return root or Node(None, len(self._text), len(self._text), 1, "", {})

    def _node(self, event: Any, depth: int) -> Node:
        mark, kind = event.start_mark, type(event)
        node = Node(
            None, mark.index + self._offset, event.end_mark.index + self._offset, mark.line + 1, "", _NO_CHILDREN
        )
        if kind is yaml.AliasEvent:
            return self._alias(node, event.anchor, depth)
        if event.anchor:
            values, characters, deepest = self._values, self._characters, self._deepest
            self._deepest = depth
        self._values += 1
        if kind is yaml.ScalarEvent:
            value, node.style = event.value, event.style or ""
            self._characters += len(value)
            if self._shown and self._shown[node.start : node.end] != self._text[node.start : node.end]:
                value = self._unhide(value, node)
            is_text = event.tag in _TEXT_TAGS if event.tag else node.style
            node.value = value if is_text else resolve(value)
        else:
            self._collection(node, event, depth)
        if event.tag and event.tag != "!":
            _check_tag(node, event.tag)
        if event.anchor:
            sizes = (self._values - values, self._characters - characters, self._deepest - depth)
            self._anchors[event.anchor] = (node.value, *sizes)
            self._deepest = max(self._deepest, deepest)
        return node

    def _collection(self, node: Node, opening: Any, depth: int) -> None:
        self._reach(node, depth + 1)
        children = node.children = {}
        is_mapping = type(opening) is yaml.MappingStartEvent
        while not isinstance(event := self._next(), _CLOSINGS):
            child = self._node(event, depth + 1)
            name = child.value if is_mapping else len(children)
            if is_mapping:
                key, child = child, self._node(self._next(), depth + 1)
                child.key = key
                if type(name) is not str or name in children:
                    name = self._key(key, children)
            children[name] = child
            node.end = child.end
            if self._values > limits.VALUES:
                self._reach(child, depth)
        node.style = "flow" if opening.flow_style else "block"
        if opening.flow_style and event.end_mark.index > event.start_mark.index:
            node.end = event.end_mark.index + self._offset
        node.value = _merged(children) if is_mapping else [child.value for child in children.values()]

    def _key(self, key: Node, siblings: dict[Any, Node]) -> str:
        if isinstance(key.value, list | dict):
            raise YamlError("A list or mapping stands where a key should. Put text with { or [ in quotes.", key.line)
        spelled = type(key.value) in (int, float) and key.style == ""
        name = self._text[key.start : key.end].split()[-1] if spelled else as_text(key.value)
        if name in siblings:
            first = siblings[name].key or key
            message = f"The key {quote(name)} is here twice; the first is on line {first.line}. Keep one of them."
            raise YamlError(message, key.line, "duplicate-key")
        return name

    def _alias(self, node: Node, anchor: str, depth: int) -> Node:
        if anchor not in self._anchors:
            raise YamlError(f"*{anchor[:60]} names no anchor above it. If it is text, put it in quotes.", node.line)
        node.style = "*"
        node.value, values, characters, height = self._anchors[anchor]
        self._values += values
        self._characters += characters
        self._reach(node, depth + height)
        return node

    def _reach(self, node: Node, depth: int) -> None:
        """Notes how deep the value goes, and stops at any limit."""
        self._deepest = max(self._deepest, depth)
        if self._deepest > limits.NESTING:
            raise YamlError(TOO_DEEP, node.line, "limit")
        if self._values > limits.VALUES or self._characters > limits.FILE_BYTES:
            limit = f"{limits.VALUES:,} values or {limits.FILE_BYTES:,} characters"
            raise YamlError(f"With any aliases written out, there are over {limit}. Use fewer.", node.line, "limit")

    def _unhide(self, scalar: str, node: Node) -> str:
        if node.style == '"':
            halves = _HIDDEN_ESCAPE.sub(lambda found: chr(int(found[1], 16)), scalar)
            try:
                scalar = halves.encode("utf-16", "surrogatepass").decode("utf-16")
            except UnicodeError as error:
                raise YamlError("A \\u escape is half of a character. Complete or remove it.", node.line) from error
        return scalar.translate(_ORIGINALS)


def _check_tag(node: Node, tag: str) -> None:
    wanted = _TAGGED.get(tag.removeprefix(_STANDARD))
    if wanted is None or not (type(node.value) is wanted or (wanted, type(node.value)) == (float, int)):
        shown = quote(tag.replace(_STANDARD, "!!"))
        raise YamlError(f"The tag {shown} cannot be used here. Remove it, or put text with ! in quotes.", node.line)


def _merged(children: dict[Any, Node]) -> dict[str, Json]:
    """A mapping's value. An unquoted `<<` brings in the keys of other mappings."""
    value = {name: child.value for name, child in children.items()}
    merge = children.get("<<")
    if merge is None or merge.key is None or merge.key.style:
        return value
    del value["<<"]
    for source in merge.value if isinstance(merge.value, list) else [merge.value]:
        if not isinstance(source, dict):
            raise YamlError("<< takes a mapping, or a list of them. If it is text, put it in quotes.", merge.line)
        value |= {name: each for name, each in source.items() if name not in value}
    return value


def _copy(value: Json) -> Json:
    if type(value) is dict:
        return {key: _copy(each) for key, each in value.items()}
    return [_copy(each) for each in value] if type(value) is list else value
