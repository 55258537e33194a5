from planboard.plan.check import check
from planboard.plan.edits import apply_edit


def given(value, step_id="a", **keys):
    return {"id": step_id, "tool": "text", "args": {"value": value}, **keys}


def either(when):
    return [{"when": when, "to": "END"}, {"to": "END"}]


def held(run, step_id="a"):
    assert run.status == "done", run.error
    return run.latest[step_id]["rule"] == 0


def problems(bench, plan):
    return check(plan, bench.runner.toolbox.catalog())


def mended(bench, plan, code):
    """The plan after the fix of its one problem with that code."""
    [problem] = [each for each in problems(bench, plan) if each.code == code]
    return apply_edit(plan, problem.fix.edit, bench.runner.toolbox.catalog())
