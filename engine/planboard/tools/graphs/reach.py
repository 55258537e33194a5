"""The user's code that a node or a router depends on, so that a fork notices a change in a helper or a prompt.

Names at the top of a module are followed through its source, since their values may change as the graph runs.
"""

import ast
import inspect
import symtable
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from types import FunctionType
from typing import NamedTuple

from ...plan.syntax import syntax_tree
from .loading import is_own

_PARTS = (
    *("__wrapped__", "func", "afunc", "coroutine", "bound", "first", "middle", "last", "steps__", "_tools_by_name"),
    *("messages", "prompt", "template", "content", "model", "model_name", "temperature"),
)
"""Where a library's object holds the user's functions, prompts and choice of model."""
_DEEPEST = 12


class _Fragment(NamedTuple):
    """A statement or a function, with the names of its module that it reads and sets."""

    tree: ast.AST
    text: str
    reads: set[str]
    sets: set[str]


def code_reached(start: object) -> list[str]:
    """The same in every process until that code changes. Comments and layout do not count."""
    reach = _Reach()
    reach.value(start, _DEEPEST)
    return reach.found


class _Reach:
    def __init__(self) -> None:
        self.found: list[str] = []
        self._values: dict[int, object] = {}
        self._names: set[tuple[Path, str]] = set()

    def value(self, value: object, depth: int) -> None:
        if value is None or isinstance(value, str | int | float):
            self.found.append(repr(value))
        elif depth and id(value) not in self._values:
            self._values[id(value)] = value
            for part in self._parts(value):
                self.value(part, depth - 1)

    def _parts(self, value: object) -> Iterator[object]:
        if isinstance(value, list | tuple):
            yield from value
        elif isinstance(value, dict):
            # A factory's `config` names the run.
            yield from () if "configurable" in value else list(value.values())
        elif isinstance(value, partial):
            yield from (value.func, *value.args, *value.keywords.values())
        elif inspect.ismethod(value):
            yield from (value.__func__, value.__self__)
        elif isinstance(value, FunctionType):
            if is_own(file := value.__code__.co_filename):
                for tree in _read(Path(file))[1].get(value.__code__.co_firstlineno, ()):
                    self._fragment(Path(file), _fragment_of(tree))
                yield from value.__defaults__ or ()
            for cell in value.__closure__ or ():
                with suppress(ValueError):  # the variable was never set
                    yield cell.cell_contents
        else:
            kind = value if isinstance(value, type) else type(value)
            module = getattr(sys.modules.get(kind.__module__), "__file__", None) or ""
            held = {} if kind is value else getattr(value, "__dict__", {})
            if is_own(module):
                self._name(Path(module), kind.__qualname__.partition(".")[0], set())
            yield from list(held.values()) if is_own(module) else (held[name] for name in _PARTS if name in held)

    def _fragment(self, file: Path, fragment: _Fragment) -> None:
        self.found.append(fragment.text)
        inside = list(ast.walk(fragment.tree))
        attributes = {each.attr for each in inside if isinstance(each, ast.Attribute)}
        for name in sorted(fragment.reads):
            self._name(file, name, attributes)
        for each in inside:
            if isinstance(each, ast.Import | ast.ImportFrom):
                for alias in each.names:
                    self._import(file, each, alias.name, attributes)

    def _name(self, file: Path, name: str, attributes: set[str]) -> None:
        is_new = (file, name) not in self._names
        self._names.add((file, name))
        for each in _read(file)[0]:
            if isinstance(each.tree, ast.Import | ast.ImportFrom):
                for alias in each.tree.names:
                    if alias.name == "*" or name == (alias.asname or alias.name.partition(".")[0]):
                        wanted = name if alias.name == "*" else alias.name
                        self._import(file, each.tree, wanted, attributes)
            elif is_new and name in each.sets:
                self._fragment(file, each)

    def _import(self, file: Path, statement: ast.Import | ast.ImportFrom, name: str, attributes: set[str]) -> None:
        """`attributes` are those that may be read from it, if it is a module."""
        level, parts = 0, name.split(".")
        if isinstance(statement, ast.ImportFrom):
            level, parts = statement.level, [*filter(None, (statement.module or "").split(".")), name]
        folders = file.parents[level - 1 : level] if level else _own_folders(*sys.path)
        for path, names in ((parts, sorted(attributes)), (parts[:-1], [name])):
            for module in (each for folder in folders for each in _modules(folder, path)):
                for each in names:
                    if (module, each) not in self._names:
                        self._name(module, each, attributes)


@cache
def _own_folders(*folders: str) -> tuple[Path, ...]:
    return tuple(dict.fromkeys(Path(each) for each in folders if is_own(each)))


def _modules(folder: Path, parts: list[str]) -> list[Path]:
    path = folder.joinpath(*parts)
    return [each for each in (Path(f"{path}.py"), path / "__init__.py") if each.is_file()]


@cache
def _read(file: Path) -> tuple[list[_Fragment], dict[int, list[ast.AST]]]:
    """A module's statements, and its functions by their first lines. A change of the file ends this process."""
    try:
        module = syntax_tree(file.read_bytes())
    except (OSError, SyntaxError, ValueError):
        return [], {}
    functions: dict[int, list[ast.AST]] = {}
    for each in ast.walk(module):
        if isinstance(each, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
            first = min(part.lineno for part in (each, *getattr(each, "decorator_list", ())))
            functions.setdefault(first, []).append(each)
    imported = (each for each in module.body if not (isinstance(each, ast.If) and "__main__" in ast.unparse(each.test)))
    return [_fragment_of(each) for each in imported], functions


def _fragment_of(tree: ast.AST) -> _Fragment:
    text = ast.unparse(tree)
    try:
        top = symtable.symtable(text, "", "exec")
    except SyntaxError:  # `nonlocal`, in a function that is taken out of its own
        return _Fragment(tree, text, {each.id for each in ast.walk(tree) if isinstance(each, ast.Name)}, set())
    tables = [top]
    for table in tables:
        tables += table.get_children()
    reads = {
        each.get_name() for table in tables for each in table.get_symbols() if each.is_global() and each.is_referenced()
    }
    sets = {each.get_name() for each in top.get_symbols() if each.is_assigned() or each.is_imported()}
    if isinstance(tree, ast.Expr | ast.Assign | ast.AugAssign):  # as `RATES["eu"] = 2` or `TOOLS.append(search)`
        sets.add(text.split(".")[0].split("[")[0])
    return _Fragment(tree, text, reads, sets)
