"""`planboard serve` as a process of its own. Run `python -m bench.server [follow] [approve] [plans] [sleep]`.

Each figure is the CPU of the server and its children, so what the clients cost is left out.
"""

import asyncio
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import AsyncExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

import httpx2
import psutil

from planboard.store.workspace import Workspace
from tests.support.serving import Served

from .figures import print_table, verdict

LOOP = """
steps:
  - {id: nap, tool: wait, args: 0.005}
  - {id: lap, tool: note, args: "after #nap", route: [{to: nap, repeat: LAPS}, {to: END}]}
"""
ITEMS = "inputs: {items: null}\nsteps: [{id: pay, tool: note, args: 'pay #item', for_each: '#items', approve: true}]"
GROUPS = """
inputs: {items: null}
steps:
  - id: each
    for_each: "#items"
    steps: [{id: pay, tool: note, args: "pay #item", approve: true}]
"""
LISTED = """
name: Refund NUMBER
description: Works out what is owed for an order, and writes to the customer.
inputs: {order: null, amount: NUMBER, tone: plain}
steps:
  - {id: owed, tool: calculator, args: "#amount * 0.8", route: [{when: {equals: 500}, to: large}, {to: small}]}
  - {id: large, tool: text, args: "Order #order needs a manager for #owed."}
  - {id: small, tool: text, args: "In a #tone way: we have refunded #owed."}
"""
SLEEPING_TOOLS = """
import asyncio
import time

async def doze(seconds: float):
    await asyncio.sleep(seconds)

def block(seconds: float):
    time.sleep(seconds)
"""
CLIENTS = 50
IDLE_SECONDS = 3
QUIET_MILLISECONDS = 15


class Server(Served):
    def family(self) -> list[psutil.Process]:
        return [parent := psutil.Process(self.process.pid), *parent.children(recursive=True)]

    def cost(self, work: Callable[[], object], times: int = 1) -> float:
        """In milliseconds."""
        before = sum(map(_cpu_of, self.family()))
        for _ in range(times):
            work()
        return 1000 * (sum(map(_cpu_of, self.family())) - before) / times

    def client(self) -> httpx2.AsyncClient:
        unlimited = httpx2.Limits(max_connections=None)
        return httpx2.AsyncClient(
            base_url=self.url, headers=self.headers, timeout=300, limits=unlimited, trust_env=False
        )


def _cpu_of(process: psutil.Process) -> float:
    with suppress(psutil.NoSuchProcess, OSError):
        if psutil.LINUX:  # its CPU clock counts nanoseconds, where /proc has hundredths of a second
            return time.clock_gettime(~process.pid << 3 | 2)
        return float(sum(process.cpu_times()[:2]))
    return 0.0


@contextmanager
def serving(**plans: str) -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as folder, Server(Workspace.open(Path(folder) / "workspace")) as server:
        for name, text in {"warm": "steps: [{id: a, tool: note, args: a}]", **plans}.items():
            server.write(name, text)
        assert server.post("warm").json()["status"] == "done"
        while server.cost(partial(time.sleep, 0.3)) > QUIET_MILLISECONDS:  # a spare process for tools is starting
            pass
        yield server


def report(title: str, sizes: tuple[int, int], rows: dict[str, list[float]], most: float) -> None:
    ratios = {name: large / small for name, (small, large) in rows.items()}
    print_table(title, [*map(str, sizes), "ratio"], {name: [*rows[name], ratios[name]] for name in rows}, "{:,.2f}")
    for name, ratio in ratios.items():
        verdict(f"the growth of {name}", ratio, most)


def follow() -> None:
    sizes = (40, 400)

    async def followed(laps: int, suffix: str, clients: int) -> None:
        run = server.post(f"loop{laps}", wait=0).json()["run"]
        async with server.client() as http:
            replies = await asyncio.gather(*(http.get(f"/runs/{run}{suffix}") for _ in range(clients)))
        assert all(reply.text.count('"lap"') >= 2 * laps for reply in replies)

    def cost(laps: int, suffix: str, clients: int) -> float:
        return server.cost(lambda: asyncio.run(followed(laps, suffix, clients)))

    ways = {
        "one stream": ("/events", 1),
        f"{CLIENTS} streams": ("/events", CLIENTS),
        "one request that waits": ("?wait=300", 1),
        f"{CLIENTS} requests that wait": ("?wait=300", CLIENTS),
    }
    with serving(**{f"loop{laps}": LOOP.replace("LAPS", str(laps - 1)) for laps in sizes}) as server:
        cost(sizes[0], "/events", 1)
        rows = {name: [cost(laps, *way) for laps in sizes] for name, way in ways.items()}
    report("A run and its followers, ms, by laps", sizes, rows, 12)


def approve() -> None:
    sizes, rows = (100, 1000), {}

    def approver(plan: str, size: int, headers: dict[str, str]) -> Callable[[], object]:
        run = server.post(plan, {"items": list(range(size))}).json()
        paths = (f"/runs/{run['run']}/waits/{wait['id']}?wait=60" for wait in run["waits"])
        return lambda: server.http.post(next(paths), json={"approve": True}, headers=headers).raise_for_status()

    minimal = {"Prefer": "return=minimal"}
    with serving(items=ITEMS, groups=GROUPS) as server:
        server.cost(approver("items", 10, {}), 10)
        for plan in ("items", "groups"):
            for reply, headers in {"the whole run": {}, "a minimal reply": minimal}.items():
                rows[f"{plan}, with {reply}"] = [server.cost(approver(plan, size, headers), 30) for size in sizes]
        whole = {
            "all items, one by one": [size * server.cost(approver("items", size, minimal), size) for size in sizes]
        }
    report("One approval until the run rests, ms, among", sizes, rows, 2)
    report("With minimal replies, ms", sizes, whole, 12)


def plans() -> None:
    sizes = (50, 500)
    listing = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    rows: dict[str, list[float]] = {}
    kilobytes: dict[str, list[float]] = {}
    with serving() as server:
        accept = {"Accept": "application/json, text/event-stream"}
        requests = {
            "GET /plans": partial(server.http.get, "/plans"),
            "GET /openapi.json": partial(server.http.get, "/openapi.json"),
            "the MCP tool list": partial(server.http.post, "/mcp", json=listing, headers=accept),
            "a run of one plan": partial(server.post, "refund7", {"order": "A1"}),
        }
        for size in sizes:
            for number in range(size):
                server.write(f"refund{number}", LISTED.replace("NUMBER", str(number)))
            time.sleep(0.2)  # a file that has only just changed is read at every request
            for name, request in requests.items():
                kilobytes.setdefault(name, []).append(len(request().raise_for_status().content) / 1000)
                rows.setdefault(name, []).append(statistics.median(server.cost(request, 20) for _ in range(5)))
    print_table("The reply, kB, by plans", list(map(str, sizes)), kilobytes, "{:,.0f}")
    report("A warm request, ms, by plans", sizes, rows, 2)


def sleep() -> None:
    sizes, rows = (20, 200), dict[str, list[float]]()

    def measure(server: Server, how: str) -> None:
        time.sleep(1.5)  # a run keeps its thread for a moment
        rows.setdefault(f"% of a core, {how}", []).append(server.cost(partial(time.sleep, 1), IDLE_SECONDS) / 10)
        rows.setdefault(f"threads, {how}", []).append(sum(each.num_threads() for each in server.family()))

    async def with_clients(server: Server, runs: list[str]) -> None:
        async with server.client() as http, asyncio.TaskGroup() as group, AsyncExitStack() as streams:
            tasks = []
            for run in runs:
                tasks.append(group.create_task(http.get(f"/runs/{run}?wait=300")))
                await streams.enter_async_context(http.stream("GET", f"/runs/{run}/events"))
            await asyncio.to_thread(measure, server, "in wait, with two clients each")
            assert all(task.cancel() for task in tasks)

    for tool, name in {"wait": "in wait", "doze": "in an async tool", "block": "in time.sleep"}.items():
        with serving(sleeper=f"steps: [{{id: a, tool: {tool}, args: 200, timeout: 300}}]") as server:
            (server.workspace.tools / "sleeping.py").write_text(SLEEPING_TOOLS)
            runs: list[str] = []
            for size in sizes:
                runs += [server.post("sleeper", wait=0).json()["run"] for _ in range(size - len(runs))]
                measure(server, name)
                if tool == "wait":
                    asyncio.run(with_clients(server, runs))
                assert len(server.runner.runs(status="running", limit=size)) == size
    report("Sleeping runs", sizes, dict(sorted(rows.items())), 2)


if __name__ == "__main__":
    parts = {each.__name__: each for each in (follow, approve, plans, sleep)}
    for name in sys.argv[1:] or parts:
        parts[name]()
