"""How a plan's Python uses its variables, so that text which spells a number or JSON is given as what it spells."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, TypeAlias

from .syntax import syntax_tree
from .values import Json, json_or_text, structured

_Use: TypeAlias = Literal["text", "number", "parts"]

_TAKE_PARTS = frozenset({"len", "sum", "sorted", "min", "max", "list", "set", "dict", "enumerate", "zip", "any", "all"})
_TAKE_NUMBERS = frozenset({"abs", "round", "range", "pow"})
_TAKE_TEXT = frozenset({"str", "isinstance", "type", "loads"})
_ORDERS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)


def as_used(code: str, variables: dict[str, Json]) -> dict[str, Json]:
    """A text stays text unless the code computes with it or reads its parts, and nowhere treats it as text."""
    if not any(isinstance(each, str) for each in variables.values()):
        return variables
    uses, sums = _uses(code, tuple(variables))
    numbers = {name for name, value in variables.items() if type(_number(value)) in (int, float)}
    given = dict(variables)
    for name, value in variables.items():
        is_summed = any(name in pair and numbers.issuperset(pair) for pair in sums)
        if isinstance(value, str) and "text" not in uses[name]:
            if "parts" in uses[name]:
                given[name] = structured(value)
            elif name in numbers and ("number" in uses[name] or is_summed):
                given[name] = _number(value)
    return given


def _number(value: Json) -> Json:
    """Text with an exponent or with leading zeros is a code, and no number."""
    return json_or_text(value) if isinstance(value, str) and "e" not in value.lower() else value


@lru_cache(maxsize=256)
def _uses(code: str, names: tuple[str, ...]) -> tuple[dict[str, set[_Use]], list[tuple[str, str]]]:
    """Each variable's uses, and the pairs of variables that are added to each other."""
    uses: dict[str, set[_Use]] = defaultdict(set)
    try:
        nodes = list(ast.walk(syntax_tree(code)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return uses, []
    variable = {name: name for name in names} | dict(_parameters(nodes, names))
    sums = []
    for node in nodes:
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.Name) and child.id in variable and (use := _use(node, child)):
                uses[variable[child.id]].add(use)
        match node:
            case ast.BinOp(ast.Name(left), ast.Add(), ast.Name(right)) if {left, right} <= variable.keys():
                sums.append((variable[left], variable[right]))
    return uses, sums


def _parameters(nodes: list[ast.AST], names: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    """The parameters of a last lambda or of `main` that take the variables by position."""
    last = module.body[-1] if isinstance(module := nodes[0], ast.Module) and module.body else None
    for node in nodes:
        is_main = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.name == "main"
        if is_main or (isinstance(last, ast.Expr) and node is last.value and isinstance(node, ast.Lambda)):
            parameters = [each.arg for each in vars(node)["args"].args]
            if len(parameters) == len(names) and set(parameters).isdisjoint(names):
                yield from zip(parameters, names, strict=True)


def _use(parent: ast.AST, name: ast.Name) -> _Use | None:
    match parent:
        case ast.Attribute(attr=method):
            return "text" if hasattr(str, method) else "parts"
        case ast.Subscript(value=value, slice=index) if value is name:
            return None if isinstance(index, ast.Slice) else "parts"
        case ast.For(iter=items) | ast.comprehension(iter=items) if items is name:
            return "parts"
        case ast.Call(func=ast.Attribute(value=ast.Name("json" | "re"), attr=function)):
            return None if function == "dumps" else "text"
        case ast.Call(func=ast.Attribute(value=ast.Name("math"))):
            return "number"
        case ast.Call(func=ast.Attribute(attr="join")):
            return "parts"
        case ast.Call(func=ast.Name(function)) if function in _TAKE_TEXT:
            return "text"
        case ast.Call(func=ast.Name("min" | "max"), args=[_, _, *_]):
            return "number"
        case ast.Call(func=ast.Name(function)):
            return "number" if function in _TAKE_NUMBERS else "parts" if function in _TAKE_PARTS else None
        case ast.Compare(ops=[ast.In() | ast.NotIn()]):
            return None
        case ast.BinOp(left, ast.Add() | ast.Mod(), right) | ast.Compare(left, _, [right]) if _has_text(left, right):
            return "text"
        case ast.BinOp(left, ast.Add(), right):
            return _beside(left, right, name)
        case ast.BinOp() | ast.UnaryOp(op=ast.USub()):
            return "number"
        case ast.Compare(left, [operator, *_], [right, *_]):
            return "number" if isinstance(operator, _ORDERS) else _beside(left, right, name)
    return None


def _has_text(*operands: ast.expr) -> bool:
    constants = (each.value for each in operands if isinstance(each, ast.Constant))
    return any(isinstance(each, ast.JoinedStr) for each in operands) or any(type(each) is str for each in constants)


def _beside(left: ast.expr, right: ast.expr, name: ast.Name) -> _Use | None:
    """What a variable is, going by what it is added to or compared with."""
    match right if left is name else left:
        case ast.Constant(int() | float()) | ast.BinOp(op=ast.Mult() | ast.Div() | ast.Sub()):
            return "number"
    return None
