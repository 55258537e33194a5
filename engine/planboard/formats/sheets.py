"""CSV and xlsx files as rows of cells."""

import csv
import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, TypeAlias

from ..plan import limits
from ..plan.errors import InputError
from ..plan.spelling import as_number
from ..plan.values import Json
from .shown import shown

Knows: TypeAlias = Callable[[str], bool]
"""Whether a cell is a header that means something."""

_DELIMITERS = ",;\t|"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\r?\n', re.IGNORECASE)
FENCE = re.compile(r"\A```\w*$|^```\s*\Z", re.MULTILINE)
_MERGED = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref=["']([A-Z]+\d+:[A-Z]+\d+)""")
HEADER_WITHIN = 20
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


@dataclass(frozen=True)
class SheetBounds:
    """How much of a table its reader takes."""

    rows: int
    columns: int
    unpacked_bytes: int

    @property
    def too_many(self) -> str:
        return f"There are over {self.rows:,} rows. Split the file."


@dataclass(frozen=True)
class Unreadable:
    """A cell that holds no value, which matters only if its column is used."""

    reason: str
    written: str
    """The error, or the formula."""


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
        top = dict(islice(self.rows.items(), HEADER_WITHIN))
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


def as_sheet(
    rows: Iterator[tuple[int, list[Json]]], bounds: SheetBounds, name: str = "", *, keyed: bool = False
) -> Sheet:
    kept = {}
    for number, row in rows:
        cells = [None if isinstance(cell, str) and not cell.strip() else cell for cell in row]
        while cells and cells[-1] is None:
            cells.pop()
        if cells:
            kept[number] = cells
        if len(kept) > bounds.rows + HEADER_WITHIN:
            raise InputError(bounds.too_many)
    return Sheet(kept, name, keyed)


def read_csv(text: str, knows: Knows, bounds: SheetBounds) -> Sheet:
    """The separator is the one under which the header makes most sense, and the rows fit it best."""
    text = FENCE.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))
    declared = _SEPARATOR_LINE.match(text)
    text = text[declared.end() :] if declared else text
    csv.field_size_limit(max(csv.field_size_limit(), limits.FILE_BYTES))

    def merit(delimiter: str) -> tuple[int, bool, float]:
        rows = dict(enumerate(islice(_reader(text, delimiter, strict=False), 200), 1))
        sheet = as_sheet(iter(rows.items()), bounds)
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
    return replace(as_sheet(enumerate(rows, 1), bounds), semicolons=delimiter == ";")


def _reader(text: str, delimiter: str, *, strict: bool) -> Iterator[list[str]]:
    # Spaces around a separator, as people type them, are no part of a cell.
    lines = (line.rstrip(" \n") + "\n" if line.rstrip().endswith('"') else line for line in io.StringIO(text))
    return csv.reader(lines, delimiter=delimiter, strict=strict, skipinitialspace=True)


def write_csv(head: Iterable[str], rows: Iterable[Iterable[Json]]) -> bytes:
    """With a byte order mark, without which Excel does not read UTF-8."""
    file = io.StringIO()
    # Every text is quoted, so that a spreadsheet that also splits at semicolons finds no formula after one.
    csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(
        [safe_cell(cell) if isinstance(cell, str) else cell for cell in row] for row in (head, *rows)
    )
    return file.getvalue().encode("utf-8-sig", errors="replace")


def safe_cell(text: str) -> str:
    """The text, after an apostrophe if a spreadsheet would take it for a formula. A negative number stays one."""
    risky = text.startswith(("\t", "\r", "\n")) or text.lstrip().startswith(_FORMULA_STARTS)
    return f"'{text}" if risky and as_number(text) is None else text


def _unguarded(cell: str) -> str:
    """Without what only keeps a spreadsheet from reading it as a formula or a number: '=1 and ="007"."""
    if cell.startswith("'") and safe_cell(cell[1:]) == cell:
        return cell[1:]
    return found[1] if (found := re.fullmatch(r'="([^"]*)"', cell)) else cell


def unpacked_names(data: bytes, most_bytes: int) -> list[str]:
    """What a zip file holds. Its stated sizes can be trusted, as `zipfile` unpacks no more than those."""
    members = zipfile.ZipFile(io.BytesIO(data)).infolist()
    if sum(each.file_size for each in members) > most_bytes:
        raise InputError(f"Unpacked, the file is over the limit of {most_bytes:,} bytes. Split it.")
    return [each.filename for each in members]


def read_sheets(data: bytes, bounds: SheetBounds) -> list[Sheet]:
    """Each visible sheet that holds something."""
    import openpyxl  # slow to import

    try:
        unpacked_names(data, bounds.unpacked_bytes)
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions that it does not know
            values, formulas = (
                openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=each) for each in (True, False)
            )
            sheets = [
                as_sheet(_workbook_rows(sheet, formulas[sheet.title], bounds), bounds, sheet.title)
                for sheet in values.worksheets
                if sheet.sheet_state == "visible"
            ]
    except (InputError, MemoryError):
        raise
    except Exception as error:  # openpyxl passes on whatever the zip and XML readers raise
        raise InputError(
            "This cannot be read as an .xlsx workbook. If it is an old .xls file or has a password, "
            "save it as .xlsx without one, or as CSV UTF-8."
        ) from error
    return [sheet for sheet in sheets if sheet.rows]


def _workbook_rows(values: Any, formulas: Any, bounds: SheetBounds) -> Iterator[tuple[int, list[Json]]]:
    for sheet in (values, formulas):
        sheet.reset_dimensions()  # some programs state them wrongly
    merged, above = _merged_below(values), dict[int, tuple[int, Json]]()
    for number, (row, written) in enumerate(zip(values.iter_rows(), formulas.iter_rows(), strict=True), 1):
        cells = [_cell(*pair) for pair in islice(zip(row, written, strict=True), bounds.columns)]
        if number > 2 * bounds.rows + HEADER_WITHIN and any(cell is not None for cell in cells):
            raise InputError(bounds.too_many)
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
        reason = "is a formula that was never worked out. Open the workbook in a spreadsheet and save it"
        return Unreadable(reason, str(getattr(written.value, "text", written.value)))
    if cell.data_type == "e":
        return Unreadable(f"shows the error {value}. Correct it", str(value))
    if value is None or isinstance(value, str):
        return value and re.sub(r"_x000D_\n?|\r\n?", "\n", value)
    return shown(value, cell.number_format)
