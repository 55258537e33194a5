"""Why a condition that did not hold nearly did, and one that would have."""

import re
import unicodedata
from functools import lru_cache
from typing import NotRequired

import regex
from typing_extensions import TypedDict

from .conditions import describe, expand
from .parts import UNSPACED
from .references import has_sign, one_slip_apart, strings_in
from .spelling import as_number
from .values import Json, as_text, in_text, quote

_LONGEST_LABEL = 200
_LONGEST_VALUE = 10_000
_SHORTEST_MISSPELT = 5
_MARKS = regex.compile(r"[\p{P}\s`]+")
_NUMBERS = re.compile(r"-?\d+(?:\.\d+)?")
_INCLUSIVE = {"gt": ("ge", "at least"), "lt": ("le", "at most")}


class RuleFix(TypedDict):
    """A condition that would have held. `words` describes `when`."""

    label: str
    when: Json
    words: str


class NearMiss(TypedDict):
    sentence: str
    fix: NotRequired[RuleFix]


def near_miss(when: Json, filled: Json, value: Json) -> NearMiss | None:
    """`filled` is `when` with the values of its references, and `value` is what it tested."""
    tests = [(key, operand) for key, operand in expand(filled).items() if key != "of"]
    if len(tests) != 1 or isinstance(value, list | dict):
        return None
    [(key, operand)] = tests
    miss: NearMiss | None
    if value is None and key == "equals" and operand in ("null", "None"):
        miss = _miss(f"It is null, which is not the text {quote(operand)}.", "Test for empty", {"empty": True})
    else:
        miss = _miss_of(key, operand, in_text(value).strip()[:_LONGEST_VALUE])
    if not miss or "fix" not in miss:
        return miss
    written, mended = expand(when), miss["fix"]["when"]
    # A fix would write down what a reference stood for in this run, or take a `#` in the value for one.
    if any(map(has_sign, strings_in([mended, written[key]]))):
        return NearMiss(sentence=miss["sentence"])
    return _miss(miss["sentence"], miss["fix"]["label"], {"of": written["of"], **mended} if "of" in written else mended)


def _miss(sentence: str, label: str, when: Json) -> NearMiss:
    return NearMiss(sentence=sentence, fix=RuleFix(label=label, when=when, words=describe(when)))


def _miss_of(key: str, operand: Json, value: str) -> NearMiss | None:
    wanted = in_text(operand).strip()
    if len(wanted) > _LONGEST_LABEL or not _letters(wanted):
        return None
    number = as_number(wanted)
    if key == "equals" and number is None:
        return _nearly_equal(wanted, value)
    if key == "equals" and as_number(value) == number:
        return NearMiss(sentence=f"It is text that spells {wanted} with an exponent or with leading zeros.")
    if key == "equals" and any(as_number(each) == number for each in _NUMBERS.findall(value)):
        return NearMiss(sentence=f"It has the number {wanted}, but is not that number alone.")
    if key == "contains" and number is None and _letters(wanted).casefold() in _letters(value).casefold():
        return NearMiss(sentence=f"It has {quote(wanted, _LONGEST_LABEL)}, but with other spaces or punctuation.")
    if key in _INCLUSIVE and number is not None and as_number(value) == number:
        inclusive, words = _INCLUSIVE[key]
        sentence = f"It is exactly {as_text(operand)}, which this rule leaves out."
        return _miss(sentence, f'Use "{words} {wanted}"', {inclusive: operand})
    return None


def _nearly_equal(wanted: str, value: str) -> NearMiss | None:
    shown, word = quote(wanted, _LONGEST_LABEL), _literal(wanted)
    also_accept = f"Also accept {quote(value, 26)}", {"any": [{"equals": wanted}, {"equals": value}]}
    if wanted.casefold() == value.casefold():
        sentence = f"It differs from {shown} only in letter case."
        return _miss(sentence, "Ignore letter case", {"matches": rf"(?i)^\s*{word}\s*$"})
    if _letters(wanted).casefold() == _letters(value).casefold():
        also = "" if _letters(wanted) == _letters(value) else "letter case and "
        sentence = f"It differs from {shown} only in {also}punctuation."
        if _words(wanted.casefold()) != _words(value.casefold()):
            return _miss(sentence, *also_accept)
        pattern = r"[\W_]+".join(map(_literal, _words(wanted)))
        return _miss(sentence, "Ignore case and punctuation", {"matches": rf"(?i)^[\W_]*{pattern}[\W_]*$"})
    # Words of some scripts have no edge to look for.
    is_inside = wanted.casefold() in value.casefold()
    if is_inside and (UNSPACED.search(wanted) or regex.search(rf"(?i)(?<!\w){word}(?!\w)", value)):
        # No fix looks for the word anywhere, since that would find it in "not billing" too.
        sentence = f"It has {shown}, but among other words."
        return _miss(sentence, *also_accept) if len(value) <= _LONGEST_LABEL else NearMiss(sentence=sentence)
    is_word = len(wanted) >= _SHORTEST_MISSPELT and not any(map(str.isdigit, wanted + value))
    if is_word and one_slip_apart(value.casefold(), wanted.casefold()):
        return _miss(f"It differs from {shown} by one slip in spelling.", *also_accept)
    return None


def _literal(text: str) -> str:
    return regex.escape(text, literal_spaces=True)


def _words(text: str) -> list[str]:
    return list(filter(None, _MARKS.split(text)))


@lru_cache(maxsize=4)  # one value is held against each key of a route
def _letters(text: str) -> str:
    return "".join(_words(unicodedata.normalize("NFKC", text)))
