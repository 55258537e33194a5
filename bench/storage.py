"""What runs store, and how fast it is pruned. Run `python -m bench.storage [values] [loop] [newest] [prune]`."""

import json
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

from planboard.run.host.runner import Runner
from planboard.space.pruning import total_size
from planboard.store.removal import ALL_TABLES
from planboard.store.workspace import Workspace
from tests.support.postgres import INITDB, Postgres, use_database

from .figures import print_table, verdict

TOOLS = """
import random


def noise(size, before=""):
    return random.Random(before).randbytes(size // 2).hex()
"""
LARGE = 4_500_000


@contextmanager
def fresh_runner(url: str | None = None) -> Iterator[Runner]:
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace.open(folder)
        (workspace.tools / "measured.py").write_text(TOOLS)
        if url:
            use_database(workspace, url)
        runner = Runner.of(workspace)
        runner.wait(runner.start({"steps": [{"id": "a", "tool": "noise", "args": {"size": 2}}]}))
        yield runner
        runner.toolbox.close()


def on_disk(runner: Runner) -> int:
    runner.journal.database.reclaim(())
    return total_size(runner)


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


def fill(runner: Runner, count: int) -> None:
    """With copies of one real run of five steps."""
    plan = {"steps": [{"id": f"s{number}", "tool": "noise", "args": {"size": 300}} for number in range(5)]}
    model, database = finish(runner, runner.start(plan, name="measured")), runner.journal.database
    keys = {"runs": "id", "run_setups": "run", "run_events": "run"}
    rows = {table: database.query(f"SELECT * FROM {table} WHERE {key} = ?", [model]) for table, key in keys.items()}
    for _ in range(count // 100):
        with database.transaction() as execute:
            for run_id in (random.randbytes(6).hex() for _ in range(100)):
                for table, key in keys.items():
                    for copy in (row | {key: run_id} for row in rows[table]):
                        execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(copy))})", list(copy.values()))


def prune() -> None:
    """`planboard prune` is a process of its own. Meanwhile this one commits, as a run under way does."""

    def measure(runner: Runner, count: int) -> list[float]:
        fill(runner, count)
        runner.journal.database.reclaim(ALL_TABLES)
        before, began, longest = total_size(runner), time.perf_counter(), 0.0
        line = [sys.executable, "-m", "planboard", "prune", "--plan", "measured", "--keep", "0", "--yes", "--json"]
        going_on = runner.runs(name="")[0].run
        with tempfile.TemporaryFile() as out, subprocess.Popen([*line, "-w", runner.workspace.root], stdout=out) as job:
            while job.poll() is None:
                asked = time.perf_counter()
                with runner.journal.database.transaction() as execute:
                    execute("UPDATE runs SET expires = expires + 1 WHERE id = ?", [going_on])
                longest = max(longest, time.perf_counter() - asked)
                time.sleep(0.01)
            seconds = time.perf_counter() - began
            out.seek(0)
            promised = json.load(out)["size"]
        assert len(runner.runs()) == 1
        runner.journal.database.reclaim(())
        return [seconds, longest, promised / 1e6, (before - total_size(runner)) / 1e6]

    figures = {}
    with Postgres(durable=True) if INITDB else nullcontext() as postgres:
        for name, url in {"SQLite": None, **({"PostgreSQL": postgres.url()} if postgres else {})}.items():
            with fresh_runner(url) as runner:
                figures |= {f"{name}, {count:,} runs": measure(runner, count) for count in (1000, 10_000)}
    print_table("Pruning", ["whole, s", "worst wait, s", "shown, MB", "freed, MB"], figures, "{:.2f}")
    verdict("10,000 runs / 1,000", figures["SQLite, 10,000 runs"][0] / figures["SQLite, 1,000 runs"][0], 12)


if __name__ == "__main__":
    measures = {"values": values, "loop": loop, "newest": newest, "prune": prune}
    for measure in sys.argv[1:] or measures:
        measures[measure]()
