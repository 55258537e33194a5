import csv
import io
import json

import pytest

from planboard.formats.sheets import safe_cell
from planboard.run.host.runner import Runner
from planboard.run.inspect import table


def run_of(workspace, *steps, **options):
    runner = Runner.of(workspace)
    return runner.wait(runner.start({"steps": list(steps)}, **options))


def read_csv(run):
    return list(csv.DictReader(io.StringIO(table.to_csv(run).decode("utf-8-sig"), newline="")))


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "\r=1", "  =1", "＝1"])
def test_a_formula_is_disarmed(text):
    assert safe_cell(text) == f"'{text}"


@pytest.mark.parametrize("text", ["-5", "-0.25", "a=b", "", "退款"])
def test_other_text_is_left_alone(text):
    assert safe_cell(text) == text


def test_the_csv_gives_every_text_back(workspace):
    texts = ['He said "no",\nthen left', "退款; =1+1", "=1+1"]
    run = run_of(workspace, *({"id": f"E{n}", "name": "=A1", "tool": "text", "args": t} for n, t in enumerate(texts)))
    rows = sorted(read_csv(run), key=lambda row: row["step"])
    assert [row["output"] for row in rows] == [*texts[:2], "'=1+1"]
    assert {row["name"] for row in rows} == {"'=A1"}
    assert table.to_csv(run).startswith(b"\xef\xbb\xbf")


def test_rows_tell_laps_marks_routes_and_failures(workspace):
    run = run_of(
        workspace,
        {"id": "again", "tool": "text", "args": "x", "route": [{"to": "again", "repeat": 1}, {"to": "fail"}]},
        {"id": "fail", "tool": "calculator", "args": "1/0"},
        pins={"again@2": None},
    )
    first, second, failed = table.rows(run)
    assert (first.lap, first.output, first.route, first.marks) == (1, "x", "again", "")
    assert (second.lap, second.output, second.route, second.marks) == (2, "null", "fail", "pinned")
    assert (failed.status, failed.output, failed.tokens) == ("failed", "", None)
    assert failed.error


def test_the_json_keeps_types(workspace):
    run = run_of(workspace, {"id": "E1", "tool": "text", "args": {"value": {"a": [1, "=2"]}}})
    assert json.loads(table.to_json(run))["steps"][0]["output"] == {"a": [1, "=2"]}
