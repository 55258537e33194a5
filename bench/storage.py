"""What runs store, and how fast it is pruned. Run `python -m bench.storage [values] [loop] [newest] [prune]`."""

import random
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from planboard.run.host.runner import Runner
from planboard.store.workspace import Workspace

from .figures import print_table, verdict

TOOLS = """
import random


def noise(size, before=""):
    return random.Random(before).randbytes(size // 2).hex()
"""
LARGE = 4_500_000


@contextmanager
def fresh_runner() -> Iterator[Runner]:
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace.open(folder)
        (workspace.tools / "measured.py").write_text(TOOLS)
        runner = Runner.of(workspace)
        runner.wait(runner.start({"steps": [{"id": "a", "tool": "noise", "args": {"size": 2}}]}))
        yield runner
        runner.toolbox.close()


def on_disk(runner: Runner) -> int:
    """The database's file, once it has taken in its log."""
    runner.journal.database.query("PRAGMA wal_checkpoint(TRUNCATE)")
    return (runner.workspace.state / "runs.db").stat().st_size


def finish(runner: Runner, run_id: str) -> str:
    while not runner.settles(run_id, 10):
        pass
    assert runner.summary(run_id).status == "done", runner.summary(run_id).error
    return run_id


def cpu_of(work: Callable[[], Any], repeats: int = 1) -> float:
    """In ms, the least of the repeats."""
    spent = []
    for _ in range(repeats):
        started = time.process_time()
        work()
        spent.append((time.process_time() - started) * 1000)
    return min(spent)


def chain(length: int, before: str = "#s{}") -> dict[str, Any]:
    """Each step reads the 5 KB of the one before, and gives 5 KB."""
    args = [{"size": 5000, "before": before.format(number - 1) if number else ""} for number in range(length)]
    steps = [{"id": f"s{number}", "tool": "noise", "args": each} for number, each in enumerate(args)]
    return {"steps": steps, "result": f"#s{length - 1}"}


def growing(laps: int) -> dict[str, Any]:
    again = [{"to": "new", "repeat": laps - 1}, {"to": "END"}]
    new = {"id": "new", "tool": "noise", "args": {"size": 200, "before": "#new"}}
    return {"steps": [new, {"id": "all", "tool": "text", "args": "#all#new", "route": again}], "result": "#all"}


def values() -> None:
    def through(first: str) -> list[dict[str, Any]]:
        args = {"a": first, "b": "Read this: #a", "c": "#b\nThat was all."}
        return [{"id": name, "tool": "text", "args": each} for name, each in args.items()]

    made = {"steps": [{"id": "made", "tool": "noise", "args": {"size": LARGE}}, *through("#made")], "result": "#c"}
    given = {"inputs": {"given": None}, "steps": through("#given"), "result": "#c"}
    plans = {
        "1,000 steps of 5 KB": (chain(1000), {}, 5_000_000),
        "the same, each inside a prompt": (chain(1000, "Read this: #s{} and go on."), {}, 5_000_000),
        "an output of 4.5 MB through three steps": (made, {}, LARGE),
        "an input of 4.5 MB through three steps": (given, {"given": random.randbytes(LARGE // 2).hex()}, LARGE),
    }
    figures = {}
    for name, (plan, inputs, evidence) in plans.items():
        with fresh_runner() as runner:
            empty, run_id = on_disk(runner), finish(runner, runner.start(plan, inputs))
            with_run = on_disk(runner)
            finish(runner, runner.fork(run_id))
            figures[name] = [(with_run - empty) / evidence, (on_disk(runner) - with_run) / evidence]
    print_table("Stored bytes / evidence", ["a run", "its fork"], figures, "{:.2f}")
    verdict("the worst run", max(each[0] for each in figures.values()), 1.2)


def loop() -> None:
    def measure(laps: int) -> list[float]:
        with fresh_runner() as runner:
            empty = on_disk(runner)
            running = cpu_of(lambda: finish(runner, runner.start(growing(laps), run_id="loop")))
            return [(on_disk(runner) - empty) / 1000, running, cpu_of(lambda: runner.read("loop"))]

    few, many = measure(100), measure(1000)
    columns = ["stored, kB", "CPU, ms", "reading, ms"]
    print_table("A loop that appends 200 bytes a lap", columns, {"100 laps": few, "1,000 laps": many}, "{:,.0f}")
    for what, first, second in zip(("bytes", "CPU", "reading"), few, many, strict=True):
        verdict(f"{what}, 1,000 laps / 100", second / first, 12)


def newest() -> None:
    def measure(length: int) -> float:
        with fresh_runner() as runner:
            last = runner.journal.row(run_id := finish(runner, runner.start(chain(length))))["seq"]
            afters = range(last - 200, last, 4)
            return cpu_of(lambda: [runner.events(run_id, each) for each in afters], 5) / len(afters)

    figures = [measure(100), measure(1000)]
    print_table("Reading the newest events, ms", ["100 steps", "1,000 steps"], {"steps of 5 KB": figures}, "{:.2f}")
    verdict("1,000 steps / 100", figures[1] / figures[0], 2)


if __name__ == "__main__":
    measures = {"values": values, "loop": loop, "newest": newest}
    for measure in sys.argv[1:] or measures:
        measures[measure]()
