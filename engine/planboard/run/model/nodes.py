"""What a run records of a node of a user's graph, beyond what it records of any step."""

from typing import NotRequired

from typing_extensions import TypedDict

from ...plan.nodes import Way
from ...plan.values import Json
from ...tools.graphs.messages import StateChange


class Asked(TypedDict):
    """An interrupt, with how its answer is read."""

    id: str
    actions: int
    """How many tool calls it asks to approve."""
    is_text: bool


class NodeRun(TypedDict):
    task: str
    """Its name in the graph's sessions. In a subgraph, a colon ends the name of its invocation."""
    superstep: list[int]
    """Which invocation of its graph it is part of, and LangGraph's step in that."""
    input: str
    """A digest of its input, as `code` and `wiring` are of its function and its ways out."""
    code: str
    wiring: str
    is_sent: NotRequired[bool]
    """A `Send` gave it its input."""
    overlaps: NotRequired[bool]
    """Another run would order its laps otherwise: invocations of its graph ran at once, or a fork kept them."""
    approve: NotRequired[bool]
    """The graph was compiled to stop before it, or after a node that led to it."""
    interrupt: NotRequired[Asked]
    """The last one that it waited at."""
    update: NotRequired[str]
    """The name under which its update is saved, as `writes` is that of its writes. No view is resumed from."""
    writes: NotRequired[str]
    ways: NotRequired[list[Way]]
    """What its routers and its Command chose."""
    taken: NotRequired[list[int]]
    """The indexes of its rules that it took. A node may take several."""
    returned: NotRequired[list[Json]]
    """What each of its routers returned."""
    changes: NotRequired[list[StateChange]]
