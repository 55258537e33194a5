"""The files among a run's inputs, from paths and bytes to file values."""

import os
from base64 import b64decode
from collections.abc import Mapping
from pathlib import Path

from ..plan.errors import InputError
from ..plan.files import File, files_in
from ..plan.form import InputField
from ..plan.values import Json, quote
from ..tools.files import AddFile, NewFile, as_file, is_source, path_in_docs

_FORMS = 'Send {"name": ..., "data": BASE64}, {"name": ..., "text": ...}, or the value of a stored file.'


def take_files(
    declared: Mapping[str, Json], form: Mapping[str, InputField], given: Mapping[str, Json], docs: Path, add: AddFile
) -> tuple[dict[str, Json], list[File]]:
    """The given inputs with their files as values, and the files that the run is thereby given.

    A path object, bytes, an open file or a pair of a name and bytes is a file in any input. In an input of the type
    `file` or `files` so is a file value, and text is a path in `docs/`. Elsewhere a file's shape gives nothing.
    """
    inputs, files = dict(given), list[File]()
    for name, default in declared.items():
        field, value = form.get(name, InputField()), given.get(name, default)
        listed = list(value) if isinstance(value, list | tuple) and not is_source(value) else [value]
        is_left_empty = value is None or (isinstance(value, str) and not value)
        if is_left_empty or not (field.takes_files or (listed and all(map(is_source, listed)))):
            continue
        try:
            taken = [_file(name, each, docs, add) for each in listed]
        except InputError as error:
            raise InputError(f'The input "{name}" cannot be taken. {error}') from error
        is_one = field.type != "files" and len(listed) == 1 and listed[0] is value
        inputs[name] = taken[0] if is_one else taken
        files += files_in(taken)
    return inputs, files


def on_this_machine(form: Mapping[str, InputField], given: Mapping[str, Json]) -> dict[str, Json]:
    """For the owner of this machine, in a program or a shell: text in a file input is the path of any file."""

    def as_path(value: Json) -> Json:
        if isinstance(value, list | tuple) and not is_source(value):
            return list(map(as_path, value))
        return Path(os.path.expanduser(value)) if isinstance(value, str) and value else value

    return {name: as_path(each) if name in form and form[name].takes_files else each for name, each in given.items()}


def sent_file(name: str, value: Json) -> NewFile:
    """A file that a caller has put into JSON, for the input of that name."""
    fields = value if isinstance(value, dict) and all(isinstance(each, str) for each in value.values()) else {}
    if fields.keys() - {"type"} == {"name", "text"}:
        return NewFile(fields["name"], fields["text"].encode(errors="replace"), fields.get("type"))
    if fields.keys() - {"type"} != {"name", "data"}:
        raise InputError(f'The input "{name}" must be a file, but is {quote(value)}. {_FORMS}')
    written = fields["data"].partition(";base64,")[2] if fields["data"].startswith("data:") else fields["data"]
    digits = "".join(written.split()).rstrip("=")
    try:
        data = b64decode(digits + "=" * (-len(digits) % 4), altchars="-_", validate=True)
    except ValueError:
        data = b""
    if fields["data"] and not data:
        raise InputError(f'The "data" of the input "{name}" is not base64. For plain text, send "text" instead.')
    return NewFile(fields["name"], data, fields.get("type"))


def _file(name: str, value: Json, docs: Path, add: AddFile) -> Json:
    source = path_in_docs(docs, value) if isinstance(value, str) else value
    return as_file(name, source, add) if is_source(source) else value
