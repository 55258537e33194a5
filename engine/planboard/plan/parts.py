"""The parts of a value that a reference goes on to name: `.field`, `.0`, `[0]` and `["field"]`."""

import re
from dataclasses import dataclass

import regex

from .errors import StepError
from .values import Json, is_empty, quote, structured

_MANY_KEYS = 1_000
_LONGEST_KEY = 300
"""What is assumed of a mapping with too many keys to measure at each reference."""
_UNSPACED = r"[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_SPACED = rf"[\w--{_UNSPACED}]"
_BRACKETS = r"""[\[［] ?(?:(?P<index>-?\d+)|"(?P<key>[^"#＃\n]*)"|'(?P<key>[^'#＃\n]*)') ?[\]］]"""
_PART = regex.compile(rf"(?V1)\.(?P<field>[@$]?(?:{_SPACED}+(?:-{_SPACED}+)*|\w+)|-\d+)|{_BRACKETS}")
_BRACED_PART = regex.compile(rf"\.(?P<field>[^.\[]*)|{_BRACKETS}|(?P<field>.+)")
_KEY_END = regex.compile(rf"(?V1)(?<=.)(?:(?<!{_SPACED})|(?!{_SPACED}))")
"""Anywhere but inside a word. Chinese text follows a key with no space between."""
_BRACED_KEY_END = regex.compile(r"(?<=.)(?=[.\[]|$)")
_INDEX = regex.compile(rf"(?V1)-?\d{{1,9}}(?!{_SPACED})")
_LOOSE_PART = re.compile(r"\[([\w*:#@$.-]{0,80})\](?!\()|\.#[\w{]+")
"""After a list or mapping, `[name]`, `[*]`, `[1:3]` and `.#key` ask for a part. A Markdown link does not."""
_NARROW = {ord(each) + 0xFEE0: each for each in map(chr, range(33, 127)) if each.isalnum() or each in "_#{}"}

UNSPACED = regex.compile(_UNSPACED)
"""A letter of a script that puts no space between words."""


class MissingPart(StepError):
    """A value lacks the part that a reference names. Prose and numbers never have parts, and raise StepError."""


@dataclass(frozen=True)
class Followed:
    value: Json
    end: int
    """Where the parts end in the path. The rest of it is plain text."""


def narrowed(text: str) -> str:
    """The text, of the same length, with the full-width letters, digits and signs of a name as ASCII."""
    return text if text.isascii() else text.translate(_NARROW)


def parts_end(text: str, at: int) -> int:
    """Where the parts from `at` on seem to end. Only the value can tell for sure, by the keys that it has."""
    while part := _PART.match(text, at):
        at = part.end()
    return at


def follow(name: str, value: Json, path: str, *, whole: bool) -> Followed:
    """Follows the parts that `path` starts with. With `whole`, as between braces, nothing else stands in it."""
    at = 0
    while at < len(path):
        holder = structured(value) if path[at] in ".．[［" else value
        if found := inside(holder, path, at, whole=whole):
            value, at = found.value, found.end
        elif part := (_BRACED_PART if whole else _PART).match(path, at):
            raise _missing(name + path[:at], holder, part, is_in_text=not whole)
        elif isinstance(holder, list | dict) and (loose := _LOOSE_PART.match(path, at)):
            raise StepError(
                f"#{name}{path[:at]} is followed by {loose[0]}, which is none of its parts. Write one key or number, "
                f"or keep it as text with #{{{name}{path[:at]}}}{loose[0]}."
            )
        else:
            break
    return Followed(value, at)


def inside(holder: Json, path: str, at: int, *, whole: bool) -> Followed | None:
    if path[at] in ".．":
        if isinstance(holder, dict):
            return _longest_key(holder, path, at + 1, whole)
        index = _INDEX.match(path, at + 1)
        key, end = (index[0], index.end()) if index else (None, at)
    elif part := (_BRACED_PART if whole else _PART).match(path, at):
        key, end = part["index"] or part["key"], part.end()
    else:
        loose = _LOOSE_PART.match(path, at)
        key, end = (loose[1], loose.end()) if loose else (None, at)
    if key is None or "#" in narrowed(key):
        return None
    if isinstance(holder, dict) and key in holder:
        return Followed(holder[key], end)
    if isinstance(holder, list) and re.fullmatch(r"-?\d{1,9}", key) and -len(holder) <= int(key) < len(holder):
        return Followed(holder[int(key)], end)
    return None


def _longest_key(holder: dict[str, Json], path: str, at: int, whole: bool) -> Followed | None:
    longest = max(map(len, holder), default=0) if len(holder) < _MANY_KEYS else _LONGEST_KEY
    ahead = path[at : at + longest + 1].partition("\n")[0]
    for cut in reversed([each.start() for each in (_BRACED_KEY_END if whole else _KEY_END).finditer(ahead)]):
        for key in (ahead[:cut], narrowed(ahead[:cut])):
            if key in holder and "#" not in narrowed(key):  # a `#` may start the next reference
                return Followed(holder[key], at + cut)
    return None


def _missing(reached: str, holder: Json, part: "regex.Match[str]", *, is_in_text: bool) -> StepError:
    key = part["field"] or part["index"] or part["key"] or ""
    message = f"#{reached} has no {quote(key)}: it is {quote(holder)}."
    if is_in_text and not isinstance(holder, dict):
        message += f" If {quote(part[0])} is meant as text, write #{{{reached}}}{part[0][:60]}."
    could_have = isinstance(holder, dict) or is_empty(holder) or (isinstance(holder, list) and key[-1:].isdecimal())
    return MissingPart(message) if could_have else StepError(message)
