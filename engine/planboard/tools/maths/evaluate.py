"""Working out an expression: fractions do plain arithmetic here, and SymPy the rest, in a process that can be ended."""

import json
import math
import subprocess
import sys
import threading
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

from ...plan.errors import StepError
from ...plan.values import Json, quote
from .parse import DIGITS, Question, Tree, parse

_BITS = math.ceil(DIGITS * math.log2(10))
_TOO_LARGE = f"a number in it would have more than {DIGITS:,} digits"


def calculate(expression: str) -> Json:
    try:
        return _answer(parse(expression))
    except StepError as error:
        raise StepError(f"The calculator cannot work out {quote(expression)}: {error}.") from error


def _answer(question: Question) -> Json:
    parts = [_fold(part) for part in question.parts]
    equations = all(isinstance(part, list) and part[0] == "=" for part in parts)
    if question.unknowns and not equations:
        raise StepError(f"{quote(question.unknowns[0])} has no value, and there is no equation to solve")
    if len(parts) > 1 and not question.unknowns:
        raise StepError("it holds several expressions, and a comma in a number must mark thousands")
    if question.wanted and question.wanted not in question.unknowns:
        raise StepError(f"{quote(question.wanted)} is not in it")
    if isinstance(parts[0], Fraction):
        return _as_json(parts[0])
    if len(parts) == len(question.unknowns) == 1:  # the usual equation needs no SymPy, which is slow to start
        left, right = (_as_line(side, question.unknowns[0]) for side in parts[0][1:])
        if left and right and left[0] != right[0]:
            return _as_json((right[1] - left[1]) / (left[0] - right[0]))
    return _algebra.ask({"parts": parts, "unknowns": question.unknowns, "wanted": question.wanted, "digits": DIGITS})


def _fold(tree: Tree) -> Tree:
    """The tree with its rational arithmetic done."""
    if not isinstance(tree, list):
        return tree
    operator, *operands = tree[0], *map(_fold, tree[1:])
    if not all(isinstance(each, Fraction) for each in operands):
        return [operator, *operands]
    if operator in ("+", "*"):
        total = operands[0]
        for each in operands[1:]:
            total = total + each if operator == "+" else total * each
            if _bits(total) > _BITS:
                raise StepError(_TOO_LARGE)
        return total
    if operator in ("^", "//", "mod"):
        left, right = operands
        if (left == 0 and right < 0) if operator == "^" else right == 0:
            raise StepError("it divides by zero")
        if operator != "^":
            return Fraction(left // right) if operator == "//" else left % right
        if right.denominator == 1 and (_bits(left) - 1) * abs(right) <= _BITS and abs(right) <= _BITS:
            return left**right
    return [operator, *operands]


def _as_line(tree: Tree, unknown: str) -> tuple[Fraction, Fraction] | None:
    """The slope and offset of a tree that is linear in the unknown."""
    if isinstance(tree, Fraction):
        return Fraction(0), tree
    if not isinstance(tree, list) or tree[0] not in ("+", "*"):
        return (Fraction(1), Fraction(0)) if tree == unknown else None
    slope, offset = Fraction(0), Fraction(tree[0] == "*")
    for operand in tree[1:]:
        line = _as_line(operand, unknown)
        if line is None or (tree[0] == "*" and slope and line[0]) or max(_bits(slope), _bits(offset)) > _BITS:
            return None
        if tree[0] == "+":
            slope, offset = slope + line[0], offset + line[1]
        else:
            slope, offset = slope * line[1] + offset * line[0], offset * line[1]
    return slope, offset


def _bits(number: Fraction) -> int:
    return max(number.numerator.bit_length(), number.denominator.bit_length())


def _as_json(number: Fraction) -> int | float:
    if _bits(number) > _BITS:
        raise StepError(_TOO_LARGE)
    if number.denominator == 1:
        return number.numerator
    if not 1e-307 < abs(number) < 1e308:
        raise StepError("the result is too large or too small to keep")
    return float(number)


class _Algebra:
    """The kept process that runs algebra.py. It ends itself if a question takes too long, or when this one ends."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[str] | None = None

    def ask(self, question: Json) -> Json:
        line = json.dumps(question, default=lambda number: {"over": [number.numerator, number.denominator]})
        with self._lock:
            if self._process is None or self._process.poll() is not None:
                command = [sys.executable, "-P", str(Path(__file__).with_name("algebra.py"))]
                pipe = subprocess.PIPE
                self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True)
            assert self._process.stdin and self._process.stdout
            with suppress(BrokenPipeError):
                print(line, file=self._process.stdin, flush=True)
            if not (reply := self._process.stdout.readline()):
                self._process.communicate()
                raise StepError("it takes too long")
        answer = json.loads(reply)
        if "error" in answer:
            raise StepError(answer["error"])
        return answer["value"]


_algebra = _Algebra()
