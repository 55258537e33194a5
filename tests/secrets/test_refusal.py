"""What is given to a run is never rewritten. If it holds a secret it is refused, and the secret is stored nowhere."""

import json

import pytest

import planboard
from tests.servers import OpenAIServer, configure

KEY = "crm_9fQ2xLw7Zk41Tb8e"
ECHO = "inputs: {text: hello}\nsteps: [{id: say, tool: note, args: '#text'}]\n"
HOLDS_IT = f"""steps:
  - id: fetch
    tool: http
    args:
      url: https://crm.example/
      headers: {{X-Auth: {KEY}}}
"""


@pytest.fixture(autouse=True)
def key(workspace, bench):
    workspace.env_file.write_text(f"CRM_TOKEN={KEY}\nDATABASE_URL=postgresql://app:warehouse@db/app\n")
    yield
    stored = [path for path in workspace.state.rglob("*") if path.is_file() and KEY[:12].encode() in path.read_bytes()]
    assert stored == []


@pytest.fixture
def plan(workspace):
    def write(text):
        (file := workspace.plans / "plan.yaml").write_text(text)
        return file

    return write


def assert_refused(result, words, code=2):
    assert (result.exit_code, words in result.output, KEY[:12] in result.output) == (code, True, False), result.output


@pytest.mark.parametrize("command", ["check", "run"])
def test_a_plan_is_refused_at_its_line(cli, plan, command):
    result = cli(command, plan(HOLDS_IT))
    assert_refused(result, "fetch holds the secret of CRM_TOKEN, in args.headers.X-Auth.")
    assert "6: error" in result.output


@pytest.mark.parametrize(
    "text",
    [
        "steps: [{id: KEY, tool: nothing}]",
        "steps: [{id: a, tool: KEY}]",
        "steps: [{id: a, tool: text, args: {value: {KEY: [KEY]}}}]",
        "{inputs: {token: KEY}, steps: [{id: a, tool: text, args: b}]}",
        "steps: [KEY]",
        "steps: {a: {b: KEY}}",
        "steps: [{id: a, tool: text, args: b, KEY: 1}]",
        "#E1 = text[KEY]",
    ],
)
def test_no_problem_quotes_the_secret_wherever_it_stands(workspace, text):
    loaded = planboard.parse(text.replace("KEY", KEY), workspace=workspace.root)
    assert "secret" in [problem.code for problem in loaded.problems]
    assert KEY not in " ".join(f"{problem.message} {problem.step}" for problem in loaded.problems)
    with pytest.raises(planboard.InvalidPlan):
        loaded.run()


def test_inputs_and_pins_are_refused(cli, plan, bench, workspace):
    file = plan(ECHO)
    assert_refused(cli("run", file, "-i", f"text=use {KEY}"), "An input holds the secret of CRM_TOKEN, in text.")
    assert_refused(cli("run", file, "-i", "text=mysql://me:warehouse@db"), "the secret of DATABASE_URL")
    assert_refused(cli("run", file, "--pin", f"say={KEY}"), "A pinned value holds the secret of CRM_TOKEN, in say.")
    with pytest.raises(planboard.InputError, match=r"CRM_TOKEN, in text\.users\.1\."):
        planboard.load(file, workspace=workspace.root).run({"text": {"users": ["ana", KEY]}})
    assert (bench.calls(), bench.runner.runs()) == ([], [])
    assert_refused(cli("fork", bench.run(ECHO).id, "--set", f"say={KEY}"), "CRM_TOKEN")


def test_an_answer_or_a_correction_is_refused_and_the_run_still_waits(cli, bench):
    run = bench.run("steps: [{id: who, tool: ask, args: Who}, {id: pay, tool: note, args: x, approve: true}]")
    assert_refused(cli("resume", run.id, "--answer", f"who={KEY}"), "CRM_TOKEN, in answer.")
    with pytest.raises(planboard.InputError, match=r"CRM_TOKEN, in args\.value"):
        bench.answer(run, "pay", approve=True, args={"value": KEY})
    bench.answer(run, "who", answer="the warehouse")
    run = bench.answer(run, "pay", approve=True, args={"value": "warehouse"})
    assert [record["output"] for record in run.steps] == ["the warehouse", "warehouse"]


def test_a_case_fails_without_running_and_the_others_run(cli, plan, workspace, bench):
    cases = [{"inputs": {"text": f"{'a long text ' * at}{KEY}"}} for at in range(6)] + [{"inputs": {"text": "fine"}}]
    (workspace.plans / "plan.cases.yaml").write_text(json.dumps(cases))
    assert_refused(cli("test", plan(ECHO)), "The case holds the secret of CRM_TOKEN, in inputs.text.", code=1)
    assert bench.calls() == ["fine"]


def test_a_task_is_not_sent_to_the_planner(cli, workspace):
    with OpenAIServer() as model:
        configure(workspace.root, model)
        result = cli("ask", f"Look up my orders with {model.key}")
    assert (result.exit_code > 0, model.requests, model.key in result.output) == (True, [], False)
    assert "holds the secret of" in result.output
