"""A StateGraph that checks its inputs, and that is traced only if its settings say so."""

import asyncio
import tomllib
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import aclosing, closing, nullcontext
from typing import Any, TypeAlias

from langgraph.graph.state import CompiledStateGraph, StateGraph

from ....plan.form import read_form
from ....runtime.given import as_passed, with_defaults
from ....tools.services.untraced import untraced
from .files import RUN_FILES, FolderFiles, read_any, using, with_files
from .progress import AROUND
from .steps import Steps

_NO_MORE = object()

HandOn: TypeAlias = Callable[[Any], dict[str, Any]]
"""From a thread's state to the inputs that its next turn starts with."""


class CompiledPlan(CompiledStateGraph[Any, Any, Any, Any]):
    """A plan's compiled graph. It wraps `stream` and `astream`, to which every way of running a graph leads."""

    builder: "PlanGraph"

    def stream(self, input: Any, config: Any = None, **options: Any) -> Iterator[Any]:
        if hand_on := self._hand_on(input, config):
            input = hand_on(self.get_state(config).values) | input
        files = self._files(config)
        chunks: Any = super().stream(self._completed(input, config, files), config, **options)
        with closing(chunks):
            while True:
                with self.builder.tracing(), using(files):  # between chunks, the caller's own tracing holds
                    if (chunk := next(chunks, _NO_MORE)) is _NO_MORE:
                        return
                yield chunk

    async def astream(self, input: Any, config: Any = None, **options: Any) -> AsyncIterator[Any]:
        if hand_on := self._hand_on(input, config):
            input = hand_on((await self.aget_state(config)).values) | input
        files = self._files(config)
        completed = await asyncio.to_thread(self._completed, input, config, files)  # it may read and write files
        chunks: Any = super().astream(completed, config, **options)
        async with aclosing(chunks):
            while True:
                with self.builder.tracing(), using(files):
                    if (chunk := await anext(chunks, _NO_MORE)) is _NO_MORE:
                        return
                yield chunk

    def _hand_on(self, given: Any, config: Any) -> HandOn | None:
        """None unless this call is the next turn of a conversation on a thread."""
        settings = (config or {}).get("configurable", {})
        has_thread = "thread_id" in settings and settings.get("__pregel_checkpointer", self.checkpointer)
        return (
            self.builder.chat if isinstance(given, dict) and has_thread and not settings.get("checkpoint_ns") else None
        )

    def read_file(self, file: Any) -> bytes:
        """The content of a file value, such as a run's result."""
        return read_any(self.builder.folder, file)

    def _files(self, config: Any) -> FolderFiles:
        configurable = (config or {}).get("configurable") or (self.config or {}).get("configurable", {})
        return RUN_FILES.get(None) or FolderFiles.of_new_run(self.builder.folder, configurable)

    def _completed(self, given: Any, config: Any, files: FolderFiles) -> Any:
        """LangGraph would drop an unknown input, and on a used thread keep the last value of one that is left out."""
        if not isinstance(given, dict):
            return given  # it resumes a run
        if (config or {}).get("configurable", {}).get("checkpoint_ns"):  # as a node, it gets all of its parent's state
            given = {name: value for name, value in given.items() if name in self.builder.inputs}
        declared, form = self.builder.inputs, self.builder.form
        if RUN_FILES.get(None):  # a step runs this graph, and what it passes gives the run no further file
            return with_defaults(declared, form, as_passed(declared, form, given))
        return with_defaults(declared, form, with_files(self.builder.folder, declared, form, given, files))


class PlanGraph(StateGraph[Any, Any, Any, Any]):
    compiled_class = CompiledPlan

    def __init__(self, steps: Steps, state: type, chat: HandOn | None = None, **options: Any) -> None:
        super().__init__(state, **options)
        self.chat = chat
        file = steps.folder / "planboard.toml"
        settings = tomllib.loads(file.read_text(encoding="utf-8-sig")) if file.exists() else {}
        self.folder, self.form = steps.folder, read_form(steps.form)
        self.tracing = nullcontext if settings.get("tracing") is True else untraced
        self.inputs: dict[str, Any] = steps.inputs if steps.around is None else {AROUND: None}

    def compile(self, *args: Any, **options: Any) -> CompiledStateGraph[Any, Any, Any, Any]:
        compiled = super().compile(*args, **options)
        compiled.__class__ = self.compiled_class  # LangGraph offers no way to name the class
        return compiled
