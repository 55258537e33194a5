"""Turning what a tool returns into evidence: plain JSON of a bounded size."""

import json
from typing import Protocol

from pydantic_core import PydanticSerializationError, to_jsonable_python

from ..plan.errors import StepError
from ..plan.limits import EVIDENCE_BYTES, NESTING
from ..plan.values import Json, deeper_than


class FileTaker(Protocol):
    def take(self, tool: str, value: object) -> object: ...


def as_evidence(tool: str, output: object, files: FileTaker | None = None) -> Json:
    def unknown(value: object) -> Json:
        if hasattr(value, "tolist"):  # NumPy's arrays and numbers
            return value.tolist()
        raise TypeError(f"it holds a {type(value).__name__}")

    try:
        plain = to_jsonable_python(files.take(tool, output) if files else output, fallback=unknown)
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
