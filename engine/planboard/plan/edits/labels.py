"""A rule's condition as the short text on its edge, which a person can also type."""

import json
import re
import unicodedata

from ..conditions import COMPARISONS, KEYS, describe, expand
from ..equality import compared_number
from ..errors import InputError
from ..spelling import as_number
from ..values import Json, as_text, json_or_text, quote
from .idioms import NUMBER, in_signs, is_fallback_idiom, seems_to_compare
from .vocabulary import Vocabulary, means_output

_FALLBACKS = ("", "*", "＊", "otherwise", "else", "always", "否则")
_TRUTHS = {"yes": "true", "true": "true", "是": "true", "no": "false", "false": "false", "否": "false"}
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
_SPELLED = {
    "lt": "<|less than|smaller than|lower than|fewer than|under|below|小于|少于|低于",
    "le": "<=|=<|≤|≦|at most|no more than|up to|less than or equal to|小于等于|不大于|不超过|至多|最多",
    "gt": ">|more than|bigger than|larger than|higher than|greater than|over|above|exceeds|大于|多于|高于|超过",
    "ge": ">=|=>|≥|≧|at least|no less than|greater than or equal to|大于等于|不小于|不少于|不低于|至少",
    "equals": "=|==|===|equals|equal to|is|等于",
    "not equals": "!=|!==|≠|<>|does not equal|is not|不等于",
    "contains": "contains|包含",
    "not contains": "does not contain|不包含",
    "matches": "matches",
    "not matches": "does not match",
    "python": "python:",
    "tool": "tool:|passes tool",
    "judge": "judge:|model judges",
    "schema": "schema:|fits schema",
}
_KEYS = {word: key for key, words in _SPELLED.items() for word in words.split("|")}
_EVERYDAY = ("is", "is not", "under", "below", "over", "above", "up to")
"""After a word that names nothing, as in `children under 12`, these make no test."""
_NARROW_SIGNS = str.maketrans("＜＞＝！：＃\u3000", "<>=!:# ")


def _operator_pattern(word: str) -> str:
    if word[0].isascii() and word[0].isalpha():
        return r"(?<!\S)" + word + ("" if word.endswith(":") else r"(?=\s)")
    # Chinese has no spaces, so only a number after it tells a comparison from a word such as 包含附件.
    return word + r"(?=[\s\d#.+-])" * word[0].isalpha()


_OPERATOR = "|".join(map(_operator_pattern, sorted(_KEYS, key=len, reverse=True)))
_SUBJECT = r"#\{[^{}]*\}|#\S+?|\w[\w.\[\] ]{0,80}?"
_TEST = re.compile(
    rf"(?P<subject>{_SUBJECT})??\s*(?:(?<!\S)is\s+)?(?P<negated>(?<!\S)not\s+)?(?P<word>{_OPERATOR})\s*(?P<operand>\S.*)",
    re.IGNORECASE | re.DOTALL,
)
_EMPTY = re.compile(rf"(?P<subject>{_SUBJECT})??\s*(?P<test>(?<!\S)is\s+(?:not\s+)?empty|不?为空)", re.IGNORECASE)
"""A bare `empty` stays a key of a route, as any other word is."""
_LEAD = re.compile(r"^(?:(?:if|when)\s+|如果\s*)", re.IGNORECASE)
_JOINERS = {"any": r"\s(?:or|\|\||或)\s", "all": r"\s(?:and|&&|且)\s"}
_RANGE = re.compile(rf"({NUMBER}\s*[<>≤≥]=?)\s*([^\s<>≤≥=]+)\s*([<>≤≥]=?\s*{NUMBER})")
_REVERSED = re.compile(rf"({NUMBER})\s*(?:is\s+)?({_OPERATOR})\s*({_SUBJECT})", re.IGNORECASE)
_MIRRORED = {"lt": ">", "le": ">=", "gt": "<", "ge": "<=", "equals": "=", "not equals": "!="}
_OR_BEYOND = re.compile(r"([\d.,-]+)\s*(?:(or more|或以上|及以上)|or less|or fewer|或以下|及以下)", re.IGNORECASE)
_GROUPED = re.compile(r"[+-]?\d{1,3}(?:,\d{3})+(?:\.\d+)?")
_COMPARES = re.compile(r"(?<![-=])[<>≤≥]=?\s*-?\d")
_AS_TEXT = 'To compare with text, put the label in "quotes".'


def parse_label(label: str, words: Vocabulary | None = None, *, idioms: bool = True) -> Json:
    """The condition that a label such as `billing`, `amount > 10` or `contains refund` means. None is the fallback.

    Without `idioms`, text that may well be a value, such as `default` or `100+`, is one.
    """
    text = label.strip()
    if text.casefold() in _FALLBACKS:
        return None
    if words and words.gives_truth and text.casefold() in _TRUTHS:
        return {"equals": _TRUTHS[text.casefold()]}
    if (words and text in words.outputs) or text.startswith('"'):
        return {"equals": _unquoted(text)}
    if idioms and is_fallback_idiom(text):
        return None
    whole = json_or_text(text)
    if isinstance(whole, dict) and whole and whole.keys() <= set(KEYS):
        return whole
    if "python" in expand(text):
        return expand(text)
    if condition := _joined(_LEAD.sub("", text), words, idioms):
        return condition
    narrow = text.translate(_NARROW_SIGNS)
    if _COMPARES.search(narrow) or (idioms and seems_to_compare(narrow)):
        raise InputError(f'{quote(text)} cannot be read as a test. Write "> 10", or "python:" and code. {_AS_TEXT}')
    return {"equals": text}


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


def _joined(text: str, words: Vocabulary | None, idioms: bool) -> dict[str, Json] | None:
    """`and` and `or` join tests only if each side is one, so `contains salt and pepper` is a single test."""
    if re.match(r"(?:#\S+\s+)?(?:not\s+)?(?:python|judge|schema)[:：]", text, re.IGNORECASE):
        return _test(text, words)
    if between := _RANGE.fullmatch(text.translate(_NARROW_SIGNS)):
        text = "{0} {1} and {1} {2}".format(*between.groups())
    for kind, joiner in _JOINERS.items():
        parts = re.split(joiner, text, flags=re.IGNORECASE)
        tests = [test for part in parts if len(parts) > 1 and (test := _joined(part.strip(), words, idioms))]
        if len(tests) == len(parts):
            return {"any": tests} if kind == "any" else _all_of(tests)
    signs = in_signs(text, words.outputs if words else ()) if idioms and not _EMPTY.fullmatch(text) else None
    return _joined(signs.strip(), words, idioms=False) if signs else _test(text, words)


def _all_of(tests: list[dict[str, Json]]) -> dict[str, Json]:
    merged = {key: operand for test in tests for key, operand in test.items()}
    has_one_subject = len({test.get("of") for test in tests}) == 1
    if has_one_subject and len(merged.keys() - {"of"}) == sum(len(test.keys() - {"of"}) for test in tests):
        return merged
    return {"not": {"any": [{"not": test} for test in tests]}}


def _test(text: str, words: Vocabulary | None) -> dict[str, Json] | None:
    narrow = text.translate(_NARROW_SIGNS)
    if beyond := _OR_BEYOND.fullmatch(narrow):
        return {"ge" if beyond[2] else "le": _number(beyond[1], words)}
    if blank := _EMPTY.fullmatch(narrow):
        is_negated = "not" in blank["test"].casefold() or "不" in blank["test"]
        return _of(blank["subject"], words, {"empty": not is_negated}, is_everyday=True)
    if (turned := _REVERSED.fullmatch(narrow)) and (sign := _MIRRORED.get(_KEYS[turned[2].casefold()])):
        number, word, subject = turned.groups()
        is_known = subject.startswith("#") or means_output(subject) or (words and words.reference(subject))
        return (
            _test(f"{subject} {sign} {number}", words)
            if is_known or not (word[0].isalpha() or subject[0].isdigit())
            else None
        )
    if not (match := _TEST.fullmatch(narrow)):
        return None
    word, subject, operand = match["word"].casefold(), match["subject"], text[match.start("operand") :]
    negation, _, key = _KEYS[word].rpartition(" ")
    is_worded = word[0].isalpha()
    if word in ("is", "is not") and not subject:
        return None
    is_named = operand.startswith(("#", "＃")) or bool(words and words.reference(operand))
    if key in COMPARISONS and is_worded and not (is_named or re.match(r"\W?\d", operand)):
        return None  # such as "over budget"
    is_everyday = word in _EVERYDAY or (is_worded and key not in COMPARISONS and " " in (subject or ""))
    if (about := _of(subject, words, {}, is_everyday=is_everyday)) is None:
        return None
    if key == "equals" and subject and not about and not means_output(subject):
        field = f"#{words.step.id if words else 'E1'}.{subject}"
        raise InputError(f'{quote(subject)} names nothing here. For a field, write "{field}". {_AS_TEXT}')
    condition = {key: _number(operand, words) if key in COMPARISONS else _operand(key, operand)}
    return about | ({"not": condition} if bool(match["negated"]) != bool(negation) else condition)


def _of(
    subject: str | None, words: Vocabulary | None, test: dict[str, Json], *, is_everyday: bool
) -> dict[str, Json] | None:
    """A word that names nothing is the person's own name for the output."""
    if subject and (reference := subject if subject.startswith("#") else words and words.reference(subject)):
        return {"of": reference, **test}
    if not subject or means_output(subject):
        return test
    if is_everyday or subject[0].isdigit():
        return None
    meant = words and words.structure.names.near_miss(subject)
    if words and meant and words.reference(meant):
        raise InputError(f'{quote(subject)} names nothing here. Did you mean "{meant}"? {_AS_TEXT}')
    return test


def _number(text: str, words: Vocabulary | None) -> Json:
    if text.startswith(("#", "＃")):
        return text
    if reference := words and words.reference(text):
        return reference
    digits = unicodedata.normalize("NFKC", text)
    number = as_number(digits.replace(",", "") if _GROUPED.fullmatch(digits) else digits)
    if number is None or abs(number) > 1e300:
        raise InputError(f"{quote(text)} is not a number. {_AS_TEXT}")
    return int(number) if number == int(number) else float(number)


def _operand(key: str, text: str) -> Json:
    if key == "equals" and as_number(text) != compared_number(text):
        return text  # a code such as 12E3
    if key in ("schema", "equals"):
        return _unquoted(text) if text.startswith("'") else json_or_text(text)
    return text if key == "python" else _unquoted(text)


def _unquoted(text: str) -> str:
    if quoted := re.fullmatch(r"'([^']*)'|“([^“”]*)”", text):
        return quoted[1] or quoted[2] or ""
    inner = json_or_text(text)
    return inner if isinstance(inner, str) else text
