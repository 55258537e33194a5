"""The budget of the runs that this tab starts, and going on with a run that has met its own."""

from ..plan.errors import InputError
from ..run.model.budgets import Budget, typed_budget
from ..tools.services.metering import Meter
from .state import Handler, Part, Studio


def _set_budget(studio: Studio, tokens: str, cost: str) -> None:
    studio.budget = typed_budget(tokens, cost)


def _resume_with_budget(studio: Studio, tokens: str, cost: str) -> None:
    run, budget = studio.shown_run, typed_budget(tokens, cost)
    if (spent := run.state.get("spent")) and (excess := Meter(budget, spent).excess()):
        raise InputError(excess)
    studio.runner.send(run.id, {"do": "resume", "budget": budget})


def _budget(studio: Studio) -> Budget:
    default = studio.runner.toolbox.settings.tables.budget
    return Budget(tokens=default.tokens, cost=default.cost) | studio.budget


INTENTIONS: dict[str, Handler] = {"set_budget": _set_budget, "resume_with_budget": _resume_with_budget}
PARTS = {"budget": Part(_budget)}
