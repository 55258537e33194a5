"""`planboard export`: what the folder holds, what is refused, and what is never overwritten."""

import json
import os
import re
import subprocess
import sys
import tomllib

import pytest
from click.testing import CliRunner
from uv import find_uv_bin

from planboard import examples
from planboard.cli import main
from planboard.formats import planfile
from planboard.run.host.runner import Runner
from planboard.store.plans import PlanStore
from tests.export.support import exported
from tests.servers import OpenAIServer, TavilyServer, configure, mcp_server

PLAIN = "steps: [{id: E1, tool: text, args: Hello}]"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def export(workspace, out):
    def run(text, *options, to="langgraph", path=out):
        (file := workspace.plans / "plan.yaml").write_text(text, encoding="utf-8")
        target = ["-o", str(path)] if path else []
        arguments = ["export", str(file), "--to", to, *target, "-w", str(workspace.root), *options]
        return CliRunner().invoke(main, arguments, catch_exceptions=False)

    return run


def files_in(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def required(folder):
    return set(re.findall(r"(?m)^[\w-]+", (folder / "requirements.txt").read_text()))


@pytest.mark.long
def test_it_runs_in_a_clean_environment_made_from_its_requirements(export, workspace, out, tmp_path):
    examples.install(workspace, "letter-case")
    plan = """
inputs: {text: null}
steps:
  - {id: a, tool: detect_upper, args: "#text"}
  - {id: b, tool: python, args: {code: len(meta), meta: "#a"}, accept: {schema: {type: integer}}}
  - {id: c, tool: search, args: "#b"}
  - {id: d, tool: llm, args: "#c"}
"""
    python, uv = tmp_path / "env" / "bin" / "python", find_uv_bin()
    script = f"""
import asyncio, importlib.util, runpy
assert importlib.util.find_spec("planboard") is None
graph = runpy.run_path({str(out / "graph.py")!r})["graph"]
print(graph.invoke({{"text": "Ab"}}), asyncio.run(graph.ainvoke({{"text": "Ab"}})))
"""
    with OpenAIServer() as model, TavilyServer() as search:
        configure(workspace.root, model, search)
        model.respond = lambda request: re.search(r"A page about \d+", request.prompt)[0]
        assert export(plan).exit_code == 0
        (out / ".env").write_text(workspace.env_file.read_text())
        subprocess.run([uv, "venv", "-q", "--python", sys.executable, tmp_path / "env"], check=True)
        subprocess.run([uv, "pip", "install", "-q", "--python", python, "-r", out / "requirements.txt"], check=True)
        ran = subprocess.run([python, "-I", "-c", script], cwd=os.sep, capture_output=True, text=True)
    assert ran.stdout.strip() == " ".join(["{'result': 'A page about 20'}"] * 2), ran.stderr


def test_the_readmes_approval_example_runs(export, out):
    export(examples.EXAMPLES["refund-approval"].text)
    example = re.findall(r"```python\n(.*?)```", (out / "README.md").read_text(), re.DOTALL)[-1]
    ran = subprocess.run([sys.executable, "-c", example], cwd=out, input="yes\n", capture_output=True, text=True)
    assert ran.stdout.endswith("We have refunded 240 for order A-1042.\n"), ran.stderr


def test_only_what_the_plan_uses_is_shipped(export, workspace, out):
    examples.install(workspace, "corrective-rag")
    examples.install(workspace, "letter-case")
    workspace.settings_file.write_text('[models.default]\nmodel = "m"\n')
    export(PLAIN)
    files = files_in(out)
    assert sum(data.count(b"\n") for name, data in files.items() if name.endswith(".py")) < 1_200
    assert not [name for name in files if name.startswith(("tools/", "docs/", "planboard.toml", ".env"))]
    assert not any(re.search(rb"(?m)^\s*(from|import) planboard", data) for data in files.values())
    assert required(out) == {"langgraph", "langchain-core", "langsmith", "pydantic-core", "regex", "typing-extensions"}
    assert json.loads(files["langgraph.json"]) == {"dependencies": ["."], "graphs": {"plan": "./graph.py:graph"}}


@pytest.mark.parametrize(
    ("plan", "parts"),
    [
        ("{inputs: {a: 1}, steps: [{id: E1, tool: text, args: '#a'}]}", []),
        ("{inputs: {a: x}, form: {a: {choices: [x]}}, steps: [{id: E1, tool: text, args: '#a'}]}", ["form"]),
        ("{inputs: {a: null}, form: {a: {type: file}}, steps: [{id: E1, tool: text, args: '#a'}]}", ["files", "form"]),
        ("{inputs: {a: null}, chat: a, steps: [{id: E1, tool: text, args: '#a'}]}", ["chat"]),
        ("steps: [{id: E1, tool: text, args: 1, route: [{to: E1, repeat: 1}, {to: END}]}]", ["loops"]),
    ],
)
def test_a_form_files_a_conversation_and_loops_are_each_shipped_only_if_used(plan, parts, workspace):
    folder, module = exported(plan, workspace)
    assert [each for each in ("chat", "files", "form", "loops") if any(folder.glob(f"*/nodes/{each}.py"))] == parts
    given = ("a.txt", b"x") if "files" in parts else "x"
    result = module.graph.invoke({"a": given} if "#a" in plan else {})["result"]
    assert (module.graph.read_file(result) if "files" in parts else result) in (b"x", "x", 1)


def test_a_model_step_brings_no_other_service(export, out):
    export("steps: [{id: E1, tool: llm, args: Hello}]")
    source = b"".join(data for name, data in files_in(out).items() if name.endswith(".py")).decode()
    assert not re.findall(r"Mcp\w+|SignIn\w+|SearchSettings|class Tavily|class Web|monty|networkx|StepOracle", source)
    assert "openai" in required(out)
    assert required(out).isdisjoint({"mcp", "tavily-python", "pydantic-monty", "jsonschema", "w3lib", "networkx"})


@pytest.mark.parametrize(
    ("step", "needed"),
    [("tool: llm, args: {prompt: Hi, schema: {type: object}}", "jsonschema"), ("tool: python, args: '1'", "monty")],
)
def test_a_package_is_required_only_by_what_uses_it(export, out, step, needed):
    export(f"steps: [{{id: E1, {step}}}]")
    assert needed in (out / "requirements.txt").read_text()
    export("steps: [{id: E1, tool: wait, args: 0, accept: {empty: true}}]")
    assert not re.findall(f"{needed}|httpx|tenacity", (out / "requirements.txt").read_text())


def test_settings_and_the_names_of_keys_are_shipped_and_no_key_is(export, workspace, out):
    with OpenAIServer() as model, TavilyServer() as search:
        configure(workspace.root, model, search)
    with workspace.settings_file.open("a") as settings:
        settings.write(f"# the old key was {model.key}\n")
    export("steps: [{id: E1, tool: llm, args: Hello}]")
    files = files_in(out)
    assert tomllib.loads(files["planboard.toml"].decode()) == tomllib.loads(model.settings())
    assert files[".env.example"].decode().splitlines()[1:] == [model.variables.partition("=")[0] + "="]
    assert ".env" not in files
    assert not any(key.encode() in data for data in files.values() for key in (model.key, search.key))


def test_a_tool_brings_its_neighbours_packages_and_variables(workspace):
    workspace.env_file.write_text("SHOP_URL=http://127.0.0.1\nOTHER=1\n")
    (workspace.tools / "_rates.py").write_text("import yaml\nRATE = yaml.safe_load('2')\n")
    (workspace.tools / "unused.py").write_text("def unused(): return 1\n")
    (workspace.tools / "shop.py").write_text(
        "import os\nfrom langchain_core.tools import tool\nfrom planboard.plan.errors import StepError\n"
        "from ._rates import RATE\nURL = os.environ.get('SHOP_URL')\n"
        "@tool('price')\ndef priced(n: int):\n    'A price.'\n"
        "    if n < 0:\n        raise StepError('Too few.')\n    return n * RATE\n"
    )
    folder, module = exported("{inputs: {n: 4}, steps: [{id: a, tool: price, args: '#n'}]}", workspace)
    assert sorted(path.name for path in (folder / "tools").glob("*.py")) == ["_rates.py", "shop.py"]
    assert {"pyyaml", "langchain-core"} < required(folder)
    assert (folder / ".env.example").read_text().splitlines()[1:] == ["SHOP_URL="]
    assert module.graph.invoke({}) == {"result": 8}
    with pytest.raises(
        sys.modules[module.GraphStep.__module__.removesuffix(".step")].StepError, match=r"a failed: Too few\."
    ):
        module.graph.invoke({"n": -1})


def test_an_mcp_tool_brings_the_settings_of_its_server(workspace):
    command = json.dumps([sys.executable, "-P", mcp_server.__file__])
    workspace.settings_file.write_text(f"[mcp.sample]\ncommand = {command}\n")
    folder, module = exported("steps: [{id: a, tool: sample.add, args: [2, 3]}]", workspace)
    assert "mcp" in required(folder)
    assert module.graph.invoke({}) == {"result": 5}
    module.toolkit.close()
    Runner.of(workspace).toolbox.close()


def test_an_alias_still_leads_to_the_tool_that_replaces_a_built_in(workspace):
    (workspace.tools / "own.py").write_text("def calculator(expression): return 'mine'")
    _, module = exported("steps: [{id: a, tool: WolframAlpha, args: 1 + 1}]", workspace)
    assert module.graph.invoke({}) == {"result": "mine"}


@pytest.mark.parametrize(
    ("plan", "said"),
    [
        ("steps: [{id: E1, tool: text, args: '#E9'}]", "E9"),
        ("{inputs: {f: inner}, steps: [{id: E1, tool: plan, args: '#f'}]}", "E1 cannot be exported.*chosen while"),
        ("steps: [{id: E1, tool: plan, args: plan}]", "E1 cannot be exported.*calls itself"),
        ("steps: [{id: E1, tool: plan, args: inner}]", "E1 cannot be exported.*waits for a person"),
        ("steps: [{id: E1, tool: plan, args: inner, retries: 1}]", "E1 cannot be exported.*retries"),
        ("steps: [{id: E1, tool: plan, args: ../planboard.toml}]", "E1 cannot be exported.*no plan"),
        ("{inputs: {t: text}, steps: [{id: E1, tool: text, args: 1, accept: {tool: '#t'}}]}", "E1 cannot be exported"),
        ("{inputs: {configurable: 1}, steps: [{id: E1, tool: text, args: 1}]}", '"configurable" cannot be exported'),
        ("steps: [{id: E1, tool: inside}]", "tools/inside.py cannot be exported: it imports planboard"),
        ("steps: [{id: E1, tool: leaky}]", "tools/leaky.py holds one of the workspace's keys"),
        ("steps: [{id: E1, tool: text, args: s3cret-s3cret}]", "E1 holds the secret of SHOP_KEY"),
    ],
)
def test_what_cannot_be_exported_is_refused_by_name(plan, said, export, workspace, out):
    workspace.env_file.write_text("SHOP_KEY=s3cret-s3cret\n")
    (workspace.plans / "inner.yaml").write_text("steps: [{id: a, tool: ask, args: Why?}]")
    (workspace.tools / "inside.py").write_text("import planboard\ndef inside(): return 1\n")
    (workspace.tools / "leaky.py").write_text("def leaky(): return 's3cret-s3cret'\n")
    ended = export(plan)
    assert ended.exit_code == 2
    assert re.search(said, ended.stderr)
    assert not out.exists()


def test_an_inner_plan_is_found_by_its_former_name_as_in_a_run(export, workspace):
    store = PlanStore(workspace)
    store.rename(store.create("inner", PLAIN).name, "greeting")
    assert export("steps: [{id: E1, tool: plan, args: inner}]").exit_code == 0


def test_exporting_again_replaces_its_own_files_and_keeps_the_users(export, out):
    export("steps: [{id: E1, tool: wait, args: 0}]")
    (out / ".env").write_text("MINE=1")
    assert export(PLAIN).exit_code == 0
    assert "Hello" in (out / "graph.py").read_text()
    assert (out / ".env").read_text() == "MINE=1"
    assert not list(out.rglob("wait.py"))


def test_an_edited_folder_is_overwritten_only_by_force(export, out):
    export(PLAIN)
    (out / "graph.py").write_text("# mine")
    before, refused = files_in(out), export(PLAIN.replace("text, args: Hello", "wait, args: 0"))
    assert (refused.exit_code, files_in(out)) == (2, before)
    assert "graph.py" in refused.stderr
    assert export(PLAIN, "--force").exit_code == 0
    assert "Hello" in (out / "graph.py").read_text()


def test_a_path_that_cannot_take_the_export_gets_a_sentence(export, workspace, out):
    out.write_text("mine")
    assert "cannot be written" in export(PLAIN).stderr
    assert "cannot be written" in export(PLAIN, to="svg", path=workspace.plans).stderr
    assert "add --force" in export(PLAIN, to="svg").stderr
    assert "workspace itself" in export(PLAIN, path=workspace.root).stderr
    assert "-o" in export(PLAIN, path=None).stderr
    assert out.read_text() == "mine"


def test_yaml_json_and_rewoo_say_the_same(export, out):
    rewoo = "Plan: Add. #E1 = calculator[1 + 2]\nPlan: Double. #E2 = calculator[2 * #E1]\n"
    as_yaml = export(rewoo, to="yaml", path=None).stdout
    assert json.loads(export(as_yaml, "--json", to="json").stdout) == {"to": "json", "path": str(out)}
    assert json.loads(out.read_text()) == planfile.read(as_yaml).document
    assert export(out.read_text(), to="rewoo", path=None).stdout.split() == rewoo.split()
    refused = export(examples.EXAMPLES["support-triage"].text, to="rewoo", path=None)
    assert refused.exit_code == 2
    assert 'E1 has "route"' in refused.stderr
