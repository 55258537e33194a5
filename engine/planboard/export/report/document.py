"""One HTML file that replays a run with no network."""

import json
from base64 import b64encode
from collections.abc import Iterable
from hashlib import sha256

from markupsafe import Markup

from ...plan.model import Document
from ...plan.structure import Structure
from ...plan.values import Json
from ...plan.view import view_plan
from ...run.host.runner import Runner
from ...run.inspect.view import view_setup
from ...run.model.events import EventJson
from ...run.model.records import Run
from ...store.site import SITE
from .flow import answer_sources
from .masking import mask_events, mask_view, mask_words
from .omission import find_omission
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
<script type="module">{script}</script>
</body>
</html>
""")


class Report:
    """A run as it stands, without secrets, and without the values of the steps and inputs in `omit`."""

    def __init__(self, runner: Runner, run_id: str, omit: Iterable[str] = ()) -> None:
        self._toolbox, self._run = runner.toolbox, runner.load(run_id)
        events: list[EventJson] = [dict(event) for event in runner.events(run_id) if event["seq"] <= self._run.seq]
        # A report draws no child steps, so it holds neither them nor their plans.
        self._events = [event for event in events if event["type"] != "plan" and "/" not in event.get("id", "")]
        plan, inputs = self._run.setup["plan"], self._run.setup["inputs"]
        self._structure = self._structure_of(plan)
        self._secrets = TypedSecrets(plan, self._structure.names, inputs, events)
        self.omission = find_omission(self._structure, self._run, self._events, omit)
        names = (mask_words(name, self.omission) for name in (self._structure.plan.name, self._run.setup["name"]))
        self._is_named = not (self.omission.is_planned and self._run.setup["planning"])  # else the planner worded it
        self.title: str = self._cleaned(next(filter(None, names if self._is_named else ()), "A run"))
        self._sweep = Sweep(self.omission, self._structure)
        self.renamed = self._sweep.renamed
        """The ids that would give a value away, each with the one that stands for it."""

    def html(self) -> str:
        title, omission, setup = self.title, self.omission, self._cleaned(view_setup(self._run))
        # Cleaned first, because a card cuts its arguments short, and half a secret would not be found.
        view = mask_view(
            view_plan(self._structure_of(self._cleaned(self._run.setup["plan"]))), setup["inputs"], omission
        )
        if not self._is_named:
            view["name"] = view["description"] = ""
        sources = [
            self._cleaned({**source, "cited": []} if source["step"] in omission.hidden else source)
            for source in answer_sources(self._structure, self._run)
        ]
        data: Json = {
            "view": view,
            "setup": setup | {"name": title, "inputs": {each["name"]: each["text"] for each in view["inputs"]}},
            "events": self._cleaned(mask_events(self._events, omission)),
            "sources": sources,
            "hidden": [*omission.chosen, *omission.further],
        }
        data = self._sweep.swept(data)
        shown = Run(self._run.id, self._run.setup | {"plan": self._sweep.renamed_plan(self._run.setup["plan"])})
        for event in data["events"]:
            shown.apply(event)
        script, style = ((SITE / "static" / name).read_text(encoding="utf-8") for name in ("report.js", "report.css"))
        page = _PAGE.format(
            title=title,
            paper=write_paper(title, data["view"], shown, data["sources"]),
            data=Markup(json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")),
            script=Markup(script),
            script_hash=_hash(script),
            style=Markup(style),
            style_hash=_hash(style),
        )
        return page.encode(errors="backslashreplace").decode()  # half a surrogate pair has no UTF-8

    def _structure_of(self, document: Document) -> Structure:
        return Structure.of(document, self._toolbox.catalog())

    def _cleaned(self, value: Json) -> Json:
        """The run was stored without the keys known then, but the settings may have gained one."""
        return self._secrets.remove(self._toolbox.redact(value))


def _hash(source: str) -> Markup:
    return Markup("'sha256-{}'").format(b64encode(sha256(source.encode()).digest()).decode())
