"""How long each command takes as a whole process, beside importing LangGraph. Run `python -m bench.commands`."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from planboard import examples
from planboard.store.workspace import Workspace
from tests.servers import OpenAIServer, configure

from .figures import print_table, verdict

ROUNDS = 5
LANGGRAPH, WITH_A_MODEL = "import LangGraph", "import LangGraph and langchain-openai"
BUILT_IN, CHECK = "run: a built-in step", "check: Support triage"
TOOL = 'def shout(text: str) -> str:\n    """Capitals."""\n    return text.upper()\n'


def command_lines(folder: Path, model: OpenAIServer) -> dict[str, list[object]]:
    plain, tooled, letters = (Workspace.open(folder / name) for name in ("plain", "tooled", "letters"))
    configure(plain.root, model)
    (tooled.tools / "shout.py").write_text(TOOL)
    for tool in ("text", "shout", "llm"):
        (folder / f"{tool}.yaml").write_text(f"steps:\n  - id: a\n    tool: {tool}\n    args: Hello\n")
    triage = plain.plans / f"{examples.install(plain, 'support-triage')}.yaml"
    letter_case = letters.plans / f"{examples.install(letters, 'letter-case')}.yaml"
    planboard = ["-m", "planboard"]
    return {
        LANGGRAPH: ["-c", "from langgraph.graph import StateGraph"],
        WITH_A_MODEL: ["-c", "import langgraph.graph, langchain_openai"],
        BUILT_IN: [*planboard, "run", folder / "text.yaml", "-w", plain.root],
        "run: a workspace tool": [*planboard, "run", folder / "shout.yaml", "-w", tooled.root],
        "run: a model call": [*planboard, "run", folder / "llm.yaml", "-w", plain.root],
        CHECK: [*planboard, "check", triage, "-w", plain.root],
        "test: Letter case": [*planboard, "test", letter_case, "-w", letters.root],
        "export: Support triage": [*planboard, "export", triage, "--to", "mermaid", "-w", plain.root],
        "runs": [*planboard, "runs", "-w", plain.root],
        "--help": [*planboard, "--help"],
        "from planboard import load": ["-c", "from planboard import load"],
    }


def seconds_of(line: list[object]) -> tuple[float, float]:
    """On the clock, and of the processor with that of the process's own children."""
    clock, before = time.perf_counter(), os.times()
    subprocess.run([sys.executable, *map(str, line)], check=True, capture_output=True)
    after = os.times()
    processor = after.children_user + after.children_system - before.children_user - before.children_system
    return time.perf_counter() - clock, processor


def main() -> None:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as folder, OpenAIServer() as model:
        lines = command_lines(Path(folder), model)
        _, *rounds = [{name: seconds_of(line) for name, line in lines.items()} for _ in range(1 + ROUNDS)]
    seconds = {name: [statistics.median(each[name][part] for each in rounds) for part in (0, 1)] for name in lines}
    clock, processor = seconds[LANGGRAPH]
    rows = {name: [*each, each[0] / clock, each[1] / processor] for name, each in seconds.items()}
    print_table("A whole process", ["clock, s", "CPU, s", "clock ratio", "CPU ratio"], rows, "{:.2f}")
    verdict("a one-step run / importing LangGraph", max(rows[BUILT_IN][2:]), 1.25)
    verdict("check / importing LangGraph and langchain-openai", seconds[CHECK][0] / seconds[WITH_A_MODEL][0], 0.5)


if __name__ == "__main__":
    main()
