"""Everyday ways to type a test, such as `100+`. In a file most of them may well be values, and stay so."""

import re
from collections.abc import Collection

NUMBER = r"[+-]?(?:\d[\d,]*(?:\.\d+)?|\.\d+)"

_FALLBACK = re.compile(
    r"default|fallback|(?:any|every)thing else|all else|(?:all|any) others?|the rest|or else|默认", re.IGNORECASE
)
_BOUND = rf"({NUMBER}|#\S+)"
_ABOUT = r"(?:(?!not\s|is\s|does\s)(\S{1,80})\s+)??"
_BETWEEN = re.compile(
    rf"{_ABOUT}(?:is\s+)?(not\s+)?(?:between|from)\s+{_BOUND}\s*(?:and|to|&|-|–)\s*{_BOUND}", re.IGNORECASE
)
_SPAN = re.compile(
    r"(-?(?:0|[1-9]\d*)(?:\.\d+)?)\s*(?:to|-|–|~|\.\.|到|至)\s*(-?(?:0|[1-9]\d*)(?:\.\d+)?)", re.IGNORECASE
)
_EDGE = re.compile(rf"{_ABOUT}(does not |doesn't |not )?(?:(start|begin)|end)s? with\s+([^#＃]+)", re.IGNORECASE)
_NEGATED = re.compile(
    r"(is not|isn't|not equal to|not equals?|anything but|other than|except|not)\s+(.+)", re.IGNORECASE
)
_BOUNDS = {
    ">=": rf"({NUMBER})\s*(?:\+|(?:and|or) (?:up|above|over|more|higher|greater|bigger|larger)|以上)"
    rf"|min(?:imum)? ({NUMBER})",
    "<=": rf"({NUMBER})\s*(?:(?:and|or) (?:below|under|less|fewer|lower|smaller)|以下)|max(?:imum)? ({NUMBER})",
    "=": rf"(?:is|exactly|is exactly) ({NUMBER})",
}
_COMPARING = re.compile(
    r"\b(?:than|between|at least|at most|above|below|over|under|up to|exceed\w*|greater|bigger|larger|higher"
    r"|smaller|lower|less|more|fewer|equals?|(?:starts?|begins?|ends?) with)\b"
    r"|\b(?:not|isn't|min|max|minimum|maximum)\s+\W?\d"
    r"|\d\s*\+(?!\s*\w)|\d[\w\s%]{0,20}[<>≤≥]|\d (?:or|and|to) \W?\d|[大小多少高低]于|之间|超过|以[上下]",
    re.IGNORECASE,
)


def is_fallback_idiom(text: str) -> bool:
    return bool(_FALLBACK.fullmatch(text))


def is_only_a_test(text: str) -> bool:
    """Whether the text is an idiom that hardly any step would give as its output."""
    return bool(re.match(r"(?:between|is not) [+-]?\d|(?:start|begin|end)s with ", text, re.IGNORECASE))


def seems_to_compare(text: str) -> bool:
    """Whether the text has both a number and a word that compares."""
    return bool(re.search(r"(?<![A-Za-z])\d", text) and _COMPARING.search(text))


def in_signs(text: str, outputs: Collection[str]) -> str | None:
    """The label with signs that an idiom stands for. `outputs` are those that the step is known to give."""
    if between := _BETWEEN.fullmatch(text):
        about, negated, low, high = between.groups("")
        if "#" not in low + high and _size(low) > _size(high):
            low, high = high, low
        return f"{about} < {low} or {about} > {high}" if negated else f"{about} >= {low} and {about} <= {high}"
    if (span := _SPAN.fullmatch(text)) and _size(span[1]) < _size(span[2]):
        return f">= {span[1]} and <= {span[2]}"
    for sign, pattern in _BOUNDS.items():
        if bound := re.fullmatch(pattern, text, re.IGNORECASE):
            return f"{sign} {bound[bound.lastindex or 0]}"
    if (edge := _EDGE.fullmatch(text)) and not re.search(r"\s(?:or|and)\s", edge[4]):
        piece = re.escape(edge[4].strip("\"'“”"))
        return f"{edge[1] or ''} {'not ' * bool(edge[2])}matches {f'^{piece}' if edge[3] else f'{piece}$'}"
    if (other := _NEGATED.fullmatch(text)) and not re.search(r"\s(?:or|and)\s", value := other[2]):
        is_value = value in outputs or re.fullmatch(rf"{NUMBER}|#\S+|\".*\"|'.*'", value)
        # After a bare `not` a word is likely part of a value, as in `not sure`.
        if is_value or (other[1].casefold() != "not" and not re.search(r"\d", value)):
            return f"!= {value}"
    return None


def _size(number: str) -> float:
    return float(number.replace(",", ""))
