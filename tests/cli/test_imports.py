"""A command loads only what it uses, since loading is most of a short command's time."""

import subprocess
import sys

import pytest

import planboard

SLOW_LIBRARIES = {
    *(
        "bs4",
        "fastapi",
        "filelock",
        "genai_prices",
        "jsonschema",
        "lxml",
        "mcp",
        "numpy",
        "openai",
        "openpyxl",
        "pandas",
        "PIL",
    ),
    *("procrastinate", "psycopg", "pydantic_monty", "pypdfium2", "streamlit", "sympy", "tavily", "tomlkit"),
}
LANGGRAPH = {"langchain_core", "langgraph", "langsmith", "httpx", "httpx2"}
UNUSED_PARTS = {
    f"planboard.{part}"
    for part in (
        *("cases", "export", "serve", "planner.prompt", "studio.editor", "formats.dialects.detect", "plan.edits.apply"),
        *("run.core.graph", "run.core.sources.agent", "run.inspect.compare", "run.inspect.keeping"),
        *("tools.builtin.http", "tools.maths"),
    )
}
SCRIPT = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr)); import planboard"
PLAN = "steps:\n  - {id: a, tool: text, args: hi, route: {hi: b}}\n  - {id: b, tool: text, args: '#a!'}\n"


def loaded_by(script, *arguments):
    ended = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True, check=True)
    return set(ended.stderr.splitlines()[-1].split())


@pytest.mark.parametrize(("command", "also_unused"), [("run", set()), ("check", LANGGRAPH)])
def test_a_command_loads_no_slow_library_and_no_part_that_its_plan_does_not_use(tmp_path, command, also_unused):
    (plan := tmp_path / "plan.yaml").write_text(PLAN)
    loaded = loaded_by(f"{SCRIPT}.cli; planboard.cli.main()", command, plan, "-w", tmp_path / "workspace")
    assert "planboard.plan.check" in loaded
    assert sorted(loaded & (SLOW_LIBRARIES | UNUSED_PARTS | also_unused)) == []


def test_importing_the_package_loads_nothing_until_a_name_is_used():
    assert not loaded_by(SCRIPT) & {"pydantic", "networkx", "planboard.api"}
    assert all(getattr(planboard, name).__name__ == name and name in dir(planboard) for name in planboard.__all__)
    assert not hasattr(planboard, "missing")
