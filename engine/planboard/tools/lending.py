"""Files among the arguments of a workspace's or a server's tool, in the form that each parameter takes."""

import re
from base64 import b64encode
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from ..plan.errors import StepError
from ..plan.files import ID, File, file_name, files_in, files_in_text, is_file, map_files
from ..plan.references import strings_in
from ..plan.signature import Parameter, ToolSpec
from ..plan.values import Json, as_text, map_text, quote, structured
from .files import Files
from .function import Tool
from .threads import on_thread

_PATH_FORMAT = re.compile(r'"format": "(?:file-)?path"')
_BINARY_FORMAT = re.compile(r'"format": "(?:binary|byte|base64(?:url)?)"')
_PATH_NAME = re.compile(r"(?:^|_)(?:(?:file)?paths?|files?|filenames?)$")
_URL_NAME = re.compile(r"(?:^|_)ur[li]s?$")


@asynccontextmanager
async def lent(tool: Tool, args: dict[str, Json], files: Files) -> AsyncIterator[dict[str, Json]]:
    """The arguments as the tool takes them. Any path in them leads to a copy, which lasts until the block ends."""
    spec = tool.spec
    if spec.origin == "built-in" and spec.reaches not in ("search", "network"):
        yield args
        return
    if any(ID in text for text in strings_in(args)):
        args = map_text(args, partial(_whole_file, spec))
    if spec.origin == "built-in" or not any(files_in(args)):
        yield args
        return
    with TemporaryDirectory(prefix="planboard-files-", ignore_cleanup_errors=True) as folder:
        yield await on_thread(lambda: _Loan(spec, files, Path(folder), is_remote=tool.is_remote).arguments(args))


def _whole_file(spec: ToolSpec, text: str) -> Json:
    """Text that spells a file, as a model passes one on, is that file. Among other words a file would be lost."""
    for found, (first, *_) in files_in_text(text):
        if found[0] == text.strip():
            return structured(text)
        raise StepError(
            f"{spec.name} is given the file {quote(first['name'])} inside a text. Make the reference the whole "
            "argument, or refer to the file's .name, or to the output of a read step."
        )
    return text


class _Loan:
    """The files of one call. Its methods block."""

    def __init__(self, spec: ToolSpec, files: Files, folder: Path, *, is_remote: bool) -> None:
        self._spec, self._files, self._folder, self._is_remote = spec, files, folder, is_remote

    def arguments(self, args: dict[str, Json]) -> dict[str, Json]:
        return {name: self._argument(self._spec.parameter(name), value) for name, value in args.items()}

    def _argument(self, parameter: Parameter, value: Json) -> Json:
        if not any(files_in(value)):
            return value
        if is_file(value) and "array" in parameter.kinds and parameter.kinds.isdisjoint(("string", "object")):
            value = [value]
        elif isinstance(value, list) and parameter.kinds.isdisjoint(("array", "object")):
            if len(value) != 1:
                raise StepError(
                    f'{self._spec.name} takes one file as "{parameter.name}", but is given {len(value)}. Use for_each.'
                )
            value = value[0]
        return map_files(value, self._form(parameter))

    def _form(self, parameter: Parameter) -> Callable[[File], Json]:
        """By the parameter's type, and where that is only text or anything, by its name."""
        schema, is_served = as_text(parameter.schema), self._spec.origin == "mcp"
        name = re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", parameter.name).lower()
        if _BINARY_FORMAT.search(schema) or (is_served and "base64" in f"{name} {schema}".lower()):
            return self._base64 if is_served else self._files.read
        items = parameter.schema.get("items")
        takes_text = "object" not in parameter.kinds and not (isinstance(items, dict) and items.get("type") != "string")
        takes_any = parameter.kinds >= {"object", "string"}
        if _PATH_FORMAT.search(schema) or (_PATH_NAME.search(name) and (takes_text or takes_any)):
            return partial(self._path, parameter)
        if is_served and takes_text and _URL_NAME.search(name):
            return lambda file: f"data:{file['type']};base64,{self._base64(file)}"
        return partial(self._text, parameter) if takes_text else lambda file: file

    def _base64(self, file: File) -> str:
        return b64encode(self._files.read(file)).decode()

    def _path(self, parameter: Parameter, file: File) -> str:
        if self._is_remote:
            raise StepError(
                f'{self._spec.name} takes a path as "{parameter.name}", and its server, which is reached by a URL, '
                f"cannot open {quote(file['name'])} on this machine."
            )
        path = Path(mkdtemp(dir=self._folder), file_name(file["name"]))
        path.write_bytes(self._files.read(file))
        return str(path)

    def _text(self, parameter: Parameter, file: File) -> str:
        data = self._files.read(file)
        with suppress(UnicodeDecodeError):
            if b"\0" not in data and file["type"] != "application/pdf":
                return data.decode("utf-8-sig")
        if self._spec.origin == "mcp" and re.search("data|image|audio|blob|bytes", parameter.name, re.IGNORECASE):
            return b64encode(data).decode()
        # A read step would make a CSV file into a Markdown table.
        advice = "Save it as UTF-8" if file["type"].startswith("text/") else "Give it the output of a read step"
        own = ", or annotate the parameter as Path or bytes" * (self._spec.origin == "workspace")
        raise StepError(
            f'{self._spec.name} takes text as "{parameter.name}", and {quote(file["name"])} is not UTF-8 text. '
            f"{advice}{own}."
        )
