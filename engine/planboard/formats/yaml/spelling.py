"""How a value is spelled in YAML: short, and so that readers of YAML 1.1 and 1.2 agree on it."""

import json
import re
import textwrap

from ...plan.values import Json

WIDTH = 100

_WORDS = frozenset(("true", "false", "null", "yes", "no", "on", "off"))
_PLAIN = re.compile(r"[^\W\d](?>(?:[^#:]++|:(?=[^ ]))*)(?<! )")
_FLOW_MARKS = re.compile(r"[,:?\[\]{}]")
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufdd0-\ufdd3\ufeff\ufffe\uffff]")


def scalar(value: Json, *, in_flow: bool = False, style: str = "") -> str:
    """One line. Text with a `#` is always quoted. `style` is the quote to keep, if there was one."""
    if not isinstance(value, str):
        spelled = json.dumps(value)
        return spelled.replace("e", ".0e") if isinstance(value, float) and "." not in spelled else spelled
    if value.isprintable():
        if style == "'" or (style != '"' and "#" not in value and "\\" in value and not _is_plain(value, in_flow)):
            return "'" + value.replace("'", "''") + "'"
        if style != '"' and _is_plain(value, in_flow):
            return value
    return escape_unprintable(json.dumps(value, ensure_ascii=False))


def escape_unprintable(json_text: str) -> str:
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", json_text)


def key(name: str, *, in_flow: bool = False) -> str:
    """A key with its colon. YAML wants a very long one announced by `?`."""
    spelled = scalar(name, in_flow=in_flow)
    return f"? {spelled} :" if is_long(name) else f"{spelled}:"


def is_long(name: str) -> bool:
    return len(name) > 80 and len(scalar(name).encode()) > 1000


def flow(value: Json) -> str:
    """Any value on one line."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key(name, in_flow=True)} {flow(each)}" for name, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(flow, value)) + "]"
    return scalar(value, in_flow=True)


def entry(name: str | int, value: Json, column: int, *, spread: int = 0) -> str:
    """A key's or list item's lines, from its key or dash, which stands at `column`, with no last line break.

    The first `spread` levels of the value get a line for each entry even if they would fit on one.
    """
    if isinstance(name, str):
        lead = key(name)
        return lead + after(value, column, len(lead), spread=spread)
    spelled = after(value, column, 1, spread=spread)
    return "- " + spelled.lstrip("\n ")


def after(value: Json, column: int, taken: int, *, spread: int = 0) -> str:
    """What follows a colon or dash that ends `taken` characters past `column`."""
    if isinstance(value, str) and _has_lines(value) and (spelled := block_scalar(value, column + 2)):
        return " " + spelled
    if not isinstance(value, list | dict):
        return " " + scalar(value)
    if not value or (isinstance(value, dict) and any(map(is_long, value))):
        return " " + flow(value)
    if spread <= 0 and fits_a_line(value, column + taken + 1):
        return " " + flow(value)
    indent = "\n" + " " * (column + 2)
    pairs = value.items() if isinstance(value, dict) else enumerate(value)
    return "".join(indent + entry(name, each, column + 2, spread=spread - 1) for name, each in pairs)


def fits_a_line(value: Json, column: int) -> bool:
    return not _reads_better_spread(value) and column + len(flow(value)) <= WIDTH


def block_scalar(text: str, column: int, style: str = "|") -> str | None:
    """Text as a `|` or `>` block, if that keeps it exactly and no editor would trim it."""
    body = text.removesuffix("\n")
    lines = body.split("\n")
    if not body or body != body.strip() or _UNPRINTABLE.search(body) or any(line != line.rstrip() for line in lines):
        return None
    if style == ">" and body == " ".join(body.split()):
        lines = textwrap.wrap(body, max(WIDTH - column, 40), break_long_words=False, break_on_hyphens=False)
    else:
        style = "|"
    return style + "-" * (body == text) + "".join("\n" + (" " * column + line if line else "") for line in lines)


def _has_lines(text: str) -> bool:
    return "\n" in text.removesuffix("\n")


def _is_plain(text: str, in_flow: bool) -> bool:
    return bool(_PLAIN.fullmatch(text)) and text.lower() not in _WORDS and not (in_flow and _FLOW_MARKS.search(text))


def _reads_better_spread(value: Json) -> bool:
    """Whether it holds text of several lines, or is a list of several mappings, such as rules."""
    if isinstance(value, list):
        return sum(isinstance(each, dict) for each in value) > 1 or any(map(_reads_better_spread, value))
    if isinstance(value, dict):
        return any(map(_reads_better_spread, value.values()))
    return isinstance(value, str) and _has_lines(value) and block_scalar(value, 0) is not None
