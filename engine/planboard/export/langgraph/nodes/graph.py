"""A StateGraph that checks its inputs, and that is traced only if its settings say so."""

import asyncio
import tomllib
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AbstractContextManager, aclosing, closing, nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any

from langgraph.graph.state import CompiledStateGraph, StateGraph

from ....runtime.given import with_defaults
from ....tools.services.untraced import untraced
from .progress import AROUND
from .steps import Steps

_NO_MORE = object()


@dataclass
class Invocation:
    """One call of a graph, which the graph's services prepare in turn."""

    graph: "CompiledPlan"
    input: Any
    """Anything but a dict resumes a run."""
    settings: dict[str, Any]
    get_state: Callable[[], Any]
    context: Callable[[], AbstractContextManager[object]] = nullcontext
    """Entered whenever the graph works."""
    is_inner: bool = False
    """A step of another plan makes the call."""


class CompiledPlan(CompiledStateGraph[Any, Any, Any, Any]):
    """A plan's compiled graph. It wraps `stream` and `astream`, to which every way of running a graph leads."""

    builder: "PlanGraph"

    def stream(self, input: Any, config: Any = None, **options: Any) -> Iterator[Any]:
        call = self._prepared(input, config, lambda: self.get_state(config))
        chunks: Any = super().stream(call.input, config, **options)
        with closing(chunks):
            while True:
                with self.builder.tracing(), call.context():  # between chunks, the caller's own tracing holds
                    if (chunk := next(chunks, _NO_MORE)) is _NO_MORE:
                        return
                yield chunk

    async def astream(self, input: Any, config: Any = None, **options: Any) -> AsyncIterator[Any]:
        on_loop = partial(asyncio.run_coroutine_threadsafe, loop=asyncio.get_running_loop())  # a service may block
        call = await asyncio.to_thread(self._prepared, input, config, lambda: on_loop(self.aget_state(config)).result())
        chunks: Any = super().astream(call.input, config, **options)
        async with aclosing(chunks):
            while True:
                with self.builder.tracing(), call.context():
                    if (chunk := await anext(chunks, _NO_MORE)) is _NO_MORE:
                        return
                yield chunk

    def read_file(self, file: Any) -> Any:
        """The bytes of a file value, such as a run's result."""
        for service in (each for each in self.builder.services if hasattr(each, "read_file")):
            return service.read_file(file)
        raise FileNotFoundError("This graph neither takes nor makes files.")

    def _prepared(self, given: Any, config: Any, get_state: Callable[[], Any]) -> Invocation:
        """LangGraph would drop an unknown input, and on a used thread keep the last value of one that is left out."""
        call = Invocation(self, given, (config or {}).get("configurable", {}), get_state)
        if isinstance(given, dict) and call.settings.get("checkpoint_ns"):  # as a node, it gets its parent's state
            call.input = {name: value for name, value in given.items() if name in self.builder.inputs}
        for prepare in self.builder.services:
            prepare(call)
        call.input = with_defaults(self.builder.inputs, call.input) if isinstance(given, dict) else given
        return call


class PlanGraph(StateGraph[Any, Any, Any, Any]):
    compiled_class = CompiledPlan

    def __init__(self, steps: Steps, state: type, *services: Callable[[Invocation], None], **options: Any) -> None:
        super().__init__(state, **options)
        file = steps.folder / "planboard.toml"
        settings = tomllib.loads(file.read_text(encoding="utf-8-sig")) if file.exists() else {}
        self.services = services
        self.tracing = nullcontext if settings.get("tracing") is True else untraced
        self.inputs: dict[str, Any] = steps.inputs if steps.around is None else {AROUND: None}

    def compile(self, *args: Any, **options: Any) -> CompiledStateGraph[Any, Any, Any, Any]:
        compiled = super().compile(*args, **options)
        compiled.__class__ = self.compiled_class  # LangGraph offers no way to name the class
        return compiled
