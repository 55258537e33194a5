"""The tools in a workspace's `tools/*.py`, loaded again whenever a file changes."""

import importlib
import importlib.util
import inspect
import shutil
import sys
import threading
import traceback
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any
from uuid import uuid4

from ...plan.errors import PlanboardError, StepError
from ...plan.values import Json
from ..context import CallContext
from ..function import Function, Tool
from ..threads import SideLoop, on_thread, start_thread
from .langchain import is_langchain_tool, langchain_tool
from .printing import prints_to_stderr

LOAD_SECONDS = 30

_folders: set[str] = set()


@dataclass
class Loaded:
    tools: list[Tool] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


class ToolFiles:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock = threading.Lock()
        self._stamp: object = None
        self._loads: dict[str, Future[list[Tool]]] = {}

    def load(self, variables: dict[str, str]) -> Loaded:
        """Files may read `variables` as they load, so a change in those loads them again too."""
        with self._lock:
            paths = sorted(path for path in self._folder.glob("[!.]*.py") if path.is_file())
            stamp = [(path.name, (stat := path.stat()).st_mtime_ns, stat.st_size) for path in paths], variables
            if stamp != self._stamp:
                self._stamp, self._loads = stamp, {}
                package = _fresh_package(self._folder) if paths else ""
                for path in (path for path in paths if not path.name.startswith("_")):
                    self._loads[path.name] = start_thread(partial(_tools_in, path, package))
                    wait([self._loads[path.name]], LOAD_SECONDS)
            return self._collect()

    def _collect(self) -> Loaded:
        loaded = Loaded()
        defined_in: dict[str, str] = {}
        for file, load in self._loads.items():
            if not load.done():
                loaded.faults.append(f"tools/{file} is still loading after {LOAD_SECONDS} s.")
            elif error := load.exception():
                loaded.faults.append(f"tools/{file} cannot be loaded: {describe(error, self._folder)}")
            else:
                for tool in load.result():
                    if first := defined_in.get(name := tool.spec.name.casefold()):
                        loaded.faults.append(
                            f"{tool.spec.name} in tools/{file} is not used: tools/{first} has that name."
                        )
                    else:
                        defined_in[name] = file
                        loaded.tools.append(tool)
        return loaded


def describe(error: BaseException, folder: Path) -> str:
    """The error in a sentence, with the last line of the workspace's code that it passed through."""
    if isinstance(error, PlanboardError):
        return str(error)
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    message = str(error)
    if isinstance(error, SyntaxError):
        message = error.msg
        places.append((error.filename or "", error.lineno))
    own = [f" (tools/{Path(file).name}, line {line})" for file, line in places if Path(file).parent == folder]
    said = " ".join(message.split()).rstrip(".")
    return f"{type(error).__name__}{': ' if said else ''}{said}{own[-1] if own else ''}."


def _fresh_package(folder: Path) -> str:
    """Lets the files import each other, by plain or relative name, and never in an earlier version."""
    _folders.add(str(folder))
    for name, module in list(sys.modules.items()):
        file = vars(module).get("__file__") if type(module) is ModuleType and "." not in name else None
        if file and str(Path(file).parent) in _folders:
            del sys.modules[name]
    # Last on the path, so that a file named json.py hides nothing.
    sys.path[:] = [*(each for each in sys.path if each not in _folders), str(folder)]
    shutil.rmtree(folder / "__pycache__", ignore_errors=True)  # it misses two edits within a second
    importlib.invalidate_caches()
    # Not a counter: each export has its own copy of this module, and they share `sys.modules`.
    package = ModuleType(f"planboard_workspace_{uuid4().hex}")
    package.__path__ = [str(folder)]
    sys.modules[package.__name__] = package
    return package.__name__


def _tools_in(path: Path, package: str) -> list[Tool]:
    name = f"{package}.{path.stem.replace('.', '_')}"
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec and spec.loader
        sys.modules[name] = importlib.util.module_from_spec(spec)
        with prints_to_stderr():
            spec.loader.exec_module(sys.modules[name])
    side_loop = SideLoop()
    tools = []
    for public, value in list(vars(sys.modules[name]).items()):
        if public.startswith("_"):
            continue
        if is_langchain_tool(value):
            tools.append(_explained(langchain_tool(value, side_loop), path.parent))
        elif inspect.isroutine(value) and getattr(value, "__module__", None) == name:
            tools.append(_explained(_function_tool(public, value, side_loop), path.parent))
    return tools


def _function_tool(name: str, value: Any, side_loop: SideLoop) -> Tool:
    function = Function(name, value, "workspace")

    async def run(args: dict[str, Json], context: CallContext) -> object:
        call = function.bind(args, dict.fromkeys(function.hidden, context.idempotency_key))

        def begin() -> Any:
            with prints_to_stderr():
                result = call()
                return list(result) if inspect.isgenerator(result) else result

        async def finish() -> Any:
            with prints_to_stderr():
                return await result

        result = await on_thread(begin, context.threads)
        return await side_loop.run(finish, context.threads) if inspect.isawaitable(result) else result

    return Tool(function.spec, run)


def _explained(tool: Tool, folder: Path) -> Tool:
    async def run(args: dict[str, Json], context: CallContext) -> object:
        try:
            return await tool.run(args, context)
        except PlanboardError:
            raise
        except Exception as error:
            raise StepError(f"{tool.spec.name} raised {describe(error, folder)}") from error

    return Tool(tool.spec, run)
