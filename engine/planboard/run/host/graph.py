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

from ...store.journal import EventBatch, Journal
from ...store.leases import Lease


class State(TypedDict):
    batch: EventBatch | None
    """The events of the last superstep. All earlier ones are in the journal, so the state never grows."""


class JournalSaver(BaseCheckpointSaver[int]):
    """Stores each checkpoint of one run as an append to its journal, under its owner's lease."""

    def __init__(self, journal: Journal, lease: Lease) -> None:
        super().__init__()
        self._journal = journal
        self._lease = lease

    def put(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        if "batch" in new_versions and (batch := checkpoint["channel_values"].get("batch")):
            self._journal.append(self._lease, *batch)
        return config

    def put_writes(
        self, config: RunnableConfig, writes: Sequence[tuple[str, Any]], task_id: str, task_path: str = ""
    ) -> None:
        """Pending writes keep one node's work when another fails beside it, and this graph has only one."""

    def get_tuple(self, config: RunnableConfig) -> None:
        """The graph always starts anew: its node has replayed the journal, and goes on from there."""


def _work(state: State, config: RunnableConfig) -> Command[Any]:
    batch = config["configurable"]["work"]()
    return Command(goto=END) if batch is None else Command(update={"batch": batch}, goto="work")


@cache
def _graph() -> CompiledStateGraph[State, None, State, State]:
    return StateGraph(State).add_node("work", _work).add_edge(START, "work").compile()


def run_graph(journal: Journal, lease: Lease, work: Callable[[], EventBatch | None]) -> None:
    """Call `work` until it gives None. Each batch that it gives is on disk before it is called again."""
    config = RunnableConfig(
        configurable={"thread_id": lease.run, "work": work},
        recursion_limit=sys.maxsize,  # the plan's own limits end a run
        max_concurrency=1,  # or LangGraph wakes a second thread at each step, for the pending writes
    )
    graph = _graph().copy({"checkpointer": JournalSaver(journal, lease)})
    # With no stream mode nothing is yielded, where `invoke` would make an output at each step.
    list(graph.stream(State(batch=None), config, durability="sync", stream_mode=[]))
