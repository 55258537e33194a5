"""A StateGraph that checks its inputs, and that is traced only if its settings say so."""

import tomllib
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import aclosing, closing, nullcontext
from typing import Any, TypeAlias

from langgraph.graph.state import CompiledStateGraph, StateGraph

from ....runtime.given import with_defaults
from ....tools.services.untraced import untraced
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
        chunks: Any = super().stream(self._completed(input, config), config, **options)
        with closing(chunks):
            while True:
                with self.builder.tracing():  # between chunks, the caller's own tracing holds
                    if (chunk := next(chunks, _NO_MORE)) is _NO_MORE:
                        return
                yield chunk

    async def astream(self, input: Any, config: Any = None, **options: Any) -> AsyncIterator[Any]:
        if hand_on := self._hand_on(input, config):
            input = hand_on((await self.aget_state(config)).values) | input
        chunks: Any = super().astream(self._completed(input, config), config, **options)
        async with aclosing(chunks):
            while True:
                with self.builder.tracing():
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

    def _completed(self, given: Any, config: Any) -> Any:
        """LangGraph would drop an unknown input, and on a used thread keep the last value of one that is left out."""
        if not isinstance(given, dict):
            return given  # it resumes a run
        if (config or {}).get("configurable", {}).get("checkpoint_ns"):  # as a node, it gets all of its parent's state
            given = {name: value for name, value in given.items() if name in self.builder.inputs}
        return with_defaults(self.builder.inputs, {}, given)


class PlanGraph(StateGraph[Any, Any, Any, Any]):
    compiled_class = CompiledPlan

    def __init__(self, steps: Steps, state: type, chat: HandOn | None = None, **options: Any) -> None:
        super().__init__(state, **options)
        self.chat = chat
        file = steps.folder / "planboard.toml"
        settings = tomllib.loads(file.read_text(encoding="utf-8-sig")) if file.exists() else {}
        self.tracing = nullcontext if settings.get("tracing") is True else untraced
        self.inputs: dict[str, Any] = steps.inputs if steps.around is None else {AROUND: None}

    def compile(self, *args: Any, **options: Any) -> CompiledStateGraph[Any, Any, Any, Any]:
        compiled = super().compile(*args, **options)
        compiled.__class__ = self.compiled_class  # LangGraph offers no way to name the class
        return compiled
