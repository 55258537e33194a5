"""Cutting an expression, as people and models write it, into numbers, words and signs."""

import re
import unicodedata
from typing import Literal, NamedTuple

from ...plan.errors import StepError
from ...plan.values import quote

VARIADIC = frozenset({"min", "max", "sum", "mean", "average", "median", "gcd", "lcm"})
PAIRED = frozenset({"pow", "mod", "root", "comb", "perm"})
OPTIONAL_SECOND = frozenset({"round", "log"})
SCALES = {"thousand": 3, "million": 6, "billion": 9, "trillion": 12, "万": 4, "亿": 8, "万亿": 12}
"""The power of ten for which each word stands."""

_SIGNS = str.maketrans(
    {**dict.fromkeys("×∗·⋅✕", "*"), **dict.fromkeys("÷⁄∕", "/"), **dict.fromkeys("−–‐", "-"), "{": "(", "}": ")"}
    | {**dict.fromkeys("$€£¥￥\u200b\ufeff", ""), "≤": "<=", "≥": ">=", "π": " pi ", "√": " √", "\n": ";"}
)
_SUPERSCRIPT = re.compile("⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
_VULGAR = re.compile(r"(?:(\d+) ?)?([¼-¾⅐-⅞])")
_LATEX = {r"\times": "*", r"\cdot": "*", r"\div": "/", r"\left": "", r"\right": "", r"\%": "%", "\\$": ""}
_ESCAPED = re.compile(r"\\(?=[-+*/_.()\[\]<>=!^])")
_EMPHASIS = re.compile(
    r"(?<![\w)\]%!°*.])(?P<mark>\*{1,3}|_{1,3})(?=[^\s*_])(?P<inner>.{1,200}?)(?<=[^\s*_])(?P=mark)(?![\w(*])"
)
_OPERAND_BEFORE = re.compile(r"[\d)\]%!°] *$")
_GROUPED = r"[1-9]\d{0,2}(?:,\d{3})+(?!\d)"
_TOKEN = re.compile(
    rf"(?P<number>(?:(?:{_GROUPED}|\d+)(?:\.\d+|\.(?![\w.]))?|\.\d+)(?:[eE][+-]?\d+)?)"
    r"|(?P<word>[^\W\d]\w*)|(?P<sign>\*\*|//|[<>=!]=|[-+*/^%!()\[\],;=<>√°])|(?P<other>\S)"
)


class Token(NamedTuple):
    kind: Literal["number", "word", "sign", "end"]
    text: str
    spaced: bool = False
    """Whether white space stands before it."""


def normalise(text: str) -> str:
    # Before NFKC, which would make 2² into 22 and 1½ into 11/2.
    text = _SUPERSCRIPT.sub(lambda match: f"^({match[0]})", text)
    text = _VULGAR.sub(lambda match: f"({match[1] or 0}+{match[2]})", text)
    for command, sign in _LATEX.items():
        text = text.replace(command, sign)
    text = re.sub(r"\b(?:math|np|numpy)\.(?=[a-z])", "", text)
    return unicodedata.normalize("NFKC", text).translate(_SIGNS).strip()


def without_markdown(text: str) -> str:
    """Without bold, italics, code marks and escapes. Stars after a number, as in `2 **3** 2`, stay signs."""

    def bare(match: re.Match[str]) -> str:
        follows_operand = _OPERAND_BEFORE.search(text, max(0, match.start() - 5), match.start())
        return match[0] if follows_operand else match["inner"]

    text = _ESCAPED.sub("", text).replace("`", "")
    return _EMPHASIS.sub(bare, text)


def tokenise(text: str) -> list[Token]:
    tokens: list[Token] = []
    for match in _TOKEN.finditer(text):
        spaced = text[match.start() - 1 : match.start()].isspace()
        if match["other"]:
            raise StepError(f"{quote(match[0])} is not arithmetic")
        kind: Literal["number", "word", "sign"] = "number" if match["number"] else "word" if match["word"] else "sign"
        tokens.append(Token(kind, match[0], spaced))
    return [*_settle_commas(tokens), Token("end", "")]


def _settle_commas(tokens: list[Token]) -> list[Token]:
    """Among a function's arguments, `100,200` may be one number or two."""
    split: set[int] = set()
    opened: list[tuple[str, list[int]]] = []
    for at, token in enumerate(tokens):
        if token.text in ("(", "["):
            before = tokens[at - 1].text.lower() if at else ""
            opened.append(("sum" if token.text == "[" and before in ("(", *VARIADIC) else before, []))
        elif opened and "," in token.text:
            opened[-1][1].append(at)
        elif opened and token.text in (")", "]"):
            function, commas = opened.pop()
            grouped = [each for each in commas if tokens[each].kind == "number"]
            between = [each for each in commas if each not in grouped]
            certain = any(tokens[each + 1].spaced for each in between) or any(
                ",0" in tokens[each].text for each in grouped
            )
            if function in VARIADIC | PAIRED and grouped and not certain:
                if between:
                    raise StepError(
                        "its commas may mark thousands or arguments, so put a space after those between arguments"
                    )
                split.update(grouped)
    settled = []
    for at, token in enumerate(tokens):
        parts = re.split("(,)", token.text) if at in split else []
        settled += [Token("sign" if part == "," else "number", part) for part in parts] or [token]
    return settled
