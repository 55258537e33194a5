"""A report without a value holds no part of it either, in any form."""

import json
import re
import unicodedata

import pytest

from planboard.export.report.document import Report
from planboard.studio.sharing import INTENTIONS
from planboard.studio.state import Studio
from tests.servers import OpenAIServer, configure

TASK = "Which clinic near Tromsø treats Zoë Lindqvist (patient 88231) for diabetes, and what do 14 visits cost?"
WRITTEN = """Plan: Find the record of the person with the blood sugar illness.
#lindqvist = note[zoe-lindqvist record]
Plan: Look for diabetic care.
#E2 = note[https://care.example/?q=Troms%C3%B8]
Plan: Work out the price.
#E3 = calculator[14 * 350]
Plan: Greet the reader.
#E4 = note[Good morning]
"""
PARTS = "clinic|troms|zo[eë]|lindqvist|88231|diabet|sugar|4900|visits"


def text_of(html):
    page = re.sub(r'<style>.*?</style>|<script type="module">.*|<head>.*?(?=<title>)', "", html, flags=re.DOTALL)
    return unicodedata.normalize("NFC", re.sub(r'"(at|started|ended)":[\d.]+|\b[0-9a-f]{12}\b', "", page)).casefold()


def test_a_planned_run_without_its_task_has_no_part_of_it_in_its_name_title_or_steps(bench, workspace, cli, tmp_path):
    with OpenAIServer(lambda request: "Go to the clinic") as model:
        configure(workspace.root, model)
        model.script(WRITTEN)
        run = json.loads(cli("ask", TASK, "--save", "which clinic near tromso treats zoe lindq", "--json").stdout)
    assert run["status"] == "done"
    said = cli("report", run["run"], "--omit", "task", "-o", tmp_path / "run.html").stdout
    page = text_of((tmp_path / "run.html").read_text())
    assert re.findall(PARTS, page) == []
    assert "good morning" in page
    assert "greet the reader" in page
    assert "Also left out: #E3, which holds a part of #task." in said
    assert "#lindqvist is #step1" in said

    studio = Studio(workspace)
    studio.show_run(run["run"])
    assert INTENTIONS["report"](studio, ["task"])["name"] == f"A run-{run['run']}.html"


@pytest.mark.parametrize(
    ("value", "form"),
    [
        ("Zoë Lindqvist", "ZOE_LINDQVIST.pdf"),
        ("Zoë Lindqvist", "zoeLindqvist"),
        ("Zoë Lindqvist", "Zo%C3%AB+L"),
        ("Zoë Lindqvist", "Zo&euml; L."),
        ("Zoë Lindqvist", r"Zo\u00eb"),
        ("Zoë Lindqvist", "Dear Ms Lindqv…"),
        ("4111 2222 3333 4444", "4111222233334444"),
        ("4111 2222 3333 4444", "card ending 4444"),
        ("The transfer of 1,250,000 is late", "1250000"),
        ("write to z.lind77@example.com today", "lind77"),
        ("she was told that the tumour had grown since spring", "…told that the tumour had gr…"),
        ("请查询张伟明在北京协和医院的病历记录", "协和医院的病历"),
    ],
)
def test_a_changed_form_of_an_output_is_found_where_it_did_not_flow(bench, value, form):
    steps = [
        {"id": "private", "tool": "text", "args": value},
        {"id": "other", "tool": "text", "args": "unused"},
        {"id": "apart", "name": form, "description": f"See {form}", "tool": "text", "args": "Leaves fall"},
    ]
    run = bench.run({"name": form, "steps": steps, "result": "#apart"}, pins={"other": form})
    report = Report(bench.runner, run.id, ["private"])
    data = json.loads(re.search(r'id="run">(.*?)</script>', report.html())[1])
    assert json.dumps(form)[1:-1] not in json.dumps(data)
    assert (list(report.omission.further), report.title, data["events"][-1]["result"]) == (
        ["other"],
        "A run",
        "Leaves fall",
    )


def test_fields_that_a_later_version_adds_are_safe(bench, monkeypatch):
    steps = [
        {"id": name, "tool": "text", "args": text} for name, text in [("a", "medlar"), ("b", "fig"), ("c", "pear")]
    ]
    run = bench.run({"steps": steps})
    added = {
        "a": {"musing": "something like a rotten apple", "why": "It gave MEDLAR."},
        "b": {"judging": [{"reasoning": "Is it a Medlar?", "messages": []}]},
        None: {"digest": "a rotten apple"},
    }
    events = [event | added.get(event.get("id"), {}) for event in bench.runner.events(run.id)]
    monkeypatch.setattr(bench.runner, "events", lambda _: events)
    report = Report(bench.runner, run.id, ["a"])
    page = text_of(report.html())
    assert (re.findall("medlar|rotten", page), list(report.omission.further), "pear" in page) == ([], ["b"], True)


def test_a_credential_that_a_tool_gave_goes_and_a_word_stays(bench):
    login = {"access_token": "eyJhbGciOi9x2Qw7Lk", "tokens": [{"token": "warehouse"}], "db": "pg://a:warehouse@db"}
    plan = "steps: [{id: login, tool: text, args: x}, {id: use, tool: text, args: 'warehouse #login.access_token'}]"
    page = text_of(Report(bench.runner, bench.run(plan, pins={"login": login}).id).html())
    assert re.findall("eyjhbg|a:warehouse", page) == []
    assert "warehouse [secret]" in page
    assert '"token":"warehouse"' in page


def test_neither_child_steps_nor_corrected_arguments_bring_a_value_back(bench, workspace):
    inner = "inputs: {fruit: quince}\nsteps: [{id: q, tool: python, args: {code: 'f[::-1]', f: '#fruit'}}]"
    (workspace.plans / "inner.yaml").write_text(inner)
    plan = """
    steps:
      - {id: pay, tool: text, args: medlar, approve: true}
      - {id: outer, tool: plan, args: {file: inner, fruit: "#pay"}}
    """
    run = bench.answer(bench.run(plan), "pay", approve=True, args={"value": "damson"})
    whole, page = (text_of(Report(bench.runner, run.id, omit).html()) for omit in ([], ["pay"]))
    assert {*re.findall("medlar|damson|nosmad|quince", whole)} == {"medlar", "damson", "nosmad"}
    assert re.findall("medlar|damson|nosmad|quince", page) == []
