"""The LangGraph graph that every plan runs on: one node that loops, and checkpoints what has happened."""

import json
from collections.abc import Callable, Sequence
from functools import cache
from typing import Annotated, Any, TypedDict

from langchain_core.runnables import RunnableConfig
from langgraph.channels.delta import DeltaChannel
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command

from .records import Event

SUPERSTEPS = 500
"""A thread ends after this many, so that a long run's checkpoints stay few."""


def _extend(batches: list[str], writes: Sequence[list[str]]) -> list[str]:
    return [*batches, *(batch for write in writes for batch in write)]


class State(TypedDict):
    batches: Annotated[list[str], DeltaChannel(_extend, snapshot_frequency=2 * SUPERSTEPS)]
    """Lists of events as JSON text, which outlasts LangGraph's encodings and takes integers of any size."""


def _work(state: State, config: RunnableConfig) -> Command[Any]:
    batch = config["configurable"]["work"]() if len(state["batches"]) < SUPERSTEPS else None
    return Command(goto=END) if batch is None else Command(update={"batches": [batch]}, goto="work")


@cache
def _graph(saver: BaseCheckpointSaver[str]) -> CompiledStateGraph[State, None, State, State]:
    return StateGraph(State).add_node("work", _work).add_edge(START, "work").compile(saver)


def run_graph(saver: BaseCheckpointSaver[str], thread: str, work: Callable[[], str | None]) -> None:
    """Call `work` until it gives None. Each batch that it gives is on disk before it is called again."""
    config = RunnableConfig(configurable={"thread_id": thread, "work": work}, recursion_limit=SUPERSTEPS + 10)
    _graph(saver).invoke(State(batches=[]), config, durability="sync")


def checkpointed_events(saver: BaseCheckpointSaver[str], thread: str) -> list[Event]:
    batches = _graph(saver).get_state({"configurable": {"thread_id": thread}}).values.get("batches", [])
    return [event for batch in batches for event in json.loads(batch)]
