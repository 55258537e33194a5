"""A workbook's cells are imported as the spreadsheet shows them."""

import datetime
import io

import openpyxl
import pytest

from planboard.cases.columns import Columns
from planboard.cases.importing import Table, read_upload
from planboard.plan.errors import InputError
from planboard.plan.model import Plan

DAY = datetime.datetime(2026, 3, 1)
ACCOUNTING = '_($* #,##0.00_);_($* \\(#,##0.00\\);_($* "-"??_);_(@_)'


def imported(rows, default="text", formats=None, merged=()):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for cell, code in (formats or {}).items():
        book.active[cell].number_format = code
    for span in merged:
        book.active.merge_cells(span)
    book.save(file)
    columns = Columns(Plan(inputs={"x": default}))
    table = Table.of(read_upload("a.xlsx", file.getvalue(), columns).sheets[0], columns)
    return table.cases(table.named())


def given(value, code, default="text"):
    return imported([["x"], [value]], default, {"A2": code})[0]["inputs"]["x"]


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (0.15, "0%", "15%"),
        (0.075, "0.0%", "7.5%"),
        (1200, '"$"#,##0.00', "$1,200.00"),
        (9.5, "0.00\\ [$€-407]", "9.50 €"),
        (0, ACCOUNTING, "0"),
        (1234567, "#,##0", "1,234,567"),
        (1.1, "0.00", "1.10"),
        (21345678, "000\\-00\\-0000", "021-34-5678"),
        (42, '"A-"0000', "A-0042"),
        (1234567890123, "0.00E+00", "1234567890123"),
        (1e300, "0.00", "1e+300"),
        (DAY, "d mmm yyyy", "1 Mar 2026"),
        (DAY, "dd/mm/yyyy", "01/03/2026"),
        (DAY, 'yyyy"年"m"月"d"日"', "2026年3月1日"),
        (DAY, "mm-dd-yy", "2026-03-01"),
        (DAY, "[$-407]d. mmmm yyyy", "2026-03-01"),
        (datetime.time(9, 30), "h:mm", "9:30"),
        (datetime.timedelta(hours=26), "[h]:mm", "26:00"),
        (True, "0%", "true"),
    ],
)
def test_text_is_as_shown(value, code, text):
    found = given(value, code)
    assert (found, type(found)) == (text, str)


def test_an_input_that_takes_a_number_gets_the_number():
    assert [given(-1200.256, ACCOUNTING, 1), given(0.15, "0%", 0.2)] == [-1200.256, 0.15]
    with pytest.raises(InputError, match=r"Row 2.*shows 15% and holds 0\.15"):
        given(0.15, "0%", 20)


def test_an_expected_result_keeps_its_unit_and_loses_its_grouping():
    rows = [["x", "Result is exactly"], ["a", 0.15], ["b", 1200.5]]
    cases = imported(rows, formats={"B2": "0%", "B3": "#,##0.00"})
    assert [case["expect"]["result"] for case in cases] == [{"equals": "15%"}, {"equals": "1200.5"}]


def test_a_cell_that_is_merged_downwards_counts_in_each_of_its_rows():
    cases = imported([["x", "Result contains"], ["a", "yes"], ["b"], ["c"]], merged=["B2:B3"])
    assert [case.get("expect") for case in cases] == [{"result": {"contains": "yes"}}] * 2 + [None]
