"""A full disk, and a database that is locked or damaged."""

import json
import os
import random
import resource
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest
from click.testing import CliRunner

from planboard.cli import main
from planboard.plan.errors import StorageError
from planboard.run.host.runner import Runner
from planboard.run.inspect.history import History
from planboard.store import database
from planboard.store.plans import PlanStore
from planboard.store.workspace import Workspace
from planboard.studio.opening import open_address
from planboard.studio.state import Studio
from tests.run.support import document, statuses, until
from tests.support.command import planboard_json

PLAN = "steps: [{id: a, tool: note, args: A}, {id: b, tool: gate, args: [open, '#a']}]\n"
BULKY = {
    "steps": [
        step
        for n in range(1, 21)
        for step in (
            {"id": f"n{n}", "tool": "note", "args": f"call {n}", "depends_on": f"s{n - 1}" if n > 1 else []},
            {"id": f"s{n}", "tool": "bulk", "args": n, "depends_on": f"n{n}"},
        )
    ],
}
BULK = "import random\n\ndef bulk(seed):\n    return random.Random(seed).randbytes(30_000).hex()\n"
SAVE = """
import sys
from planboard.plan.errors import StorageError
from planboard.store.plans import PlanStore
from planboard.store.workspace import Workspace

store = PlanStore(Workspace.open(sys.argv[1]))
try:
    store.save("plan", "# long\\n" * 10_000, store.read("plan").revision)
except StorageError as error:
    print(error)
"""


def python_with_room(room, *arguments):
    """No file can grow past `room` bytes."""
    return subprocess.run(
        [sys.executable, "-B", *map(str, arguments)],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        capture_output=True,
        text=True,
        check=False,
    )


def cli(workspace, *arguments):
    return CliRunner().invoke(main, [*map(str, arguments), "-w", str(workspace.root)], catch_exceptions=False)


@contextmanager
def locked(workspace):
    with closing(sqlite3.connect(workspace.state / "runs.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        yield


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(database, "_LOCKED_SECONDS", 0.1)


@pytest.mark.parametrize("room", [600_000, 1_000_000])
def test_a_run_that_fills_the_disk_says_so_and_resumes_once_there_is_room(bench, room):
    (bench.workspace.tools / "bulk.py").write_text(BULK)
    (file := bench.workspace.plans / "bulky.json").write_text(json.dumps(BULKY))
    full = python_with_room(room, "-m", "planboard", "run", file, "-w", bench.workspace.root)
    (run,) = [bench.runner.load(each.run) for each in bench.runner.runs()]
    assert (full.returncode, full.stdout, run.status) == (1, "", "interrupted")
    assert "Free some disk space" in full.stderr and run.id in full.stderr and "Traceback" not in full.stderr
    committed = [record["output"] for record in run.steps if record["status"] == "done" and record["tool"] == "note"]
    bench.take_calls()
    assert bench.send(run, "resume").result == random.Random(20).randbytes(30_000).hex()
    assert committed and sorted(committed + bench.calls()) == sorted(f"call {n}" for n in range(1, 21))


def test_a_disk_that_is_full_from_the_start_calls_no_tool(bench):
    (file := bench.workspace.plans / "plan.yaml").write_text(PLAN)
    full = python_with_room(1_000, "-m", "planboard", "run", file, "-w", bench.workspace.root)
    assert (full.returncode, bench.calls(), bench.runner.runs()) == (1, [], [])
    assert "Free some disk space" in full.stderr and "Traceback" not in full.stderr


def test_a_save_on_a_full_disk_leaves_the_plan_and_its_versions_whole(workspace):
    store = PlanStore(workspace)
    store.create("plan", PLAN)
    full = python_with_room(10_000, "-c", SAVE, workspace.root)
    assert "cannot be changed" in full.stdout, full.stderr
    assert [store.read("plan").text, *(each.text for each in store.versions("plan"))] == [PLAN, PLAN]
    assert os.listdir(workspace.plans) == ["plan.yaml"] and not list(workspace.state.rglob("*.tmp"))


def test_a_locked_database_can_be_read_and_refuses_a_new_run(impatient, bench):
    bench.open_gate("open")
    done = bench.run(PLAN)
    with locked(bench.workspace):
        newcomer = Runner(bench.workspace)
        assert newcomer.load(done.id).result == "A"
        with pytest.raises(StorageError, match="locked by another program"):
            newcomer.start(document(PLAN))
    assert newcomer.wait(newcomer.start(document(PLAN))).result == "A"


def test_a_lock_in_mid_run_interrupts_it_and_leaves_the_plan_open(impatient, bench):
    PlanStore(bench.workspace).create("plan", PLAN)
    studio, run_id = Studio(bench.workspace), bench.start(PLAN)
    open_address(studio, {"plan": "plan", "run": run_id})
    until(lambda: "open" in bench.calls())
    with locked(bench.workspace):
        bench.open_gate("open")
        with pytest.raises(StorageError, match="locked by another program"):
            bench.runner.wait(run_id)
        assert not studio.follow_run() and studio.run.status == "interrupted"
        studio.editing.apply({"op": "set_plan", "key": "name", "value": "Edited"})
        assert studio.editing.status == "saved"
    run = bench.runner.load(run_id)
    assert (run.status, statuses(run)["a"]) == ("interrupted", "done")
    assert (bench.send(run, "resume").result, bench.calls().count("A")) == ("A", 1)


def overwritten(data):
    return b"This is no database. " * 500


def cut_short(data):
    return data[: len(data) // 3]


def zeroed_inside(data):
    return data[:8192] + bytes(len(data) - 8192)


@pytest.fixture(scope="module")
def sound_database(tmp_path_factory):
    workspace = Workspace.open(tmp_path_factory.mktemp("sound"))
    (file := workspace.plans / "plan.yaml").write_text("steps: [{id: a, tool: text, args: A}]")
    assert planboard_json(workspace, "run", file)[0] == 0
    with closing(sqlite3.connect(workspace.state / "runs.db")) as connection:
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return (workspace.state / "runs.db").read_bytes()


@pytest.mark.parametrize("damage", [overwritten, cut_short, zeroed_inside])
def test_a_damaged_database_is_named_and_left_alone_and_plans_still_work(workspace, sound_database, damage):
    (stored := workspace.state / "runs.db").write_bytes(damage(sound_database))
    (file := workspace.plans / "plan.yaml").write_text("steps: [{id: a, tool: text, args: A}]")
    for arguments in (["runs"], ["show", "abc"], ["run", file]):
        refused = cli(workspace, *arguments)
        assert refused.exit_code == 1 and f"{stored} is damaged" in refused.stderr, refused.stderr
    assert cli(workspace, "check", file).exit_code == 0
    assert stored.read_bytes() == damage(sound_database)
    stored.rename(stored.with_suffix(".damaged"))
    assert cli(workspace, "run", file).stdout == "A\n"


def test_a_new_database_can_be_opened_from_many_sides_at_once(tmp_path):
    def runs(workspace):
        together.wait()
        return History(workspace).runs()

    together = threading.Barrier(6)
    with ThreadPoolExecutor(together.parties) as pool:
        for number in range(40):
            assert not any(pool.map(runs, [Workspace.open(tmp_path / str(number))] * together.parties))


def test_a_run_at_rest_takes_little_more_room_than_its_arguments_and_outputs(workspace):
    steps = [{"id": f"s{n}", "tool": "text", "args": f"#s{n - 1}" if n else "x" * 50_000} for n in range(30)]
    runner = Runner.of(workspace)
    assert runner.wait(runner.start({"steps": steps})).status == "done"
    assert sum(file.stat().st_size for file in workspace.state.glob("*.db*")) < 2.5 * 30 * 50_000
