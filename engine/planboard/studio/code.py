"""The plan as LangGraph code, and as files to take away. Nothing is made until it is asked for."""

from base64 import b64encode
from typing import Literal

from typing_extensions import TypedDict

from ..plan.errors import InputError
from ..store.plan_names import safe_name
from .state import Handler, Part, Studio

_SUFFIXES = {"langgraph": "zip", "svg": "svg", "mermaid": "mmd"}


class BinaryFile(TypedDict):
    name: str
    base64: str


def _name(studio: Studio) -> str:
    return safe_name(studio.editor.name if studio.editor else studio.plan.name) or "plan"


def _code(studio: Studio) -> str:
    from ..export.langgraph.project import graph_source

    return graph_source(studio.runnable(), studio.runner.toolbox, _name(studio))


def _export(studio: Studio, form: Literal["langgraph", "svg", "mermaid"]) -> BinaryFile:
    """A plan with problems can still be drawn."""
    from ..export.langgraph.project import project_files
    from ..export.saving import zipped
    from ..export.texts import export_text

    name = _name(studio)
    if form == "langgraph":
        files = project_files(studio.runnable(), studio.runner.toolbox, name)
        if not studio.is_admin() and any(path.startswith("tools/") for path in files):
            raise InputError("This project would hold the code of the workspace's tools, which only admins can see.")
        data = zipped(files, name)
    else:
        studio.runner.toolbox.secrets.refuse(studio.document, "The plan")
        data = export_text(studio.document, studio.catalog, form).encode()
    return {"name": f"{name}.{_SUFFIXES[form]}", "base64": b64encode(data).decode()}


INTENTIONS: dict[str, Handler] = {"code": _code, "export": _export}
PARTS: dict[str, Part] = {}
