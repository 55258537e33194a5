"""The engine beside its peers: waiting, CPU and disk.

Run `python -m bench.engine [path] [cpu] [short] [children] [bytes]`.
"""

import random
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import psutil

import planboard
from planboard.formats.planfile import write
from planboard.run.host.runner import Runner
from planboard.store.workspace import Workspace

from .figures import print_table, verdict
from .peers import PEERS, Needs, Once, Work

TOOLS = """
import random
import time


def nap(seconds, after=None):
    time.sleep(seconds)
    return seconds


def add_one(number):
    return number + 1


def five_kilobytes(before):
    return random.Random(before).randbytes(2500).hex()
"""
OURS, BUILT_IN, OWN_TOOL = "Planboard", "Planboard, built-in steps", "Planboard, workspace tools"
Step = Callable[[str, list[str]], dict[str, Any]]


@contextmanager
def engines(needs: Needs, ours: dict[str, Step], work: Work) -> Iterator[dict[str, tuple[Once, Path]]]:
    """For each engine, a function that runs the plan once, and the folder that it stores in."""
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        workspace = Workspace.open(Path(scratch) / "ours")
        (workspace.tools / "measured.py").write_text(TOOLS)
        runner, ready = Runner.of(workspace), {}
        stack.callback(runner.toolbox.close)
        runner.runs()  # opens its database, as the peers do theirs
        for label, step in ours.items():
            steps = [{"id": name, **step(name, before)} for name, before in needs.items()]
            plan = planboard.parse(write({"steps": steps, "result": f"#{steps[-1]['id']}"}), workspace=workspace.root)
            ready[label] = (lambda plan=plan: plan.run().result), workspace.state
        for name, peer in PEERS.items():
            (folder := Path(scratch) / name).mkdir()
            ready[name] = stack.enter_context(peer(needs, work, folder)), folder
        yield ready


def cpu_seconds() -> float:
    """Of this process and of those that it started, in which workspace tools run."""
    clocks = [~each.pid << 3 | 2 for each in psutil.Process().children()]  # Linux's; psutil counts in steps of 10 ms
    return time.process_time() + sum(map(time.clock_gettime, clocks))


def chain(length: int) -> Needs:
    return {f"s{number}": [f"s{number - 1}"] * bool(number) for number in range(length)}


def counting(length: int) -> Any:
    ours = {
        BUILT_IN: lambda _, before: {"tool": "calculator", "args": f"#{before[0]} + 1" if before else "1"},
        OWN_TOOL: lambda _, before: {"tool": "add_one", "args": f"#{before[0]}" if before else 0},
    }
    return engines(chain(length), ours, lambda _, outputs: sum(outputs) + 1)


def milliseconds(length: int, repeats: int, clock: Callable[[], float]) -> dict[str, float]:
    """The median for one run. The engines take turns, so that a drift in the machine's speed reaches all."""
    spent = defaultdict(list)
    with counting(length) as ready:
        for _ in range(repeats):
            for name, (run, _) in ready.items():
                started = clock()
                assert run() == length
                spent[name].append((clock() - started) * 1000)
    return {name: statistics.median(each) for name, each in spent.items()}


def over_critical_path(seed: int) -> dict[str, float]:
    chance, needs, seconds, ends = random.Random(seed), {}, {}, {}
    for step in chain(30):
        needs[step] = chance.sample(list(needs), min(len(needs), chance.randint(0, 3)))
        seconds[step] = round(chance.uniform(0.05, 0.7), 3)
        ends[step] = seconds[step] + max((ends[need] for need in needs[step]), default=0)
    with engines(
        needs,
        {OURS: lambda step, before: {"tool": "nap", "args": [seconds[step], [f"#{need}" for need in before]]}},
        lambda step, _: time.sleep(seconds[step]) or seconds[step],
    ) as ready:

        def ratio(name: str) -> float:
            started = time.perf_counter()
            assert ready[name][0]() == seconds["s29"]
            return (time.perf_counter() - started) / max(ends.values())

        # Those that take one step at a time only sleep for ten seconds, which they can do side by side.
        in_turn = list(ready)[2:]
        ratios = {name: ratio(name) for name in ready if name not in in_turn}
        with ThreadPoolExecutor() as pool:
            return ratios | dict(zip(in_turn, pool.map(ratio, in_turn), strict=True))


def path() -> None:
    runs = [over_critical_path(seed) for seed in range(10)]
    figures = {
        name: (statistics.median(each[name] for each in runs), max(each[name] for each in runs)) for name in runs[0]
    }
    print_table("Run time / critical path", ["median", "worst"], figures, "{:.3f}")
    verdict("median", figures[OURS][0], 1.015)
    verdict("worst", figures[OURS][1], 1.10)


def cpu() -> None:
    lengths, figures = {10: 31, 100: 21, 1000: 5}, defaultdict(list)
    for length, repeats in lengths.items():
        for name, spent in milliseconds(length, repeats, cpu_seconds).items():
            figures[name].append(spent / length)
    print_table("CPU per step, ms", [f"{length:,} steps" for length in lengths], figures, "{:.2f}")
    verdict("built-in steps / Burr, 100 steps", figures[BUILT_IN][1] / figures["Burr"][1], 0.5)
    for peer in ("DBOS", "node per step"):
        verdict(f"workspace tools / {peer}, 100 steps", figures[OWN_TOOL][1] / figures[peer][1], 0.8)
    verdict("1,000 steps / 100 steps", max(figures[each][2] / figures[each][1] for each in (BUILT_IN, OWN_TOOL)), 1.2)


def short() -> None:
    figures = milliseconds(3, 201, time.perf_counter)
    print_table(
        "A run of three steps, ms", ["on the clock"], {name: [each] for name, each in figures.items()}, "{:.2f}"
    )
    verdict("built-in steps / DBOS", figures[BUILT_IN] / figures["DBOS"], 0.5)


def children() -> None:
    one_step = "{inputs: {value: null}, steps: [{id: give, tool: TOOL, args: '#value'}]}"
    figures = {}
    for tool in ("text", "add_one"):
        plain = [{"id": f"s{number}", "tool": tool, "args": number} for number in range(1000)]
        parents = [each | {"tool": "plan", "args": {"file": tool, "value": each["args"]}} for each in plain]
        items = [{"id": "each", "tool": "plan", "for_each": "#all", "args": {"file": tool, "value": "#item"}}]
        with tempfile.TemporaryDirectory() as folder:
            workspace = Workspace.open(folder)
            (workspace.tools / "measured.py").write_text(TOOLS)
            (workspace.plans / f"{tool}.yaml").write_text(one_step.replace("TOOL", tool))
            runner = Runner.of(workspace)
            figures[tool] = [_seconds_of(runner, steps) for steps in (plain, parents, items)]
    print_table("CPU for 1,000, s", ["plain steps", "plan steps", "items of a plan step"], figures, "{:.2f}")
    verdict("inner plans / plain steps", max(max(each[1:]) / each[0] for each in figures.values()), 4)


def _seconds_of(runner: Runner, steps: list[dict[str, Any]]) -> float:
    spent = []
    for _ in range(5):
        started = cpu_seconds()
        assert runner.wait(runner.start({"inputs": {"all": list(range(1000))}, "steps": steps})).status == "done"
        spent.append(cpu_seconds() - started)
    return statistics.median(spent)


def stored() -> None:
    tools: dict[str, Any] = {}
    exec(TOOLS, tools)
    figures = {name: [] for name in (OURS, *PEERS)}
    for length in (100, 1000):
        with engines(
            chain(length),
            {OURS: lambda _, before: {"tool": "five_kilobytes", "args": f"#{before[0]}" if before else ""}},
            lambda _, outputs: tools["five_kilobytes"]("".join(outputs)),
        ) as ready:
            for name, (run, folder) in ready.items():
                assert len(run()) == 5000
                files = list(folder.glob("*.db*"))
                figures[name].append(sum(file.stat().st_size for file in files) / (5000 * length))
                for file in files if name != OURS else ():
                    file.unlink()  # gigabytes
    print_table("Stored bytes / evidence, steps of 5 KB", ["100 steps", "1,000 steps"], figures, "{:.2f}")
    verdict("1,000 steps", figures[OURS][1], 1.2)


if __name__ == "__main__":
    with counting(3) as warming:  # imports are paid once for each process, and are measured in bench.app
        for run_once, _ in warming.values():
            run_once()
    measures = {"path": path, "cpu": cpu, "short": short, "children": children, "bytes": stored}
    for measure in sys.argv[1:] or measures:
        measures[measure]()
