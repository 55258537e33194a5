"""What a tool file's text says without being run. Half-typed code must never run."""

import ast
import importlib.util
import keyword
import re
import sys
import unicodedata
import warnings
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from ...plan.errors import InputError
from ...plan.signature import Parameter, ToolSpec
from ...plan.syntax import syntax_tree
from ...plan.values import Json, quote
from ...store.plan_names import safe_name
from ...tools.function import read_docstring

_TYPES = {"str": "string", "int": "integer", "float": "number", "bool": "boolean", "list": "array", "dict": "object"}
_DEFINED = re.compile(r"^(?:async +)?def +(?!_)(\w+)", re.MULTILINE)
_PLACE = re.compile(r" \(tools/(.+?), line (\d+)\)\.\Z")
_LONGEST_NAME = 60
_SAMPLE = '''def {name}(text: str) -> str:
    """Say here what the tool does. The inspector and the planner read this.

    Args:
        text: What it works on.
    """
    return text
'''
_UNWRITTEN = '''def {name}({parameters}):
    """Say here what the tool does. The inspector and the planner read this."""
    raise NotImplementedError("This tool is not written yet")
'''


@dataclass(frozen=True)
class CodeProblem:
    message: str
    line: int | None = None
    severity: Literal["error", "warning"] = "error"


def placed(message: str, file: str) -> CodeProblem:
    """A failure as the loader words it, at its line if that is in this file."""
    place = _PLACE.search(message)
    if place and place[1] == file:
        return CodeProblem(message[: place.start()] + ".", int(place[2]))
    return CodeProblem(message)


def parse(text: str) -> ast.Module | CodeProblem:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = syntax_tree(text)
            compile(tree, "tool", "exec", dont_inherit=True)  # which finds a `return` outside a function
    except SyntaxError as error:
        return CodeProblem(f"{type(error).__name__}: {error.msg.rstrip('.')}.", error.lineno)
    except (ValueError, RecursionError, MemoryError) as error:
        return CodeProblem(f"Python cannot read this text: {error}.")
    return tree


def defined_names(text: str) -> list[str]:
    """The public functions, also of a text with a syntax error."""
    return list(dict.fromkeys(_DEFINED.findall(text)))


def imports(node: ast.AST) -> Iterator[tuple[str, int]]:
    """Each top-level module that must be there, with its line. One under `try` or `if` may be meant to be missing."""
    if isinstance(node, ast.Import):
        yield from ((each.name.partition(".")[0], node.lineno) for each in node.names)
    elif isinstance(node, ast.ImportFrom):
        names = [node.module] if node.module else [each.name for each in node.names]
        yield from ((name.partition(".")[0], node.lineno) for name in names)
    elif not isinstance(node, ast.Try | ast.If | ast.expr):
        for child in ast.iter_child_nodes(node):
            yield from imports(child)


def missing_modules(tree: ast.Module, beside: Collection[str]) -> list[CodeProblem]:
    """`beside` has the modules in tools/."""
    return [
        CodeProblem(f"There is no module {quote(name)}. Install it where Planboard runs, or mend the name.", line)
        for name, line in imports(tree)
        if name not in beside and not _is_installed(name)
    ]


def signatures(tree: ast.Module) -> list[ToolSpec]:
    """The public functions as they are written, which is enough for a form."""
    functions = (each for each in tree.body if isinstance(each, ast.FunctionDef | ast.AsyncFunctionDef))
    return list({each.name: _signature(each) for each in functions if not each.name.startswith("_")}.values())


def _signature(function: ast.FunctionDef | ast.AsyncFunctionDef) -> ToolSpec:
    summary, described = read_docstring(ast.get_docstring(function) or "")
    given = function.args
    positional = [*given.posonlyargs, *given.args]
    defaults = [*[None] * (len(positional) - len(given.defaults)), *given.defaults, *given.kw_defaults]
    parameters = tuple(
        Parameter(each.arg, default is None, _literal(default), described.get(each.arg, ""), _schema(each.annotation))
        for each, default in zip([*positional, *given.kwonlyargs], defaults, strict=True)
        if each.arg != "idempotency_key"
    )
    return ToolSpec(function.name, summary, parameters, takes_others=bool(given.kwarg), origin="workspace")


def _literal(node: ast.expr | None) -> Json:
    with suppress(ValueError, TypeError):
        if node and isinstance(value := ast.literal_eval(node), str | int | float):
            return value
    return None


def _schema(annotation: ast.expr | None) -> dict[str, Json]:
    if isinstance(annotation, ast.Subscript) and ast.unparse(annotation.value).endswith("Literal"):
        options = annotation.slice.elts if isinstance(annotation.slice, ast.Tuple) else [annotation.slice]
        return {"enum": [value for value in map(_literal, options) if value is not None]}
    written = ast.unparse(annotation).removesuffix(" | None").partition("[")[0] if annotation else ""
    return {"type": _TYPES[written]} if written in _TYPES else {}


def template(name: str, parameters: list[str] | None) -> str:
    """With `parameters`, a step calls the tool already, and must not get a made-up output."""
    if parameters is None:
        return _SAMPLE.format(name=name)
    return _UNWRITTEN.format(name=name, parameters=", ".join(filter(is_name, parameters)))


def is_name(name: str) -> bool:
    """Python reads a name in full-width letters as the plain one."""
    is_plain = unicodedata.is_normalized("NFKC", name) and len(name) <= _LONGEST_NAME
    return name.isidentifier() and is_plain and not keyword.iskeyword(name)


def is_free_module(name: str) -> bool:
    """Whether other files, and libraries, would get this very file by importing that name."""
    is_special = name.startswith("__") or name.lower() in ("sitecustomize", "usercustomize")
    is_taken = name.lower() in sys.stdlib_module_names or _is_installed(name) or _is_installed(name.lower())
    return safe_name(name) == name and not (is_special or is_taken)


def file_name(wanted: str) -> str:
    """The name for a new file. Raises InputError."""
    stem = wanted.strip().removesuffix(".py")
    if not is_name(stem):
        raise InputError(f"{quote(wanted)} cannot be a file's name. Use letters, digits and _, as in order_desk.py.")
    if not is_free_module(stem):
        raise InputError(
            f"{quote(stem)} is the name of a module of Python or a library, or is reserved. Try {stem}_tools.py."
        )
    return f"{stem}.py"


def _is_installed(module: str) -> bool:
    """Finding a top-level module runs none of it."""
    return module in sys.modules or importlib.util.find_spec(module) is not None
