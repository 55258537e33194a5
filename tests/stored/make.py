"""Stores a small workspace as this version writes it. Run `python -m tests.stored.make` once for each release.

Archives of earlier releases stay as they are: the test opens every one.
"""

import socket
import sqlite3
import tempfile
import zipfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

from planboard.cases.batches import Batches
from planboard.cases.file import CaseFile
from planboard.cases.model import read_cases
from planboard.store.debug_setup import Pin, Stop, changing_setup
from planboard.store.plans import PlanStore
from planboard.store.workspace import Workspace
from tests.run.support import Bench, document, until
from tests.support.command import planboard_process

ORDER = """# Large orders need a person.
inputs: {total: 5, parts: [p, q]}
steps:
  - {id: price, tool: calculator, args: "#total * 2", route: [{when: {gt: 100}, to: review}, {to: pack}]}
  - {id: review, tool: note, args: "approved #price", approve: true, route: [{to: pack}]}
  - {id: pack, tool: gate, for_each: "#parts", args: ["#item", "包 #item"]}
  - {id: ship, tool: plan, args: {file: label, text: "#price #pack.0"}}
"""
LABEL = """inputs: {text: ""}
steps:
  - {id: stamp, tool: text, args: "#text!", save_as: text, route: [{to: stamp, repeat: 1}, {to: send}]}
  - {id: send, tool: note, args: "#text"}
"""
FRAGILE = "steps: [{id: a, tool: note, args: kept}, {id: b, tool: needs_file, args: mended, depends_on: a}]\n"
CASES = [
    {"name": "Small", "inputs": {"total": 1}, "expect": {"skipped": ["review"]}},
    {"name": "Wrong", "inputs": {"total": 2}, "expect": {"result": "something else"}},
]


def fill(workspace):
    bench, store = Bench(workspace), PlanStore(workspace)
    store.save("order", ORDER, store.create("order", "steps: []\n").revision)
    store.create("label", LABEL)
    store.delete(store.create("fragile", FRAGILE).name)
    with changing_setup(store.debug_path("order")) as setup:
        setup.pins.append(Pin("price", None, "calculator", 7))
        setup.breakpoints.append(Stop("pack", "before"))
    bench.open_gate("p")
    bench.open_gate("q")
    done = bench.run(ORDER, name="order", run_id="done")
    bench.fork(done, outputs={"price": 11}, run_id="forked")
    bench.run(ORDER, name="order", run_id="paused", pins={"price": 7}, breakpoints=[{"step": "pack", "at": "before"}])
    bench.run(ORDER, {"total": 60}, name="order", run_id="waiting")
    bench.run(FRAGILE, name="fragile", run_id="failed")
    CaseFile(workspace, "order").add(CASES)
    cases = read_cases(CASES, document(ORDER), bench.runner.toolbox.catalog())
    assert Batches(bench.runner, "order").start(document(ORDER), cases).settles(within=120)
    with planboard_process(workspace, "run", store.path("order"), "-i", 'parts=["p", "late"]'):
        killed = until(lambda: bench.runner.runs(origin="cli"))[0].run
        until(lambda: bench.runner.read(killed).latest["pack"]["calls"].get("0", {}).get("done"))
    bench.take_calls()
    with bench.runner.journal.database.transaction() as execute:
        # As if it had died long ago on another machine.
        execute("UPDATE runs SET owner = '1 elsewhere 0', expires = 0 WHERE id = ?", [killed])


def pack(workspace, archive):
    with closing(sqlite3.connect(workspace.state / "runs.db")) as database:
        database.execute("VACUUM INTO ?", [str(copy := workspace.root.parent / "runs.db")])
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as packed:
        for path in sorted(workspace.root.rglob("*")):
            if path.is_file() and not path.name.endswith((".pyc", "-wal", "-shm")):
                data = (copy if path.name == copy.name else path).read_bytes()
                for local in (workspace.root.parent, Path(__file__).parents[2], socket.gethostname()):
                    assert str(local).encode() not in data, f"{path.name} names {local}"
                packed.writestr(path.relative_to(workspace.root).as_posix(), data)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        fill(made := Workspace.open(Path(folder) / "workspace"))
        pack(made, Path(__file__).with_name(f"workspace-{version('planboard')}.zip"))
