"""Carries a change that was typed as ReWOO text over to the plan, which holds more than that text shows."""

from ..formats import rewoo
from ..plan.errors import InputError
from ..plan.model import Document, written_steps
from ..plan.problems import Problem, errors_in
from ..plan.signature import Catalog
from ..plan.values import Json, as_text


def take_rewoo(document: Document, text: str, catalog: Catalog) -> tuple[Document, list[Problem]]:
    """The changed document, or the same one with the errors of the text."""
    written = rewoo.write(document, catalog)
    if written is None and document.get("steps"):
        raise InputError("This plan has parts that ReWOO text cannot hold. Edit it as YAML, or on the canvas.")
    typed = rewoo.read(text.replace("\r\n", "\n"), catalog)
    if typed is None:
        return document, [Problem("syntax", "There is no step here. Write each as #E1 = Tool[input].", line=1)]
    if errors := errors_in(typed.with_problems([]).problems):
        return document, errors
    if "description" in typed.document:  # the reader keeps closing words there, in the place of the plan's own
        message = 'No step follows this "Plan:" line yet. Write one below it, as #E1 = Tool[input].'
        return document, [Problem("no-step", message, line=text.rstrip().count("\n") + 1)]
    shown = rewoo.read(written or "", catalog)
    return _merge(document, shown.document if shown else {}, typed.document), []


def _merge(document: Document, shown: Document, typed: Document) -> Document:
    """The document with all that differs between the text that was shown and the one that was typed."""
    steps, shown_steps = written_steps(document), written_steps(shown)
    merged = _changed(document, shown, typed)
    merged["steps"] = [
        _changed(steps.get(as_text(step["id"]), {}), shown_steps.get(as_text(step["id"]), {}), step)
        for step in typed["steps"]
    ]
    if isinstance(layout := merged.get("layout"), dict):
        gone = steps.keys() - written_steps(typed).keys()
        merged["layout"] = {name: at for name, at in layout.items() if name not in gone}
    return merged


def _changed(whole: dict[str, Json], shown: dict[str, Json], typed: dict[str, Json]) -> dict[str, Json]:
    kept = {key: value for key, value in whole.items() if key in typed or key not in shown}
    return kept | {key: value for key, value in typed.items() if value != shown.get(key)}
