"""Inside a graph's process: loading it, and running its sessions as Planboard asks."""

import asyncio
import io
import json
import os
import sys
import traceback
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.store.memory import InMemoryStore

from ...plan.signature import ToolSpec
from ...plan.values import Json
from ...store.settings import Settings, Tables
from ..host import LOADING
from ..host.server import Server
from ..output import as_evidence
from ..services.secrets import Secrets, workspace_secrets
from .gates import install_gates
from .inputs import Inputs, configurable
from .loading import AnyGraph, describe, find_graph, graph_names, import_module, is_own, opened
from .messages import Note, Opening, Order, SessionEnd
from .places import Place
from .session import Session
from .shape import Shape, read_shape

_MOST_THREADS = 1_000
"""Nodes that are not async run on these. All runs of the graph share them, so the usual few would not do."""


class _NoInput(io.StringIO):
    """Planboard's terminal is not the graph's."""

    def readline(self, size: int = -1, /) -> str:  # type: ignore[override]
        raise EOFError("Nobody can type here. Ask with interrupt(), and put keys in .env")


class GraphServer(Server):
    def __init__(self, channel: Connection, folder: Path, place: Place) -> None:
        super().__init__(channel, folder)
        self._place = place
        self._value: object = None
        self._shape: Shape | None = None
        self._sessions: dict[int, Session] = {}
        self._store = InMemoryStore() if place.is_served else None
        self._passed: list[str] = []
        """The files that a failed import passed through."""
        os.chdir(place.root)
        sys.stdin = _NoInput()
        # langchain-openai gives this for each structured reply that is streamed, as all are here.
        warnings.filterwarnings("ignore", r"(?s)Pydantic serializer warnings.*field_name='parsed'")

    def load(self, number: int, file: str) -> None:
        """`file` is the graph's name as a tool."""

        def load() -> Any:
            self._value = find_graph(self._import(), self._place)
            return spec()

        async def spec() -> list[tuple[ToolSpec, bool]]:
            asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_MOST_THREADS))
            async with opened(self._value, self._place.name or file, {"configurable": {}}) as graph:
                shape = self._shape_of(graph, file)
            parameters = Inputs(shape).parameters
            about = f"The LangGraph graph in {Path(self._place.code).name}."
            found = ToolSpec(file, about, parameters, origin="workspace", owns_steps=True, graph=shape.document)
            return [(found, True)]

        self._start(number, file, load, lambda found: found, self._explain)

    def names(self, number: int) -> None:
        self._start(number, "", lambda: graph_names(self._import()), lambda found: found, self._explain)

    def files(self, number: int) -> None:
        """The user's files that are loaded, or that would have been."""
        loaded = [vars(each).get("__file__") for each in list(sys.modules.values()) if hasattr(each, "__dict__")]
        files = {each for each in [*loaded, *self._passed] if isinstance(each, str) and is_own(each)}
        self._send("over", number, sorted(files), None)

    def call(self, number: int, file: str, name: str, args: dict[str, Json], key: str, directory: str) -> None:
        """`args` are the session's Opening."""
        opening: Opening = args  # type: ignore[assignment]

        def send(note: Note) -> None:
            self._send("note", number, self._secrets.remove(note), None)

        async def run() -> SessionEnd:
            config = RunnableConfig(configurable=configurable(opening["args"]))
            try:
                async with opened(self._value, name, config) as graph:
                    return await session.run(self._shape_of(graph, name), config, self._store)
            finally:
                del self._sessions[number]

        def pack(ending: SessionEnd) -> tuple[str, dict[str, bytes]]:
            return json.dumps(self._secrets.remove(as_evidence(name, ending)), ensure_ascii=False), {}

        session = self._sessions[number] = Session(self._place, opening, send)
        self._start(number, file, run, pack, self._explain)

    def tell(self, number: int, orders: list[Order]) -> None:
        if session := self._sessions.get(number):
            for order in orders:
                session.obey(order)

    @cached_property
    def _secrets(self) -> Secrets:
        """Planboard does not know the keys in the project's own environment."""
        return workspace_secrets(Settings(self._place.root, Tables.model_construct()))

    def _import(self) -> Any:
        os.environ[LOADING] = str(self._folder)
        try:
            return import_module(self._place)
        finally:
            os.environ.pop(LOADING, None)

    def _shape_of(self, graph: AnyGraph, name: str) -> Shape:
        if self._shape is None or self._shape.graph is not graph:
            self._shape = read_shape(graph, name, self._place.root)
            install_gates(self._shape)
        return self._shape

    def _explain(self, error: BaseException) -> str:
        self._passed += [frame.filename for frame in traceback.extract_tb(error.__traceback__)]
        self._passed += [error.filename] if isinstance(error, SyntaxError) and error.filename else []
        return str(self._secrets.remove(describe(error, self._place.root)))
