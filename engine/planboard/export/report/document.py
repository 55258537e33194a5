"""One HTML file that replays a run with no network."""

from base64 import b64encode
from collections.abc import Iterable, Mapping
from functools import cached_property
from hashlib import sha256
from typing import cast

from markupsafe import Markup

from ...plan.model import Document
from ...plan.structure import Structure
from ...plan.values import Json, as_text
from ...plan.view import PlanView, view_plan
from ...run.host.runner import Runner
from ...run.inspect.view import RunData, view_setup
from ...run.model.events import EventJson
from ...run.model.records import Run
from ...store.site import SITE
from .files import Attachment, attachments, in_base64
from .flow import Origin, answer_sources
from .masking import mask_events, mask_view, mask_words
from .omission import find_omission
from .outline import Outline, PlacedPlan
from .packing import pack
from .paper import write_paper
from .secrets import TypedSecrets
from .sweep import Sweep

_PAGE = Markup("""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src {script_hash}; \
style-src {style_hash}; img-src data:; base-uri 'none'; form-action 'none'">
<meta http-equiv="x-dns-prefetch-control" content="off">
<meta name="generator" content="Planboard">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>{title}</title>
<link rel="icon" href="data:,">
<style>{style}</style>
</head>
<body>
<div id="replay"></div>
{paper}
<script type="application/json" id="run">{data}</script>
<script type="text/plain" id="lines">{lines}</script>
<script type="module">{script}</script>
</body>
</html>
""")


class ReportData(RunData):
    """What the page's script reads."""

    sources: list[Origin]
    hidden: list[str]
    """The steps and inputs whose values are left out."""
    files: dict[str, str]
    """The content of its files in base64, by their ids."""


class Report:
    """A run as it stands, without secrets, and without the values of the steps and inputs in `omit`."""

    def __init__(self, runner: Runner, run_id: str, omit: Iterable[str] = (), omit_files: Iterable[str] = ()) -> None:
        """`omit_files` has the names or ids of files whose content alone stays out."""
        self._runner, self._omit_files = runner, list(omit_files)
        self._toolbox, self._run = runner.toolbox, runner.load(run_id)
        self._events: list[EventJson] = [dict(each) for each in runner.events(run_id) if each["seq"] <= self._run.seq]
        self._outline = outline = Outline(self._run, self._events, self._toolbox.catalog())
        self._secrets = TypedSecrets(outline, self._events)
        self.omission = find_omission(outline, self._run, self._events, omit)
        names = (
            mask_words(name, self.omission) for name in (outline.root.structure.plan.name, self._run.setup["name"])
        )
        self._is_named = not (self.omission.is_planned and self._run.setup["planning"])  # else the planner worded it
        self.title: str = self._cleaned(next(filter(None, names if self._is_named else ()), "A run"))
        self._sweep = Sweep(self.omission, outline)
        self.renamed = self._sweep.renamed
        """The ids that would give a value away, each with the one that stands for it."""

    @property
    def choices(self) -> dict[str, str]:
        """A title for each name that can be left out."""
        steps = {name: each[0][1] for name, each in self._outline.steps.items()}
        titles = {name: step.name or step.description or step.tool for name, step in steps.items()}
        names = (name for name in self._outline.names if name in self.omission.chosen or not self.omission.drops(name))
        return {name: titles.get(name, "input") for name in names}

    @cached_property
    def attachments(self) -> list[Attachment]:
        """The files that it shows. One that only hidden values hold is not among them."""
        has_files = self._omit_files or self._runner.files.held_by(self._run.id)
        return attachments(self._runner, self._run.id, self._data, self._omit_files) if has_files else []

    def html(self) -> str:
        data = self._data.copy()
        data["files"] = in_base64(self.attachments)
        shown = Run(self._run.id, self._run.setup | {"plan": _bare_plan(data["view"])})
        for event in data["events"]:
            shown.apply(event | {"plan": _bare_plan(data["plans"][event["id"]])} if event["type"] == "plan" else event)
        script, style = ((SITE / "static" / name).read_text(encoding="utf-8") for name in ("report.js", "report.css"))
        packed = pack(data, [name for name, value in self._run.setup["inputs"].items() if not isinstance(value, str)])
        page = _PAGE.format(
            title=self.title,
            paper=write_paper(self.title, data["view"], data["plans"], shown, data["sources"]),
            data=Markup(packed.data),
            lines=Markup(packed.lines),
            script=Markup(script),
            script_hash=_hash(script),
            style=Markup(style),
            style_hash=_hash(style),
        )
        return page.encode(errors="backslashreplace").decode()  # half a surrogate pair has no UTF-8

    @cached_property
    def _data(self) -> ReportData:
        inputs = {name: as_text(value) for name, value in self._run.setup["inputs"].items()}
        omission, outline, setup = self.omission, self._outline, self._cleaned(view_setup(self._run, inputs))
        view = self._view(outline.root, setup["inputs"])
        if not self._is_named:
            view["name"] = view["description"] = ""
        # One plan may be masked in two ways under two parents. Its own id is a digest, which would confirm a guess.
        kept = (key for key, plan in outline.inner.items() if not omission.drops(plan.prefix))
        plan_ids = {key: f"plan{number}" for number, key in enumerate(kept, 1)}
        events = mask_events(list(map(self._with_clean_card, self._events)), outline, plan_ids, omission)
        data = ReportData(
            view=view,
            plans={plan_id: self._inner_view(outline.inner[key]) for key, plan_id in plan_ids.items()},
            setup=setup | {"name": self.title, "inputs": {each["name"]: each["text"] for each in view["inputs"]}},
            # Numbered anew, or the gaps would count the items that are left out.
            events=self._cleaned([event | {"seq": seq} for seq, event in enumerate(events, 1)]),
            sources=[
                self._cleaned(
                    {**source, "cited": [], "notes": []} if name in omission.hidden else _without_files(source)
                )
                for source in answer_sources(outline.root.structure, self._run)
                if not omission.drops(name := outline.name_of(source["step"]))
            ],
            hidden=[*omission.chosen, *omission.further],
            files={},
        )
        return cast(ReportData, self._sweep.swept(data))

    def _view(self, plan: PlacedPlan, inputs: Mapping[str, str | None]) -> PlanView:
        # Cleaned first, because a card cuts its arguments short, and half a secret would not be found.
        structure = Structure.of(self._cleaned(plan.opening), plan.structure.catalog)
        return mask_view(view_plan(structure), plan.prefix, inputs, self.omission)

    def _with_clean_card(self, event: EventJson) -> EventJson:
        """An added step's card was cut short before anything was cleaned."""
        if not (added := event.get("added")):
            return event
        structure = Structure.of({"steps": [self._cleaned(added["step"])]}, self._outline.root.structure.catalog)
        return event | {
            "added": added | {"card": added["card"] | {"summary": view_plan(structure)["cards"][0]["summary"]}}
        }

    def _inner_view(self, plan: PlacedPlan) -> PlanView:
        used = {name: as_text(value) for name, value in self._cleaned(plan.defaults).items()}
        return self._view(plan, dict.fromkeys(plan.structure.plan.inputs) | used)

    def _cleaned(self, value: Json) -> Json:
        """The run was stored without the keys known then, but the settings may have gained one."""
        return self._secrets.remove(self._toolbox.redact(value))


def _bare_plan(view: PlanView) -> Document:
    return {"steps": [{"id": card["id"]} for card in view["cards"]]}


def _hash(source: str) -> Markup:
    return Markup("'sha256-{}'").format(b64encode(sha256(source.encode()).digest()).decode())


def _without_files(source: Origin) -> Json:
    """A report has no server to open a file, and shows the passage alone."""
    return {**source, "cited": [{key: each for key, each in one.items() if key != "file"} for one in source["cited"]]}
