"""A run whose calls are silent holds no thread and asks the database nothing, yet still hears and keeps its lease."""

import threading
import time

from planboard.run.host.runner import Runner
from planboard.store.workspace import Workspace
from tests.run.support import until
from tests.support.command import planboard_json

SLEEPS = "steps: [{id: nap, tool: wait, args: 600}]"


def test_sleeping_runs_hold_no_threads_make_no_queries_and_hear_another_process(bench, monkeypatch):
    before, journal = threading.active_count(), bench.runner.journal
    ids = [bench.start(SLEEPS) for _ in range(40)]
    until(lambda: threading.active_count() < before + 20)
    expiry = journal.row(ids[0])["expires"]
    until(lambda: journal.row(ids[0])["expires"] > expiry)
    asked, commands = [], journal.commands
    monkeypatch.setattr(journal, "commands", lambda run_id, after: asked.append(run_id) or commands(run_id, after))
    assert planboard_json(bench.workspace, "stop", ids[0])[1]["status"] == "cancelled"
    assert set(asked) == {ids[0]}
    for run_id in ids[1:]:
        bench.runner.send(run_id, {"do": "stop"})
    assert {bench.runner.wait(run_id).status for run_id in ids} == {"cancelled"}


def test_a_run_goes_on_after_its_sleep_and_wakes_whoever_watches_it_from_elsewhere(bench):
    run_id = bench.start("steps: [{id: a, tool: gate, args: [open, 2]}, {id: b, tool: calculator, args: '#a * 3'}]")
    elsewhere, changed = Runner(Workspace.open(bench.workspace.root)), threading.Event()
    time.sleep(1.2)
    with elsewhere.watch(run_id, changed.set):
        bench.open_gate("open")
        while elsewhere.is_active(run_id):
            assert changed.wait(30)
            changed.clear()
    assert elsewhere.load(run_id).result == 6
