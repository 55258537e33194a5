"""The graphs that planboard.toml lists. Each is loaded when it is first asked for, and again when its code changes."""

import os
import sys
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ...plan.errors import InputError, StepError
from ...plan.signature import ToolSpec
from ...plan.values import Json
from ...store.settings import Settings
from ...store.workspace import Workspace
from ..context import CallContext
from ..custom.loader import LOAD_SECONDS
from ..function import Tool
from ..host import LOADING
from ..host.pool import LONGEST_LOAD_SECONDS, Pool
from ..host.process import Process
from ..services.tracing import tracing_variables
from .places import NO_GRAPH, Project, project_of


@dataclass
class _Loaded:
    given: object
    """The project and the variables that it was loaded with."""
    pool: Pool | None = None
    fault: str = ""
    watched: tuple[Path, ...] = ()
    stamp: dict[str, tuple[int, int, int]] | None = None
    """None if a file changed during the load."""


class HostedGraphs:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._lock = threading.Lock()
        self._loading: dict[str, threading.Lock] = {}
        self._loaded: dict[str, _Loaded] = {}

    def tools(self, settings: Settings) -> list[Tool]:
        """This loads nothing. A graph that is not loaded as it now is has no steps, and takes anything."""
        for name in self._loaded.keys() - settings.tables.graphs.keys():
            self._retire(name)
        return [
            Tool(self._spec(settings, name, self._fresh(settings, name)), only_as_a_step)
            for name in settings.tables.graphs
        ]

    def load(self, settings: Settings, name: str) -> ToolSpec:
        """The graph as its code now is."""
        return self._spec(settings, name, self._current(settings, name))

    def pool(self, settings: Settings, name: str) -> Pool:
        """Raises StepError."""
        if name not in settings.tables.graphs:
            raise StepError(f"planboard.toml no longer lists the graph {name}.")
        loaded = self._current(settings, name)
        if (fault := self._spec(settings, name, loaded).fault) or not loaded.pool:
            raise StepError(fault)
        return loaded.pool

    def names_in(self, settings: Settings, entry: str) -> list[str]:
        """The graphs that a file defines, the likeliest first. Raises InputError."""
        project = project_of(self._workspace.root, entry)
        process = Process(self._workspace.tools, _environment(settings, project), project.place)
        try:
            names, fault = process.ask("names").answer.result(LONGEST_LOAD_SECONDS)
        except TimeoutError:
            names, fault = None, f"It was still loading after {LONGEST_LOAD_SECONDS} s."
        finally:
            process.close()
        if fault:
            raise InputError(f"{Path(project.place.code).name} cannot be loaded. {fault}")
        if not names:
            raise InputError(NO_GRAPH.format(Path(project.place.code).name))
        return list(names)

    def close(self) -> None:
        for name in list(self._loaded):
            self._retire(name)

    def _current(self, settings: Settings, name: str) -> _Loaded:
        with self._lock:
            loading = self._loading.setdefault(name, threading.Lock())
        with loading:
            if (loaded := self._fresh(settings, name)) is None:
                self._retire(name)
                loaded = self._loaded[name] = self._load(settings, name)
            return loaded

    def _fresh(self, settings: Settings, name: str) -> _Loaded | None:
        loaded = self._loaded.get(name)
        is_fresh = loaded and loaded.given == self._given(settings, name) and loaded.stamp == _stamp(loaded.watched)
        return loaded if is_fresh else None

    def _given(self, settings: Settings, name: str) -> tuple[Project | str, object]:
        """The project, or why there is none, and all else that its process starts with."""
        if os.environ.get(LOADING):  # it would start processes without end
            return "It is asked for while the workspace's own code loads.", None
        try:
            project = project_of(self._workspace.root, settings.tables.graphs[name])
        except InputError as error:
            return str(error), None
        return project, (settings.saved, settings.tables.tracing)

    def _load(self, settings: Settings, name: str) -> _Loaded:
        given, began = self._given(settings, name), time.time_ns()
        if isinstance(project := given[0], str):
            return _Loaded(given, fault=project, stamp={})
        loaded = _Loaded(given, Pool(self._workspace.tools, [name], _environment(settings, project), project.place))
        assert loaded.pool
        try:
            loaded.pool.load()
        except StepError as error:
            return _Loaded(given, fault=str(error))
        files = [project.place.code, *loaded.pool.files()]
        folders = dict.fromkeys(Path(file).parent for file in files if os.path.isabs(file))
        load = loaded.pool.loads[name]
        # A package that is installed later changes its folder.
        packages = map(Path, sys.path) if load.done() and load.result().failure else ()
        loaded.watched = (*folders, *(each for each in packages if each.name == "site-packages"))
        stamp = _stamp(loaded.watched)
        loaded.stamp = None if any(began <= changed <= time.time_ns() for changed, _, _ in stamp.values()) else stamp
        return loaded

    def _spec(self, settings: Settings, name: str, loaded: _Loaded | None) -> ToolSpec:
        about = f"The LangGraph graph {settings.tables.graphs[name]}."
        unknown = ToolSpec(name, about, takes_others=True, origin="workspace", owns_steps=True, graph={})
        if loaded is None:
            return unknown
        fault = loaded.fault or f"It is still loading after {LOAD_SECONDS} s."
        if loaded.pool and (load := loaded.pool.loads[name]).done():
            found, failure = load.result()
            if not failure:
                spec: ToolSpec = found[0][0]
                return spec
            fault = failure
        return replace(unknown, fault=f"The graph {name} cannot be loaded. {fault}")

    def _retire(self, name: str) -> None:
        if (loaded := self._loaded.pop(name, None)) and loaded.pool:
            loaded.pool.retire()


async def only_as_a_step(args: dict[str, Json], context: CallContext) -> object:
    raise StepError("A graph works only as a step of a running plan.")


def _environment(settings: Settings, project: Project) -> dict[str, str]:
    """A graph calls models itself, so unlike a tool it gets the services' keys. Its project's own come first."""
    saved = {name: value for name, value in settings.saved.items() if not name.startswith("PLANBOARD_")}
    variables = {name: value for name, value in (saved | project.variables).items() if "\0" not in value}
    return {**os.environ, **variables, **tracing_variables(settings)}


def _stamp(watched: Iterable[Path]) -> dict[str, tuple[int, int, int]]:
    """A folder of code stands for all its Python files, since a node may import one of them only as it runs."""
    stamp = {}
    for path in watched:
        is_code = path.name != "site-packages" and path.is_dir()
        for file in path.glob("[!.]*.py") if is_code else [path]:
            with suppress(OSError):
                stamp[str(file)] = (stat := file.stat()).st_mtime_ns, stat.st_ctime_ns, stat.st_size
    return stamp
