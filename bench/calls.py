"""What a call of a workspace's tool costs in its own process, beside a direct call. Run `python -m bench.calls`."""

import statistics
import tempfile
import time

import psutil

from planboard.store.settings import Tables
from planboard.store.workspace import Workspace
from planboard.tools.context import CallContext
from planboard.tools.custom.files import DirectFiles
from planboard.tools.loop import submit
from planboard.tools.toolbox import Toolbox
from planboard.tools.toolkit import Toolkit

from .figures import print_table, verdict

TOOLS = """
import time


def add_one(number: int):
    return number + 1


async def add_one_async(number: int):
    return number + 1


def cpu_seconds():
    return time.process_time()
"""
CALLS, ROUNDS = 300, 15


async def milliseconds(toolbox: Toolbox, tool: str, hosted: bool) -> tuple[float, float]:
    """The CPU time of a call in all processes, and its median time by the clock."""

    async def cpu() -> float:
        return time.process_time() + (await toolbox.call("cpu_seconds", {}, CallContext()) if hosted else 0)

    before, waits = await cpu(), []
    for number in range(CALLS):
        began = time.perf_counter()
        assert await toolbox.call(tool, {"number": number}, CallContext()) == number + 1
        waits.append(time.perf_counter() - began)
    return (await cpu() - before) / CALLS * 1000, statistics.median(waits) * 1000


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        workspace = Workspace.open(scratch)
        (workspace.tools / "measured.py").write_text(TOOLS)
        direct, hosted = Toolkit(workspace, Tables, files=DirectFiles), Toolbox(workspace)
        hosted.catalog()
        child = max(psutil.Process().children(), key=lambda each: each.memory_info().rss)
        start = [sum(child.cpu_times()[:2]) * 1000, child.memory_info().rss / 1e6]
        print_table("A tools' process", ["CPU ms", "MB"], {"once it has started": start}, "{:.0f}")
        for tool in ("add_one", "add_one_async"):
            rounds = [
                [submit(milliseconds(each, tool, each is hosted)).result() for each in (direct, hosted)]
                for _ in range(ROUNDS)
            ]
            rows = {
                name: [statistics.median(each[way][kind] for each in rounds) for kind in (0, 1)]
                for way, name in enumerate(["direct", "in its own process"])
            }
            print_table(f"A call of {tool}, in ms", ["CPU", "by the clock"], rows, "{:.3f}")
            verdict("the added CPU time in ms", rows["in its own process"][0] - rows["direct"][0], 0.3)
        hosted.close()


if __name__ == "__main__":
    main()
