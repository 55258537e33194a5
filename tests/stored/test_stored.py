"""A workspace that a release has written opens whole, and its runs go on. make.py says what is in it."""

import shutil
from pathlib import Path

import pytest

from planboard.cases.batches import Batches
from planboard.cases.file import CaseFile
from planboard.run.inspect.compare import compare
from planboard.store.plans import PlanStore
from planboard.store.workspace import Workspace
from planboard.studio.exchange import Mailbox
from planboard.studio.opening import open_address
from planboard.studio.state import Studio
from tests.run.support import Bench

ARCHIVES = sorted(Path(__file__).parent.glob("workspace-*.zip"))
assert ARCHIVES


@pytest.fixture(params=ARCHIVES, ids=lambda archive: archive.stem)
def stored(request, tmp_path):
    shutil.unpack_archive(request.param, tmp_path)
    return Bench(Workspace.open(tmp_path))


def test_plans_versions_pins_and_the_bin(stored):
    store, studio = PlanStore(stored.workspace), Studio(stored.workspace)
    studio.open_plan("order")
    assert (store.names(), studio.problems) == (["label", "order"], [])
    assert [each.text for each in store.versions("order")] == [store.read("order").text, "steps: []\n"]
    assert studio.debug.pinned(studio.plan) == {"price": 7}
    assert studio.debug.breakpoints(studio.plan) == [{"step": "pack", "at": "before", "when": None}]
    assert store.bring_back(store.deleted()[0].id) == "fragile"


def test_cases_and_their_batch(stored):
    assert [case["name"] for case in CaseFile(stored.workspace, "order").read().cases] == ["Small", "Wrong"]
    (batch,) = Batches(stored.runner, "order").all()
    assert (batch.status, [each.status for each in batch.outcomes]) == ("done", ["passed", "failed"])
    assert batch.coverage.missed and len(stored.runner.runs(batch=batch.id, origin="case")) == 2


def test_every_run_opens_in_the_studio(stored):
    runs = stored.runner.runs()
    assert {each.status for each in runs} == {"done", "failed", "paused", "waiting", "interrupted"}
    for each in runs:
        studio = Studio(stored.workspace)
        open_address(studio, {"run": each.run})
        assert Mailbox(studio).answer(None)["run"]["events"][-1]["status"] == each.status
    done, forked = map(stored.runner.load, ("done", "forked"))
    assert (done.result, forked.result) == ("10 包 p!!", "11 包 p!!")
    assert "price" in compare(done, forked).first_difference.sentence


def test_runs_go_on_and_repeat_nothing(stored):
    load = stored.runner.load
    stored.open_gate("mended")
    assert (stored.send(load("failed"), "resume").result, stored.take_calls()) == ("mended", ["mended"])
    assert stored.send(load("paused"), "continue").result == "7 包 p!!"
    assert stored.answer(load("waiting"), "review", approve=True).result == "120 包 p!!"
    stored.take_calls()
    assert (stored.fork(load("done")).result, stored.take_calls()) == ("10 包 p!!", [])
    stored.open_gate("late")
    killed = stored.send(load(stored.runner.runs(status="interrupted")[0].run), "resume")
    assert (killed.result, stored.calls()) == ("10 包 p!!", ["late", "10 包 p!!"])
