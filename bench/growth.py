"""How the CPU time of each feature grows with ten times the size. Run `python -m bench.growth [WORD...]`."""

import gc
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from uuid import uuid4

import planboard
from planboard.export.langgraph.project import project_files
from planboard.export.texts import export_text
from planboard.formats import planfile
from planboard.plan.model import Document
from planboard.run.host.runner import Runner
from planboard.run.inspect.compare import compare
from planboard.run.model.records import Run
from planboard.store.workspace import Workspace
from tests.servers import OpenAIServer, calling, configure

from .figures import print_table, verdict

MOST_GROWTH = 12
Work = Callable[[], object]


def mixed_plan(size: int) -> Document:
    """Blocks of five steps: a choice, its two branches, their join, and a step that reads the block before too."""
    steps = []
    for n in range(size // 5):
        before = f"#sum{n - 1}" if n else "#start"
        steps += [
            {"id": f"even{n}", "tool": "calculator", "args": f"{before} % 2", "route": {"0": f"a{n}", "*": f"b{n}"}},
            {"id": f"a{n}", "tool": "calculator", "args": f"{before} + 3", "save_as": f"next{n}"},
            {"id": f"b{n}", "tool": "calculator", "args": f"{before} + 5", "save_as": f"next{n}"},
            {"id": f"join{n}", "tool": "text", "args": f"#next{n}"},
            {"id": f"sum{n}", "tool": "calculator", "args": f"(#join{n} + {before}) % 1000"},
        ]
    return {"name": uuid4().hex, "inputs": {"start": 1}, "steps": steps}  # so that it has never been checked


class TimedModel(OpenAIServer):
    seconds = 0.0
    """The CPU time of reading requests."""

    def answer(self, request):
        began = time.thread_time()
        answer = super().answer(request)
        TimedModel.seconds += time.thread_time() - began
        return answer


class Features:
    """Each measure prepares for a size, and gives the work to time."""

    def __init__(self, workspace: Workspace, model: OpenAIServer) -> None:
        self.runner, self.model = Runner.of(workspace), model

    def done(self, run_id: str) -> Run:
        run = self.runner.wait(run_id)
        assert run.status == "done", run.error
        return run

    def run(self, document: Document, **inputs: object) -> Run:
        return self.done(self.runner.start(document, inputs))

    def agent(self, turns: int) -> Work:
        self.model.script(*(calling(("calculator", {"expression": f"{n} * 7"})) for n in range(1, turns)), "Done.")
        args = {"task": "Count in sevens.", "tools": ["calculator"], "max_turns": turns}
        return partial(self.run, {"steps": [{"id": "a", "tool": "agent", "args": args}]})

    def planner(self, rounds: int) -> Work:
        steps = (
            f"#A{n} = calculator[{f'#B{n - 1}' if n else 0} + 1]\n#B{n} = calculator[#A{n} + 2]" for n in range(rounds)
        )
        self.model.script(*steps, "Answer: Done.")
        args = {"task": "Count in threes.", "tools": ["calculator"], "rounds": rounds}
        return partial(self.run, {"steps": [{"id": "p", "tool": "planner", "args": args}]})

    def thinking(self, tokens: int) -> Work:
        self.model.script(f"<think>{' '.join(f'step{n % 997}' for n in range(tokens))}</think> Done.")
        return partial(self.run, {"steps": [{"id": "a", "tool": "llm", "args": "Think it over."}]})

    def items(self, count: int) -> Work:
        return self._for_each(count, tool="text", args="Dear #item.name")

    def groups(self, count: int) -> Work:
        inner = [{"id": "a", "tool": "text", "args": "Dear #item.name"}, {"id": "b", "tool": "text", "args": "#a!"}]
        return self._for_each(count, steps=inner)

    def _for_each(self, count: int, **step: object) -> Work:
        plan = {"inputs": {"people": []}, "steps": [{"id": "each", "for_each": "#people", **step}]}
        return partial(self.run, plan, people=[{"name": f"Person {n}"} for n in range(count)])

    def routed(self, size: int) -> Work:
        return partial(self.run, mixed_plan(size))

    def fork(self, size: int) -> Work:
        old = self.run(mixed_plan(size))
        return lambda: self.done(self.runner.fork(old.id, outputs={f"sum{size // 5 - 2}": 7}))

    def compare(self, size: int) -> Work:
        left, right = (self.run(mixed_plan(size), start=start).id for start in (1, 2))
        return lambda: compare(self.runner.load(left), self.runner.load(right))

    def check(self, size: int) -> Work:
        text = planfile.write(mixed_plan(size))
        return lambda: planboard.parse(text, workspace=self.runner.workspace.root).check()

    def project(self, size: int) -> Work:
        return partial(project_files, mixed_plan(size), self.runner.toolbox)

    def picture(self, size: int) -> Work:
        plan = mixed_plan(size)
        steps = [
            *(step | {"on_error": "sorry"} for step in plan["steps"]),
            {"id": "sorry", "tool": "text", "args": "#error"},
        ]
        return partial(export_text, plan | {"steps": steps}, self.runner.toolbox.catalog(), "svg")


MEASURES = {
    "turns of an agent": (Features.agent, 10),
    "rounds of a planner": (Features.planner, 10),
    "streamed tokens inside <think>": (Features.thinking, 2_000),
    "items of a for_each": (Features.items, 500),
    "items of a group": (Features.groups, 100),
    "steps of a routed run": (Features.routed, 100),
    "steps of a fork": (Features.fork, 100),
    "steps of two compared runs": (Features.compare, 100),
    "steps to check": (Features.check, 100),
    "steps to export as code": (Features.project, 100),
    "steps to export as SVG": (Features.picture, 100),
}


def cpu_seconds(work: Work) -> float:
    """Without the model's own, and without collecting among what was there before, which only large work sets off."""
    gc.collect()
    gc.freeze()
    began = time.process_time() - TimedModel.seconds
    work()
    return time.process_time() - TimedModel.seconds - began


def main(words: list[str]) -> None:
    rows = {}
    with tempfile.TemporaryDirectory() as folder, TimedModel() as model:
        configure((workspace := Workspace.open(folder)).root, model)
        features = Features(workspace, model)
        for name, (measure, size) in MEASURES.items():
            if not words or any(word in name for word in words):
                _, before, large, after = (cpu_seconds(measure(features, n)) for n in (size, size, 10 * size, size))
                rows[f"{size:,} and {10 * size:,} {name}"] = [small := (before + after) / 2, large, large / small]
    print_table("CPU", ["small, s", "large, s", "growth"], rows, "{:.3f}")
    for name, (*_, growth) in rows.items():
        verdict(f"the growth of {name}", growth, MOST_GROWTH)


if __name__ == "__main__":
    main(sys.argv[1:])
