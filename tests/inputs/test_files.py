"""Files on their way through runs, commands, cases, pins, reports and exports."""

import json
import shutil
from base64 import b64encode
from io import BytesIO

import pytest

import planboard
from planboard.cases.batches import Batches
from planboard.cases.capture import save_run_as_case
from planboard.cases.file import CaseFile
from planboard.cases.model import read_cases
from planboard.export.report.document import Report
from planboard.plan.errors import InputError
from planboard.studio.exchange import INTENTIONS
from planboard.studio.opening import open_address
from planboard.studio.state import Studio
from tests.export.support import assert_clean, exported
from tests.run.support import document
from tests.servers import OpenAIServer, configure
from tests.support.command import in_process_json
from tests.support.pictures import picture

READS = """
inputs: {report: null}
form: {report: {type: file}}
steps: [{id: text, tool: read, args: "#report"}]
"""
DRAWS = """
inputs: {words: Quarterly totals}
steps:
  - {id: made, tool: save, args: "#words"}
  - {id: text, tool: read, args: "#made"}
"""


@pytest.fixture(autouse=True)
def tools(workspace):
    (workspace.tools / "saving.py").write_text('def save(words: str):\n    return "notes.txt", words.encode()\n')


@pytest.fixture
def model(workspace):
    with OpenAIServer() as server:
        configure(workspace.root, server)
        yield server


def stored(bench):
    return len(bench.runner.journal.database.query("SELECT id FROM files"))


def test_python_gives_a_file_in_any_form_and_reads_one_back(workspace, tmp_path):
    (path := tmp_path / "报告 1.txt").write_bytes(b"Sales grew.")
    plan = planboard.parse(READS + 'result: ["#text", "#report"]', workspace=workspace.root)
    with path.open("rb") as opened:
        runs = [plan.run({"report": each}) for each in (path, str(path), opened, (path.name, b"Sales grew."))]
    text, file = runs[0].result
    assert (text, file["name"], runs[0].read_file(file)) == ("Sales grew.", path.name, b"Sales grew.")
    assert [run.result for run in (*runs, plan.run({"report": file}))] == [[text, file]] * 5
    assert (
        plan.run({"report": BytesIO(b"Bare")}).result[0] == runs[0].fork(inputs={"report": b"Bare"}).result[0] == "Bare"
    )
    with (tmp_path / "huge.bin").open("wb") as huge:
        huge.truncate(50_000_000_000)
    for given, words in {tmp_path / "huge.bin": "over the limit", tmp_path: "a folder", "none.pdf": "No such"}.items():
        with pytest.raises(InputError, match=words):
            plan.run({"report": given})


def test_the_command_line_takes_paths_and_saves_files(workspace, tmp_path):
    for name in ("a.txt", "b.txt", "c,d.md"):
        (tmp_path / name).write_text(f"In {name}")
    (plan := tmp_path / "p.yaml").write_text(READS.replace("file}", "files}") + 'result: "#report"')
    code, run = in_process_json(
        workspace, "run", plan, "-i", f"report={tmp_path}/*.txt", "-i", f"report={tmp_path}/c,d.md"
    )
    assert (code, [each["name"] for each in run["result"]]) == (0, ["a.txt", "b.txt", "c,d.md"])
    (out := tmp_path / "out").mkdir()
    (out / "a.txt").write_text("Mine")
    in_process_json(workspace, "files", run["run"], "result", "-o", out)
    assert {each.name: each.read_text() for each in out.iterdir()} == {
        "a.txt": "Mine",
        "a (2).txt": "In a.txt",
        "b.txt": "In b.txt",
        "c,d.md": "In c,d.md",
    }


def test_a_default_is_a_path_in_docs_and_no_link_leads_out(bench):
    (bench.workspace.docs / "manual.md").write_text("Boil water.")
    (bench.workspace.docs / "link.md").symlink_to(bench.workspace.settings_file)
    assert bench.run(READS.replace("null", "manual.md")).result == "Boil water."
    with pytest.raises(InputError, match="leads out of docs"):
        bench.start(READS.replace("null", "link.md"))


def test_no_text_reaches_a_file_of_another_run(bench, model):
    private = bench.run(READS, {"report": ("salaries.txt", b"Ann earns 100")}).setup["inputs"]["report"]
    (bench.workspace.plans / "inner.yaml").write_text(READS)
    model.respond = lambda _: json.dumps(private)
    for step in (
        "{id: b, tool: read, args: '#a'}",
        "{id: b, tool: llm, args: 'Repeat: #a'}",
        "{id: b, tool: save, args: '#a'}",
        "{id: b, tool: plan, args: {file: inner, report: '#a'}}",
    ):
        run = bench.run(f"steps: [{{id: a, tool: llm, args: Go}}, {step}]")
        assert "was not given the file" in run.error
        assert "was not given the file" in bench.fork(run, rerun=["b"]).error
    assert not any("Ann" in each.prompt for each in model.requests)


def test_a_model_reads_a_document_in_its_prompt_once(bench, model):
    inputs = "inputs: {task: Sum up, report: null}\nform: {report: {type: file}}\nsteps: "
    for steps in (
        "[{id: a, tool: llm, args: 'Sum up #report'}]",
        "[{id: a, tool: read, args: '#report'}, {id: b, tool: solve}]",
        "[{id: a, tool: text, args: '#report', accept: {judge: It is about sales}}]",
    ):
        model.script("Yes")
        assert bench.run(inputs + steps, {"report": ("q3.html", b"<h1>Sales</h1><p>They grew.</p>")}).status == "done"
        prompt = model.requests[-1].prompt
        assert (prompt.count("They grew."), "<p>" in prompt, "$file" in prompt) == (1, False, False)
    assert (
        "a.zip" in bench.run(inputs + "[{id: a, tool: llm, args: '#report'}]", {"report": ("a.zip", bytes(99))}).error
    )


def test_a_pin_keeps_its_file_until_it_is_taken_off(bench):
    (bench.workspace.plans / "draws.yaml").write_text(DRAWS)
    open_address(studio := Studio(bench.workspace, None), {"plan": "draws"})

    def run():
        INTENTIONS["run"](studio, {"words": str(stored(bench))}, 0)
        return bench.runner.wait(studio.run.id)

    first = run()
    INTENTIONS["pin"](studio, "made", None, {"text": json.dumps(first.latest["made"]["output"]), "is_json": True})
    bench.runner.delete(first.id)
    second = run()
    assert second.result == first.result == "0"
    INTENTIONS["unpin"](studio, ["made"])
    bench.runner.delete(second.id)
    assert stored(bench) == 0


def test_a_case_keeps_its_files_beside_it_and_names_none_elsewhere(bench):
    plan = document(
        READS.replace("}]", "}, {id: made, tool: save, args: '#text'}, {id: again, tool: read, args: '#made'}]")
    )
    (bench.workspace.plans / "reads.yaml").write_text(json.dumps(plan))
    run = bench.run(plan, {"report": ("q3.txt", b"Sales grew.")})
    fork = bench.fork(run, outputs={"made": run.latest["made"]["output"]})
    save_run_as_case(bench.runner, fork.id, "reads")
    for each in (run, fork):
        bench.runner.delete(each.id)
    (saved,) = CaseFile(bench.workspace, "reads").read().cases
    assert (saved["name"], saved["inputs"]) == ("q3.txt", {"report": "files/q3.txt"})
    assert saved["pins"]["made"] == {"$file": "files/notes.txt"}
    outside = [{"inputs": {"report": each}} for each in ("../planboard.toml", str(bench.workspace.settings_file))]
    batches = Batches(bench.runner, "reads")
    batch = batches.start(plan, read_cases([saved, *outside], plan, bench.runner.toolbox.catalog()))
    assert batch.settles(within=60)
    passed, *refused = sorted(batch.outcomes, key=lambda each: each.index)
    assert (passed.status, passed.result) == ("passed", "Sales grew."), passed.reasons
    assert [(each.run, "none outside" in each.reasons[0]) for each in refused] == [(None, True)] * 2
    batches.delete(batch)
    assert stored(bench) == 0


def test_a_report_holds_each_file_once_unless_it_is_left_out(bench):
    plan = """
    inputs: {photo: null, report: null, forged: null}
    form: {photo: {type: file}, report: {type: file}}
    steps: [{id: a, tool: text, args: "#photo"}, {id: b, tool: text, args: "#a"}, {id: c, tool: read, args: "#report"}]
    result: "#b"
    """
    contents = [picture(), b"Sales in Lisbon grew by a third.", b"Another run's own words"]
    other = bench.runner.files.add("other.txt", contents[2])
    run = bench.run(plan, {"photo": ("a.png", contents[0]), "report": ("q3.txt", contents[1]), "forged": other})

    def held(**choices):
        html = Report(bench.runner, run.id, **choices).html()
        return [html.count(b64encode(each).decode()) for each in contents], "Lisbon" in html

    assert held() == ([1, 1, 0], True)
    assert held(omit_files=["q3.txt"]) == ([1, 0, 0], True)
    assert held(omit=["report"]) == ([1, 0, 0], False)
    assert held(omit_files=["*"]) == ([0, 0, 0], True)
    with pytest.raises(InputError, match=r'Did you mean "q3.txt"'):
        held(omit_files=["q3.text"])


def test_an_export_takes_and_gives_files_as_the_engine_does(bench, model, tmp_path):
    (bench.workspace.plans / "inner.yaml").write_text(READS)
    (bench.workspace.docs / "logo.png").write_bytes(picture())
    plan = """
    inputs: {reports: null, logo: logo.png, tone: plain, other: ""}
    form: {reports: {type: files}, logo: {type: file}, tone: {choices: [plain]}}
    steps:
      - {id: asked, tool: llm, args: {prompt: "Sum up #reports", images: "#logo"}}
      - {id: each, for_each: "#reports", steps: [{id: made, tool: save, args: "#item"}]}
      - {id: inside, tool: plan, args: {file: inner, report: "#each.0"}}
      - {id: reach, tool: text, args: "#other", route: [{when: {empty: true}, to: END}, {to: opened}]}
      - {id: opened, tool: read, args: "#reach"}
    result: ["#inside", "#each.0"]
    """
    (path := tmp_path / "q3.txt").write_text("Sales grew.")
    folder, module = exported(plan, bench.workspace)
    assert_clean(folder)
    shutil.copy(bench.workspace.env_file, folder)
    result = module.graph.invoke({"reports": [path]})["result"]
    assert result == bench.run(plan, {"reports": [path]}).result
    assert model.requests[0].json["messages"] == model.requests[1].json["messages"]
    assert module.graph.read_file(result[1]) == b"Sales grew."
    sent = {"reports": {"name": "b.txt", "text": "Other"}}
    with pytest.raises(Exception, match="was not given the file"):
        module.graph.invoke(sent | {"other": result[1]})
    for wrong, words in (({"tone": "rude"}, "must be one of"), ({"reports": str(path)}, "outside docs/")):
        with pytest.raises(Exception, match=words):
            module.graph.invoke(sent | wrong)
