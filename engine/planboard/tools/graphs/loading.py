"""Importing a user's module as its own project would, and finding the graphs in it."""

import ast
import builtins
import importlib
import importlib.util
import inspect
import sys
import sysconfig
import textwrap
import traceback
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import (
    AbstractAsyncContextManager,
    AbstractContextManager,
    AsyncExitStack,
    asynccontextmanager,
    contextmanager,
    suppress,
)
from functools import cache, wraps
from pathlib import Path
from types import ModuleType
from typing import Any, TypeAlias

from langchain_core.runnables import RunnableBinding, RunnableConfig
from langchain_core.runnables.graph import Graph
from langgraph.graph import StateGraph
from langgraph.pregel import Pregel

from ...plan.errors import InputError
from ...plan.problems import did_you_mean
from ...plan.syntax import syntax_tree
from ..custom.loader import as_sentence, last_line
from .places import NO_GRAPH, Place

AnyGraph: TypeAlias = Pregel[Any, Any, Any, Any]

_USUAL_NAMES = ("graph", "app", "agent", "workflow")
_MAKERS = ("compile", "create_agent", "create_react_agent", "create_deep_agent", "StateGraph")
_LIBRARIES = tuple({sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")})
_PLANBOARD = Path(__file__).parents[2]


class _Defined(BaseException):
    """A script has built its graph, and now begins to use it."""


@cache
def is_own(file: str) -> bool:
    """Whether it is the user's code, and not that of Python, a package or Planboard."""
    path = Path(file)
    is_library = file.startswith(_LIBRARIES) or "site-packages" in path.parts or path.is_relative_to(_PLANBOARD)
    return path.is_absolute() and not is_library


def shown_path(file: str, root: Path) -> str:
    return Path(file).relative_to(root).as_posix() if Path(file).is_relative_to(root) else Path(file).name


def describe(error: BaseException, root: Path) -> str:
    """The error in a sentence, with the last line of the user's code that it passed through."""
    where = last_line(error, lambda file: shown_path(str(file), root) if is_own(str(file)) else None)
    if isinstance(error, ModuleNotFoundError) and error.name and error.name.partition(".")[0] not in sys.modules:
        return (
            f"It imports {error.name}{where}, which is not installed beside Planboard. "
            f'Install the package with "{sys.executable} -m pip install", or install Planboard in the project\'s '
            "own environment."
        )
    return as_sentence(error, where)


def import_module(place: Place) -> ModuleType:
    sys.dont_write_bytecode = True  # a cached file misses two edits within a second
    folders = [each for folder in place.folders for each in (folder, folder / "src") if each.is_dir()]
    if not place.code.endswith(".py"):
        sys.path[:0] = map(str, [*folders, place.root])
        return importlib.import_module(place.code)
    file = Path(place.code)
    tree = syntax_tree(file.read_bytes(), place.code)
    top = _top_folder(file, tree, folders)
    # Inside a package, the file's neighbours come last: one of them may be named as a library is.
    sys.path[:] = map(str, [top, *folders, *sys.path, file.parent, place.root, place.root / "src", place.root.parent])
    parts = file.with_suffix("").relative_to(top).parts
    name = ".".join(parts[:-1] if parts[-1] == "__init__" else parts)
    package = name.rpartition(".")[0]
    if not package and name in sys.modules:
        name = f"{name}_of_{top.name}"
    with _until_used(place, tree):
        if package:
            importlib.import_module(package)
        if name not in sys.modules:  # its package may have imported it
            spec = importlib.util.spec_from_file_location(name, file)
            assert spec and spec.loader
            sys.modules[name] = importlib.util.module_from_spec(spec)
            with suppress(_Defined):
                spec.loader.exec_module(sys.modules[name])
    return sys.modules[name]


def _top_folder(file: Path, tree: ast.Module, folders: list[Path]) -> Path:
    """The folder that the module's full name starts in."""
    ups = max((node.level for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)), default=0)
    top = file.parent
    while top != top.parent and (ups > 0 or ((top / "__init__.py").exists() and top not in folders)):
        top, ups = top.parent, ups - 1
    return top


@contextmanager
def _until_used(place: Place, tree: ast.Module) -> Iterator[None]:
    """Many files end by trying their graph, drawing it online or asking for input. That part is left out.

    Otherwise each reload would call models, and write to the user's checkpointer.
    """
    defining = [each.end_lineno or 0 for each in tree.body if _defines_a_graph(each, place.name)]

    def guarded(use: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(use)
        def first(*args: Any, **kwargs: Any) -> Any:
            stack = traceback.walk_stack(sys._getframe())
            lines = [at for frame, at in stack if (frame.f_code.co_filename, frame.f_code.co_name) == module]
            if lines and defining and lines[-1] > max(defining):
                raise _Defined
            return use(*args, **kwargs)

        return first

    module = place.code, "<module>"
    uses = [(Pregel, "stream"), (Pregel, "astream"), (Graph, "draw_mermaid_png"), (builtins, "input")]
    originals = [(holder, name, getattr(holder, name)) for holder, name in uses]
    for holder, name, use in originals:
        setattr(holder, name, guarded(use))
    try:
        yield
    finally:
        for holder, name, use in originals:
            setattr(holder, name, use)


def _defines_a_graph(statement: ast.stmt, name: str) -> bool:
    if isinstance(statement, ast.If) and "__name__" in ast.unparse(statement.test):
        return False
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef) and statement.name == name:
        return True
    return any(
        _is_maker(node) or (isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and node.id == name)
        for node in ast.walk(statement)
    )


def _is_maker(node: ast.AST) -> bool:
    return (
        isinstance(node, ast.Call) and (called := ast.unparse(node.func)) != "re.compile" and called.endswith(_MAKERS)
    )


def graph_names(module: ModuleType) -> list[str]:
    """Its compiled graphs that are no part of another, else its builders, else its factories: the likeliest first."""
    values = {name: _unbound(value) for name, value in vars(module).items() if not name.startswith("__")}
    compiled = {name: value for name, value in values.items() if isinstance(value, Pregel)}
    builders = {name: value for name, value in values.items() if isinstance(value, StateGraph)}
    inner = {id(each) for graph in compiled.values() for _, each in graph.get_subgraphs()}
    inner |= {id(node.runnable) for builder in builders.values() for node in builder.nodes.values()}
    found: dict[str, object] = {name: value for name, value in compiled.items() if id(value) not in inner}
    used = {id(getattr(each, "builder", None)) for each in compiled.values()}
    found = found or {name: value for name, value in builders.items() if id(value) not in used}
    found = found or {name: value for name, value in values.items() if _is_factory(value, module)}
    last_first = [*found][::-1]
    ranked = sorted(last_first, key=lambda name: (*_USUAL_NAMES, name).index(name))
    return [name for at, name in enumerate(ranked) if all(found[name] is not found[each] for each in ranked[:at])]


def _is_factory(value: object, module: ModuleType) -> bool:
    """Judged by its text, since calling some other function could do anything."""
    if not inspect.isfunction(value) or value.__module__ != module.__name__:
        return False
    nodes = list(ast.walk(syntax_tree(textwrap.dedent(inspect.getsource(value)))))
    gives = any(isinstance(node, ast.Return | ast.Yield) and node.value for node in nodes)
    runs = any(isinstance(node, ast.Attribute) and node.attr.endswith(("invoke", "stream")) for node in _own(nodes[1]))
    return gives and not runs and any(map(_is_maker, nodes)) and set(_needs(value)) <= {"config"}


def _own(function: ast.AST) -> Iterator[ast.AST]:
    """The parts of a function, without those of the functions inside it."""
    for node in ast.iter_child_nodes(function):
        if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
            yield node
            yield from _own(node)


def _needs(factory: Callable[..., Any]) -> list[str]:
    parameters = inspect.signature(factory).parameters.values()
    return [each.name for each in parameters if each.default is each.empty and "VAR" not in each.kind.name]


def _unbound(value: object) -> object:
    is_bound = isinstance(value, RunnableBinding) and isinstance(value.bound, Pregel)
    return value.bound.with_config(value.config) if is_bound else value  # type: ignore[attr-defined]


def find_graph(module: ModuleType, place: Place) -> object:
    """A graph, a builder or a factory. Raises InputError."""
    file = shown_path(place.code, place.root)
    if place.name and hasattr(module, place.name):
        return getattr(module, place.name)
    names = graph_names(module)
    if place.name:
        listed = did_you_mean(place.name, names) or (f" It has {', '.join(names)}." if names else "")
        raise InputError(f'{file} has no "{place.name}".{listed}')
    if not names:
        raise InputError(NO_GRAPH.format(file))
    if len(names) > 1:
        raise InputError(f"{file} has several graphs. Name one after a colon: {', '.join(names)}.")
    return getattr(module, names[0])


@asynccontextmanager
async def opened(value: Any, name: str, config: RunnableConfig) -> AsyncIterator[AnyGraph]:
    """The compiled graph. A factory is called each time, as LangGraph's server calls it for each run."""
    async with AsyncExitStack() as stack:
        value = _unbound(value)
        if callable(value) and not isinstance(value, Pregel | StateGraph):
            if len(needs := _needs(value)) > 1 or not all("conf" in each or each == "cfg" for each in needs):
                raise InputError(f"{name} needs {', '.join(needs)}. A factory can be given only a config.")
            takes_config = "config" in inspect.signature(value).parameters
            value = value(config) if needs else value(config=config) if takes_config else value()
            value = await value if inspect.isawaitable(value) else value
            if isinstance(value, AbstractAsyncContextManager):
                value = await stack.enter_async_context(value)
            elif isinstance(value, AbstractContextManager):
                value = stack.enter_context(value)
        value = value.compile() if isinstance(value, StateGraph) else _unbound(value)
        if not isinstance(value, Pregel):
            raise InputError(f"{name} gives a value of the type {type(value).__name__}, which is no LangGraph graph.")
        yield value
