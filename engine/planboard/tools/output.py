"""Turning what a tool returns into evidence: plain JSON of a bounded size."""

import json
import os

from pydantic_core import PydanticSerializationError, to_jsonable_python

from ..plan.errors import StepError
from ..plan.files import map_files
from ..plan.limits import EVIDENCE_BYTES, NESTING
from ..plan.values import Json, deeper_than
from .files import Files, NewFile, as_file, is_source


def as_evidence(tool: str, output: object, files: Files | None = None) -> Json:
    """Bytes, an open file and the path object of a file are added to `files`, and become file values."""

    def with_files(value: object) -> object:
        if isinstance(value, str | int | float | None):
            return value
        if files and is_source(value) and (not isinstance(value, os.PathLike) or os.path.isfile(value)):
            return as_file(tool, value, files.add)
        if isinstance(value, dict):
            return {key: with_files(each) for key, each in value.items()}
        return list(map(with_files, value)) if isinstance(value, list | tuple) else value

    def unknown(value: object) -> Json:
        if hasattr(value, "tolist"):  # NumPy's arrays and numbers
            return value.tolist()
        raise TypeError(f"it holds a {type(value).__name__}")

    try:
        plain = to_jsonable_python(with_files(output), fallback=unknown)
        size = len(json.dumps(plain, ensure_ascii=False, allow_nan=False).encode())
    except (TypeError, ValueError, RecursionError, PydanticSerializationError) as error:
        reason = "it holds NaN or infinity" if "Out of range float" in str(error) else str(error).split(";")[0]
        reason = "it holds itself, or is nested far too deeply" if isinstance(error, RecursionError) else reason
        raise StepError(f"What {tool} returned cannot be kept as JSON: {reason}.") from error
    if size > EVIDENCE_BYTES:
        raise StepError(f"{tool} returned {size / 1e6:.1f} MB, and the limit is {EVIDENCE_BYTES / 1e6:g} MB.")
    if deeper_than(plain, NESTING):
        raise StepError(f"What {tool} returned is nested more than {NESTING} deep.")
    return plain


def with_contents(evidence: Json, contents: dict[str, bytes]) -> object:
    """The evidence with the bytes of its new files in place again, for `as_evidence` in another process."""

    def filled(file: Json) -> object:
        return NewFile(file["name"], contents[file["$file"]], file["type"]) if file["$file"] in contents else file

    return map_files(evidence, filled) if contents else evidence
