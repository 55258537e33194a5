import csv
import datetime
import io
import json

import openpyxl
import pytest

from planboard import examples
from planboard.cases.columns import Columns
from planboard.cases.file import parse_cases
from planboard.cases.importing import Table, read_upload
from planboard.cases.table import cases_csv, outcomes_csv
from planboard.formats.yaml.tree import load
from planboard.plan.errors import InputError
from planboard.plan.read import read_plan

ROWS = [
    ["id", "ticket", "should reach"],
    ["007", "Refund me, please", "Billing"],
    ["008", 'It says "error"; 退款\nSecond line', "E4"],
    ["009", "0042", ""],
]
CASES = [
    {"name": "007", "inputs": {"ticket": "Refund me, please"}, "expect": {"ran": ["E3"]}},
    {"name": "008", "inputs": {"ticket": 'It says "error"; 退款\nSecond line'}, "expect": {"ran": ["E4"]}},
    {"name": "009", "inputs": {"ticket": "0042"}},
]
TITLED = [["Tickets, March"], [], *ROWS]


def columns_of(example):
    return Columns(read_plan(load(examples.EXAMPLES[example].text))[0])


def imported(name, data, example="support-triage"):
    columns = columns_of(example)
    upload = read_upload(name, data.encode() if isinstance(data, str) else data, columns)
    if upload.cases:
        return upload.cases
    table = Table.of(upload.sheets[0], columns)
    return table.cases(table.guessed())


def as_csv(rows, **dialect):
    file = io.StringIO()
    csv.writer(file, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return file.getvalue()


def as_workbook(rows, change=lambda book: None):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    change(book)
    book.save(file)
    return file.getvalue()


def padded_number(book):
    book.active["A2"] = 7
    book.active["A2"].number_format = "000"


LINES = "".join(json.dumps(dict(zip(ROWS[0], row, strict=True))) + "\n" for row in ROWS[1:])
SAVED = {
    "clean.csv": as_csv(ROWS),
    "bom-crlf.csv": as_csv(ROWS).replace("\n", "\r\n").encode("utf-8-sig"),
    "semicolons.csv": as_csv(ROWS, delimiter=";"),
    "unicode-text.txt": as_csv(ROWS, delimiter="\t").encode("utf-16"),
    "sep-line.csv": "sep=;\r\n" + as_csv(ROWS, delimiter=";"),
    "title.csv": as_csv(TITLED),
    "padded-title.csv": as_csv([["Tickets", "", ""], ["", "", ""], *ROWS], delimiter=";"),
    "empty-rows.csv": as_csv([[], *ROWS[:2], ["", " ", ""], [], *ROWS[2:], ["", "", ""]]),
    "empty-columns.csv": as_csv([["", *row, ""] for row in ROWS]),
    "letter-case.CSV": as_csv([[" ID", "TICKET ", "Should_Reach"], *ROWS[1:]]),
    "own-words.csv": as_csv([["Export"], ["Ticket ID", "Customer message", "Desk"], *ROWS[1:]], delimiter=";"),
    "kept-as-text.csv": as_csv([ROWS[0], ['="007"', *ROWS[1][1:]], *ROWS[2:]]),
    "joined.csv": as_csv([*ROWS[:2], ROWS[0], *ROWS[2:]]),
    "total.csv": as_csv([*ROWS, ["Total", "3"]]),
    "fenced.csv": f"```csv\n{as_csv(ROWS)}```\n",
    "clean.xlsx": as_workbook(ROWS),
    "title.xlsx": as_workbook(TITLED),
    "padded-number.xlsx": as_workbook(ROWS, padded_number),
    "cover-sheet.xlsx": as_workbook(ROWS, lambda book: book.create_sheet("Read me", 0).append(["About this file"])),
    "flat.jsonl": LINES,
    "fenced.jsonl": f"```json\n{LINES}```\n",
    "windows.jsonl": ("\r\n" + LINES.replace("\n", "\r\n\r\n")).encode("utf-8-sig"),
    "cases.jsonl": "\n".join(map(json.dumps, CASES)),
    "list.json": json.dumps([json.loads(line) for line in LINES.splitlines()], indent=2),
    "windows.yaml": json.dumps(CASES, indent=2).replace('"007"', "007").replace("\n", "\r\n").encode("utf-16"),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_people_save_it_reads_as_the_clean_one(name):
    assert imported(name, SAVED[name]) == CASES


@pytest.mark.parametrize("text", ["ticket\nYes, twice\nNo, never\n", "March\n\nTicket\nYes, twice\nNo, never"])
def test_a_single_column_keeps_its_commas(text):
    assert imported("a.csv", text) == [{"inputs": {"ticket": "Yes, twice"}}, {"inputs": {"ticket": "No, never"}}]


def test_cells_take_the_types_of_the_inputs():
    rows = [
        ["Order", "Price", "Quantity", "Approved"],
        [datetime.date(2026, 3, 1), 0.1 + 0.2, "2", "Yes"],
        [1042, 5.0, 1],
    ]
    assert imported("a.xlsx", as_workbook(rows), "refund-approval") == [
        {"inputs": {"order": "2026-03-01", "price": 0.3, "quantity": 2}, "answers": {"E3": True}},
        {"inputs": {"order": "1042", "price": 5, "quantity": 1}},
    ]


REFUSED = {
    "ansi.csv": ("order\nCafé\n".encode("cp1252"), "Line 2 is not UTF-8"),
    "comma.csv": ("order;price\nA;1,200\n", 'Row 2, "price": The input "price" must be a number'),
    "thousands.csv": ("order;price\nA;1.250\n", "may mark thousands. Write 1250 or 1.2500"),
    "unquoted.csv": ("order,price\nA,1\nB, the second,2\n", "Row 3 has 3 cells, but there are 2 headers"),
    "open-quote.csv": ('order,price\n"A,1\nB,2\n', "Row 2 has a quote that is not closed"),
    "step.csv": ("order,route\nA,Declin\n", 'Row 2, "route": The plan has no step "Declin". Did you mean "Decline"?'),
    "approval.csv": ("order,approval\nA,perhaps\n", 'Write "approve" or "reject"'),
    "no-inputs.csv": ("a,b\n1,2\n", 'No column holds the input "order"'),
    "headers-only.csv": ("order,price\n", "no cases under the headers"),
    "empty.csv": ("\n\n", "holds no cases"),
    "long.csv": ("order\n" + "A\n" * 10_001, "over 10,000 rows"),
    "formula.xlsx": (as_workbook([["order"], ["=1+1"]]), "Row 2.*formula that was never worked out"),
    "error.xlsx": (as_workbook([["order"], ["#N/A"]]), "shows the error #N/A"),
    "old.xls": (b"\xd0\xcf\x11\xe0" + bytes(600), "save it as .xlsx"),
    "cut.jsonl": ('{"order": "A"}\n{"order": \n', "Line 3 is not JSON"),
    "texts.jsonl": ('"A"\n', "Write each case as an object"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_an_unclear_file_gets_a_message_that_names_the_cause(name):
    with pytest.raises(InputError, match=REFUSED[name][1]):
        imported(name, REFUSED[name][0], "refund-approval")


@pytest.mark.parametrize("example", ["refund-approval", "parallel-research", "corrective-rag"])
def test_downloaded_cases_import_as_they_were(example):
    cases = parse_cases(examples.EXAMPLES[example].path.with_suffix(".cases.yaml").read_text(encoding="utf-8"))
    assert imported("a.csv", cases_csv(cases, columns_of(example)), example) == cases


def test_downloaded_results_are_whole_or_say_that_they_are_not(runner, run_batch):
    ticket = "a long story " * 200 + "and its end"
    plan = {"inputs": {"ticket": None}, "steps": [{"id": "E1", "tool": "text", "args": "Re: #ticket"}]}
    batch = run_batch(plan, [{"name": "long", "inputs": {"ticket": ticket}}])
    assert f'"{ticket}","Re: {ticket}"'.encode() in outcomes_csv(runner, batch)
    runner.delete(batch.outcomes[0].run)
    assert outcomes_csv(runner, batch).count(b"(the rest was not kept)") == 2


def test_no_download_holds_a_formula(runner, run_batch):
    texts = ["=1+1", "+SUM(A1)", "-2+3", "@A1", "a;=1+1", "＝1"]
    cases = [{"name": text, "inputs": {"ticket": text}} for text in texts]
    batch = run_batch({"inputs": {"ticket": None}, "steps": [{"id": "E1", "tool": "text", "args": "#ticket"}]}, cases)
    downloaded = cases_csv(cases, columns_of("support-triage"))
    for data in (downloaded, outcomes_csv(runner, batch)):
        cells = [cell for row in csv.reader(io.StringIO(data.decode("utf-8-sig"))) for cell in row]
        assert "'=1+1" in cells and not any(cell.startswith(tuple("=+-@＝")) for cell in cells)
    assert imported("a.csv", downloaded) == cases


@pytest.mark.parametrize(
    ("row", "is_units"),
    [
        *((row, True) for row in (",EUR,pcs", "(id),[€/kg],(boxes)", "单位,元,件", "-,$,", ",EUR/kg,")),
        *((row, False) for row in ("A-1,EUR,pcs", "L,3,4", "m,,", ",many,none", "[1],(2),3")),
    ],
)
def test_a_row_of_units_is_no_case(row, is_units):
    columns = columns_of("refund-approval")
    sheet = read_upload("a.csv", f"order,price,quantity\n{row}\nA-7,60,4\nA-8,2.50,1\n".encode(), columns).sheets[0]
    table = Table.of(sheet, columns)
    assert list(table.rows) == ([3, 4] if is_units else [2, 3, 4])
    assert ("Row 2 gives units, and is left out." in table.remarks(table.named())) == is_units
