"""Counting a run's requests to models against its budget."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal

from typing_extensions import TypedDict

from ...store.tables.common import ModelSettings
from ..context import Exchange, Suspended, Usage
from .prices import cost_of


class Budget(TypedDict, total=False):
    """The most that a run may use, in tokens and in US dollars. None is no limit."""

    tokens: int | None
    cost: float | None


class Spending(TypedDict):
    """What a run is known to have used."""

    tokens: int
    cost: float
    unknown: list[Literal["tokens", "cost"]]
    """What a request has left uncounted since the run was last resumed."""


class OverBudget(Suspended):
    """Raised in place of a request. Its message says why."""


class Meter:
    """Only the tools' loop counts, and it replaces `spent` whole, so the run's thread may read it."""

    def __init__(self, budget: Budget, spent: Spending) -> None:
        self.budget = budget
        self.spent = spent

    def count(self, usage: Usage) -> None:
        sent, received, cost, spent = usage["input_tokens"], usage["output_tokens"], usage["cost"], self.spent
        unknown = {*spent["unknown"]}
        if sent is None or received is None:
            unknown.add("tokens")
        if cost is None:
            unknown.add("cost")
        tokens = spent["tokens"] + (sent or 0) + (received or 0)
        self.spent = Spending(tokens=tokens, cost=round(spent["cost"] + (cost or 0), 12), unknown=sorted(unknown))

    def excess(self) -> str | None:
        """Says so if the budget is used up."""
        spent, tokens, cost = self.spent, self.budget.get("tokens"), self.budget.get("cost")
        more = "Resume it with a higher budget."
        if tokens is not None and spent["tokens"] >= tokens:
            return f"The run has used {spent['tokens']:,} tokens, and its budget is {tokens:,}. {more}"
        if cost is not None and spent["cost"] >= cost:
            return f"The run has cost {_dollars(spent['cost'])}, and its budget is {_dollars(cost)}. {more}"
        return None

    def refusal(self, model: ModelSettings) -> str | None:
        """Why no request may go to that model."""
        spent, tokens, cost = self.spent, self.budget.get("tokens"), self.budget.get("cost")
        if excess := self.excess():
            return excess
        if cost is not None and cost_of(model, {"input_tokens": 1, "output_tokens": 1}) is None:
            return (
                f"The budget of {_dollars(cost)} cannot be kept, because the price of {model.model} is unknown. "
                "Give the model its prices in Settings and resume the run, or resume it with no budget of cost."
            )
        if tokens is not None and "tokens" in spent["unknown"]:
            return _uncounted(f"{tokens:,} tokens", f"{spent['tokens']:,} tokens")
        if cost is not None and "cost" in spent["unknown"]:
            return _uncounted(_dollars(cost), _dollars(spent["cost"]))
        return None


METER: ContextVar[Meter | None] = ContextVar("meter", default=None)
"""Set for each job of a run, so that it holds for every request, whichever tool or condition makes it."""


@contextmanager
def metered(model: ModelSettings, exchange: Exchange) -> Iterator[None]:
    """Around one request, which fills in its exchange. Raises OverBudget."""
    meter, was_sent = METER.get(), True
    if meter and (reason := meter.refusal(model)):
        raise OverBudget(reason)
    try:
        yield
    except Exception as error:
        was_sent = not _is_unconnected(error)
        raise
    finally:
        if meter and was_sent:
            meter.count(exchange["usage"])


def _is_unconnected(error: BaseException | None) -> bool:
    import httpx2

    while error and not isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout):
        error = error.__context__
    return error is not None


def _uncounted(budget: str, known: str) -> str:
    return (
        f"The budget of {budget} cannot be kept, because a model did not say what a request used. "
        f"Resume the run to go on counting from the {known} known, or resume it with no budget."
    )


def _dollars(amount: float) -> str:
    whole, _, fraction = f"{amount:,.8f}".partition(".")
    return f"${whole}.{fraction.rstrip('0'):0<2}"
