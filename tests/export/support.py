"""Exporting a plan, loading its graph in this process, and saying what a run of it did."""

import importlib.util
import itertools
import json
import subprocess
from collections import defaultdict

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from ruff import find_ruff_bin

from planboard.export.langgraph.project import graph_source, project_files
from planboard.export.saving import save_folder
from planboard.run.host.runner import Runner
from tests.run.support import document

THREAD = {"configurable": {"thread_id": "1"}}
_numbers = itertools.count()


def load_module(path):
    spec = importlib.util.spec_from_file_location(f"exported_{next(_numbers)}", path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def exported(plan, workspace):
    """The plan's own folder, and its graph module."""
    name = f"own {next(_numbers)}"
    folder = workspace.root.with_name(name)
    save_folder(project_files(document(plan) | {"name": name}, Runner.of(workspace).toolbox), folder)
    return folder, load_module(folder / "graph.py")


def assert_clean(folder):
    for command in (["check"], ["format", "--check"]):
        ruff = subprocess.run([find_ruff_bin(), *command, "--no-cache"], cwd=folder, capture_output=True, text=True)
        assert ruff.returncode == 0, ruff.stdout + ruff.stderr


class Exports:
    """Plans share one folder, which holds the tools of `sample`, so that its code is imported once."""

    def __init__(self, workspace, sample):
        self.workspace, self.runner = workspace, Runner.of(workspace)
        self.name = f"shared {next(_numbers)}"
        self.folder = workspace.root.with_name(self.name)
        save_folder(project_files(document(sample) | {"name": self.name}, self.runner.toolbox), self.folder)

    def load(self, plan):
        path = self.folder / f"graph_{next(_numbers)}.py"
        path.write_text(graph_source(document(plan) | {"name": self.name}, self.runner.toolbox), encoding="utf-8")
        return load_module(path)

    def same(self, plan, inputs=None, replies=(), answers=None):
        """Run the plan both ways, see that they agree, and give what happened."""
        run = self.runner.wait(self.runner.start(document(plan), inputs, answers=answers))
        assert graph_outcome(self.load(plan), inputs, replies) == engine_outcome(run), plan
        return run


def calls_of(exports, value):
    log = exports.folder / "calls.log"
    return [key for each, key in map(json.loads, log.read_text().splitlines() if log.exists() else []) if each == value]


def engine_outcome(run):
    """The result or the error, and each step's output or error in each lap in which it ran."""
    laps = defaultdict(list)
    for record in sorted(run.steps, key=lambda record: record["lap"]):
        if record["status"] in ("done", "failed"):
            laps[record["id"]].append((record["status"], record["output" if record["status"] == "done" else "error"]))
    return (run.status, run.result if run.status == "done" else run.error), dict(laps)


def graph_outcome(module, inputs=None, replies=()):
    """Each interrupt is given the next of the replies."""
    graph = module.builder.compile(checkpointer=InMemorySaver()) if replies else module.graph
    laps, ended = defaultdict(list), None
    try:
        for given in [inputs or {}, *(Command(resume=reply) for reply in replies)]:
            assert ended is None, "It did not wait for every reply"
            for updates in graph.stream(given, THREAD):
                ((node, update),) = updates.items()
                if node.startswith("finish") and "result" in update:
                    ended = "done", update["result"]
                logged = update.get("run.log") if isinstance(update, dict) else None
                for entry in logged if isinstance(logged, list) else ():
                    if entry["status"] in ("done", "failed"):
                        laps[entry["step"]].append((entry["status"], entry.get("error", update.get(node))))
    except Exception as error:
        if type(error).__name__ != "StepError":
            raise
        ended = "failed", str(error)
        step, failed, message = str(error).partition(" failed: ")
        if failed and step in module.steps.declared and not hasattr(module.steps, "lap"):  # which has logged it
            laps[step].append(("failed", message))
    return ended, dict(laps)
