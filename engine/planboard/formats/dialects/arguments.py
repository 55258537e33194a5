"""From a call's input as a model wrote it to a step's `args`."""

import json
import re
from collections.abc import Iterable

from ...plan import limits
from ...plan.read import name_refusal
from ...plan.references import Names
from ...plan.signature import ToolSpec
from ...plan.values import Json
from .literals import read_arguments

_QUOTES = {'"': '"', "'": "'", "“": "”", "‘": "’", "「": "」", "`": "`", "＂": "＂"}
_FENCED = re.compile(r"```\w*\n(.*)```|\"\"\"(.*)\"\"\"", re.DOTALL)
_MENTION = re.compile(r"(?<!#)\\?[#＃](?P<word>[A-Za-z0-9_]++)(?P<part>[.-]\d++)?")
_BARE_MENTION = re.compile(r"(?<![A-Za-z0-9_#＃])(?<!#\{)(\{)?(E\d++)(?![A-Za-z_])(?(1)\})")
_STRING_OR_MENTION = re.compile(r"""([rRfF]?(\"\"\"|'''|"|'))((?>(?:\\.|(?!\2)[^\\])*))(\2|\\?\Z)|#(\w+)""", re.DOTALL)


def unquoted(text: str) -> str:
    """The text without the quotes around the whole of it. `"a" or "b"` has none."""
    if fenced := _FENCED.fullmatch(text):
        return (fenced[1] or fenced[2] or "").strip("\n")
    closer = _QUOTES.get(text[:1])
    if closer is None or len(text) < 2 or not text.endswith(closer):
        return text
    inner = text[1:-1]
    if re.search(rf"\A[^{text[0]}{closer}]*[^\s\\(\[{{:={closer}]{closer}(?![A-Za-z0-9])", inner):
        return text
    try:
        decoded = str(json.loads(text))
    except ValueError:
        return inner.replace("\\" + closer, closer)
    # A tab or form feed was more likely `\times` or `\frac`.
    return decoded if decoded.replace("\n", "").isprintable() else inner.replace('\\"', '"')


def as_args(text: str, tool: ToolSpec | None) -> Json:
    """One text for the first parameter, unless the input spells out several arguments that the tool can take."""
    text = text.strip()
    if not text:
        return None
    listed, named = read_arguments(text) or ([], {})
    if len(listed) == 1 and isinstance(listed[0], dict) and not named:
        return listed[0] or None
    if tool is None:
        return named if named and not listed else unquoted(text)
    parameters = [each.name for each in tool.parameters]
    by_position = dict(zip(parameters, listed, strict=False))
    fits = len(listed) <= len(parameters) and not by_position.keys() & named.keys()
    if named and fits and (named.keys() & parameters or listed):
        return {**by_position, **named}
    required = sum(each.required for each in tool.parameters)
    if required > 1 and not named:
        pieces = listed or [unquoted(piece.strip()) for piece in re.split("[,，]", text)]
        if required <= len(pieces) <= len(parameters):
            return pieces
    return unquoted(text)


def as_name(written: str, prefix: str) -> str:
    """A name that a plan allows: `1` becomes the prefix and 1, and `step-2` becomes `step_2`."""
    name = re.sub(r"\W+", "_", written.strip().lstrip("#＃"))[: limits.NAME_LENGTH - 1]
    return name if name_refusal(name) is None else prefix + name


def free_name(wanted: str, taken: Iterable[str]) -> str:
    used = set(taken)
    while wanted in used:
        wanted += "_"
    return wanted


class Mentions:
    """Turns the ids that a text mentions into references, and keeps every other `#` as text."""

    def __init__(self, meant: dict[str, str], added: Iterable[str] = ()) -> None:
        """`meant` maps each name as written to its name in the plan. The author cannot have meant those `added`."""
        self._meant = {**{written.casefold(): name for written, name in meant.items()}, **meant}
        self._own = Names(meant.values())
        self._all = Names([*meant.values(), *added])
        self._series = {stem for name in meant if (stem := name.rstrip("0123456789")) not in (name, "", "E")}

    def bind(self, text: str, *, bare: bool = False) -> str:
        """With `bare`, `E1` is `#E1` too. A mention of a step that does not exist stays a problem."""
        if bare:
            text = _BARE_MENTION.sub(lambda found: f"#{found[2]}" if found[2] in self._meant else found[0], text)
        text = _MENTION.sub(self._reference, text)
        pieces, done = [], 0
        for reference in self._all.scan(text):
            if not reference.escaped and not self._is_meant(reference.name):
                pieces.append(text[done : reference.start])
                done = reference.start
        return "#".join([*pieces, text[done:]])

    def refers(self, text: str) -> bool:
        return any(self._all.references(text))

    def as_variables(self, code: str) -> tuple[str, dict[str, Json]]:
        """Code is never filled in, so each reference in it becomes a variable. Gives the code and those arguments."""
        variables: dict[str, Json] = {}

        def variable(name: str) -> str | None:
            if name not in self._own.all and not self._is_numbered(name):
                return None
            variables[name] = f"#{{{name}}}" if name not in self._own.all else f"#{name}"
            return name

        def replace(found: re.Match[str]) -> str:
            if found[5]:
                return variable(found[5]) or found[0]
            opener, closer, body = found[1], found[2], found[3]
            if body.startswith("#") and variable(body[1:]):
                return f"str({body[1:]})"
            joined = re.sub(
                r"#([A-Za-z0-9_]+)",
                lambda inner: f"{closer} + str({inner[1]}) + {opener}" if variable(inner[1]) else inner[0],
                body,
            )
            return found[0] if joined == body else f"({opener}{joined}{found[4]})"

        return _STRING_OR_MENTION.sub(replace, code), variables

    def _reference(self, found: re.Match[str]) -> str:
        word, part = found["word"], found["part"] or ""
        for written, rest in ((word + part, ""), (word, part)):
            if name := self._meant.get(written) or self._meant.get(written.casefold()):
                return f"#{name}{rest}"
        if self._is_numbered(word):
            return f"#{word}{part}" if word.rstrip("0123456789") == "E" else f"#{{{word}}}{part}"
        return found[0]

    def _is_numbered(self, word: str) -> bool:
        stem = word.rstrip("0123456789")
        return stem != word and (stem == "E" or stem in self._series)

    def _is_meant(self, name: str) -> bool:
        if name in self._own.all or self._is_numbered(name):
            return True
        return name not in self._all.all and self._own.near_miss(name) not in (None, "task")
