"""Telling whether a tool's code has changed, so that a fork calls it again and leaves its neighbours alone."""

import ast
import hashlib
from collections import defaultdict
from pathlib import Path

from ...plan.syntax import syntax_tree
from .loader import python_files

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


class ToolCode:
    """The files of `tools/`, each read once. Comments, docstrings and layout do not count."""

    def __init__(self, folder: Path) -> None:
        self._files = {".".join(path.relative_to(folder).with_suffix("").parts): path for path in python_files(folder)}
        self._statements: dict[str, dict[str, list[ast.stmt]]] = {}

    def digest(self, file: str, tool: str) -> str:
        """Of the tool's definition, and of all in the folder that it names, at any depth. A package counts whole."""
        module = Path(file).stem
        left, seen, found = [(module, tool if tool in self._by_name(module) else "*")], set(), set()
        while left:
            if (place := left.pop()) in seen:
                continue
            seen.add(place)
            module, name = place
            package = module.partition(".")[0] + "."
            left += [(each, "*") for each in self._files if each.startswith(package)]
            known = self._by_name(module)
            left += [(each.module or "", name) for each in known.get("*", ()) if isinstance(each, ast.ImportFrom)]
            for statement in (each for key in (known if name == "*" else [name]) for each in known.get(key, ())):
                found.add(ast.dump(statement))
                left += [each for node in ast.walk(statement) for each in _named_by(node, module)]
        return hashlib.sha256(ascii(sorted(found)).encode()).hexdigest()[:12]

    def _by_name(self, module: str) -> dict[str, list[ast.stmt]]:
        if module not in self._statements:
            self._statements[module] = known = defaultdict[str, list[ast.stmt]](list)
            try:
                tree = syntax_tree(self._files[module].read_bytes())
            except (KeyError, OSError, SyntaxError, ValueError):  # loading the file reports it
                return known
            for node in ast.walk(tree):
                if isinstance(node, _DEFINITIONS) and ast.get_docstring(node) is not None:
                    del node.body[0]
            for statement in tree.body:
                for name, part in _bindings(statement):
                    known[name].append(part)
        return self._statements[module]


def _bindings(statement: ast.stmt) -> list[tuple[str, ast.stmt]]:
    """The names that a top-level statement may set or change, each with its part of the statement."""
    if isinstance(statement, _DEFINITIONS):
        return [(statement.name, statement)]
    if isinstance(statement, ast.Import):
        return [(_bound(each), ast.Import([each])) for each in statement.names]
    if isinstance(statement, ast.ImportFrom):
        return [(_bound(each), ast.ImportFrom(statement.module, [each], 0)) for each in statement.names]
    nodes = [
        node
        for each in (statement.targets if isinstance(statement, ast.Assign) else [statement])
        for node in ast.walk(each)
    ]
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    names |= {node.name for node in nodes if isinstance(node, _DEFINITIONS)}
    names |= {_bound(node) for node in nodes if isinstance(node, ast.alias)}
    is_script = isinstance(statement, ast.If) and ast.unparse(statement.test) == "__name__ == '__main__'"
    return [] if is_script else [(name, statement) for name in names]


def _bound(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def _named_by(node: ast.AST, module: str) -> list[tuple[str, str]]:
    """Modules, each with one of its names or `*`."""
    if isinstance(node, ast.Name):
        return [(module, node.id)]
    if isinstance(node, ast.ImportFrom) and node.module:
        return [(node.module, each.name) for each in node.names]
    return [(each.name, "*") for each in node.names] if isinstance(node, ast.Import | ast.ImportFrom) else []
