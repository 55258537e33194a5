import json
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from planboard import examples
from planboard.cli import main

CASES = """\
- {name: "Refund <&\\x01>", inputs: {ticket: refund}, expect: {ran: [E3]}}
- {name: Pinned, pins: {E1: urgent}, expect: {result: {contains: on-call}, skipped: [E3]}}
"""
FAILING = "- {name: Wrong, inputs: {ticket: hello}, expect: {result: Goodbye}}\n"


@pytest.fixture
def plan(workspace):
    return workspace.plans / f"{examples.install(workspace, 'support-triage')}.yaml"


@pytest.fixture
def command(workspace, plan, tmp_path):
    def run(cases, *options, name="cases.yaml"):
        (tmp_path / name).write_bytes(cases.encode() if isinstance(cases, str) else cases)
        arguments = ["test", plan, tmp_path / name, "-w", workspace.root, *options]
        return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)

    return run


def test_excels_plain_csv_is_refused_with_the_option_that_reads_it(command):
    sheet = "name,ticket,route\nCafé,refund,E3\n".encode("cp1252")
    assert "--encoding windows-1252" in command(sheet, name="a.csv").output
    result = command(sheet, "--encoding", "windows-1252", name="a.csv")
    assert (result.exit_code, "Café" in result.output) == (0, True)


def test_json_has_the_counts_coverage_and_cases_and_the_workspace_stays_as_it_was(command, workspace):
    def files():
        kept = (file for file in workspace.root.rglob("*") if file.is_file() and workspace.state not in file.parents)
        return {file: file.read_bytes() for file in kept}

    before, result = files(), command(CASES + FAILING, "--json")
    printed = json.loads(result.stdout)
    assert (result.exit_code, printed["passed"], printed["failed"]) == (1, 2, 1)
    missed = [{"step": "E1", "rule": 2, "label": "contains error", "to": ["E4"]}]
    assert printed["coverage"] == {"taken": 3, "total": 4, "missed": missed}
    assert [(case["name"], case["status"]) for case in printed["cases"][1:]] == [
        ("Pinned", "passed"),
        ("Wrong", "failed"),
    ]
    assert files() == before


def test_a_minimum_coverage_decides_the_exit_code_and_shows_in_junit(command, tmp_path):
    assert command(CASES, "--min-coverage", "50").exit_code == 0
    assert command(CASES, "--min-coverage", "0.9").exit_code == 2
    result = command(CASES, "--min-coverage", "51", "--junit", tmp_path / "out" / "report.xml")
    assert result.exit_code == 1 and "under the minimum of 51%" in result.stderr
    suite = ElementTree.parse(tmp_path / "out" / "report.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("3", "1")
    assert [test.get("name") for test in suite] == ["Refund <&�>", "Pinned", "Route coverage"]
    assert "Tech support (E4)" in suite.find("*/failure").text


def test_it_says_what_changed_since_the_last_batch_or_a_chosen_one(command, plan):
    first = json.loads(command(CASES, "--json").stdout)["batch"]
    plan.write_text(plan.read_text().replace("contains: refund", "contains: invoice"))
    assert "1 case changed route." in command(CASES).stdout
    assert "No case changed route or result." in command(CASES).stdout
    [change] = json.loads(command(CASES, "--json", "--against", first).stdout)["changes"]["cases"]
    assert (change["route"], change["status"]) == (True, ["passed", "failed"])


def test_a_plan_and_cases_from_windows_give_the_same_answer(command, plan):
    plan.write_bytes(plan.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    sheet = "Tickets;;;\r\n;;;\r\nID;Ticket;Route;Agent\r\n007;refund;Billing;Kim\r\n;;;\r\n".encode("utf-8-sig")
    result = command(sheet, name="tickets.csv")
    assert result.exit_code == 0 and "passed  007\n" in result.stdout and 'Left out: "Agent"' in result.stderr
    assert command(CASES.replace("\n", "\r\n").encode("utf-16")).exit_code == 0


@pytest.mark.parametrize(
    ("cases", "message"),
    [
        ("", "holds no cases"),
        ("- name: a\n  expcet: {ran: [E2]}\n", 'line 2: error: Case "a": "expcet" is not a known key. Did you mean'),
        ("- name: a\n  result: x\n", 'Put it under "expect"'),
        ("- expect: {result: {contians: x}}\n", 'Did you mean "contains"?'),
        ("- expect: {result: {matches: '('}}\n", "regular expression"),
        ("- expect: {result: }\n", 'nothing after "result"'),
        ("- inputs: hello\n", "Write a mapping"),
        ("- name: [\n", "cases.yaml: Line"),
    ],
)
def test_an_invalid_file_exits_with_2_and_runs_nothing(command, runner, cases, message):
    result = command(cases)
    assert result.exit_code == 2 and message in result.stderr
    assert runner.runs() == []
