"""What passes between the canvas in the browser and Python.

An intention's fields and reply, and a part's value, have the types of their function's signature.
"""

from typing import NotRequired

from pydantic import NonNegativeInt
from typing_extensions import TypeAliasType, TypedDict

from ..plan.exposure import ExposureView
from ..plan.values import Json
from ..plan.view import PlanView
from ..run.inspect.view import SetupView
from ..run.model.events import Event
from .epochs import Epoch
from .inner_files import InnerView

Intention = TypedDict("Intention", {"seq": int, "do": str, "with": dict[str, Json], "seen": NotRequired[Epoch]})
"""`seen` is the plan that the page showed when the person acted."""
ChangedParts = TypeAliasType("ChangedParts", dict[str, Json])


class RunSeen(TypedDict):
    id: str
    seq: NonNegativeInt


class Mail(TypedDict):
    studio: str
    client: str
    tick: int
    intentions: list[Intention]
    """All that have no reply yet."""
    is_poll: bool
    """It only asks for news, so its answer may wait until there is some."""
    have: dict[str, str]
    """The version of each part that the browser has."""
    run: RunSeen | None
    selected: list[str]


class CarriedOut(TypedDict):
    seq: int
    value: Json


class Declined(TypedDict):
    seq: int
    error: str
    question: NotRequired[ExposureView]
    """The intention would start a plan from outside, and the person must allow this first."""
    is_behind: NotRequired[bool]
    """It was refused only because the page had yet to show a change from elsewhere."""


class RunFeed(TypedDict):
    """The events after `after`, with the setup of a run that is new to the browser."""

    id: str
    setup: SetupView | None
    after: int
    events: list[Event]


class Update(TypedDict):
    studio: str
    """Changes when another plan is opened, or the server starts anew."""
    client: str
    """The sender of the mail that this answers."""
    tick: int
    replies: list[CarriedOut | Declined]
    refusal: str | None
    """Why the mail could not be read. Nothing in it was carried out, and sending it again would not help."""
    parts: ChangedParts
    versions: dict[str, str]
    run: RunFeed | None
    poll: float | None
    """Seconds until it is worth asking again; None when nothing is going on."""


class Drawing(TypedDict):
    """A plan that a page shows read-only."""

    key: str
    view: PlanView
    inner: InnerView
    height: int
    counts: dict[str, dict[str, int]] | None
    """A number for ports, by step and then by rule index or `error`."""
