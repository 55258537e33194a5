import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from planboard.cases.columns import Columns
from planboard.cases.file import CaseFile, NewerCases, parse_cases, write_cases
from planboard.cases.table import edit_table, keep_both
from planboard.plan.errors import InputError
from planboard.plan.read import read_plan

TEXT = """\
# Checked each Monday.
- name: Refund  # from the first week
  inputs: {ticket: 007}
  pins: {E3: "pinned"}
  owner: billing
  expect:
    result: {contains: billing, not: {contains: sorry}}

# Keep this one.
- name: Other
  inputs: {ticket: hello}
"""
TICKET, RESULT, REACH = "input:inputs:ticket", "condition:expect:result", "steps:expect:ran"


@pytest.fixture
def columns(triage):
    return Columns(read_plan(triage)[0])


@pytest.fixture
def file(workspace):
    file = CaseFile(workspace, "plan")
    file.path.write_text(TEXT)
    return file


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_table_edit_changes_its_own_line_and_keeps_comments_and_hidden_keys(file, columns, newline):
    file.path.write_bytes(TEXT.replace("\n", newline).encode())
    saved = file.read()
    edited = {0: {TICKET: "Order #12"}, 1: {REACH: "front DESK, e6", RESULT: "contains two days"}}
    file.save(edit_table(saved.cases, columns, edited=edited, added=[{}, {TICKET: "no"}]), saved)
    added = """\
  expect: {ran: [E5, E6], result: {contains: two days}}
- inputs: {ticket: "no"}
"""
    written = file.path.read_bytes().decode()
    assert written.replace("\n\n- inputs", "\n- inputs").replace("\r\n\r\n- inputs", "\r\n- inputs") == (
        TEXT.replace("007", '"Order #12"') + added
    ).replace("\n", newline)


def test_deleting_takes_the_case_and_its_own_comment(file, columns):
    saved = file.read()
    saved = file.save(edit_table(saved.cases, columns, edited={}, deleted=[1]), saved)
    assert saved.text == TEXT[: TEXT.index("\n# Keep")]
    saved = file.save([], saved)
    assert saved.cases == [] and "# Checked each Monday." in saved.text
    assert file.add([{"name": "New"}]) == 1 and file.add([{"name": "New"}]) == 0
    assert file.read().text.startswith("# Checked") and file.read().cases == [{"name": "New"}]


def test_a_newer_file_is_never_overwritten_and_both_sides_can_be_kept(file):
    mine = file.read()
    file.path.write_text(TEXT + "- name: Theirs\n")
    wanted = [mine.cases[0], {"name": "Mine"}]
    with pytest.raises(NewerCases):
        file.save(wanted, mine)
    assert file.path.read_text() == TEXT + "- name: Theirs\n"
    assert [case["name"] for case in keep_both(mine.cases, wanted, file.read().cases)] == ["Refund", "Theirs", "Mine"]
    assert [each.name for each in file.path.parent.iterdir()] == [file.path.name]


def test_changing_an_anchored_value_leaves_the_cases_that_shared_it():
    text = "- {name: a, inputs: &same {ticket: x}}  # first\n- {name: b, inputs: *same}\n"
    cases = parse_cases(text)
    cases[0]["inputs"]["ticket"] = "y"
    written = write_cases(cases, text)
    assert [case["inputs"]["ticket"] for case in parse_cases(written)] == ["y", "x"] and "# first" in written


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name: one\n", "is a list"),
        ("- name: one\n- just text\n", 'Line 2: "just text" is not a case'),
        ("- name: one\n  inputs:\n    ticket: Order #12 is late\n", 'Line 3: YAML reads #12 as a comment, so "ticket"'),
        ("- expect:\n    result:\n      of: #E1\n", "Line 3: YAML reads #E1"),
        ("- {}\n" * 10_001, "over 10,000 cases"),
    ],
    ids=range(5),
)
def test_a_file_that_holds_no_cases_is_refused_with_its_line(text, message):
    with pytest.raises(InputError, match=message):
        parse_cases(text)


CASES = st.lists(
    st.fixed_dictionaries({"name": st.text(max_size=8), "inputs": st.fixed_dictionaries({"t": st.text()})})
)


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(CASES, CASES)
def test_any_cases_saved_over_any_others_read_back(old, new):
    written = write_cases([*old[1:], *new], write_cases(old, "# Kept.\n\n"))
    assert parse_cases(written) == [*old[1:], *new] and "# Kept." in written
