"""What Planboard adds to a user's graph, and whether that stays flat. Run `python -m bench.graphs`."""

import runpy
import tempfile
import time

from langgraph.checkpoint.memory import InMemorySaver

from planboard.run.host.runner import Runner
from planboard.store.workspace import Workspace

from .figures import print_table, verdict

GRAPHS = """
import operator
from typing import Annotated, TypedDict
from langgraph.graph import END, START, StateGraph
from langgraph.types import Send

class State(TypedDict):
    n: int
    notes: Annotated[list[str], operator.add]

def note(state):
    return {"notes": [str(hash(str(len(state.get("notes", ()))))) * 25]}

loop = StateGraph(State).add_node(note).add_edge(START, "note")
loop.add_conditional_edges("note", lambda state: "note" if len(state["notes"]) < state["n"] else END)
fan = StateGraph(State).add_node(note)
fan.add_conditional_edges(START, lambda state: [Send("note", {"n": n}) for n in range(state["n"])])
"""
SIZES = (100, 400)


def measure(runner: Runner, name: str, nodes: int) -> tuple[float, float, float]:
    """For each node: the milliseconds under `invoke` with a checkpointer and here, and the kilobytes stored here."""
    plain = runpy.run_path(str(runner.workspace.root / "graphs.py"))[name].compile(checkpointer=InMemorySaver())
    began = time.perf_counter()
    plain.invoke({"n": nodes}, {"configurable": {"thread_id": "1"}})
    between = time.perf_counter()
    run = runner.wait(runner.start({"steps": [{"id": "g", "tool": name, "args": {"n": nodes}}]}))
    ended = time.perf_counter()
    assert len(run.result["notes"]) == nodes
    query = "SELECT sum(length(body)) AS size FROM {} WHERE run = ?"
    sizes = (runner.journal.database.query(query.format(each), [run.id]) for each in ("run_events", "run_saves"))
    stored = sum(rows[0]["size"] for rows in sizes)
    return (between - began) * 1e3 / nodes, (ended - between) * 1e3 / nodes, stored / 1e3 / nodes


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace.open(folder)
        (workspace.root / "graphs.py").write_text(GRAPHS)
        workspace.settings_file.write_text('[graphs]\nloop = "graphs.py:loop"\nfan = "graphs.py:fan"\n')
        runner, rows = Runner.of(workspace), {}
        for name in ("loop", "fan"):
            measure(runner, name, 1)
            rows |= {f"{name} of {nodes}": measure(runner, name, nodes) for nodes in SIZES}
        print_table("For each node, which adds 500 bytes", ("invoke, ms", "here, ms", "stored, kB"), rows, "{:.1f}")
        for name in ("loop", "fan"):
            small, large = (rows[f"{name} of {nodes}"] for nodes in SIZES)
            verdict(f"the growth of the time of a node of the {name}", large[1] / small[1], 1.2)
            verdict(f"the growth of what a node of the {name} stores", large[2] / small[2], 1.2)
        runner.toolbox.close()


if __name__ == "__main__":
    main()
