"""A report hides what was made from a hidden step's earlier laps."""

import pytest

from planboard.export.report.document import Report

READ = {"tool": "python", "args": {"code": "'made' + 'from' + str(len(str(v)))"}}
AGAIN = [{"to": "reader", "repeat": 1}, {"to": "END"}]


def reader(reference, step_id="reader"):
    return READ | {"id": step_id, "args": READ["args"] | {"v": reference}}


@pytest.mark.parametrize(
    ("first", "ending"),
    [
        (reader("#private"), {"route": AGAIN}),
        (reader("#{private@all}"), {"route": AGAIN}),
        (reader("#error"), {"accept": {"empty": True}, "on_error": [AGAIN[0], "END"]}),
        ({"id": "reader", "steps": [reader("#{private@all}", "inner")]}, {"route": AGAIN}),
    ],
)
def test_a_reader_of_earlier_laps_is_left_out_with_their_step(bench, first, ending):
    private = {"id": "private", "tool": "text", "args": "salary 91000", "depends_on": "reader", **ending}
    run = bench.run({"steps": [first, private], "result": "#reader"})
    assert "madefrom" in Report(bench.runner, run.id).html()
    page = Report(bench.runner, run.id, ["private"]).html()
    assert "madefrom" not in page and "salary" not in page
