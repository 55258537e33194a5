"""The LangGraph graph that every plan runs on: one node that loops, with the journal as its checkpointer."""

import sys
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from langchain_core.runnables import Runnable, RunnableConfig
from langgraph.channels import LastValue, Topic
from langgraph.checkpoint.base import BaseCheckpointSaver, ChannelVersions, Checkpoint, CheckpointMetadata
from langgraph.pregel import NodeBuilder, Pregel

from ...store.journal import EventBatch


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


class _WorkNode(Runnable[object, EventBatch | None]):
    """The node. A plain function would be wrapped in a second set of callbacks at each step."""

    def invoke(self, input: object, config: RunnableConfig | None = None, **kwargs: Any) -> EventBatch | None:
        assert config
        batch: EventBatch | None = config["configurable"]["work"]()
        return batch


def _again(batch: EventBatch | None) -> list[bool]:
    """A topic that is given nothing wakes no node."""
    return [True] if batch and batch.summary is None else []


@cache
def _graph() -> Pregel[Any, None, Any, Any]:
    """A `StateGraph` would compile to this, but for a first superstep that is a tenth of a short run's time.

    `batch` holds the events of the last superstep. All earlier ones are in the journal, so the state never grows.
    """
    return Pregel(
        nodes={"work": NodeBuilder().subscribe_only("again").do(_WorkNode()).write_to("batch", again=_again)},
        channels={"again": Topic(bool), "batch": LastValue(object)},
        input_channels="again",
        output_channels="batch",
        checkpointer=JournalSaver(),
    )


def run_graph(run_id: str, work: Callable[[], EventBatch | None], commit: Callable[[EventBatch], None]) -> None:
    """Call `work` until it gives None or a run's last batch. Each batch is committed before it is called again."""
    config = RunnableConfig(
        configurable={"thread_id": run_id, "work": work, "commit": commit},
        recursion_limit=sys.maxsize,  # the plan's own limits end a run
        max_concurrency=1,  # or LangGraph wakes a second thread at each step, for the pending writes
    )
    # With no stream mode nothing is yielded, where `invoke` would make an output at each step.
    list(_graph().stream(True, config, durability="sync", stream_mode=[]))
