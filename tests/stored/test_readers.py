"""The runs that release 0.1.0 stored for inner plans can be reported, downloaded, compared and made cases."""

from planboard.cases.capture import case_from_run
from planboard.export.report.document import Report
from planboard.run.inspect.compare import compare
from planboard.run.inspect.table import rows
from tests.stored.test_inner_runs import stored  # noqa: F401


def test_their_children_are_in_reports_rows_and_comparisons(stored):  # noqa: F811
    run = stored.runner.load("waiting")
    paid = next(row for row in rows(run) if row.step == "each.0/deeper/pay")
    assert (paid.input, paid.proposed) == ("90", "900")
    assert "<h3>#each.0/deeper/pay" in Report(stored.runner, run.id).html()
    assert "each" in Report(stored.runner, run.id, ["each/deeper/pay"]).omission.further
    assert compare(run, run).first_difference is None
    assert any("/" in step for step in case_from_run(stored.runner, "failed")["expect"]["failed"])
