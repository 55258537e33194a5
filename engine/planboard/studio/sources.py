"""What a step found, and opening one of those sources at its passage."""

from ..plan.errors import InputError
from ..plan.files import is_file
from ..run.inspect.citations import Citation, citations_of
from ..tools.documents.folder import read_document
from ..tools.documents.opening import OpenedSource, open_source
from ..tools.files import path_in_docs
from ..tools.loop import submit
from .state import Handler, Part, Studio


def _citations(studio: Studio, step: str, lap: int) -> list[Citation]:
    records = studio.run.walk() if studio.run else ()
    return [each for frame, record in records if frame.key(record) == (step, lap) for each in citations_of(record)]


def _open_source(studio: Studio, cited: Citation) -> OpenedSource:
    toolbox, file = studio.runner.toolbox, cited.get("file")
    if is_file(file):
        name, data = file["name"], studio.runner.files.read(file)
    elif (name := cited["address"]).startswith("docs/"):
        data = read_document(path_in_docs(toolbox.workspace.docs, name))
    else:
        raise InputError("This run does not hold the file.")
    return submit(open_source(name, data, cited.get("page"), cited.get("text", ""), toolbox.secrets)).result()


INTENTIONS: dict[str, Handler] = {"citations": _citations, "open_source": _open_source}
PARTS: dict[str, Part] = {}
