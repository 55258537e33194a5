"""Importing a workspace's `tools/*.py`, in whichever process is to run them."""

import importlib
import importlib.util
import inspect
import os
import shutil
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any
from uuid import uuid4

from ...plan.errors import PlanboardError
from ...plan.signature import ToolSpec
from ...plan.values import Json
from ..function import Function, Loaded, Tool
from .langchain import invoke, is_langchain_tool, langchain_spec

LOAD_SECONDS = 30

_folders: set[str] = set()


@dataclass(frozen=True)
class OwnTool:
    spec: ToolSpec
    value: Any
    """The function or LangChain tool."""
    begin: Callable[[dict[str, Json], str], Any]
    """Takes the arguments and the idempotency key. It may block, and gives the output or an awaitable of it."""


def survey(folder: Path) -> tuple[list[str], object]:
    """The names of the files that may hold tools, and a stamp that changes with any file."""
    paths = python_files(folder)
    # A copy can keep the time of modification, but not that of the last change.
    stamp = [(str(path), (stat := path.stat()).st_mtime_ns, stat.st_ctime_ns, stat.st_size) for path in paths]
    return [path.name for path in paths if path.parent == folder and not path.name.startswith("_")], stamp


def python_files(folder: Path) -> list[Path]:
    return sorted(path for each in _packages(folder) for path in each.glob("[!.]*.py") if path.is_file())


def _packages(folder: Path) -> Iterator[Path]:
    """The folder, and those below it that its files can import."""
    for parent, names, _ in os.walk(folder):
        names[:] = [name for name in names if name.isidentifier() and name not in ("__pycache__", "node_modules")]
        yield Path(parent)


def collect(files: Iterable[tuple[str, list[Tool] | str | None]]) -> Loaded:
    """Each file comes with its tools, with why it cannot be loaded, or with None while it is still loading."""
    loaded = Loaded()
    for file, found in files:
        if found is None:
            loaded.faults.append(f"tools/{file} is still loading after {LOAD_SECONDS} s.")
        elif isinstance(found, str):
            loaded.faults.append(f"tools/{file} cannot be loaded: {found}")
        else:
            for tool in found:
                if first := loaded.files.get(name := tool.spec.name.casefold()):
                    loaded.faults.append(f"{tool.spec.name} in tools/{file} is not used: tools/{first} has that name.")
                else:
                    loaded.files[name] = file
                    loaded.tools.append(tool)
    return loaded


def explain(tool: str, error: Exception, folder: Path) -> str:
    """Why a call failed."""
    return str(error) if isinstance(error, PlanboardError) else f"{tool} raised {describe(error, folder)}"


def describe(error: BaseException, folder: Path) -> str:
    """The error in a sentence, with the last line of the workspace's code that it passed through."""
    return as_sentence(error, last_line(error, lambda file: f"tools/{file.name}" if file.parent == folder else None))


def as_sentence(error: BaseException, where: str) -> str:
    if isinstance(error, PlanboardError):
        return str(error)
    said = " ".join((error.msg if isinstance(error, SyntaxError) else str(error)).split()).rstrip(".")
    return f"{type(error).__name__}{': ' if said else ''}{said}{where}."


def last_line(error: BaseException, shown: Callable[[Path], str | None]) -> str:
    """In brackets, or empty. `shown` names each of the user's files, and gives None for any other."""
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno))
    return next((f" ({name}, line {line})" for file, line in reversed(places) if (name := shown(Path(file)))), "")


def fresh_package(folder: Path) -> str:
    """Lets the files import each other, by plain or relative name, and never in an earlier version."""
    _folders.add(str(folder))
    for name, module in list(sys.modules.items()):
        file = vars(module).get("__file__") if type(module) is ModuleType and "." not in name else None
        if file and str(Path(file).parent) in _folders:
            del sys.modules[name]
    # Last on the path, so that a file named json.py hides nothing.
    sys.path[:] = [*(each for each in sys.path if each not in _folders), str(folder)]
    for each in _packages(folder):
        shutil.rmtree(each / "__pycache__", ignore_errors=True)  # it misses two edits within a second
    importlib.invalidate_caches()
    # Not a counter: each export has its own copy of this module, and they share `sys.modules`.
    package = ModuleType(f"planboard_workspace_{uuid4().hex}")
    package.__path__ = [str(folder)]
    sys.modules[package.__name__] = package
    return package.__name__


def tools_in(path: Path, package: str) -> list[OwnTool]:
    name = f"{package}.{path.stem.replace('.', '_')}"
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec and spec.loader
        sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])
    tools = []
    for public, value in list(vars(sys.modules[name]).items()):
        if public.startswith("_"):
            continue
        if is_langchain_tool(value):
            tools.append(_langchain_tool(value))
        elif inspect.isroutine(value) and getattr(value, "__module__", None) == name:
            tools.append(_function_tool(public, value))
    return tools


def _langchain_tool(value: Any) -> OwnTool:
    spec = langchain_spec(value)
    return OwnTool(spec, value, lambda args, _: invoke(value, spec, args))


def _function_tool(name: str, value: Any) -> OwnTool:
    function = Function(name, value, "workspace")

    def begin(args: dict[str, Json], idempotency_key: str) -> Any:
        result = function.bind(args, dict.fromkeys(function.hidden, idempotency_key))()
        return list(result) if inspect.isgenerator(result) else result

    return OwnTool(function.spec, value, begin)
