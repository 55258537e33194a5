"""Workbooks and JSON Lines files of cases as rows of cells."""

import json
import re
from collections.abc import Iterator

from ..formats.sheets import FENCE, Sheet, SheetBounds, as_sheet, read_sheets
from ..plan import limits
from ..plan.errors import InputError
from ..plan.values import Json, quote

BOUNDS = SheetBounds(rows=limits.CASES, columns=200, unpacked_bytes=limits.WORKBOOK_BYTES)


def read_objects(text: str) -> dict[int, dict[str, Json]]:
    """The objects of a JSON Lines file or of a JSON list, by the line that each starts on, or by its place."""
    objects: dict[int, dict[str, Json]] = {}
    text, at, line = FENCE.sub("", text), 0, 1
    gap, decoder = re.compile(r"[\s,\ufeff]*"), json.JSONDecoder(parse_constant=lambda _: None)
    while (skipped := gap.match(text, at)) and skipped.end() < len(text):
        line += _line_breaks(skipped[0])
        try:
            value, at = decoder.raw_decode(text, skipped.end())
        except json.JSONDecodeError as error:
            raise InputError(
                f"Line {error.lineno} is not JSON: {error.msg.lower()}, at column {error.colno}."
            ) from error
        except (ValueError, RecursionError) as error:
            raise InputError(f"Line {line} holds a value that is too long or too deeply nested.") from error
        is_whole = isinstance(value, list) and not objects and not text[at:].strip()
        for number, each in enumerate(value, 1) if is_whole else [(max(line, max(objects, default=0) + 1), value)]:
            if not isinstance(each, dict):
                raise InputError(f'Row {number} is {quote(each)}. Write each case as an object: {{"name": ...}}.')
            objects[number] = each
        if len(objects) > limits.CASES:
            raise InputError(BOUNDS.too_many)
        line += _line_breaks(text[skipped.end() : at])
    return objects


def _line_breaks(text: str) -> int:
    return text.count("\n") or text.count("\r")


def sheet_of(objects: dict[int, dict[str, Json]]) -> Sheet:
    """A column for each key. Those of `inputs` and `expect` get a column each."""
    flat = {number: dict(_flattened(each)) for number, each in objects.items()}
    keys = list(dict.fromkeys(key for each in flat.values() for key in each))
    if len(keys) > BOUNDS.columns:
        raise InputError(f"The objects have over {BOUNDS.columns} different keys. Each key should name a column.")
    rows = {0: list[Json](keys), **{number: [each.get(key) for key in keys] for number, each in flat.items()}}
    return as_sheet(iter(rows.items()), BOUNDS, keyed=True)


def _flattened(row: dict[str, Json]) -> Iterator[tuple[str, Json]]:
    for key, value in row.items():
        if key in ("inputs", "expect") and isinstance(value, dict):
            yield from ((f"{key}.{inner}", each) for inner, each in value.items())
        else:
            yield key, value


def read_workbook(data: bytes) -> list[Sheet]:
    if len(data) > limits.FILE_BYTES:
        raise InputError(f"The file is over the limit of {limits.FILE_BYTES:,} bytes. Split it.")
    return read_sheets(data, BOUNDS)
