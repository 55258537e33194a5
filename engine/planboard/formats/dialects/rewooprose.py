"""The text between the calls of a ReWOO plan: labels, a task, and steps written as fields."""

import re
from dataclasses import dataclass, field
from itertools import dropwhile, takewhile
from textwrap import dedent

from .written import Lines

_LEAD = r"[ \t\u00a0\u3000>#*_`+•|-]{0,20}+(?:\d{1,4}[.)、][ \t*_]{0,8}+)?"
_NUMBER = r"[ \t]?\#?[\d一二三四五六七八九十]{1,4}+"
_COLON = r"[*_`]{0,3}+[ \t]?[:：][*_]{0,3}+"
_WORD = r"(?:plan|step|thought|计划|計劃|計畫|规划|步骤|步驟)"
_LABEL = re.compile(
    rf"""^{_LEAD}(?:
        (?P<task>task|question|任务|任務|问题|問題){_COLON}
        |(?:(?:{_WORD}|task|任务){_NUMBER}|第{_NUMBER}步)(?:{_COLON}|[*_]{{0,3}}+(?:[ \t]?[-–—.、，,)]|[ \t]*+$))
        |{_WORD}(?:{_COLON}|[*_]{{0,3}}+[ \t]*+$))
    |(?<![^\s.;。；\])）】*])(?:\*\*)?(?-i:Plan|Step|计划|步骤)(?:{_NUMBER})?{_COLON}""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_FIELD = re.compile(
    rf"""{_LEAD}(?:
        (?P<input>(?:(?:tool|action)[ _])?input|query|arguments|args|parameters|输入|参数)
        |(?P<tool>tool(?:[ _]name|\ used)?|action|工具)
        |(?P<id>(?:output|evidence|result)(?:[ _](?:variable|id))?|variable|(?:store|save)d?(?:\ result)?\ (?:as|in)
            |输出|证据|变量|结果)
        |objective|description|purpose|reason|目的|目标|描述){_COLON}""",
    re.IGNORECASE | re.VERBOSE,
)
_ID_ALONE = re.compile(r"[ \t*`-]*+(?:\#++ )?(?P<id>)(?=[#＃][A-Za-z]{1,8}_?\d++[ \t*`:：=＝]*+\Z)")
_CLOSERS = {'"': '"', "“": "”", "`": "`", "{": "}"}
_MARKUP = re.compile(r"^[ \t]*+(?:```\w*+|\#++[ \t]|[-*+>•|][ \t]|\d{1,4}[.)][ \t]|[-*_|: ]{3,}+$)|\*\*", re.MULTILINE)


@dataclass
class Block:
    """A label such as `Plan 2:` and what follows it, or text that has no label."""

    kind: str
    """`plan`, `task`, or empty."""
    line: int
    text: str
    fields: dict[str, str] = field(default_factory=dict)
    """The `tool`, `input` and `id` lines, which `text` leaves out."""
    field_line: int = 0


def find_blocks(text: str, start: int, end: int, lines: Lines) -> list[Block]:
    labels = list(_LABEL.finditer(text, start, end))
    cuts = [*(label.start() for label in labels), end]
    blocks = _with_fields("", lines.at(start), text[start : cuts[0]])
    for label, cut in zip(labels, cuts[1:], strict=True):
        body, line = text[label.end() : cut], lines.at(label.start())
        blocks += [Block("task", line, body)] if label["task"] else _with_fields("plan", line, body)
    return blocks


def starts_fields(text: str, at: int) -> bool:
    """Whether the line that starts there is a step's tool or input."""
    found = _FIELD.match(text, at)
    return found is not None and found.lastgroup in ("tool", "input")


def last_paragraph(text: str) -> str:
    """The last run of lines that say something."""
    lines = dropwhile(lambda line: not plain(line), reversed(text.split("\n")))
    return "\n".join(reversed(list(takewhile(plain, lines))))


def plain(text: str) -> str:
    """A description on one line, without its Markdown."""
    parts = [""]
    for line in _MARKUP.sub("", text).splitlines():
        if line := " ".join(line.split()).strip("| "):
            # A heading has no full stop to part it from its paragraph.
            parts += [". " if parts[-1][-1:].isalnum() and line[0].isupper() else " ", line]
    # What is left of the bullet, code span or arrow that stood around a call.
    said = "".join(parts).lstrip(" *_->→:：,，;；.。)）").rstrip(" *_->→:：,，;；(（")
    return said.rstrip("` ") if said.count("`") % 2 else said


def is_open(given: str) -> bool:
    """Whether an input starts with a quote or bracket that it does not close."""
    closer = _CLOSERS.get(given[:1])
    return closer is not None and closer not in given[1:]


def _with_fields(kind: str, first_line: int, body: str) -> list[Block]:
    """A field that stands a second time starts the next step."""
    blocks, prose = [Block(kind, first_line, "")], [list[str]()]
    said = body.split("\n")
    found = [_FIELD.match(line) or _ID_ALONE.match(line) for line in said]
    index = 0
    while index < len(said):
        label, number, end = found[index], first_line + index, index + 1
        value = said[index][label.end() if label else 0 :]
        if label and label.lastgroup == "input":
            # It goes on below if it has not begun, is not closed, or is indented.
            goes_on = not value.strip() or is_open(value.strip())
            while end < len(said) and not found[end] and said[end].strip() and (goes_on or said[end][0] in " \t"):
                end += 1
            value = "\n".join([value, dedent("\n".join(said[index + 1 : end]))])
        if label and label.lastgroup:
            if label.lastgroup in blocks[-1].fields:
                blocks.append(Block("plan", number, ""))
                prose.append([])
            blocks[-1].fields[label.lastgroup] = value.strip()
            blocks[-1].field_line = blocks[-1].field_line or number
        else:
            prose[-1].append(value)
        index = end
    for block, lines in zip(blocks, prose, strict=True):
        block.text = "\n".join(lines)
    return blocks
