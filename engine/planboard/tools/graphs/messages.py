"""What Planboard and a graph's process tell each other during a session: one `invoke` of the graph.

A *task* is one run of one node. Its name is the same in every session, and in a fork that has come the same way.
Each task stops at a gate before its node runs, and goes on only by orders. A value that the graph may resume from is
*packed* by LangGraph's serializer, and Planboard only stores it. All JSON here is for showing.
"""

import hashlib
import json
from typing import Literal, NotRequired, TypeAlias

from typing_extensions import TypedDict

from ...plan.nodes import Way
from ...plan.values import Json
from ..context import Exchange, InnerCall


def input_digest(shown: Json) -> str:
    """What tells a task's input, or a subgraph's, from another."""
    return hashlib.sha256(json.dumps(shown, sort_keys=True).encode()).hexdigest()[:12]


class Opening(TypedDict):
    args: dict[str, Json]
    thread: str
    checkpoints: list[str]
    """What earlier sessions saved, in order."""
    answers: dict[str, Json]
    """By the ids of interrupts."""


class SessionEnd(TypedDict):
    is_done: bool
    """False if it ended because tasks were parked or interrupted."""
    output: Json


class StateChange(TypedDict):
    """Either the entries that were `added` to a list, or its value `before`, if it had one, and `after`."""

    key: str
    added: NotRequired[list[Json]]
    before: NotRequired[Json]
    after: NotRequired[Json]


class Order(TypedDict):
    """`call` runs the node and `route` its routers; the task then waits again. The others end the task.

    `commit` hands its writes to LangGraph, `raise` its error, and `park` leaves it for a later session.
    """

    do: Literal["call", "route", "commit", "raise", "park"]
    task: str
    afresh: NotRequired[bool]
    """Whether to forget how far the node's subgraphs have come."""
    state: NotRequired[dict[str, Json]]
    """The node's input as a person has edited it."""
    output: NotRequired[Json]
    """The node's update as a person has given it."""
    force: NotRequired[Way]
    tells_state: NotRequired[bool]
    """Whether the reply to `route` has the whole state, which only a breakpoint's condition reads."""
    packed: NotRequired[str]
    """From an earlier session or run: the update for `route`, or the writes for `commit`."""
    error: NotRequired[str]


class Arrived(TypedDict):
    kind: Literal["arrived"]
    task: str
    owner: str
    """The task of the node whose subgraph it is in, or empty."""
    id: str
    superstep: list[int]
    """Which invocation of its graph it is part of, and LangGraph's step in that."""
    code: str
    wiring: str
    is_sent: bool
    overlaps: bool
    """Whether its owner has had several invocations of the subgraph under way at once."""
    state: dict[str, Json]


class Called(TypedDict):
    kind: Literal["called"]
    task: str
    output: Json
    packed: str


class Routed(TypedDict):
    kind: Literal["routed"]
    task: str
    ways: list[Way]
    returned: list[Json]
    """By router."""
    changes: list[StateChange]
    state: dict[str, Json]
    packed: str


class Failed(TypedDict):
    kind: Literal["failed"]
    task: str
    error: str


class Interrupted(TypedDict):
    """The task has ended, and its node runs again once there is an answer."""

    kind: Literal["interrupted"]
    task: str
    id: str
    value: Json
    schema: Json


class Left(TypedDict):
    """The task has ended because a node of its subgraph waits, or because LangGraph cancelled it."""

    kind: Literal["left"]
    task: str
    was_cancelled: bool


class Activity(TypedDict):
    kind: Literal["progress"]
    task: str
    text: NotRequired[str]
    exchange: NotRequired[Exchange]
    host: NotRequired[str]
    """Where that exchange's model is served, if known."""
    cached_tokens: NotRequired[int]
    tool: NotRequired[InnerCall]


class Checkpointed(TypedDict):
    kind: Literal["saved"]
    checkpoint: str


Reply: TypeAlias = Called | Routed | Failed | Interrupted | Left
Note: TypeAlias = Arrived | Reply | Activity | Checkpointed
