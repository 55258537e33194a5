"""What a browser needs of a run besides its events."""

from typing_extensions import TypedDict

from ...plan.signature import Catalog
from ...plan.structure import Structure
from ...plan.values import Json
from ...plan.view import PlanView, view_plan
from ...tools.context import Usage
from ..model.events import Event
from ..model.records import Run
from .previews import preview_events, preview_inputs


class SetupView(TypedDict):
    """What is fixed when a run is made, less its plan."""

    id: str
    name: str
    inputs: dict[str, str]
    """As a person would type them."""
    parent: str | None
    fork_of: str | None
    planning: list[Usage]
    """What each of the planner's requests used."""


class RunData(TypedDict):
    """What Why and the evidence table are given outside the Studio."""

    view: PlanView
    plans: dict[str, PlanView]
    """The inner plans, by the ids that the events give them."""
    setup: SetupView
    events: list[Event]


class GraphClick(TypedDict):
    run: str
    step: str


class ValueView(TypedDict):
    key: str
    value: Json
    result_of: str | None
    """The run whose result it is."""


def view_setup(run: Run, inputs: dict[str, str] | None = None) -> SetupView:
    """Unless `inputs` are given, large ones are previews."""
    return SetupView(
        id=run.id,
        name=run.setup["name"],
        inputs=preview_inputs(run) if inputs is None else inputs,
        parent=run.setup["parent"],
        fork_of=run.setup["fork_of"],
        planning=[exchange["usage"] for exchange in run.setup["planning"]],
    )


def view_inner_plans(run: Run, catalog: Catalog) -> dict[str, PlanView]:
    """The run's own copies, by their ids."""
    return {plan_id: view_plan(Structure.of(inner["plan"], catalog)) for plan_id, inner in run.plans.items()}


def view_run(run: Run, structure: Structure, events: list[Event]) -> RunData:
    plans = view_inner_plans(run, structure.catalog)
    return RunData(view=view_plan(structure), plans=plans, setup=view_setup(run), events=preview_events(run.id, events))
