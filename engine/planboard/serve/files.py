"""The files that the token can reach: those that it uploaded, and those of the runs that it can reach."""

from collections.abc import Mapping

from ..plan.errors import InputError
from ..plan.files import File, is_file
from ..plan.model import Plan
from ..plan.values import Json, quote
from ..run.host.runner import Runner
from ..runtime.input_files import sent_file
from ..tools.files import NewFile
from .offers import NotFound

ORIGIN = "serve"
_UPLOADER = "served upload"


class ServedFiles:
    """Its methods block."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner

    def add(self, name: str, data: bytes) -> File:
        return self._runner.files.add(name, data, holder=_UPLOADER)

    def content(self, file_id: str) -> bytes:
        if (data := self._runner.files.content(file_id) if self._reaches(file_id) else None) is None:
            raise NotFound(f"No upload or run of this server holds the file {quote(file_id, 70)}.")
        return data

    def taken(self, plan: Plan, inputs: Mapping[str, Json]) -> dict[str, Json]:
        """The inputs as `Runner.start` takes them. A caller names no path, and no file that it cannot reach."""
        taken = dict(inputs)
        for name, value in inputs.items():
            if name in plan.form and plan.form[name].takes_files and value not in (None, ""):
                is_list = isinstance(value, list)
                taken[name] = [self._file(name, each) for each in value] if is_list else self._file(name, value)
        return taken

    def _file(self, name: str, value: Json) -> File | NewFile:
        if is_file(value):
            if not self._reaches(value["$file"]):
                raise InputError(f'The input "{name}" names a file that no upload or run of this server holds.')
            return value
        return sent_file(name, value)

    def _reaches(self, file_id: str) -> bool:
        files = self._runner.files
        return file_id.isalnum() and (files.holds(_UPLOADER, file_id) or files.is_of_origin(ORIGIN, file_id))
