"""Release 0.1.0 made a run for each `plan` step. Its archive holds these runs, which that release wrote:

| run | what it is |
|---|---|
| `waiting` | three items of `each`, two plans deep. The first was approved with 900 corrected to 90; two still wait |
| `failed` | its inner plan failed at the second step, for want of the file `mended` |
| `corrected`, `forked` | an approval with 900 corrected to 90, and its fork |
| one from the command line | killed while its inner plan's second step waited for the file `late` |
"""

import shutil
from pathlib import Path

import pytest

from planboard import InputError
from planboard.store.workspace import Workspace
from tests.run.support import Bench


@pytest.fixture
def stored(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("inner-runs-0.1.0.zip"), tmp_path)
    return Bench(Workspace.open(tmp_path))


def test_waits_in_inner_runs_go_on_as_those_of_children(stored):
    run = stored.runner.load("waiting")
    assert [(each.run, each.label) for each in stored.runner.waiting()] == [
        ("waiting", "each.1/deeper/pay"),
        ("waiting", "each.2/deeper/pay"),
    ]
    stored.answer(run, "each.2/deeper/pay", approve=True)
    run = stored.answer(run, "each.1/deeper/pay", approve=True)
    assert (run.result, stored.take_calls()) == ([90, 20, 30], [30, 20])
    assert run.record(("each.0/deeper/pay", 1))["args"] == {"value": 90}
    assert (stored.fork(run).result, stored.calls()) == ([90, 20, 30], [])


def test_failed_and_killed_inner_runs_go_on_and_repeat_nothing(stored):
    stored.open_gate("mended")
    stored.open_gate("late")
    assert (stored.send(stored.runner.load("failed"), "resume").result, stored.take_calls()) == ("mended", ["mended"])
    (killed,) = stored.runner.runs(status="interrupted")
    assert (stored.send(stored.runner.load(killed.run), "resume").result, stored.calls()) == ("arrived", ["late"])


def test_every_inner_run_still_opens_and_none_runs_a_second_time(stored):
    inner = [each for each in stored.runner.runs() if each.parent]
    assert len(inner) == 8 and all(stored.runner.load(each.run).status == each.status for each in inner)
    for each in inner:
        with pytest.raises(InputError, match=f"part of run {each.parent}"):
            stored.runner.send(each.run, {"do": "resume"})


@pytest.mark.parametrize("run_id", ["corrected", "forked"])
def test_corrected_arguments_are_the_steps_own(stored, run_id):
    record = stored.runner.load(run_id).latest["pay"]
    assert (record["args"], record["calls"][""]["proposed"]) == ({"value": 90}, {"value": 900})
