import pytest
from click.testing import CliRunner

from planboard import examples
from planboard.cli import main
from tests.servers import OpenAIServer, TavilyServer, configure
from tests.support.command import planboard_json

ROUTED = """
inputs: {kind: a, times: 2}
steps:
  - {id: pick, tool: text, args: "#kind", route: {a: left, "*": right}}
  - {id: left, tool: calculator, args: "#times * 2"}
  - {id: right, tool: text, args: {value: ["#pick", "#times"]}}
"""


def test_letter_case(cli, workspace):
    name = examples.install(workspace, "letter-case")
    done = cli("run", workspace.plans / f"{name}.yaml", "-i", "original=LANGgRAPH")
    assert (done.exit_code, done.stdout) == (0, "LANGRAPH\n")


def test_a_run_as_json_is_also_what_show_gives(cli, file):
    done = cli("run", file(ROUTED), "--json")
    pick = done.json["steps"][0]
    assert (done.exit_code, done.json["status"], done.json["result"]) == (0, "done", 4)
    assert pick["rules"] == [
        {"when": {"equals": "a"}, "to": "left", "held": True, "words": 'equals "a"', "reason": 'It gave "a"'},
        {"when": None, "to": "right", "held": None},
    ]
    assert (pick["id"], pick["lap"], pick["args"], pick["error"]) == ("pick", 1, {"value": "a"}, None)
    assert pick["started"] <= pick["ended"]
    assert cli("show", done.json["run"], "--json").json == done.json
    assert "pick went to left" in cli("show", done.json["run"]).stdout


def test_an_input_is_text_unless_its_default_is_not(cli, file):
    assert cli("run", file(ROUTED), "-i", "kind=007", "-i", "times=3", "--json").json["result"] == ["007", 3]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-i", "times=many"], "must be a number"),
        (["-i", "kind"], "takes NAME=VALUE"),
        (["-i", "knid=a"], 'Did you mean "kind"'),
        (["--pin", "pik=a"], 'Did you mean "pick"'),
        (["--break", "nowhere"], "has no step"),
    ],
)
def test_bad_arguments_exit_with_2(cli, file, arguments, message):
    refused = cli("run", file(ROUTED), *arguments, "--json")
    assert refused.exit_code == 2
    assert message in refused.stderr and message in refused.json["error"]


def test_a_failed_run_exits_with_1_and_has_no_result(cli, file):
    failed = cli("run", file("steps: [{id: a, tool: calculator, args: 1/0}]"))
    assert (failed.exit_code, failed.stdout) == (1, "")
    assert "a failed: " in failed.stderr


def test_what_a_tool_or_its_programs_print_stays_out_of_the_json(file, workspace):
    tool = "import os\nprint('loading')\n\ndef shout(text):\n    os.system('echo loud')\n    return text\n"
    (workspace.tools / "noisy.py").write_text(tool)
    assert planboard_json(workspace, "run", file("steps: [{id: a, tool: shout, args: hi}]"))[1]["result"] == "hi"


def test_check_gives_a_line_for_each_file(cli, file):
    broken = file('steps:\n  - id: a\n    tool: txet\n    args: "#E7"\n', "broken.yaml")
    checked = cli("check", file(ROUTED), broken, "missing.yaml", "--json")
    good, bad, missing = checked.lines
    assert (checked.exit_code, good["problems"], missing["problems"][0]["code"]) == (2, [], "unreadable")
    assert {(each["step"], each["line"], each["severity"]) for each in bad["problems"]} == {
        ("a", 3, "error"),
        ("a", 4, "error"),
    }
    assert bad["plan"]["steps"][0]["tool"] == "txet"
    assert cli("run", broken).exit_code == 2


def test_break_resume_fork_diff_and_runs(cli, file):
    paused = cli("run", file(ROUTED), "--break", "pick:after", "--json")
    first = paused.json["run"]
    assert (paused.exit_code, paused.json["status"]) == (3, "paused")
    assert cli("resume", first).stdout == "4\n"
    second = cli("fork", first, "--set", "pick=[1]", "--json").json
    assert second["result"] == [[1], 2]
    assert "pick went to left, then to right." in cli("diff", first, second["run"]).stdout
    assert cli("diff", first, second["run"], "--json").json["first_difference"]["step"] == "pick"
    assert cli("fork", first, "--plan", file(ROUTED.replace("* 2", "* 5"), "new.yaml")).stdout == "10\n"
    assert [each["run"] for each in cli("runs", "--json").json][1:] == [second["run"], first]
    assert [each["result"] for each in cli("runs", "--search", "[[1],", "--json").json] == ["[[1], 2]"]


def test_resume_answers_by_step_and_item(cli, file):
    waiting = cli("run", file('{inputs: {all: [a, b]}, steps: [{id: q, tool: ask, for_each: "#all", args: "#item?"}]}'))
    run = cli("runs", "--json").json[0]["run"]
    assert (waiting.exit_code, f"planboard resume {run} --answer q.1=" in waiting.stderr) == (3, True)
    assert "could mean q.0 or q.1" in cli("resume", run, "--answer", "q=1").stderr
    assert "not for approval" in cli("resume", run, "--approve", "q").stderr
    assert cli("resume", run, "--answer", "q.0=1", "--answer", "q.1=two").stdout == '[1, "two"]\n'


@pytest.mark.parametrize("name", ["show", "resume", "fork"])
def test_an_unknown_run_exits_with_2(cli, name):
    refused = cli(name, "nothing")
    assert (refused.exit_code, refused.stderr) == (2, 'There is no run "nothing" in this workspace.\n')


def test_ask_plans_runs_and_solves(cli, workspace):
    with OpenAIServer() as model, TavilyServer() as search:
        configure(workspace.root, model, search)
        model.script(
            "Plan: Find the winner. #E1 = Google[2024 winner]\nPlan: Find the town. #E2 = Google[home of #E1]", "Sexten"
        )
        search.script("Jannik Sinner", "He grew up in Sexten")
        run = cli("ask", "Where is the winner from?", "--save", "town", "--json").json
    assert (run["result"], run["usage"]["input_tokens"]) == ("Sexten", 20)
    assert "Jannik Sinner" in search.requests[1].json["query"]
    assert "He grew up in Sexten" in model.requests[1].prompt
    assert cli("check", workspace.plans / "town.yaml").exit_code == 0


def test_ask_with_no_model_says_so(cli):
    refused = cli("ask", "Anything")
    assert (refused.exit_code, "model" in refused.stderr) == (2, True)


def test_init_makes_the_current_folder_a_workspace(tmp_path, monkeypatch, file):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PLANBOARD_WORKSPACE")
    assert CliRunner().invoke(main, ["init"]).exit_code == 0
    assert CliRunner().invoke(main, ["run", str(file(ROUTED))]).stdout == "4\n"
    assert (tmp_path / ".planboard" / "runs.db").exists()


def test_check_passes_over_the_cases_that_a_wildcard_names(cli, file):
    plan, cases = file("steps: [{id: a, tool: text, args: x}]"), file("- name: one", "plan.cases.yaml")
    assert (cli("check", cases, plan).exit_code, cli("check", cases).exit_code) == (0, 2)


def test_the_launcher_says_why_a_workspace_cannot_be_used(file):
    result = CliRunner().invoke(main, ["ui", "-w", str(file(""))], catch_exceptions=False)
    assert (result.exit_code, "cannot be used as a workspace" in result.output) == (1, True)
