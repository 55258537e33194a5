"""The LangGraph graph that every plan runs on: one node that loops, with the journal as its checkpointer."""

import sys
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypedDict

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver, ChannelVersions, Checkpoint, CheckpointMetadata
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command

from ...store.journal import EventBatch


class State(TypedDict):
    batch: EventBatch | None
    """The events of the last superstep. All earlier ones are in the journal, so the state never grows."""


class JournalSaver(BaseCheckpointSaver[int]):
    """Stores each checkpoint of a run as an append to its journal."""

    def put(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        if "batch" in new_versions and (batch := checkpoint["channel_values"].get("batch")):
            config["configurable"]["commit"](batch)
        return config

    def put_writes(
        self, config: RunnableConfig, writes: Sequence[tuple[str, Any]], task_id: str, task_path: str = ""
    ) -> None:
        """Pending writes keep one node's work when another fails beside it, and this graph has only one."""

    def get_tuple(self, config: RunnableConfig) -> None:
        """The graph always starts anew: its node has replayed the journal, and goes on from there."""


def _work(state: State, config: RunnableConfig) -> Command[Any]:
    batch: EventBatch | None = config["configurable"]["work"]()
    return Command(update={"batch": batch}, goto="work" if batch and batch.summary is None else END)


@cache
def _graph() -> CompiledStateGraph[State, None, State, State]:
    return StateGraph(State).add_node("work", _work).add_edge(START, "work").compile(JournalSaver())


def run_graph(run_id: str, work: Callable[[], EventBatch | None], commit: Callable[[EventBatch], None]) -> None:
    """Call `work` until it gives None or a run's last batch. Each batch is committed before it is called again."""
    config = RunnableConfig(
        configurable={"thread_id": run_id, "work": work, "commit": commit},
        recursion_limit=sys.maxsize,  # the plan's own limits end a run
        max_concurrency=1,  # or LangGraph wakes a second thread at each step, for the pending writes
    )
    # With no stream mode nothing is yielded, where `invoke` would make an output at each step.
    list(_graph().stream(State(batch=None), config, durability="sync", stream_mode=[]))
