"""Sheets as a help desk and Excel give them, and the same sheet once it has been corrected."""

import pytest

from planboard.cases.columns import Columns
from planboard.cases.importing import Table, read_upload
from planboard.cases.merging import merge
from planboard.formats.encodings import previews
from planboard.plan.errors import InputError
from planboard.plan.read import read_plan

TEXTS = {"windows-1252": "Café déjà payé, 5 €", "gb18030": "我要退款，谢谢", "cp932": "返金してください"}


def sheet(data, inputs=None, encoding=None):
    plan = {"inputs": inputs or {"ticket": None}, "steps": [{"id": "E1", "tool": "text", "args": "x"}]}
    columns = Columns(read_plan(plan)[0])
    table = Table.of(read_upload("a.csv", data.encode(encoding or "utf-8"), columns, encoding).sheets[0], columns)
    meanings = table.guessed()
    return table.cases(meanings), [column.path for column in meanings if column]


@pytest.mark.parametrize("encoding", TEXTS)
def test_excels_plain_csv_is_previewed_and_read_in_the_chosen_encoding(encoding):
    text = f'ticket\r\n"{TEXTS[encoding]}"\r\n'
    assert TEXTS[encoding] in previews(text.encode(encoding))[encoding]
    assert sheet(text, encoding=encoding)[0] == [{"inputs": {"ticket": TEXTS[encoding]}}]


@pytest.mark.parametrize("number", ["Ticket #", "Ticket No.", "ticket_number", "Ticket ID", "Case #"])
@pytest.mark.parametrize("others", [{}, {"tone": "plain"}])
def test_a_tickets_number_names_the_case_and_its_description_is_the_ticket(number, others):
    text = f"Title,{number},Resolution,Description\nLate,T-1,We sent the parcel once more by express,It is late\n"
    assert sheet(text, {"ticket": None} | others)[0] == [{"name": "T-1", "inputs": {"ticket": "It is late"}}]


@pytest.mark.parametrize(
    ("inputs", "given"),
    [
        ({"order": "A-1"}, {"order": "B-2"}),
        ({"order": None, "description": None}, {"order": "B-2", "description": "It is late"}),
        ({"order": None, "order_id": None}, {"order": "It is late", "order_id": "B-2"}),
    ],
)
def test_a_number_feeds_an_input_that_takes_one(inputs, given):
    assert sheet("Order #,Description\nB-2,It is late\n", inputs)[0] == [{"inputs": given}]


NAMED = "id,ticket,expected\n1,Refund my order,a\n2,The app crashs,b\n3,Hello there,c\n"
UNNAMED = "".join(line.partition(",")[2] for line in NAMED.splitlines(keepends=True))


@pytest.mark.parametrize("text", [NAMED, UNNAMED])
@pytest.mark.parametrize(("old", "new"), [("crashs", "crashes"), (",b", ",x"), (",b", ","), ("my order", "my orders")])
def test_a_corrected_row_updates_its_case_which_keeps_its_pins(text, old, new):
    pins = {"pins": {"E1": "kept"}}
    own = {"name": "Typed by hand", "inputs": {"ticket": "Mine"}}
    rows, paths = sheet(text.replace(old, new))
    merged = merge([own, *(case | pins for case in sheet(text)[0])], rows, paths)
    assert merged.cases == [own, *(row | pins for row in rows)]
    assert (merged.added, len(merged.updated), merged.unchanged) == (0, 1, 2)


def test_a_corrected_name_doubles_nothing_and_another_row_replaces_nothing():
    assert merge(sheet(NAMED)[0], *sheet(NAMED.replace("2,", "20,"))).added == 0
    merged = merge(sheet(UNNAMED)[0], *sheet(UNNAMED.replace("The app crashs", "Where is my parcel?")))
    assert (merged.added, merged.updated) == (1, [])
    assert merge(sheet(NAMED)[0], *sheet(NAMED.replace(",b", ",x")), update=False).added == 1


def test_an_unknown_encoding_is_named():
    with pytest.raises(InputError, match='"ansii" is no known encoding'):
        read_upload("a.csv", b"a", Columns(read_plan({})[0]), "ansii")
