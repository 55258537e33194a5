"""The LangGraph graph that every plan runs on: one node that loops, and checkpoints what has just happened."""

import copy
import json
from collections.abc import Callable
from functools import cache
from typing import Any, TypedDict

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command

from .records import Event

SUPERSTEPS = 200
"""A thread ends after this many, so that a long run's checkpoints stay few."""


class State(TypedDict):
    batch: str
    """The events that the journal may lack. As JSON text they outlast LangGraph's encodings."""


def _work(state: State, config: RunnableConfig) -> Command[Any]:
    batch = config["configurable"]["work"]() if config["metadata"]["langgraph_step"] <= SUPERSTEPS else None
    return Command(goto=END) if batch is None else Command(update={"batch": batch}, goto="work")


@cache
def _graph(saver: BaseCheckpointSaver[str]) -> CompiledStateGraph[State, None, State, State]:
    # Pending writes keep one node's work when another fails beside it. With a single node they would only store
    # each batch twice, and wait for the disk twice.
    lean = copy.copy(saver)
    lean.put_writes = lambda *_, **__: None  # type: ignore[method-assign]
    return StateGraph(State).add_node("work", _work).add_edge(START, "work").compile(lean)


def run_graph(saver: BaseCheckpointSaver[str], thread: str, work: Callable[[], str | None]) -> None:
    """Call `work` until it gives None. Each batch that it gives is on disk before it is called again."""
    config = RunnableConfig(
        configurable={"thread_id": thread, "work": work},
        recursion_limit=SUPERSTEPS + 10,
        max_concurrency=1,  # or LangGraph wakes a second thread at each step, for the pending writes
    )
    # With no stream mode nothing is yielded, where `invoke` would make an output at each step.
    list(_graph(saver).stream(State(batch="[]"), config, durability="sync", stream_mode=[]))


def checkpointed_events(saver: BaseCheckpointSaver[str], thread: str) -> list[Event]:
    state = _graph(saver).get_state({"configurable": {"thread_id": thread}}).values
    return list(json.loads(state.get("batch", "[]")))
