"""What one call of a tool may use of the run around it."""

from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import NoReturn, NotRequired
from uuid import uuid4

from typing_extensions import TypedDict

from ..plan.errors import StepError
from ..plan.files import File
from ..plan.values import Json
from .files import Files, MemoryFiles


class Usage(TypedDict):
    """Tokens, and their cost in US dollars. None means unknown, which is not 0."""

    input_tokens: int | None
    output_tokens: int | None
    cost: float | None


UNKNOWN_USAGE = Usage(input_tokens=None, output_tokens=None, cost=None)


class Exchange(TypedDict):
    """One request to a model, as sent, and its reply. An agent's turn holds only the messages that were new."""

    model: str
    messages: list[dict[str, str]]
    images: NotRequired[list[Json]]
    """The files that were shown with them."""
    reply: str
    reasoning: NotRequired[str]
    usage: Usage
    error: NotRequired[str]
    echo: NotRequired[dict[str, Json]]
    """What the provider wants back of a reply with tool calls: their ids, and reasoning or its signature."""


class InnerCall(TypedDict):
    """A call of a LangChain tool or retriever inside a node of a user's graph."""

    name: str
    args: Json
    output: NotRequired[Json]
    error: NotRequired[str]


class Stream(TypedDict, total=False):
    """A model's reply so far."""

    text: str
    thinking: str


class Evidence(TypedDict):
    """A done step upstream, as the solver reads it."""

    id: str
    description: str
    tool: str
    args: dict[str, Json]
    output: Json


class Rejection(TypedDict):
    """An earlier attempt's output, and why the accept check turned it down."""

    output: Json
    reason: str


def _outside_a_run(*_: object) -> NoReturn:
    raise StepError("This tool works only as a step of a running plan.")


@dataclass
class CallContext:
    """What a call may use of its run. The defaults serve a call outside any run, as on the Tools page."""

    idempotency_key: str = field(default_factory=lambda: uuid4().hex)
    """The same for every attempt at one step, lap and item of one run."""
    run: str = ""
    """The run's id. A workspace's tools keep the calls of different runs apart."""
    inputs: dict[str, Json] = field(default_factory=dict)
    files: Files = field(default_factory=MemoryFiles)
    """The content of the file values that the run holds."""
    rejections: list[Rejection] = field(default_factory=list)
    evidence: list[Evidence] = field(default_factory=list)
    """Filled for `solve` alone."""
    given: Json = None
    """What a parent works out for a child's call, such as an agent's conversation so far. It is not stored."""
    on_text: Callable[[str], None] = lambda text: None
    """Takes the whole of a model's reply so far, as it streams."""
    on_thinking: Callable[[str], None] = lambda thinking: None
    """Takes the model's reasoning so far, as it streams."""
    on_progress: Callable[[], None] = lambda: None
    """Starts the default time-out anew. A step's own time-out is not moved."""
    timeout: float | None = None
    """The step's own time-out in seconds, if it sets one."""
    is_instant: bool = False  # if so, it waits for nothing and runs on no loop
    redacted: bool = False
    """Set once a key has been removed from the call's output."""
    exchanges: list[Exchange] = field(default_factory=list)
    """Each request to a model is appended, a failed or cancelled one too."""
    notes: list[str] = field(default_factory=list)
    """A sentence for each thing that the output lacks, such as a file that could not be searched."""
    threads: list[Future[Json]] = field(default_factory=list)
    """Work on a thread is appended as it starts. A thread cannot be killed, so a retry waits for it."""
    off_the_clock: Callable[[], AbstractContextManager[None]] = nullcontext
    """Time spent inside it, such as in a queue for a busy service, does not count toward the step's time-out."""
    read_file: Callable[[File], Awaitable[Json]] = _outside_a_run
    """A document's text, as the built-in `read` gives it."""
    ask: Callable[[str, list[str] | None], Json] = _outside_a_run
    """A person's answer to a question. Until there is one, it raises an exception that must pass through."""
    run_plan: Callable[[str, dict[str, Json]], Awaitable[Json]] = _outside_a_run
    """The result of a plan in `plans/`, given its inputs. It may raise as `ask` does."""


class CutOff(StepError):
    """A reply ended before the model had finished it."""

    at_limit = False
    """Whether the token limit ended it, so that all is well with the server."""

    def __init__(self, message: str, text: str) -> None:
        super().__init__(message)
        self.text = text


class Suspended(BaseException):
    """Raised through a tool when its call must wait for a person. It is no Exception, so that no handler takes it."""


def total_usage(usages: list[Usage]) -> Usage | None:
    """The sum, in which one unknown part makes the whole unknown. None if no model was called."""

    def total(parts: list[Json]) -> Json:
        return None if None in parts else sum(parts)

    if not usages:
        return None
    return Usage(
        input_tokens=total([usage["input_tokens"] for usage in usages]),
        output_tokens=total([usage["output_tokens"] for usage in usages]),
        cost=total([usage["cost"] for usage in usages]),
    )
