"""CSV, xlsx and JSON Lines files as rows of cells."""

import csv
import io
import json
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, TypeAlias

from ..plan import limits
from ..plan.errors import InputError
from ..plan.values import Json, quote
from ..run.inspect.table import safe_cell
from .shown import shown

Knows: TypeAlias = Callable[[str], bool]
"""Whether a cell is a header that means something."""

_DELIMITERS = ",;\t|"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\r?\n', re.IGNORECASE)
_FENCE = re.compile(r"\A```\w*$|^```\s*\Z", re.MULTILINE)
_MERGED = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref=["']([A-Z]+\d+:[A-Z]+\d+)""")
_HEADER_WITHIN = 20
_MOST_COLUMNS = 200
_MOST_ROWS = 2 * limits.CASES + _HEADER_WITHIN
TOO_MANY = f"There are over {limits.CASES:,} rows. Split the file."


@dataclass(frozen=True)
class Unreadable:
    """A cell that holds no value, which matters only if its column is used."""

    reason: str


@dataclass(frozen=True)
class Sheet:
    rows: dict[int, list[Json]]
    """Those that are not empty, by their number in a spreadsheet. An empty cell is None, and none ends a row."""
    name: str = ""
    keyed: bool = False
    """Whether row 0 holds the keys of JSON objects, so that no row of the file is the header."""
    semicolons: bool = False
    """Spreadsheets separate cells so in the countries that write a thousand as 1.000."""

    def header_row(self, knows: Knows) -> int:
        """The row with most known headers, else the first that is as wide as those below it. Titles come before it."""
        top = dict(islice(self.rows.items(), _HEADER_WITHIN))
        if self.keyed or not top:
            return 0
        if known := max(_known(row, knows) for row in top.values()):
            # "Name, Support tickets" may be a line of the title.
            return max((at for at in top if _known(top[at], knows) == known), key=lambda at: _filled(top[at]))
        widths = sorted(map(_filled, top.values()))
        return next(at for at, row in top.items() if _filled(row) >= widths[len(widths) // 2])


def _known(row: list[Json], knows: Knows) -> int:
    return len({cell for cell in row if isinstance(cell, str) and knows(cell)})


def _filled(row: list[Json]) -> int:
    return sum(cell is not None for cell in row)


def _sheet(rows: Iterator[tuple[int, list[Json]]], name: str = "", *, keyed: bool = False) -> Sheet:
    kept = {}
    for number, row in rows:
        cells = [None if isinstance(cell, str) and not cell.strip() else cell for cell in row]
        while cells and cells[-1] is None:
            cells.pop()
        if cells:
            kept[number] = cells
        if len(kept) > limits.CASES + _HEADER_WITHIN:
            raise InputError(TOO_MANY)
    return Sheet(kept, name, keyed)


def read_csv(text: str, knows: Knows) -> Sheet:
    """The separator is the one under which the header makes most sense, and the rows fit it best."""
    text = _FENCE.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))
    declared = _SEPARATOR_LINE.match(text)
    text = text[declared.end() :] if declared else text
    csv.field_size_limit(max(csv.field_size_limit(), limits.FILE_BYTES))

    def merit(delimiter: str) -> tuple[int, bool, float]:
        rows = dict(enumerate(islice(_reader(text, delimiter, strict=False), 200), 1))
        sheet = _sheet(iter(rows.items()))
        at = sheet.header_row(knows)
        widths = [len(rows[number]) for number in sheet.rows if number >= at] or [0]
        fitting = widths.count(widths[0]) / len(widths)
        return _known(sheet.rows.get(at, []), knows), widths[0] > 1 and fitting > 0.6, fitting

    delimiter = declared[1] if declared else max(_DELIMITERS, key=merit)
    rows: list[list[Json]] = []
    try:
        for row in _reader(text, delimiter, strict=True):
            rows.append([_unguarded(cell) for cell in row])
    except csv.Error as error:
        raise InputError(
            f"Row {len(rows) + 1} has a quote that is not closed, or text after a closing one. "
            'Put the whole cell in quotes, and double each quote inside it: "a ""b"" c".'
        ) from error
    return replace(_sheet(enumerate(rows, 1)), semicolons=delimiter == ";")


def _reader(text: str, delimiter: str, *, strict: bool) -> Iterator[list[str]]:
    # Spaces around a separator, as people type them, are no part of a cell.
    lines = (line.rstrip(" \n") + "\n" if line.rstrip().endswith('"') else line for line in io.StringIO(text))
    return csv.reader(lines, delimiter=delimiter, strict=strict, skipinitialspace=True)


def _unguarded(cell: str) -> str:
    """Without what only keeps a spreadsheet from reading it as a formula or a number: '=1 and ="007"."""
    if cell.startswith("'") and safe_cell(cell[1:]) == cell:
        return cell[1:]
    return found[1] if (found := re.fullmatch(r'="([^"]*)"', cell)) else cell


def read_objects(text: str) -> dict[int, dict[str, Json]]:
    """The objects of a JSON Lines file or of a JSON list, by the line that each starts on, or by its place."""
    objects: dict[int, dict[str, Json]] = {}
    text, at, line = _FENCE.sub("", text), 0, 1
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
            raise InputError(TOO_MANY)
        line += _line_breaks(text[skipped.end() : at])
    return objects


def _line_breaks(text: str) -> int:
    return text.count("\n") or text.count("\r")


def sheet_of(objects: dict[int, dict[str, Json]]) -> Sheet:
    """A column for each key. Those of `inputs` and `expect` get a column each."""
    flat = {number: dict(_flattened(each)) for number, each in objects.items()}
    keys = list(dict.fromkeys(key for each in flat.values() for key in each))
    if len(keys) > _MOST_COLUMNS:
        raise InputError(f"The objects have over {_MOST_COLUMNS} different keys. Each key should name a column.")
    rows = {0: list[Json](keys), **{number: [each.get(key) for key in keys] for number, each in flat.items()}}
    return _sheet(iter(rows.items()), keyed=True)


def _flattened(row: dict[str, Json]) -> Iterator[tuple[str, Json]]:
    for key, value in row.items():
        if key in ("inputs", "expect") and isinstance(value, dict):
            yield from ((f"{key}.{inner}", each) for inner, each in value.items())
        else:
            yield key, value


def read_workbook(data: bytes) -> list[Sheet]:
    """Each visible sheet that holds something."""
    import openpyxl  # slow to import

    if len(data) > limits.FILE_BYTES:
        raise InputError(f"The file is over the limit of {limits.FILE_BYTES:,} bytes. Split it.")
    try:
        if sum(each.file_size for each in zipfile.ZipFile(io.BytesIO(data)).infolist()) > limits.WORKBOOK_BYTES:
            raise InputError(f"Unpacked, the workbook is over the limit of {limits.WORKBOOK_BYTES:,} bytes. Split it.")
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions that it does not know
            values, formulas = (
                openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=each) for each in (True, False)
            )
            sheets = [
                _sheet(_workbook_rows(sheet, formulas[sheet.title]), sheet.title)
                for sheet in values.worksheets
                if sheet.sheet_state == "visible"
            ]
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever the zip and XML readers raise
        raise InputError(
            "This cannot be read as an .xlsx workbook. If it is an old .xls file or has a password, "
            "save it as .xlsx without one, or as CSV UTF-8."
        ) from error
    return [sheet for sheet in sheets if sheet.rows]


def _workbook_rows(values: Any, formulas: Any) -> Iterator[tuple[int, list[Json]]]:
    for sheet in (values, formulas):
        sheet.reset_dimensions()  # some programs state them wrongly
    merged, above = _merged_below(values), dict[int, tuple[int, Json]]()
    for number, (row, written) in enumerate(zip(values.iter_rows(), formulas.iter_rows(), strict=True), 1):
        cells = [_cell(*pair) for pair in islice(zip(row, written, strict=True), _MOST_COLUMNS)]
        if number > _MOST_ROWS and any(cell is not None for cell in cells):
            raise InputError(TOO_MANY)
        above |= {at: (last, cells[at]) for at, last in merged.get(number, ()) if at < len(cells)}
        if any(cell is not None for cell in cells):
            for at, (last, cell) in above.items():
                if number <= last:
                    cells += [None] * (at + 1 - len(cells))
                    cells[at] = cell
        yield number, cells


def _merged_below(sheet: Any) -> dict[int, list[tuple[int, int]]]:
    """By their first row, the column and last row of the cells that are merged downwards. Each row shows that value."""
    from openpyxl.utils import range_boundaries

    merged: dict[int, list[tuple[int, int]]] = defaultdict(list)
    with sheet._get_source() as source:  # openpyxl lists merged cells only if it loads every cell of the workbook
        for span in _MERGED.findall(source.read()):
            left, top, _, bottom = (each or 0 for each in range_boundaries(span.decode()))
            merged[top] += [(left - 1, bottom)] * (bottom > top)
    return merged


def _cell(cell: Any, written: Any) -> Json:
    """Its text as the spreadsheet shows it."""
    value = cell.value
    if value is None and written.data_type == "f" and cell.data_type != "str":
        return Unreadable("is a formula that was never worked out. Open the workbook in a spreadsheet and save it")
    if cell.data_type == "e":
        return Unreadable(f"shows the error {value}. Correct it")
    if value is None or isinstance(value, str):
        return value and re.sub(r"_x000D_\n?|\r\n?", "\n", value)
    return shown(value, cell.number_format)
