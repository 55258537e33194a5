"""From a table in a file to cases: which column means what, and then row by row."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

from ..formats.opening import decode
from ..formats.sheets import Sheet, Unreadable, read_csv
from ..formats.shown import Shown
from ..plan import limits
from ..plan.errors import InputError
from ..plan.problems import did_you_mean
from ..plan.spelling import as_number
from ..plan.values import Json, as_text, quote
from ..runtime.inputs import rule_of
from .columns import MESSAGES, NAME, Column, Columns, folded, numbered
from .file import parse_cases
from .model import CASE_KEYS, Written
from .sheets import BOUNDS, read_objects, read_workbook, sheet_of

TABLES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".jsonl", ".ndjson")
SUFFIXES = (*TABLES, ".json", ".yaml", ".yml")
_PROSE_HEADERS = ("description", "message", "body", "text", "content", "details", "question", "描述", "内容", "问题")
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_TOTALS = ("total", "totals", "grandtotal", "sum", "合计", "总计")
_UNIT = re.compile(
    r"(?i:[kmcµ]?[gml]|t|lbs?|oz|in|ft|mi|m?s|secs?|seconds|mins?|minutes|h|hrs?|hours|days|weeks|months|years"
    r"|pcs|pieces|items|[kmg]b|[km]?wh?|°[cf]?|m[23²³])|USD|EUR|GBP|CNY|RMB|JPY|CHF|CAD|AUD|INR|[%$€£¥￥]"
    r"|万?元|[个件天年月吨米克秒]|千克|公斤|小时|分钟"
)
_BRACKETED = re.compile(r"[(\[（][^\d()\[\]（）][^()\[\]（）]{0,19}[)\]）]")
_NO_UNIT = ("", "-", "–", "—", "unit", "units", "text", "单位")
_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}\.[0-9]{3}")


@dataclass(frozen=True)
class Upload:
    """A file holds either cases in their own form, or sheets whose columns have yet to be given a meaning."""

    cases: list[Written]
    sheets: list[Sheet]
    """The one that most likely holds the cases comes first."""


def read_upload(filename: str, data: bytes, columns: Columns, encoding: str | None = None) -> Upload:
    """Raises InputError if the file cannot be read, or is empty."""

    def knows(header: str) -> bool:
        return columns.named(header) is not None

    suffix, cases, sheets = PurePath(filename).suffix.lower(), [], []
    if data.startswith(_WORKBOOK_STARTS) or suffix in (".xlsx", ".xlsm"):
        sheets = read_workbook(data)
    elif suffix in (".yaml", ".yml"):
        cases = parse_cases(decode(data, encoding))
    elif suffix in (".jsonl", ".ndjson", ".json"):
        objects = read_objects(decode(data, encoding))
        if all(map(_is_case, objects.values())):
            cases = list(objects.values())
        else:
            sheets = [sheet_of(objects)]
    else:
        sheets = [read_csv(decode(data, encoding), knows, BOUNDS)]
    if not cases and not any(sheet.rows for sheet in sheets):
        raise InputError("The file holds no cases.")
    return Upload(cases, sorted(sheets, key=lambda sheet: -sum(map(bool, Table.of(sheet, columns).named()))))


def _is_case(row: dict[str, Json]) -> bool:
    return isinstance(
        row.get("inputs", row.get("expect", {} if isinstance(row.get("turns"), list) else None)), dict
    ) and row.keys() <= set(CASE_KEYS)


@dataclass(frozen=True)
class Table:
    """A sheet with its header found. A *meaning* is a Column for each header, or None to leave it out."""

    columns: Columns
    header_row: int
    headers: list[str]
    rows: dict[int, list[Json]]
    semicolons: bool
    total_row: int | None
    """The number of a last row that only sums up the others. It is not among `rows`."""
    units_row: int | None
    """The same for a first row that only gives the columns' units."""

    @classmethod
    def of(cls, sheet: Sheet, columns: Columns, header_row: int | None = None) -> "Table":
        """`header_row` is a row's number, or 0 if the first row is already a case."""
        if header_row is None:
            header_row = sheet.header_row(lambda header: columns.named(header) is not None)
        header = sheet.rows.get(header_row, [])
        # A header is repeated where two exports were joined.
        rows = {number: row for number, row in sheet.rows.items() if number > header_row and row != header}
        headers = [" ".join(cell_text(cell).split()) for cell in header]
        headers = headers or [""] * max(map(len, rows.values()), default=0)
        total_row = max(rows) if len(rows) > 1 and _sums_up(rows[max(rows)], rows[min(rows)]) else None
        rows = {number: row for number, row in rows.items() if number != total_row}
        units_row = min(rows) if header and rows and _gives_units(*rows.values()) else None
        rows = {number: row for number, row in rows.items() if number != units_row}
        return cls(columns, header_row, headers, rows, sheet.semicolons, total_row, units_row)

    def cells(self, at: int) -> list[Json]:
        return [row[at] for row in self.rows.values() if at < len(row) and row[at] is not None]

    def named(self) -> list[Column | None]:
        """The meanings that the headers state. Of two with one meaning, the one with the better claim has it."""
        found = [self._stated(header) if header else None for header in self.headers]
        chosen: dict[tuple[str, ...], int] = {}
        for at, column in enumerate(found):
            if column and self._claim(at, column) > self._claim(chosen.get(column.path), column):
                chosen[column.path] = at
        return [column if at in chosen.values() else None for at, column in enumerate(found)]

    def _stated(self, header: str) -> Column | None:
        """A column "Ticket #" numbers the rows if the input `ticket` is a text that another column holds."""
        column = self.columns.named(header)
        is_number = column and column.kind == "input" and numbered(header) == folded(column.path[-1])
        if column and is_number and self._takes_prose(column) and self._prose_columns():
            return NAME
        return column

    def _claim(self, at: int | None, column: Column) -> int:
        """The column's very title comes first. As a name, a number is steadier than a title."""
        if at is None:
            return 0
        header = self.headers[at]
        if numbered(header) is not None:
            return 3 if column == NAME else 1
        return 4 if folded(header) == folded(column.title) or folded(header) == "name" else 2

    def _takes_prose(self, column: Column) -> bool:
        rule = rule_of(self.columns.plan, column.path[-1])
        if rule.kind not in (None, "text") or rule.field.choices:
            return False
        default = rule.default
        return default is None or (isinstance(default, str) and (not default or _is_prose(default)))

    def _prose_columns(self) -> list[int]:
        """Those of sentences that no header claims, the likeliest input first."""
        free = [at for at, header in enumerate(self.headers) if self.columns.named(header) is None]
        texts = {at: list(map(cell_text, self.cells(at))) for at in free}
        is_titled = {at: folded(self.headers[at]).endswith(_PROSE_HEADERS) for at in free}
        prose = [at for at in free if texts[at] and (is_titled[at] or any(map(_is_prose, texts[at])))]
        return sorted(prose, key=lambda at: (not is_titled[at], -sum(map(len, texts[at]))))

    def guessed(self) -> list[Column | None]:
        """Also a column of steps' names, and the longest texts for the only input that is left to take them."""
        meanings, columns = self.named(), self.columns

        def give(column: Column, candidates: list[int]) -> None:
            free = [at for at in candidates if meanings[at] is None and self.cells(at)]
            if free and column not in meanings:
                meanings[free[0]] = column

        every = range(len(meanings))
        reach = next(column for column in columns.all if column.path == ("expect", "ran"))
        give(reach, [at for at in every if self._mostly_names_steps(at)])
        inputs = [column for column in columns.all if column.kind == "input" and MESSAGES not in meanings]
        if len(wanting := [each for each in inputs if each not in meanings and self._takes_prose(each)]) == 1:
            give(wanting[0], self._prose_columns())
        if len(inputs) == 1:
            give(inputs[0], sorted(every, key=lambda at: -sum(len(cell_text(cell)) for cell in self.cells(at))))
        return meanings

    def cases(self, meanings: Sequence[Column | None]) -> list[Written]:
        """Raises InputError, with the row and column, at the first cell that makes no sense."""
        self._refuse_meanings(meanings)
        cases = []
        for number, row in self.rows.items():
            if len(row) > len(self.headers):
                raise InputError(
                    f"Row {number} has {len(row)} cells, but there are {len(self.headers)} headers. Put a text that "
                    f"holds the separator in quotes, or give the column of {quote(cell_text(row[-1]))} a header."
                )
            written: Written = {}
            for header, column, cell in zip(self.headers, meanings, row, strict=False):
                try:
                    written = self._put(column, written, cell) if column and cell is not None else written
                except InputError as error:
                    raise InputError(f"Row {number}, {quote(header or 'no header')}: {error}") from error
            cases += [written] * bool(written)
        if not cases:
            raise InputError("There are no cases under the headers.")
        if len(cases) > limits.CASES:
            raise InputError(BOUNDS.too_many)
        return cases

    def remarks(self, meanings: Sequence[Column | None]) -> list[str]:
        """What a person may not expect of this import."""
        said = [f"Row {self.units_row} gives units, and is left out."] * bool(self.units_row)
        said += [f"Row {self.total_row} is a total, and is left out."] * bool(self.total_row)
        if unused := [
            quote(header) for header, column in zip(self.headers, meanings, strict=True) if not column and header
        ]:
            said.append(f"Left out: {', '.join(unused)}.")
        for column in self.columns.all:
            if column.kind == "input" and self.columns.plan.inputs[column.path[-1]] is not None:
                given = len(self.cells(meanings.index(column))) if column in meanings else 0
                if empty := len(self.rows) - given:
                    rows = "Every row" if not given else "1 row" if empty == 1 else f"Each of {empty:,} rows"
                    said.append(f"{rows} lacks {quote(column.path[-1])}, and takes the plan's default.")
        return said

    def _refuse_meanings(self, meanings: Sequence[Column | None]) -> None:
        used = [column for column in meanings if column]
        for path, times in Counter(column.path for column in used).items():
            if times > 1:
                both = (quote(self.headers[at]) for at, each in enumerate(meanings) if each and each.path == path)
                raise InputError(f"The columns {' and '.join(both)} mean the same. Leave one of them out.")
        inputs = self.columns.plan.inputs
        given = {column.path[-1] for column in used if column.kind == "input"}
        given |= {chat.input} if (chat := self.columns.plan.chat) and MESSAGES in used else set()
        wanted = [name for name in inputs if name not in given and (inputs[name] is None or not given)]
        if wanted:
            found = f" The headers are {', '.join(map(quote, self.headers[:12]))}." if any(self.headers) else ""
            raise InputError(f"No column holds the input {' or '.join(map(quote, wanted))}.{found}")

    def _put(self, column: Column, written: Written, cell: Json) -> Written:
        if isinstance(cell, Unreadable):
            raise InputError(f"The cell {cell.reason}.")
        takes_number = column.kind == "input" and rule_of(self.columns.plan, column.path[-1]).kind == "number"
        if isinstance(cell, Shown) and takes_number:
            cell = _number_in(cell, self.columns.plan.inputs[column.path[-1]])
        elif isinstance(cell, Shown) and column.kind in ("condition", "equals") and cell.is_only_styled:
            cell = cell.number
        if takes_number and self.semicolons and _THOUSANDS.fullmatch(text := cell.strip()):
            raise InputError(f"The dot in {text} may mark thousands. Write {text.replace('.', '')} or {text}0.")
        steps = self.columns.plan.steps
        for step in self.columns.steps_in(cell) if column.kind == "steps" else ():
            if not self.columns.step_named(step):
                advice = did_you_mean(step, (each.title for each in steps))
                raise InputError(f"The plan has no step {quote(step)}.{advice}")
        return self.columns.put(column, written, cell)

    def _mostly_names_steps(self, at: int) -> bool:
        texts = [cell_text(cell) for cell in self.cells(at)[:50]]
        return 2 * sum(self.columns.step_named(text.strip()) is not None for text in texts) > len(texts)


def _number_in(cell: Shown, default: float | None) -> str:
    """A cell that shows 15% holds 0.15, which is plainly meant only if the input's default is a fraction too."""
    if "%" in cell and not 0 < abs(default or 0) < 1:
        like = f", like its default {default}" * bool(default)
        raise InputError(
            f"The cell shows {cell} and holds {cell.number}, and the input takes a number{like}. "
            "Write the number that it should get, without the percent format."
        )
    return cell.number


def _is_prose(text: str) -> bool:
    """Chinese and Japanese have no spaces between words."""
    return len(text.split()) > 2 or sum(each >= "\u3040" for each in text) > 4


def _sums_up(row: list[Json], first: list[Json]) -> bool:
    label, *sums = (cell for cell in row if cell is not None)
    is_sparser = len(sums) + 1 < sum(cell is not None for cell in first)
    are_numbers = all(isinstance(cell, Unreadable | Shown) or as_number(cell) is not None for cell in sums)
    return folded(cell_text(label)) in _TOTALS and is_sparser and are_numbers


def _gives_units(row: list[Json], *below: list[Json]) -> bool:
    """`L` is a unit above numbers, and a size above `M`."""
    texts = {at: text for at, cell in enumerate(row) if (text := cell_text(cell).strip()).casefold() not in _NO_UNIT}

    def is_above_numbers(at: int) -> bool:
        cells = [cell_text(each[at]) for each in below if at < len(each) and each[at] is not None]
        return bool(cells) and all(re.fullmatch(r"[-+]?\d[\d.,]*", cell.strip()) for cell in cells)

    units = {
        at for at, text in texts.items() if _BRACKETED.fullmatch(text) or all(map(_UNIT.fullmatch, text.split("/")))
    }
    measured = set(filter(is_above_numbers, units))
    return bool(measured) and all(at in measured or _BRACKETED.fullmatch(text) for at, text in texts.items())


def cell_text(cell: Json) -> str:
    return "" if cell is None else "(no value)" if isinstance(cell, Unreadable) else as_text(cell)
