"""A rule's condition as the short text on its edge, which a person can also type."""

import json
import re

from ..conditions import COMPARISONS, KEYS, describe, expand
from ..equality import compared_number
from ..errors import InputError
from ..values import Json, as_number, as_text, json_or_text, quote

_FALLBACKS = ("", "*", "otherwise", "else", "always", "否则")
_WORDS = {
    "lt": "<",
    "le": "<=",
    "gt": ">",
    "ge": ">=",
    "equals": "=",
    "contains": "contains",
    "matches": "matches",
    "python": "python:",
    "tool": "tool:",
    "judge": "judge:",
    "schema": "schema:",
}
_KEYS = {word: key for key, word in _WORDS.items()} | {"≤": "le", "≥": "ge", "==": "equals", "equals": "equals"}
_EMPTY = re.compile(r"(?:(?P<of>[#＃]\S+)\s+)?is\s+(?P<negated>not\s+)?empty", re.IGNORECASE)
"""A bare `empty` stays a key of a route, as any other word is."""
_TEST = re.compile(
    r"(?:(?P<of>[#＃]\S+)\s+)?(?P<negated>not\s+)?"
    r"(?P<word>[<>=!]=|[<>=≤≥≠]|(?:equals|contains|matches)(?=\s)|(?:python|tool|judge|schema):)\s*(?P<operand>\S.*)",
    re.IGNORECASE | re.DOTALL,
)


def parse_label(label: str) -> Json:
    """The condition that a label such as `billing`, `> 10` or `contains refund` means. None is the fallback."""
    text = label.strip()
    if text.casefold() in _FALLBACKS:
        return None
    whole = json_or_text(text)
    if isinstance(whole, dict) and whole and whole.keys() <= set(KEYS):
        return whole
    if blank := _EMPTY.fullmatch(text):
        return ({"of": blank["of"]} if blank["of"] else {}) | {"empty": not blank["negated"]}
    match = _TEST.fullmatch(text)
    if not match:
        return {"equals": _unquoted(text)} if text.startswith('"') else expand(text)
    word = match["word"].casefold()
    key = _KEYS.get(word, "equals")
    condition = {key: _operand(key, match["operand"])}
    if bool(match["negated"]) != (word in ("!=", "≠")):
        condition = {"not": condition}
    return {"of": match["of"], **condition} if match["of"] else condition


def label_of(condition: Json) -> str:
    """The shortest label that `parse_label` reads as this condition."""
    if condition is None:
        return "otherwise"
    tests = expand(condition)
    for label in _spellings(tests):
        try:
            if parse_label(label) == tests:
                return label
        except InputError:
            continue
    return json.dumps(tests, ensure_ascii=False)


def _spellings(tests: dict[str, Json]) -> list[str]:
    subject = f"{as_text(tests['of'])} " if "of" in tests else ""
    tests = {key: operand for key, operand in tests.items() if key != "of"}
    if list(tests) == ["empty"]:
        return [subject + describe(tests)]
    negated = list(tests) == ["not"]
    if negated:
        tests = expand(tests["not"])
    if len(tests) != 1 or not tests.keys() <= _WORDS.keys():
        return []
    [(key, operand)] = tests.items()
    word = _WORDS[key] if not negated else "!=" if key == "equals" else f"not {_WORDS[key]}"
    operands = [as_text(operand), json.dumps(operand, ensure_ascii=False)]
    return [*operands, *(f"{subject}{word} {each}" for each in operands)]


def _operand(key: str, text: str) -> Json:
    if key in COMPARISONS and not text.startswith(("#", "＃")):
        number = as_number(text)
        if number is None or abs(number) > 1e300:
            raise InputError(f'{quote(text)} is not a number. To compare with text, put the label in "quotes".')
        return int(number) if number == int(number) else float(number)
    if key == "equals" and as_number(text) != compared_number(text):
        return text  # a code such as 12E3
    if key in ("schema", "equals"):
        return json_or_text(text)
    return text if key == "python" else _unquoted(text)


def _unquoted(text: str) -> str:
    inner = json_or_text(text)
    return inner if isinstance(inner, str) else text
