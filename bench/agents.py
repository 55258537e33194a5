"""The chaos script's plans with `agent` steps among them too."""

import re
from typing import Any

from planboard.run.model.records import Frame, Run, StepRecord
from planboard.store.workspace import Workspace
from tests.servers.base import Request
from tests.servers.openai import OpenAIServer, Reply, calling

from .mixed import Findings
from .planned import PlannerAudit

TOOLS = """
from logged import logged as _logged


def free(entry):
    return _logged("free", entry)


def guarded(entry):
    return _logged("guarded", entry)
"""
PLAN = """
inputs: {value: ""}
steps:
  - {id: token, tool: token}
  - {id: act, tool: agent, args: {task: "Agent #token", tools: [free, guarded, calculator], approve: [guarded]}}
  - {id: last, tool: logged, args: "#value", depends_on: act}
"""
ANSWER = "free guarded The free"


class AgentAudit(PlannerAudit):
    """Some steps give their value by way of an agent. Each turn and call is logged as its task's token and its id."""

    def __init__(self, workspace: Workspace, longest_call: float, model: OpenAIServer) -> None:
        super().__init__(workspace, longest_call, model)
        (workspace.tools / "acting.py").write_text(TOOLS)
        (workspace.plans / "acted.yaml").write_text(PLAN)

    def new_plan(self, seed: int) -> tuple[str, dict[str, Any]]:
        run_id, plan = super().new_plan(seed)
        steps = list(plan["steps"])
        plain = [at for at, step in enumerate(steps) if step.get("tool") == "logged" and "for_each" not in step]
        for at in plain[:1] if seed % 2 else ():
            steps[at] = steps[at] | {"tool": "plan", "args": {"file": "acted", "value": steps[at]["args"]}}
        return run_id, plan | {"steps": steps}

    def note_committed(self, run_id: str) -> None:
        super().note_committed(run_id)
        ended, made = [_entry(*each) for each in _logged(self.runner.read(run_id))], len(self.calls())
        for key in ended:
            self._committed_at.setdefault(key, made)

    def conclude(self) -> Findings:
        found, calls = super().conclude(), self.calls()
        for run in map(self.runner.read, self._expected):
            answers = [record["output"] for _, record in run.walk() if record["tool"] == "agent"]
            found.kinds["with an agent"] += bool(answers)
            found.wrong += [f"{run.id}: an agent gave {each!r}" for each in answers if each != ANSWER]
            approved = [each["id"] for each in self.runner.journal.events(run.id) if each.get("approved")]
            for frame, record in (each for each in _logged(run) if each[1]["tool"] == "guarded"):
                if calls.count(_entry(frame, record)) > approved.count(frame.key(record)[0]):
                    found.unapproved.append(f"{run.id}: {frame.key(record)[0]}")
        return found

    def _reply(self, request: Request) -> Reply:
        if "tools" not in request.json:
            return super()._reply(request)
        messages, (token,) = request.json["messages"], re.findall(r"Agent ([0-9a-f]+)", request.prompt)
        turn = sum(each["role"] == "assistant" for each in messages)
        with self._log.open("a") as log:
            log.write(f"{token}:turn_{turn + 1}\n")
        if turn == 0:
            first = [(tool, {"entry": f"{token}:{tool}_1"}) for tool in ("free", "guarded")]
            return calling(*first, ("calculator", {"expression": "1 / 0"}))
        if turn == 1:
            return calling(("free", {"entry": f"{token}:free_2"}))
        return Reply(" ".join(each["content"].split()[0] for each in messages if each["role"] == "tool"), delay=0.002)


def _logged(run: Run) -> list[tuple[Frame, StepRecord]]:
    return [each for each in run.walk() if each[1]["tool"] in ("agent_turn", "free", "guarded") and each[1]["produced"]]


def _entry(frame: Frame, record: StepRecord) -> str:
    return f"{frame.inputs['task'].removeprefix('Agent ')}:{record['id']}"
