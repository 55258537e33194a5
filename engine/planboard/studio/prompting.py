"""What helps to write a model's step: the models and tools to choose from, what `#` offers, and the text filled in."""

from typing import Literal

from typing_extensions import TypedDict

from ..plan.edits import Suggestion, apply_edit
from ..plan.edits.field_offers import offers_at
from ..plan.errors import PlanboardError
from ..plan.offered import PLAN, offer_refusal
from ..plan.structure import Structure
from ..plan.values import Json
from ..run.host.preview import ArgumentPreview, preview_argument
from ..run.model.paths import general_name
from ..run.model.records import Run
from ..tools.services.models import spellings
from .state import Handler, Part, Studio


class ModelChoice(TypedDict):
    name: str
    model: str
    """As its provider calls it."""
    spellings: list[str]
    """Each name that means it, in lower case."""


class Offerable(TypedDict):
    name: str
    """As `tools` lists it."""
    aliases: tuple[str, ...]
    description: str
    origin: Literal["built-in", "workspace", "mcp", "plan"]


def offers(studio: Studio, step: str, tested: bool = False) -> list[Suggestion]:
    """With the fields of the shown run's values. A step that the plan lacks gets those of its result."""
    structure = studio.structure
    return offers_at(structure, step if structure.holding(step) else "", _seen(studio.run), tested=tested)


def offers_key(studio: Studio) -> object:
    """A live run's fields are taken up when it pauses or ends, and not at each event."""
    run = studio.run
    return run and (run.id, run.status == "running" or run.seq)


def _seen(run: Run | None) -> dict[str, Json]:
    if run is None:
        return {}
    done = ((frame, record) for frame, record in run.walk() if record["status"] == "done")
    return run.setup["inputs"] | {general_name(frame.key(record)[0]): record["output"] for frame, record in done}


def _preview_argument(
    studio: Studio, step: str, name: str, text: str, at: int = 0, until: int | None = None
) -> ArgumentPreview:
    """As if the argument were that text. `until` is the last event of the moment that is shown."""
    edit = {"op": "set_argument", "step": step, "name": name, "value": text}
    structure, run = Structure.of(apply_edit(studio.document, edit, studio.catalog), studio.catalog), studio.run
    if run and until is not None:
        run = Run(run.id, run.setup)
        for event in studio.runner.events(run.id, 0):
            if event["seq"] <= until:
                run.apply(event)
    return preview_argument(structure, run, step, name, at)


def _models(studio: Studio) -> list[ModelChoice]:
    """The default comes first."""
    try:
        models = studio.runner.toolbox.settings.models
    except PlanboardError:  # the Studio says elsewhere that the settings cannot be read
        return []
    known = spellings(models)
    return [
        ModelChoice(name=name, model=each.model, spellings=[word for word, own in known.items() if own == name])
        for name, each in models.items()
    ]


def _offerable(studio: Studio) -> list[Offerable]:
    tools = [
        Offerable(name=each.name, aliases=each.aliases, description=each.description, origin=each.origin)
        for each in studio.catalog
        if not (offer_refusal(each) or each.is_built_in("solve"))
    ]
    plans = (name for name in studio.store.names() if name != studio.name)
    return tools + [Offerable(name=PLAN + name, aliases=(), description="", origin="plan") for name in plans]


INTENTIONS: dict[str, Handler] = {"offerable": _offerable, "offers": offers, "preview_argument": _preview_argument}
PARTS = {"models": Part(_models)}
