"""Reading an expression as a tree. Nothing in it is ever run as code."""

import re
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias

from ...plan.errors import StepError
from ...plan.values import quote
from .tokens import OPTIONAL_SECOND, PAIRED, SCALES, VARIADIC, Token, normalise, tokenise, without_markdown

LENGTH = 10_000
DIGITS = 1_000
DEPTH = 60

Tree: TypeAlias = Any
"""A Fraction, a name, or a list of an operator or function and its operands."""

RELATIONS = ("=", "==", "<", ">", "<=", ">=")
_PERCENT = Fraction(1, 100)
_SINGLE = frozenset(
    {"sqrt", "cbrt", "abs", "floor", "ceil", "exp", "ln", "log10", "log2", "factorial", "radians", "degrees"}
    | {"sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "int"}
)
_FUNCTIONS = _SINGLE | VARIADIC | PAIRED | OPTIONAL_SECOND
_OPENING = re.compile(
    r"(?:solve(?: for (\w+))?|calculate|compute|evaluate|what is|计算|求解|解方程)(?![a-z])[\s:,]*", re.I
)
_CLOSING = re.compile(r"(?:,? (?:solve )?for (\w+))?[ =?.。;]*$", re.I)


@dataclass(frozen=True)
class Question:
    parts: list[Tree]
    """One expression or comparison, or some equations."""
    unknowns: list[str]
    wanted: str | None


def parse(expression: str) -> Question:
    """Raises StepError with a clause that says what cannot be read."""
    if len(expression) > LENGTH:
        raise StepError(f"it is longer than {LENGTH:,} characters")
    text = re.sub(r"[^\S\n]+", " ", without_markdown(normalise(expression))).strip()
    opening = _OPENING.match(text)
    text = text[opening.end() :] if opening else text
    closing = _CLOSING.search(text, max(0, len(text) - 100))
    assert closing  # it matches the empty end
    text = text[: closing.start()]
    if "=" not in text:
        text = re.sub(r"(?<=[\d)%])(?: [xX] |(?<!\b0)[xX])(?=[\d(.])", " * ", text)
    parser = _Parser(tokenise(text))
    return Question(parser.parts(), list(parser.unknowns), closing[1] or (opening[1] if opening else None))


class _Parser:
    def __init__(self, tokens: list[Token]) -> None:
        self._tokens = tokens
        self._folded = [each.text.lower() for each in tokens]
        self._at = 0
        self._depth = 0
        self.unknowns: dict[str, None] = {}

    @property
    def _next(self) -> Token:
        return self._tokens[self._at]

    def _take(self, *texts: str) -> str | None:
        if (text := self._folded[self._at]) not in texts:
            return None
        self._at += 1
        return text

    def _unexpected(self) -> StepError:
        if self._next.kind == "end":
            return StepError("it ends too soon" if self._at else "it is empty")
        return StepError(f"{quote(self._next.text)} is out of place")

    def parts(self) -> list[Tree]:
        parts = [self._relation()]
        while self._take(",", ";", "and"):
            self._take(";", "and")
            parts.append(self._relation())
        if self._next.kind != "end":
            raise self._unexpected()
        return parts

    def _relation(self) -> Tree:
        left = self._sum()
        sign = self._take(*RELATIONS)
        return ["=" if sign == "==" else sign, left, self._sum()] if sign else left

    def _sum(self) -> Tree:
        terms = [self._product()]
        has_amount = terms[0] != 1 and not _is_share(terms[0])  # 1 + 5% is the same either way
        while sign := self._take("+", "-"):
            term = self._product()
            if has_amount and _is_share(term) and not _are_multiples(terms, term):
                raise StepError(
                    f"{sign} a percentage may mean that share of the amount, so write it as 80 * (1 {sign} 5%),"
                    f" or as 80 {sign} 0.05"
                )
            has_amount |= not _is_share(term)
            terms.append(term if sign == "+" else ["*", Fraction(-1), term])
        return terms[0] if len(terms) == 1 else ["+", *terms]

    def _product(self) -> Tree:
        factors = [self._signed()]
        while True:
            if sign := self._take("//", "%", "mod"):
                self._descend()
                factors = [["//" if sign == "//" else "mod", ["*", *factors], self._signed()]]
            elif self._take("/"):
                factors.append(["^", self._signed(), Fraction(-1)])
            elif self._take("*", "of") or self._implies_product():
                factors.append(self._signed())
            else:
                break
        return factors[0] if len(factors) == 1 else ["*", *factors]

    def _implies_product(self) -> bool:
        if self._next.kind == "number":
            return self._tokens[self._at - 1].text == ")"
        return self._next.text in ("(", "[", "√") or (self._next.kind == "word" and self._next.text.lower() != "and")

    def _descend(self) -> None:
        self._depth += 1
        if self._depth > DEPTH:
            raise StepError(f"it is nested more than {DEPTH} deep")

    def _signed(self) -> Tree:
        outer = self._depth
        self._descend()
        if sign := self._take("-", "+"):
            tree = ["*", Fraction(-1 if sign == "-" else 1), self._signed()]
        else:
            tree = self._suffixed()
            if self._take("^", "**"):
                tree = ["^", tree, self._signed()]
        self._depth = outer
        return tree

    def _suffixed(self) -> Tree:
        tree = self._atom()
        if scale := self._take(*SCALES):
            return ["*", tree, Fraction(10 ** SCALES[scale])]
        if self._take("!"):
            return ["factorial", tree]
        if self._take("°"):
            return ["radians", tree]
        if self._next.text == "%" and self._is_percent():
            self._at += 1
            return ["*", tree, _PERCENT]
        return tree

    def _is_percent(self) -> bool:
        """`5%` is a share, and `7 % 2` a remainder."""
        sign, after = self._next, self._tokens[self._at + 1]
        if after.kind == "number" or after.text == "(":
            if sign.spaced != after.spaced or after.text.startswith("."):
                raise StepError("its % may be a percentage or a remainder, so write * or mod")
            return False
        if after.text == "-" and sign.spaced and not self._tokens[self._at + 2].spaced:
            return False
        return after.kind != "word" or not sign.spaced or after.text.lower() == "of"

    def _atom(self) -> Tree:
        token = self._next
        if self._take("√"):
            self._descend()
            return ["sqrt", self._atom()]
        if bracket := self._take("(", "["):
            inner = self._sum()
            self._close(bracket)
            return inner
        if token.kind not in ("number", "word"):
            raise self._unexpected()
        self._at += 1
        if token.kind == "number":
            return read_number(token.text)
        name = token.text.lower()
        if name in _FUNCTIONS:
            return [name, *self._arguments(name)]
        if name == "pi" or token.text == "e":
            return name
        if self._next.text == "(" and len(name) > 1:
            raise StepError(f"it has no function {quote(token.text)}")
        self.unknowns[token.text] = None
        return token.text

    def _arguments(self, function: str) -> list[Tree]:
        bracket = self._take("(", "[")
        if not bracket:
            raise StepError(f"{function} needs parentheses")
        listed = self._take("[") if function in VARIADIC else None
        arguments = [self._sum()]
        while self._take(","):
            arguments.append(self._sum())
        if listed:
            self._close(listed)
        self._close(bracket)
        counts = (2,) if function in PAIRED else (1, 2) if function in OPTIONAL_SECOND else (1,)
        if function not in VARIADIC and len(arguments) not in counts:
            raise StepError(
                f"{function} is given {len(arguments)} arguments, and takes {' or '.join(map(str, counts))}"
            )
        return arguments

    def _close(self, bracket: str) -> None:
        if not self._take(")" if bracket == "(" else "]"):
            raise StepError("a bracket is not closed") if self._next.kind == "end" else self._unexpected()


def _is_share(tree: Tree) -> bool:
    """Whether it was written as a bare percentage, and not as 0.01."""
    return isinstance(tree, list) and tree[-1] is _PERCENT


def _are_multiples(terms: list[Tree], share: Tree) -> bool:
    """Whether a sum reads as "twice, and 150% more": one digit, then a share too large for a discount or tax."""
    match terms, share:
        case [Fraction() as times], [_, Fraction() as percent, _]:
            return times in range(10) and percent >= 100
    return False


def read_number(text: str) -> Fraction:
    digits, _, exponent = text.replace(",", "").lower().partition("e")
    if len(digits) > DIGITS or len(exponent) > 5 or abs(int(exponent or 0)) > DIGITS:
        raise StepError(f"a number has more than {DIGITS:,} digits")
    return Fraction(Decimal(f"{digits}e{exponent or 0}"))
