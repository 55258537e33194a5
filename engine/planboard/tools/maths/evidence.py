"""Putting evidence into an expression as numbers, so that it can never change the expression's shape."""

import math
import re
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction

from ...plan.errors import StepError
from ...plan.values import Json, quote
from .parse import LENGTH, parse
from .tokens import SCALES, normalise

_NUMBER = re.compile(
    r"(?P<minus>(?<![A-Za-z0-9)])-)?(?<![A-Za-z0-9_^.])(?<![A-Za-z]-)"
    r"(?P<digits>(?:(?:[1-9]\d{0,2}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|\.\d+)(?:[eE][+-]?\d+)?)"
    r"(?P<over>/[1-9]\d*(?![\d.]\d))?(?P<scale> ?(?:%|percent\b|(?:thousand|million|billion|trillion)\b|万亿|万|亿))?",
    re.IGNORECASE,
)
_SCALES = {"%": -2, "percent": -2, **SCALES}
_CONCLUDES = re.compile(
    r"(?:(?<![<>!])=|≈|\b(?:is|are|was|be|equals|gives|get)|(?<!\d):|####|是|为|等于|得)[\s*`(]*(?:\\?boxed\()?$", re.I
)
_CLOSES = re.compile(r"[\s*`)\]\\]*(?:[^\W\d]+(?: [^\W\d]+)?)?[\s*`)\]\\.!。;]*")
_UNCLEAR_UNIT = re.compile(r"(?:[kKMB]|bn|mn)\b|\s?(?:hundred|dozen|lakh|crore|千(?![米克瓦])|百)|\^|\.\d")
_UNCLEAR_AMOUNT = re.compile(  # accounts write a loss as ($1,200) or 20.00-, and Europe 1250 euros as 1.250 €
    r"(?:^|[:=]) *(?:\([$€£¥]|[$€£¥] ?\()[\d,.]+\)"
    r"|^\s*(?:\( ?\d[\d,.]*(?: ?[$€£¥])? ?\)|[$€£¥]? ?\d[\d,.]*[-−])(?: ?(?:[$€£¥]|[A-Z]{3}))?\s*$"
    r"|(?<![\d.,])[1-9]\d{0,2}\.\d{3} ?(?:€|EUR|[Ee]uro)|€ ?[1-9]\d{0,2}\.\d{3}(?!\d)"
)
_DATE = re.compile(r"\s*(?:(?:19|20)\d\d([-/])[01]?\d\1[0-3]?\d|[0-3]?\d([-/])[0-3]?\d\2(?:19|20)\d\d)\s*")
_ALTERNATIVE = re.compile(r"\b(?:or|between)\b|或|±")
_LISTS_VALUES = re.compile(  # as "x = 3 and y = 4" does, whose last number is no conclusion
    r"(?:^|[;,:])[^\d;,]*(?:=|:|\bis|\bare|是|为) ?-?[\d.]+[^\d=]{0,20}?(?:,| and|;)([^\d,]*)$"
)
_CONCLUSION = re.compile(r"\b(?:so|thus|then|which|therefore|hence|answer|result|total)\b|####|所以|因此|答案|共", re.I)


def bind_numbers(texts: list[str], values: list[Json]) -> Json:
    """The expression with a number in place of each reference. A reference alone may hold a whole expression."""
    is_alone = len(values) == 1 and not "".join(texts).strip() and isinstance(values[0], str)
    if is_alone and not (_DATE.fullmatch(values[0]) or _UNCLEAR_AMOUNT.fullmatch(values[0])):
        with suppress(StepError):
            unknowns = parse(values[0]).unknowns
            if not unknowns or ("=" in values[0] and all(len(name) == 1 for name in unknowns)):
                return values[0]
    bound = texts[0]
    for value, after in zip(values, texts[1:], strict=True):
        if isinstance(value, list) and value and re.search(r"(?:[A-Za-z]\s*\(|,)\s*$", bound):
            number = ", ".join(map(number_in, value))
        else:
            number = number_in(value)
            joins = re.search(r"[\w.,]$", bound) or re.match(r"\w|[.,]\d|,$", after)
            if joins or not re.fullmatch(r"[\d.]+", number):
                number = f"({number})"
        bound += number + after
    return bound


def number_in(value: Json) -> str:
    """The one number that the evidence holds or concludes with, as the calculator reads it."""
    if isinstance(value, list | dict) and len(value) == 1:
        return number_in(next(iter(value.values() if isinstance(value, dict) else value)))
    if isinstance(value, int | float) and not isinstance(value, bool):
        return _unrounded(repr(value))
    if not isinstance(value, str):
        raise StepError(f"The calculator needs a number, and was given {quote(value)}.")
    if len(value) > 10 * LENGTH:
        raise StepError(f"The calculator needs a number, and was given a long text: {quote(value)}.")
    if _DATE.fullmatch(value):
        raise StepError(f"The calculator needs a number, and {quote(value)} reads as a date.")
    text = normalise(re.sub(r"(?<=[A-Za-z])[²³]", "", value.strip())).replace(".;", ". ")
    found = list(_NUMBER.finditer(text))
    if not text:
        raise StepError(
            'The calculator needs a number, and was given an empty value. Route on "empty" first. Or, if it is a '
            "loop's previous lap, start it from a number: add an input, and save the step under that name."
        )
    if not found:
        raise StepError(f"The calculator needs a number, and {quote(value)} holds none.")
    last = found[-1]
    before, after = text[: last.start()], text[last.end() :]
    sentence = re.split(r"[.!?。] ", before)[-1]
    concludes = _CONCLUDES.search(before[-40:]) and _CLOSES.fullmatch(after[:80]) and len(after) <= 80
    listed = (others := _LISTS_VALUES.search(sentence[-200:])) and not _CONCLUSION.search(others[1])
    if len(found) > 1 and (not concludes or listed or _ALTERNATIVE.search(sentence)):
        raise StepError(
            f"The calculator needs one number, and {quote(value)} holds several. Add a step that picks one."
        )
    is_unclear = _UNCLEAR_UNIT.match(after) or before.rstrip().endswith(("±", "√", "sqrt("))
    if is_unclear or _UNCLEAR_AMOUNT.search(value) or len(last["digits"]) > LENGTH:
        raise StepError(f"The calculator cannot tell which number {quote(value)} means.")
    number = _unrounded(last["digits"].replace(",", "")) + (last["over"] or "")
    if scale := _SCALES.get((last["scale"] or "").strip().lower()):
        number = f"{Decimal(number).scaleb(scale):f}" if re.fullmatch(r"[\d.]+", number) else f"{number} * 1e{scale}"
    return (last["minus"] or "") + number


def _unrounded(digits: str) -> str:
    """A float that is all that JSON could keep of a simple fraction becomes that fraction again."""
    if "." not in digits or len(digits.lower().partition("e")[0].replace(".", "").lstrip("-0")) < 15:
        return digits.removesuffix(".0")
    number = float(digits)
    if repr(number) != digits:
        return digits
    # Fractions this simple lie so far apart that one is unlikely to round to the float by chance.
    simplest = Fraction(number).limit_denominator(max(1, int(math.sqrt(1e-3 / max(math.ulp(number), 1e-40)))))
    return str(simplest) if float(simplest) == number else digits
