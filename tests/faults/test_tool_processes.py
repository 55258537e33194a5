"""Workspace tools that crash, hold the GIL or never end, and the processes in which they run."""

import json
import os
import signal
import threading

import psutil
import pytest

import planboard
from planboard.store.workspace import Workspace
from planboard.tools.host import pool
from tests.run.support import Bench, statuses, until
from tests.support.command import planboard_json, planboard_process

TOOLS = """
import asyncio, concurrent.futures, ctypes, multiprocessing, os, pathlib, signal, subprocess, threading, time

HERE = pathlib.Path(__file__).parents[1]
seen = []


def _mark(pid=None):
    with open(HERE / "pids", "a") as file:
        file.write(f"{pid or os.getpid()}\\n")


def _wait_for(name):
    while not (HERE / name).exists():
        time.sleep(0.01)


def _hold_the_gil():
    _mark()
    while not (HERE / "let-go").exists():
        ctypes.PyDLL(None).sleep(600)


def _spin():
    while True:
        (HERE / "spun").touch()


def pid():
    return os.getpid()


def remember(wait_for=None):
    seen.append(None)
    count = len(seen)
    if wait_for:
        _mark()
        _wait_for(wait_for)
    return count


%s
"""
HOGS = "def bad():\n    _hold_the_gil()"


def write(bench, source=""):
    (bench.workspace.tools / "mine.py").write_text(TOOLS % source)


def step(tool, **keys):
    return {"steps": [{"id": "a", "tool": tool, **keys}]}


def marked(bench):
    file = bench.workspace.root / "pids"
    return list(map(int, file.read_text().split())) if file.exists() else []


def runs(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def stop(bench, run_id):
    bench.runner.send(run_id, {"do": "stop"})
    return bench.runner.wait(run_id)


@pytest.fixture
def bench(workspace):
    yield (bench := Bench(workspace))
    bench.runner.toolbox.close()


def test_a_tool_that_holds_the_gil_keeps_its_lease_and_stalls_no_other_run(bench):
    write(bench, HOGS)
    run_id = bench.start(step("bad"))
    (hog,) = until(lambda: marked(bench))
    assert [bench.run(step(tool)).status for tool in ("pid", "remember")] == ["done", "done"]
    lease = bench.runner.journal.row(run_id)["expires"]
    until(lambda: bench.runner.journal.row(run_id)["expires"] > lease)
    assert planboard_json(bench.workspace, "show", run_id)[1]["status"] == "running"
    assert stop(bench, run_id).status == "cancelled"
    until(lambda: not runs(hog))
    assert marked(bench) == [hog]


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("os._exit(9)", "os._exit(9)"),
        ("os.kill(os.getpid(), signal.SIGKILL)", "process ended (Killed"),
        ("ctypes.string_at(0)", "process ended (Segmentation fault"),
    ],
)
def test_an_exit_or_crash_fails_its_step_and_no_other_run(bench, body, said):
    write(bench, f"def bad():\n    _mark()\n    _wait_for('now')\n    {body}")
    before = bench.start(step("gate", args=["before", 1]))
    until(bench.calls)
    bad = bench.start(step("bad"))
    until(lambda: marked(bench))
    after = bench.start(step("gate", args=["after", 2]))
    until(lambda: "after" in bench.calls())
    bench.open_gate("now")
    assert said in bench.runner.wait(bad).error
    bench.open_gate("before"), bench.open_gate("after")
    assert [bench.runner.wait(each).result for each in (before, after)] == [1, 2]
    assert (bench.calls(), len(marked(bench))) == (["before", "after"], 1)


@pytest.mark.parametrize(
    "body",
    [
        "os._exit(9)",
        "try: os._exit(9)\n    except BaseException: return 'went on'",
        "(thread := threading.Thread(target=os._exit, args=[9])).start(); thread.join(); return 'went on'",
    ],
)
def test_an_exit_costs_the_calls_in_its_own_process_nothing(bench, body):
    write(bench, f"def bad():\n    len(seen)\n    {body}")
    other = bench.start(step("remember", args="go"))
    until(lambda: marked(bench))
    assert bench.run(step("bad")).error == "a failed: The tool called os._exit(9)."
    bench.open_gate("go")
    assert (bench.runner.wait(other).result, bench.run(step("remember")).result) == (1, 2)


def test_a_call_that_a_crash_takes_along_says_so_and_is_not_made_again(bench):
    write(bench, "def bad():\n    len(seen)\n    os.kill(os.getpid(), signal.SIGKILL)")
    other = bench.start(step("remember", args="go"))
    until(lambda: marked(bench))
    bench.run(step("bad"))
    assert "2 calls were under way in it" in bench.runner.wait(other).error
    assert (len(marked(bench)), bench.run(step("remember")).result) == (1, 1)


@pytest.mark.parametrize(
    ("source", "keeps_its_process"),
    [
        ("def bad(): _mark(); _spin()", True),
        ("def bad(): _mark(); time.sleep(600)", True),
        ("async def bad(): _mark(); await asyncio.sleep(600)", True),
        ("def bad(): p = subprocess.Popen(['sleep', '600']); _mark(p.pid); p.wait()", True),
        (
            "async def bad(): p = await asyncio.create_subprocess_exec('sleep', '600'); _mark(p.pid); await p.wait()",
            True,
        ),
        ("def bad(): os.system(f'echo $$ >> {HERE}/pids; exec sleep 600')", False),
        ("def bad(): subprocess.run(f'sleep 600 & echo $! >> {HERE}/pids', shell=True); time.sleep(600)", False),
        ("def bad(): threading.Thread(target=_spin).start(); _mark(); time.sleep(600)", False),
        ("async def bad(): _mark(); await asyncio.to_thread(_spin)", False),
        ("def bad():\n    while True:\n        try: _mark(); _spin()\n        except BaseException: pass", False),
    ],
)
def test_a_stopped_call_ends_with_all_that_it_started(bench, source, keeps_its_process):
    write(bench, source)
    host = bench.run(step("pid")).result
    assert bench.run(step("remember")).result == 1
    run_id = bench.start(step("bad"))
    started = until(lambda: marked(bench))[0]
    stop(bench, run_id)
    until(lambda: started == host or not runs(started))
    until(lambda: not pool._ending if keeps_its_process else not runs(host))
    (spun := bench.workspace.root / "spun").unlink(missing_ok=True)
    assert bench.run(step("remember")).result == (2 if keeps_its_process else 1)
    assert not spun.exists()


def test_a_call_never_runs_beside_its_retry_and_ending_it_costs_no_other_call(bench):
    """The first call cannot be interrupted, and its process lives on for the sake of another run."""
    write(
        bench,
        "def bad():\n    len(seen)\n    if (HERE / 'again').exists():\n        return (HERE / 'go').exists()\n"
        "    _mark()\n    threading.Event().wait()",
    )
    other = bench.start(step("remember", args="go"))
    run_id = bench.start(step("bad"))
    until(lambda: len(marked(bench)) == 2)
    stop(bench, run_id)
    bench.open_gate("again")
    bench.runner.send(run_id, {"do": "resume"})
    until(lambda: bench.run(step("pid")).result != marked(bench)[0])
    assert statuses(bench.runner.load(run_id)) == {"a": "running"}
    bench.open_gate("go")
    assert (bench.runner.wait(other).result, bench.runner.wait(run_id).result) == (1, True)
    assert not runs(marked(bench)[0])


def test_hung_calls_and_reloads_leave_no_threads_or_processes(bench):
    def left():
        return sum(each.name.startswith("planboard-host") for each in threading.enumerate()), len(children())

    children, before = psutil.Process().children, None
    for version in range(3):
        write(bench, f"async def fine(): return {version}\ndef bad(item): threading.Event().wait()\n" + "#" * version)
        plan = step("bad", args="#item", for_each="#all", timeout=0.1) | {"inputs": {"all": [*range(16)]}}
        assert "no answer within" in bench.run(plan).error
        assert bench.run(step("fine")).result == version
        before = before or left()
    until(lambda: all(now <= then for now, then in zip(left(), before, strict=True)))


def test_64_waiting_runs_share_a_few_processes(bench):
    write(bench, "def waits():\n    _mark()\n    _wait_for('go')\n    return 'done'")
    started = [bench.start(step("waits")) for _ in range(64)]
    until(lambda: len(marked(bench)) == 64)
    bench.open_gate("go")
    assert {bench.runner.wait(each).result for each in started} == {"done"}
    assert len(set(marked(bench))) <= 4


def test_runs_that_overlap_see_one_module_state(bench):
    write(bench)
    started = [bench.start(step("remember", args="go")) for _ in range(6)]
    until(lambda: len(marked(bench)) == 6)
    bench.open_gate("go")
    assert sorted(bench.runner.wait(each).result for each in started) == [1, 2, 3, 4, 5, 6]


def test_a_file_that_loads_only_once_is_served_by_one_process(bench):
    write(bench, "import fcntl\n_lock = open(HERE / 'lock', 'w')\nfcntl.flock(_lock, fcntl.LOCK_EX | fcntl.LOCK_NB)")
    other = bench.start(step("remember", args="go"))
    assert until(lambda: marked(bench)) == [bench.run(step("pid")).result]
    bench.open_gate("go")
    assert bench.runner.wait(other).result == 1


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("import os; os._exit(4)", "cannot be loaded: The tool called os._exit(4)."),
        ("import os; os.kill(os.getpid(), 9)", "cannot be loaded: The tools' process ended (Killed"),
        ("import time; time.sleep(600)", "still loading"),
        ("import ctypes; ctypes.PyDLL(None).sleep(600)", "still loading"),
    ],
)
def test_a_file_that_exits_or_hangs_as_it_loads_takes_no_other_down(bench, monkeypatch, source, said):
    if "sleep" in source:
        monkeypatch.setattr(pool, "LOAD_SECONDS", 2)
        monkeypatch.setattr(pool, "_PATIENCE_SECONDS", 1)
    write(bench)
    (bench.workspace.tools / "odd.py").write_text(source)
    assert [bench.run(step(tool, args=args)).result for tool, args in [("remember", []), ("note", "x")]] == [1, "x"]
    (fault,) = bench.runner.toolbox.faults()
    assert fault.startswith("tools/odd.py") and said in fault


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_the_tools_processes_end_with_planboard(bench, ending):
    write(bench, "def bad():\n    _mark(subprocess.Popen(['sleep', '600']).pid)\n    _hold_the_gil()")
    (file := bench.workspace.plans / "plan.yaml").write_text(json.dumps(step("bad")))
    with planboard_process(bench.workspace, "run", file) as process:
        until(lambda: len(marked(bench)) == 2)
        family = [each.pid for each in psutil.Process(process.pid).children(recursive=True)]
        process.send_signal(ending)
        process.wait(60)
    until(lambda: not any(map(runs, family)))
    assert bench.runner.runs()[0].status == ("cancelled" if ending == signal.SIGINT else "interrupted")


def test_a_tool_has_its_directory_forks_and_the_api_and_its_files_are_closed_at_exit(bench):
    write(
        bench,
        "_log = open(HERE / 'log', 'w')\ndef busy():\n    _log.write('unflushed')\n    from planboard import parse\n"
        "    with multiprocessing.get_context('fork').Pool(1) as forks:\n"
        "        return [os.getcwd(), forks.map(time.sleep, [0.01]), parse.__name__]",
    )
    (file := bench.workspace.plans / "plan.yaml").write_text(json.dumps(step("busy")))
    assert planboard_json(bench.workspace, "run", file)[1]["result"] == [os.getcwd(), [None], "parse"]
    assert (bench.workspace.root / "log").read_text() == "unflushed"


def test_a_workspace_s_variables_reach_its_own_tools_alone(tmp_path, monkeypatch):
    plans, environment = {}, dict(os.environ)
    for name in ("ONE", "TWO"):
        workspace = Workspace.open(tmp_path / name)
        workspace.env_file.write_text(f"SHOP_{name}=here\nOPENAI_API_KEY=sk-1234567890\nPLANBOARD_OWN=1")
        (workspace.tools / "mine.py").write_text(
            "import os\ndef names(): return sorted(each for each in os.environ "
            "if each.startswith(('SHOP_', 'OPENAI_', 'PLANBOARD_OWN'))), os.getcwd()"
        )
        plans[name] = planboard.parse("steps: [{id: a, tool: names}]", workspace=workspace.root)
    assert [plan.run().result[0] for plan in plans.values()] == [["SHOP_ONE"], ["SHOP_TWO"]]
    assert dict(os.environ) == environment
    monkeypatch.setenv("SHOP_LATER", "set by the program")
    monkeypatch.chdir(tmp_path)
    assert plans["ONE"].run().result == [["SHOP_LATER", "SHOP_ONE"], str(tmp_path)]


def test_a_workspace_with_no_tools_starts_no_process(workspace):
    before = set(psutil.Process().children())
    assert planboard.parse("steps: [{id: a, tool: text, args: hi}]", workspace=workspace.root).run().result == "hi"
    assert set(psutil.Process().children()) <= before
