"""The chaos script's plans with `planner` steps among them, and a loopback model whose calls are logged too."""

import random
import re
from typing import Any

from planboard.run.model.records import Run
from planboard.store.workspace import Workspace
from tests.servers.base import Request
from tests.servers.openai import OpenAIServer, Reply

from .mixed import Audit, Findings

TOKEN = """
def token(idempotency_key=None):
    return idempotency_key
"""
PLANNED = """
inputs: {value: ""}
steps:
  - {id: token, tool: token}
  - {id: think, tool: planner, args: {task: "Token #token", tools: [logged, calculator], %s}}
  - {id: last, tool: logged, args: "#value", depends_on: think}
"""
FILES = {"planned": "approve: [logged]", "reviewed": "review: true"}
REPLIES = ("#E1 = logged[a]\n#E2 = calculator[1 / 0]", "#E1 = logged[#E1 b]", "Answer: #E1")
"""The second round follows a failure, reuses an id and reads the first round."""


class PlannerAudit(Audit):
    """Some steps give their value by way of a planner. Its task holds a token, by which the model logs each turn."""

    def __init__(self, workspace: Workspace, longest_call: float, model: OpenAIServer) -> None:
        super().__init__(workspace, longest_call)
        (workspace.tools / "tokens.py").write_text(TOKEN)
        for name, waiting in FILES.items():
            (workspace.plans / f"{name}.yaml").write_text(PLANNED % waiting)
        workspace.settings_file.write_text(model.settings())
        workspace.env_file.write_text(model.variables)
        model.respond = self._reply

    def new_plan(self, seed: int) -> tuple[str, dict[str, Any]]:
        (run_id, plan), rng = super().new_plan(seed), random.Random(seed)
        steps = list(plan["steps"])
        plain = [at for at, step in enumerate(steps) if step.get("tool") == "logged" and "for_each" not in step]
        for at in plain[:1] if seed % 2 == 0 else ():
            args = {"file": rng.choice(list(FILES)), "value": steps[at]["args"]}
            steps[at] = steps[at] | {"tool": "plan", "args": args, "approve": False}
        return run_id, plan | {"steps": steps}

    def note_committed(self, run_id: str) -> None:
        super().note_committed(run_id)
        turns, made = _turns(self.runner.read(run_id)), len(self.calls())
        for key in turns:
            self._committed_at.setdefault(key, made)

    def conclude(self) -> Findings:
        found = super().conclude()
        for run in map(self.runner.read, self._expected):
            answers = [record["output"] for _, record in run.walk() if record["tool"] == "planner"]
            found.kinds["with a planner"] += bool(answers)
            found.wrong += [f"{run.id}: a planner gave {each!r}" for each in answers if each != "a b"]
        return found

    def _reply(self, request: Request) -> Reply:
        turn = request.prompt.count("</evidence>")
        with self._log.open("a") as log:
            log.write(f"{re.findall(r'Token ([0-9a-f]+)', request.prompt)[0]}:turn_{turn + 1}\n")
        return Reply(REPLIES[turn], delay=0.002)


def _turns(run: Run) -> list[str]:
    return [
        f"{frame.inputs['task'].removeprefix('Token ')}:{record['id']}"
        for frame, record in run.walk()
        if record["tool"] == "planner_turn" and record["produced"]
    ]
