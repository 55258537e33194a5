"""Finding the source files that an export needs, and the packages that they need, from their imports."""

import ast
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path

from ...plan.syntax import syntax_tree

ENGINE = Path(__file__).parents[2]
_NODES = Path(__file__).parent / "nodes"


@dataclass(frozen=True)
class Imports:
    files: frozenset[Path]
    """Other files of the same tree."""
    modules: frozenset[str]
    """Outside modules."""


def read_imports(path: Path, plain_from: Path | None = None) -> Imports:
    """`plain_from` is a folder whose files may be imported by plain name."""
    tree = syntax_tree(path.read_bytes())
    files, modules = set[Path](), set[str]()
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and re.fullmatch(r"\w+\.py", str(node.value)):
            files.update(filter(Path.is_file, [path.with_name(str(node.value))]))  # a script that it starts
        for level, dotted in _imported(node):
            base = path.parents[level - 1] if level else plain_from
            if found := list(_files_of(base, dotted)) if base else []:
                files.update(found)
            elif not level and (module := dotted.partition(".")[0]) not in sys.stdlib_module_names:
                modules.add(module)
    return Imports(frozenset(files), frozenset(modules))


def _imported(node: ast.AST) -> Iterator[tuple[int, str]]:
    if isinstance(node, ast.Import):
        yield from ((0, alias.name) for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        yield from ((node.level, ".".join(filter(None, [node.module, alias.name]))) for alias in node.names)


def _files_of(base: Path, dotted: str) -> Iterator[Path]:
    """The modules and packages along a name, whose last part may be something inside a module."""
    for part in dotted.split("."):
        base /= part
        yield from filter(Path.is_file, [base / "__init__.py", base.with_name(f"{part}.py")])


_engine_imports = cache(read_imports)


def closure(roots: Iterable[Path], plain_from: Path | None = None) -> dict[Path, Imports]:
    found: dict[Path, Imports] = {}
    unread = list(roots)
    while unread:
        if (path := unread.pop()) not in found:
            found[path] = read_imports(path, plain_from) if plain_from else _engine_imports(path)
            unread += found[path].files
    return found


def engine_source(package: str, sources: Iterable[str], *, has_schemas: bool) -> tuple[dict[str, str], set[str]]:
    """The text of each file that generated sources lead to, by its path in `package`, and the outside modules."""
    names = [name for source in sources for node in ast.walk(syntax_tree(source)) for _, name in _imported(node)]
    own = [name.partition(".")[2] for name in names if name.startswith(f"{package}.")]
    shipped = closure(path for name in own for base in (ENGINE, _NODES.parent) for path in _files_of(base, name))
    # The validator is imported only once there is a schema.
    needs = (each.modules for path, each in shipped.items() if has_schemas or path.name != "json_schema.py")
    modules = {"langgraph", "typing_extensions"}.union(*needs)
    files = {
        "__init__.py": '"""The source of the tools that graph.py calls, and of what makes nodes of its steps."""\n'
    }
    for path in shipped:
        if path.parent == _NODES:  # it moves up two levels
            files[f"nodes/{path.name}"] = re.sub(r"(?m)^from \.{4}", "from ..", path.read_text(encoding="utf-8"))
            continue
        packages = [folder / "__init__.py" for folder in path.parents if ENGINE in folder.parents]
        files |= {each.relative_to(ENGINE).as_posix(): each.read_text(encoding="utf-8") for each in [*packages, path]}
    return dict(sorted(files.items())), modules


def requirements(modules: Iterable[str]) -> str:
    """Each package from the version that is installed here up to its next breaking one."""
    lines = set()
    for module in modules:
        if not (holders := _distributions(module)):
            lines.add(f"# {module} is imported by a tool, but was not installed where this was written.")
            continue
        name = min(holders, key=len)
        version = metadata.version(name).partition("+")[0]
        major, minor = [*map(int, re.findall(r"\d+", version)), 0, 0][:2]
        bound = "" if major > 1000 else f",<{major + 1}" if major else f",<0.{minor + 1}"
        lines.add(f"{name.lower().replace('_', '-')}>={version}{bound}")
    return "".join(f"{line}\n" for line in sorted(lines))


def _distributions(module: str) -> list[str]:
    # One of the module's own name comes first: pydantic-monty holds no code, but brings the sandbox's program.
    with suppress(metadata.PackageNotFoundError):
        return [metadata.distribution(module).name]
    return metadata.packages_distributions().get(module, [])
