"""A script that answers questions with SymPy, one JSON line for each. It builds expressions from trees, never text."""

import faulthandler
import json
import operator
import sys
from collections.abc import Callable
from typing import Any

import sympy  # type: ignore[import-untyped]

SECONDS = 8
PRECISION = 40


class Unsolvable(Exception):
    """A clause that says why there is no answer."""


def _round(number: Any, places: Any = 0) -> Any:
    """Halves round away from zero, as in school and in spreadsheets."""
    if places != int(places) or abs(places) >= 100:
        raise Unsolvable("round takes a whole number of places, under 100")
    scale = sympy.Integer(10) ** places
    return sympy.sign(number) * sympy.floor(abs(number) * scale + sympy.S.Half) / scale


def _median(*numbers: Any) -> Any:
    ordered = sorted(numbers)
    return (ordered[len(ordered) // 2] + ordered[(len(ordered) - 1) // 2]) / 2


def _mean(*numbers: Any) -> Any:
    return sympy.Add(*numbers) / len(numbers)


OPERATIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(sympy, name) for name in ("sqrt", "floor", "exp", "log", "ln", "factorial")},
    **{name: getattr(sympy, name) for name in ("sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh")},
    "+": sympy.Add,
    "sum": sympy.Add,
    "*": sympy.Mul,
    "^": sympy.Pow,
    "pow": sympy.Pow,
    "mod": sympy.Mod,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
    "abs": sympy.Abs,
    "ceil": sympy.ceiling,
    "min": sympy.Min,
    "max": sympy.Max,
    "root": sympy.real_root,
    "comb": sympy.binomial,
    "perm": sympy.ff,
    "round": _round,
    "median": _median,
    "mean": _mean,
    "average": _mean,
    "//": lambda left, right: sympy.floor(left / right),
    "int": lambda number: sympy.sign(number) * sympy.floor(abs(number)),
    "gcd": lambda *numbers: sympy.gcd(numbers),
    "lcm": lambda *numbers: sympy.lcm(numbers),
    "cbrt": lambda number: sympy.real_root(number, 3),
    "log10": lambda number: sympy.log(number, 10),
    "log2": lambda number: sympy.log(number, 2),
    "radians": lambda angle: angle * sympy.pi / 180,
    "degrees": lambda angle: angle * 180 / sympy.pi,
}


def build(tree: Any, digits: int) -> Any:
    if isinstance(tree, dict):
        return sympy.Rational(*tree["over"])
    if isinstance(tree, str):
        return {"pi": sympy.pi, "e": sympy.E}.get(tree) or sympy.Symbol(tree, real=True)
    name, operands = tree[0], [build(each, digits) for each in tree[1:]]
    if all(each.is_number for each in operands):
        if _digits_of(name, operands) > digits:
            raise Unsolvable(f"a number in it would have more than {digits:,} digits")
        if name in ("^", "pow") and abs(operands[1]) > digits:  # such as 1.0001^50000, too long as a fraction
            return sympy.Pow(sympy.N(operands[0], digits), operands[1])
    elif name in ("^", "pow") and operands[1].is_number and abs(operands[1]) > 100:
        raise Unsolvable("an unknown is raised to a power above 100")
    return OPERATIONS[name](*operands)


def _digits_of(name: str, operands: list[Any]) -> Any:
    """Roughly how many digits the result would have, for the operations that can make very many."""
    first = abs(sympy.N(operands[0], PRECISION))
    if name in ("^", "pow") and first != 0:
        return abs(sympy.N(operands[1] * sympy.log(first, 10)))
    if name in ("exp", "sinh", "cosh"):
        return first * 0.4343
    if name == "factorial":
        return sympy.loggamma(first + 1) * 0.4343
    if name in ("comb", "perm"):
        return abs(sympy.N(operands[1])) * sympy.N(sympy.log(first + 1, 10)) / 4
    return 0


def as_json(value: Any) -> Any:
    if isinstance(value, sympy.logic.boolalg.BooleanAtom):
        return bool(value)
    if value.is_Integer:
        return int(value)
    close = sympy.N(value, PRECISION)
    if not close.is_comparable and value.equals(0):
        return 0
    if not (close.is_real and close.is_finite):
        raise Unsolvable("it has no real value")
    if not 1e-307 < abs(close) < 1e308 and close != 0:
        raise Unsolvable("the result is too large or too small to keep")
    number = float(close)
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def solve(sides: list[list[Any]], names: list[str], wanted: str | None) -> Any:
    """One unknown gives a number, several a mapping. Several solutions give a list of those."""
    unknowns = [sympy.Symbol(name, real=True) for name in names]
    differences = [left - right for left, right in sides]
    if any(_periodic(each) for each in differences):
        raise Unsolvable("an unknown stands in a periodic function, so the solutions have no end")
    if all(sympy.expand(each) == 0 for each in differences):
        raise Unsolvable("it holds for any value")
    if len(differences) == len(unknowns) == 1 and differences[0].is_polynomial() and _is_rational(differences[0]):
        solutions = [{unknowns[0]: root} for root in set(sympy.real_roots(differences[0], unknowns[0]))]
    else:
        solutions = sympy.solve(differences, unknowns, dict=True)
    asked = [each for each in unknowns if wanted in (None, each.name)]
    if any(each not in solution or solution[each].free_symbols for solution in solutions for each in asked):
        raise Unsolvable(f"there are too few equations for the unknowns {', '.join(names)}")
    real = [solution for solution in solutions if all(sympy.N(solution[each], chop=True).is_real for each in asked)]
    rows = sorted({tuple(as_json(sympy.re(solution[each])) for each in asked) for solution in real})
    if not rows:
        raise Unsolvable("it has no real solution")
    answers = [row[0] if len(asked) == 1 else dict(zip(names, row, strict=True)) for row in rows]
    return answers[0] if len(answers) == 1 else answers


def _periodic(expression: Any) -> bool:
    return any(each.free_symbols for each in expression.atoms(sympy.sin, sympy.cos, sympy.tan))


def _is_rational(polynomial: Any) -> bool:
    return bool(polynomial.free_symbols) and all(
        each.is_Rational for each in sympy.Poly(polynomial, *polynomial.free_symbols).coeffs()
    )


def answer(parts: list[Any], unknowns: list[str], wanted: str | None, digits: int) -> Any:
    if parts[0][0] != "=":
        return as_json(build(parts[0], digits))
    sides = [[build(side, digits) for side in part[1:]] for part in parts]
    if unknowns:
        return solve(sides, unknowns, wanted)
    left, right = map(as_json, sides[0])
    if left != right:
        raise Unsolvable(f"its left side is {left}, not {right}")
    return left


def main() -> None:
    for line in sys.stdin:
        faulthandler.dump_traceback_later(SECONDS, exit=True)  # works even while C code holds the interpreter
        try:
            reply = json.dumps({"value": answer(**json.loads(line))})
        except Unsolvable as refusal:
            reply = json.dumps({"error": str(refusal)})
        except Exception:  # SymPy has no one error for what it cannot do
            reply = json.dumps({"error": "no exact answer was found"})
        faulthandler.cancel_dump_traceback_later()
        print(reply, flush=True)


if __name__ == "__main__":
    main()
