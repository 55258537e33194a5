"""What a step found, and opening one of those sources at its passage."""

from typing_extensions import TypedDict

from ..export.report.flow import Origin, answer_sources
from ..plan.errors import InputError, PlanboardError
from ..plan.files import is_file
from ..plan.structure import Structure
from ..run.host.runner import Runner
from ..run.inspect.citations import Citation, citations_of
from ..run.model.records import Run
from ..tools.documents.folder import read_document
from ..tools.documents.opening import OpenedSource, open_source
from ..tools.files import path_in_docs
from ..tools.loop import submit
from .state import Handler, Part, Studio


class SourceRequest(TypedDict):
    id: str
    cited: Citation


class SourceReply(TypedDict):
    id: str
    opened: OpenedSource | None
    error: str


class RunSources(TypedDict):
    """What the Runs page is told of a run's sources."""

    of_answer: list[Origin]
    of_steps: list[Origin]
    reply: SourceReply | None


def run_sources(runner: Runner, run: Run, structure: Structure, asked: SourceRequest | None) -> RunSources:
    found = ((frame.key(record), citations_of(record)) for frame, record in run.walk())
    reply = None
    if asked:
        reply = SourceReply(id=asked["id"], opened=None, error="")
        try:
            reply["opened"] = open_cited(runner, asked["cited"])
        except PlanboardError as refusal:
            reply["error"] = str(refusal)
    return RunSources(
        of_answer=answer_sources(structure, run),
        of_steps=[Origin(step=path, lap=lap, cited=cited, notes=[]) for (path, lap), cited in found if cited],
        reply=reply,
    )


def _citations(studio: Studio, step: str, lap: int) -> list[Citation]:
    records = studio.run.walk() if studio.run else ()
    return [each for frame, record in records if frame.key(record) == (step, lap) for each in citations_of(record)]


def _open_source(studio: Studio, cited: Citation) -> OpenedSource:
    return open_cited(studio.runner, cited)


def open_cited(runner: Runner, cited: Citation) -> OpenedSource:
    toolbox, file = runner.toolbox, cited.get("file")
    if is_file(file):
        name, data = file["name"], runner.files.read(file)
    elif (name := cited["address"]).startswith("docs/"):
        data = read_document(path_in_docs(toolbox.workspace.docs, name))
    else:
        raise InputError("This run does not hold the file.")
    return submit(open_source(name, data, cited.get("page"), cited.get("text", ""), toolbox.secrets)).result()


INTENTIONS: dict[str, Handler] = {"citations": _citations, "open_source": _open_source}
PARTS: dict[str, Part] = {}
