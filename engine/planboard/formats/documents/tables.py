"""CSV files and workbooks as Markdown tables, with each cell as a spreadsheet shows it."""

from collections.abc import Iterator

from ...plan.values import Json
from ..sheets import Sheet, SheetBounds, Unreadable, read_csv, read_sheets
from .model import ROWS, UNPACKED_BYTES, Content, table

_BOUNDS = SheetBounds(rows=ROWS, columns=16_384, unpacked_bytes=UNPACKED_BYTES)


def csv_content(text: str) -> Content:
    return Content.of("\n\n".join(_blocks(read_csv(text, _knows_none, _BOUNDS))))


def workbook_content(data: bytes) -> Content:
    sheets = read_sheets(data, _BOUNDS)
    cells = (cell for sheet in sheets for row in sheet.rows.values() for cell in row)
    has_formulas = any(isinstance(cell, Unreadable) and cell.written.startswith("=") for cell in cells)
    gap = "Some formulas were never worked out, and stand as written. Open the workbook in a spreadsheet and save it."
    blocks = (block for sheet in sheets for block in [f"## {sheet.name}", *_blocks(sheet)])
    return Content.of("\n\n".join(blocks), [gap] * has_formulas)


def _blocks(sheet: Sheet) -> Iterator[str]:
    """The lines of a title, then the table."""
    header, rows = sheet.header_row(_knows_none), {at: list(map(_text, row)) for at, row in sheet.rows.items()}
    for number, row in list(rows.items()):
        # A header whose first cell is blank is narrower than its table too, but reaches as far to the right.
        if number >= header or len(row) >= len(rows[header]):
            break
        yield " ".join(filter(None, rows.pop(number)))
    yield table(list(rows.values()))


def _text(cell: Json) -> str:
    return cell.written if isinstance(cell, Unreadable) else cell or ""


def _knows_none(header: str) -> bool:
    return False
