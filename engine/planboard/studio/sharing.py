"""Showing a run to others: the answer's sources for Present, and the report behind Share."""

from typing_extensions import TypedDict

from ..export.report.document import Report
from ..export.report.flow import Origin, answer_sources
from ..plan.structure import Structure
from ..store.plan_names import safe_name
from .state import Handler, Part, Studio


class OmissionRow(TypedDict):
    """A step or an input."""

    name: str
    title: str
    reason: str | None
    """Set if it is hidden because of others."""
    given: bool
    """It stays, though hidden steps read it."""


class AttachmentRow(TypedDict):
    id: str
    name: str
    size: int
    reason: str | None
    """Set if it cannot be attached."""


class OmissionView(TypedDict):
    rows: list[OmissionRow]
    files: list[AttachmentRow]
    result: bool


class ReportFile(TypedDict):
    name: str
    html: str


def _sources(studio: Studio) -> list[Origin]:
    if studio.run is None or studio.run.status != "done":
        return []
    return answer_sources(Structure.of(studio.run.setup["plan"], studio.catalog), studio.run)


def _omission(studio: Studio, omit: list[str], omit_files: list[str] | None = None) -> OmissionView:
    """What a report would hide, of the run's own copy of the plan."""
    report = Report(studio.runner, studio.shown_run.id, omit, omit_files or ())
    omission = report.omission
    return {
        "rows": [
            {"name": name, "title": title, "reason": omission.further.get(name), "given": name in omission.given}
            for name, title in report.choices.items()
        ],
        "files": [
            {"id": each.file["$file"], "name": each.file["name"], "size": each.file["size"], "reason": each.reason}
            for each in report.attachments
        ],
        "result": omission.result,
    }


def _report(studio: Studio, omit: list[str], omit_files: list[str] | None = None) -> ReportFile:
    run = studio.shown_run
    report = Report(studio.runner, run.id, omit, omit_files or ())
    return {"name": f"{safe_name(report.title) or 'run'}-{run.id}.html", "html": report.html()}


INTENTIONS: dict[str, Handler] = {"omission": _omission, "report": _report}
PARTS = {"sources": Part(_sources, key=lambda studio: studio.run and (studio.run.id, studio.run.status))}
