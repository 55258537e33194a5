"""JSON and Python literals, read without running anything and as far as they go.

Neither `json` nor `ast` will do: a pasted plan mixes the two, holds code, and may stop anywhere.
"""

import json
import math
import re
from dataclasses import dataclass, field

from ...plan import limits
from ...plan.problems import KeyPath
from ...plan.syntax import literal
from ...plan.values import Json, quote

_TOKEN = r"""(?:
    (?P<string>[rRuUfF]?(?:\"\"\"(?s:\\.|.)*?(?:\"\"\"|\Z)|'''(?s:\\.|.)*?(?:'''|\Z)
        |"(?>(?:[^"\\\n]++|\\(?s:.))*)"|'(?>(?:[^'\\\n]++|\\(?s:.))*)'))
    |(?P<unclosed>["'][^\n]*)
    |(?P<number>-?(?:\d[\d_]*+(?:\.\d*+)?|\.\d++)(?:[eE][+-]?\d++)?(?![\w.]))
    |(?P<reference>[\#$](?:\w[\w.]*+|\{[\w.]++\}))
    |(?P<word>\w[\w.]*+)
    |(?P<mark>\S)
    |(?P<end>\Z))"""
_WITH_COMMENTS = re.compile(r"(?>(?:\s+|(?:\#|//)[^\n]*|/\*(?s:.)*?(?:\*/|\Z))*)" + _TOKEN, re.VERBOSE)
_IN_A_LAMBDA = re.compile(r"(?>(?:\s+|\#[^\n]*)*)" + _TOKEN, re.VERBOSE)
_WITH_REFERENCES = re.compile(r"\s*+" + _TOKEN, re.VERBOSE)
_WORDS = {"true": True, "True": True, "false": False, "False": False, "null": None, "None": None}
_CLOSERS = {"{": "}", "[": "]", "(": ")"}
_KEYWORD = re.compile(r"\s*=(?!=)")
_UNKNOWN_ESCAPE = re.compile(r"""(\\[\n\\'"abfnrtv0-3xNuU])|\\""")
_LONGEST_NUMBER = 400


@dataclass(frozen=True)
class Code:
    """An expression that is no literal, such as a name, a call or a lambda."""

    text: str


@dataclass
class Literal:
    value: Json = None
    """It may hold `Code`."""
    start: int = 0
    end: int = 0
    offsets: dict[KeyPath, int] = field(default_factory=dict)
    """Where each part starts, down to the keys of a step."""
    repeated: list[tuple[str, int]] = field(default_factory=list)
    """Keys that stand twice in one mapping, with the place of the second."""
    flaw: str | None = None
    """Why reading stopped early, at `end` and inside the part `stopped_in`."""
    stopped_in: KeyPath = ()

    @property
    def broken_step(self) -> int | None:
        """The index of the step that a flaw falls in: one past the last, if it falls outside them."""
        if self.flaw is None:
            return None
        index = self.stopped_in[1] if self.stopped_in[:1] == ("steps",) and self.stopped_in[1:] else None
        return index if isinstance(index, int) else len(self.value["steps"])


class _Stop(Exception):
    pass


def read_literal(text: str, at: int) -> Literal:
    """The mapping or list that starts there."""
    reader = _LiteralReader(text, at, _WITH_COMMENTS)
    holder: list[Json] = []
    try:
        reader.container(holder, ())
    except _Stop as stop:
        reader.read.flaw, reader.read.end = str(stop), reader.start
    reader.read.value = holder[0]
    return reader.read


def read_arguments(text: str) -> tuple[list[Json], dict[str, Json]] | None:
    """What stands between a call's brackets, by position and by name. None unless it is all literals.

    A bare `#E1` or `$1` counts as that text.
    """
    reader = _LiteralReader(text, 0, _WITH_REFERENCES)
    listed: list[Json] = []
    named: dict[str, Json] = {}
    try:
        while reader.kind != "end":
            if reader.kind == "word" and _KEYWORD.match(text, reader.next):
                name, found = reader.take(), list[Json]()
                reader.take()
                reader.value(found, ())
                named[name] = found[0]
            else:
                reader.value(listed, ())
            if reader.kind != "end":
                reader.expect(",")
    except _Stop:
        return None
    return None if holds_code([listed, named]) else (listed, named)


def holds_code(value: Json) -> bool:
    if isinstance(value, list | dict):
        return any(map(holds_code, value.values() if isinstance(value, dict) else value))
    return isinstance(value, Code)


def as_data(value: Json) -> Json:
    """The value with the text of each `Code` in its place."""
    if isinstance(value, list):
        return [as_data(each) for each in value]
    if isinstance(value, dict):
        return {key: as_data(each) for key, each in value.items()}
    return value.text if isinstance(value, Code) else value


class _LiteralReader:
    """Each part joins its holder before it is read in full, so that a flaw keeps what came before it."""

    def __init__(self, text: str, at: int, tokens: re.Pattern[str]) -> None:
        self.text, self.tokens, self.read = text, tokens, Literal(start=at)
        self.kind, self.token, self.start, self.next = "", "", at, at
        self.take()

    def take(self) -> str:
        taken, self.read.end = self.token, self.next
        match = self.tokens.match(self.text, self.next)
        assert match and match.lastgroup
        self.kind = match.lastgroup
        self.token, self.start, self.next = match[self.kind], match.start(self.kind), match.end()
        return taken

    def expect(self, mark: str) -> None:
        if self.token != mark:
            raise self._stop(f'"{mark}"')
        self.take()

    def container(self, holder: list[Json], path: KeyPath) -> None:
        opener = self.take()
        parts: Json = {} if opener == "{" else []
        holder.append(parts)
        commas = 0
        while self.token != _CLOSERS[opener]:
            self.read.stopped_in = path
            if opener == "{":
                self._entry(parts, path)
            else:
                self._place((*path, len(parts)), self.start)
                self.value(parts, (*path, len(parts)))
            self.read.stopped_in = path
            if self.token != _CLOSERS[opener]:
                self.expect(",")
                commas += 1
        self.take()
        if opener == "(" and parts and not commas:
            holder[-1] = parts[0]

    def value(self, holder: list[Json], path: KeyPath) -> None:
        start = self.start
        if len(path) > limits.NESTING:
            raise _Stop(f"It is nested more than {limits.NESTING} levels deep.")
        if self._at_end_of_value() or self.kind == "unclosed":
            raise self._stop("a value")
        if self.token in _CLOSERS:
            self.container(holder, path)
        elif self.token == "lambda":
            outside, self.tokens = self.tokens, _IN_A_LAMBDA
            while self.kind != "end" and self.take() != ":":
                pass
            holder.append(self._code(start))
            self.tokens = outside
        else:
            holder.append(self._atom())
        operator = self.kind == "mark" and not self._at_end_of_value() and self.token not in "{:，：`"
        same_line = self.kind in ("word", "number") and "\n" not in self.text[self.read.end : self.start]
        if operator or same_line or self.token in ("if", "else", "for", "or", "and"):
            holder[-1] = self._code(start)

    def _entry(self, mapping: dict[str, Json], path: KeyPath) -> None:
        start = self.start
        if self.kind not in ("string", "word", "number"):
            raise self._stop("a key in straight quotes")
        token = self.take()
        key = _string(token) if token[-1] in "\"'" else token
        key = key if isinstance(key, str) else token
        self.expect(":")
        if key in mapping:
            self.read.repeated.append((key, start))
        self._place((*path, key), start)
        found: list[Json] = []
        try:
            self.value(found, (*path, key))
        finally:
            if found:
                mapping[key] = found[0]

    def _atom(self) -> Json:
        kind, token = self.kind, self.take()
        if kind == "string":
            parts = [_string(token)]
            # Python joins strings that stand side by side. One before a colon is the next key, and a comma is missing.
            while self.kind == "string" and not self.text[self.next : self.next + 8].lstrip().startswith(":"):
                parts.append(_string(self.take()))
            return Code(token) if holds_code(parts) else "".join(map(str, parts))
        if kind == "number" and len(token) < _LONGEST_NUMBER:
            digits = token.replace("_", "")
            number = int(digits) if digits.lstrip("-").isdecimal() else float(digits)
            return number if isinstance(number, int) or math.isfinite(number) else Code(token)
        if kind == "mark" and token not in "-+*~.<":
            self.start = self.read.end - 1
            raise _Stop(f"{quote(token)} cannot start a value. Put text in straight quotes.")
        if kind == "mark":
            return self._code(self.read.end - 1)
        return token if kind == "reference" else _WORDS.get(token, Code(token))

    def _code(self, start: int) -> Code:
        depth = 0
        while self.kind != "end" and (depth or not self._at_end_of_value()):
            if not depth and self.kind == "string" and self.text.startswith(":", self.next):
                break
            token = self.take()
            depth += (token in _CLOSERS) - (token in _CLOSERS.values())
        return Code(self.text[start : self.read.end])

    def _at_end_of_value(self) -> bool:
        return self.kind == "end" or self.token in (",", *_CLOSERS.values())

    def _place(self, path: KeyPath, at: int) -> None:
        if len(path) <= 6:
            self.read.offsets[path] = at

    def _stop(self, wanted: str) -> _Stop:
        if self.kind == "end" or self.token == "`" or (self.kind == "unclosed" and self.next == len(self.text)):
            self.start = self.read.end
            return _Stop("The text is cut off.")
        if self.kind == "unclosed":
            return _Stop("A quotation mark is not closed on its line.")
        return _Stop(f"{self.token[:40]} stands where {wanted} belongs.")


def _string(token: str) -> str | Code:
    try:
        text = json.loads(token, strict=False)
    except ValueError:
        # Python keeps an unknown escape such as `\d`, but prints a warning about it.
        source = token if token[0] in "rR" else _UNKNOWN_ESCAPE.sub(lambda found: found[1] or "\\\\", token)
        try:
            text = literal(source[1:] if token[0] in "fF" and "{" not in token else source)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return Code(token)
    return str(text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
