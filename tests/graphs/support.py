"""A workspace that lists sample graphs, and short ways to state what their nodes did."""

import runpy
from pathlib import Path

from planboard.cases.model import read_cases
from planboard.cases.outcome import judge_case, start_case
from planboard.plan.read import read_plan
from planboard.store.workspace import Workspace
from tests.run.support import Bench

SAMPLES = Path(__file__).with_name("samples")


class GraphBench(Bench):
    def __init__(self, workspace: Workspace, variables=""):
        super().__init__(workspace)
        workspace.env_file.write_text(f"CALLS={workspace.root}\n{variables}")

    def add(self, name, entry, settings=""):
        self.workspace.settings_file.write_text(f"[graphs]\n{name} = '{entry}'\n{settings}")

    def graph(self, name, file="shapes.py", settings="", **step):
        """The plan whose only step `g` is that sample. Its input is `n`, unless the step has `args`."""
        self.add("mine", f"{SAMPLES / file}:{name}", settings)
        return {"inputs": {"n": 0}, "steps": [{"id": "g", "tool": "mine", "args": {"n": "#n"}, **step}]}


def plain(name, file="shapes.py"):
    """The sample, compiled in this process."""
    graph = runpy.run_path(str(SAMPLES / file))[name]
    return graph.compile() if hasattr(graph, "compile") else graph


def nodes(run):
    """The records of the graph's nodes at any depth, by their paths from the graph's step, with laps past the first."""
    found = {}
    for frame, record in run.walk():
        if frame.prefix:
            path = frame.key(record)[0].partition("/")[2]
            found[path + (f"@{record['lap']}" if record["lap"] > 1 else "")] = record
    return found


def routes(run):
    return {path: record["to"] for path, record in nodes(run).items() if record["status"] == "done"}


def outcome_of(bench, plan, written):
    (case,) = read_cases([written], plan, bench.runner.toolbox.catalog())
    run = bench.runner.wait(start_case(bench.runner, plan, case))
    return judge_case(bench.runner, read_plan(plan)[0], bench.runner.toolbox.catalog(), 0, case, run)
