"""What a plan's Python gives: its last expression, a lambda's result, or that of the `main` that it defines."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .syntax import syntax_tree

READY_MODULES = ("datetime", "json", "math", "re")

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_IN_PLACE = frozenset({"append", "extend", "insert", "remove", "sort", "reverse", "clear", "update", "discard"})
"""Methods of lists, mappings and sets that give None."""
_STATEMENTS = {
    (ast.Assign, ast.AugAssign, ast.AnnAssign): "an assignment",
    (ast.If,): 'an "if"',
    (ast.For, ast.AsyncFor, ast.While): "a loop",
    (ast.Try,): 'a "try"',
    (ast.Import, ast.ImportFrom): "an import",
    (ast.FunctionDef, ast.AsyncFunctionDef): "a function that nothing calls",
}
_ADVICE = "End it with the value to give, or define main() and return the value."


@dataclass(frozen=True)
class Accident:
    """Why some code can give no value. `mended` is the code that was plainly meant, if that is clear."""

    reason: str
    mended: str | None = None


def runnable(code: str, names: Sequence[str]) -> str:
    """The code with the imports and the last call that it leaves unwritten. `names` are its variables."""
    if not (body := _parse(code)):
        return code  # the sandbox says what is wrong
    last = body[-1]
    if main := _main(body):
        kept = code.split("\n")[: last.lineno - 1] if _is_main_guard(last) else [code]
        awaited = "await " * isinstance(main, ast.AsyncFunctionDef)
        return "\n".join([*kept, f"{awaited}main({_arguments(main.args, names)})"])
    if isinstance(last, ast.Expr) and isinstance(last.value, ast.Lambda):
        wanted = {each.arg for each in last.value.args.args}
        arguments = ", ".join(f"{name}={name}" if wanted.issuperset(names) else name for name in names)
        code = "\n".join([*map(ast.unparse, body[:-1]), f"({ast.unparse(last.value)})({arguments})"])
    if len(body) == 1 and isinstance(last, ast.Expr):  # a lone expression has no place for an import
        used = {node.id for node in ast.walk(last) if isinstance(node, ast.Name)}.difference(names)
        code = "".join(f"import {module}; " for module in READY_MODULES if module in used) + code
    return code


def texts_in(code: str) -> Iterator[str]:
    """The code's string literals."""
    for node in (each for statement in _parse(code) or () for each in ast.walk(statement)):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value


def accident_in(code: str, names: Sequence[str]) -> Accident | None:
    """Why the code cannot give a value. Code that ends in `None` means to give null."""
    body = _parse(code)
    if body is None or any(isinstance(node, ast.Return) for node in _own_nodes(body)):
        return None
    if not body:
        return Accident("is empty. Write the value to give.")
    last = body[-1]
    if main := _main(body):
        if lacking := _lacking(main.args, names):
            return Accident(f'defines a main() that needs "{lacking[0]}", and is given no variable of that name.')
        return Accident("defines a main() that returns nothing. Return the value.") if _gives_nothing(main) else None
    if isinstance(last, ast.Expr):
        return _in_expression(code, body, last.value)
    if _never_ends(last):
        return None
    kind = next((words for kinds, words in _STATEMENTS.items() if isinstance(last, kinds)), "a statement")
    target = last.targets[0] if isinstance(last, ast.Assign) else getattr(last, "target", None)
    is_clear = isinstance(target, ast.Name) and kind == "an assignment"
    mended = f"{code}\n{ast.unparse(target)}" if target and is_clear else None
    return Accident(f"ends in {kind}, so it gives no value. {_ADVICE}", mended)


def _in_expression(code: str, body: list[ast.stmt], last: ast.expr) -> Accident | None:
    if isinstance(last, ast.Lambda | ast.Await):
        return _in_expression(code, body, last.body if isinstance(last, ast.Lambda) else last.value)
    if not isinstance(last, ast.Call):
        return None
    defined = {each.name: each for each in body if isinstance(each, _Function)}
    if isinstance(last.func, ast.Attribute) and last.func.attr in _IN_PLACE:
        # A class of the code's own may have a method of that name that does give a value.
        if not any(isinstance(each, ast.ClassDef) for each in body):
            return Accident(f"ends in .{last.func.attr}(), which gives no value. {_ADVICE}")
    elif isinstance(last.func, ast.Name) and last.func.id in defined:
        if _gives_nothing(defined[last.func.id]):
            return Accident(f"ends in {last.func.id}(), which returns nothing. Return the value.")
    elif _is_print(last):
        return Accident(f"ends in print(), and what it prints is dropped. {_ADVICE}", _without_print(code, last))
    return None


def _without_print(code: str, call: ast.Call) -> str | None:
    if len(call.args) != 1 or isinstance(call.args[0], ast.Starred):
        return None
    before, written, after = code.rpartition(ast.get_source_segment(code, call) or "\0")
    printed = ast.get_source_segment(code, call.args[0]) or ""
    return before + (f"({printed})" if "\n" in printed else printed) + after if written else None


def _is_print(node: ast.AST | None) -> bool:
    return isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == "print"


def _parse(code: str) -> list[ast.stmt] | None:
    try:
        return syntax_tree(code).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _main(body: list[ast.stmt]) -> _Function | None:
    """The `main` to call: one that the code defines and never calls, but for an `if __name__ == "__main__"`."""
    main = next((each for each in reversed(body) if isinstance(each, _Function) and each.name == "main"), None)
    if not main or isinstance(body[-1], ast.Expr):
        return None
    outside = _own_nodes(body[:-1] if _is_main_guard(body[-1]) else body)
    return None if any(isinstance(node, ast.Name) and node.id == "main" for node in outside) else main


def _is_main_guard(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.If) and ast.unparse(statement.test) == "__name__ == '__main__'"


def _arguments(parameters: ast.arguments, names: Sequence[str]) -> str:
    """By name. A lone variable also fills a lone parameter of another name, as a condition's `value` does."""
    if _takes_one(parameters, names):
        return names[0]
    wanted = [each.arg for each in (*parameters.args, *parameters.kwonlyargs)]
    return ", ".join(f"{name}={name}" for name in names if name in wanted or parameters.kwarg)


def _takes_one(parameters: ast.arguments, names: Sequence[str]) -> bool:
    return len(names) == len(parameters.args) == 1 and not (parameters.defaults or parameters.kwonlyargs)


def _lacking(parameters: ast.arguments, names: Sequence[str]) -> list[str]:
    required = parameters.args[: len(parameters.args) - len(parameters.defaults)]
    return [] if _takes_one(parameters, names) else [each.arg for each in required if each.arg not in names]


def _gives_nothing(function: _Function) -> bool:
    nodes = list(_own_nodes(function.body))
    gives = any(isinstance(each, ast.Return) and each.value and not _is_print(each.value) for each in nodes)
    return not (gives or _never_ends(function.body[-1]) or any(isinstance(each, ast.Yield) for each in nodes))


def _never_ends(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.While) and isinstance(statement.test, ast.Constant) and statement.test.value:
        return not any(isinstance(node, ast.Break) for node in ast.walk(statement))
    return isinstance(statement, ast.Raise)


def _own_nodes(body: Sequence[ast.AST]) -> Iterator[ast.AST]:
    """Every node but those inside a function."""
    unseen = list(body)
    while unseen:
        if not isinstance(node := unseen.pop(), _Function):
            yield node
            unseen += ast.iter_child_nodes(node)
