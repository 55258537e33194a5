"""Running plans in the Studio."""

import re
import threading

import pytest
from playwright.sync_api import expect

from planboard import examples
from planboard.run.host.runner import Runner
from tests.servers import OpenAIServer, Reply, TavilyServer, configure
from tests.support.app import free_port
from tests.support.studio import StudioPage

NOTE_STATUSES = """
window.seen = {};
new MutationObserver(() => {
  for (const { dataset } of document.querySelectorAll("[data-step]")) {
    const statuses = (window.seen[dataset.step] ??= []);
    if (statuses.at(-1) !== dataset.status) statuses.push(dataset.status);
  }
}).observe(document.body, { subtree: true, attributeFilter: ["data-status"] });
"""
ASK_MODEL = "steps: [{id: E1, tool: llm, args: Say hello}]\n"


@pytest.fixture
def studio(page, app):
    return StudioPage(page, app)


@pytest.fixture
def services(app):
    with OpenAIServer() as model, TavilyServer() as search:
        configure(app.workspace.root, model, search)
        yield model, search
    configure(app.workspace.root)


@pytest.fixture
def gates(app):
    """The tool `gate`, which holds its step until the test lets that name through."""
    folder = app.workspace.root / f"gates-{free_port()}"
    folder.mkdir()
    (app.workspace.tools / "gate.py").write_text(
        "import pathlib, time\n"
        "def gate(name: str, value: str = '') -> str:\n"
        f"    while not pathlib.Path({str(folder)!r}, name).exists():\n"
        "        time.sleep(0.02)\n"
        "    return value + name\n"
    )
    yield lambda name: (folder / name).touch()
    for name in "abc":
        (folder / name).touch()


GATED = """
steps:
  - {id: A, tool: gate, args: [a]}
  - {id: B, tool: gate, args: [b, "#A"]}
  - {id: C, tool: gate, args: [c, "#B"]}
"""


@pytest.mark.long
def test_letter_case_gives_its_four_results(studio, app):
    studio.open(examples.install(app.workspace, "letter-case"))
    for text, result in {"LANGgRAPH": "LANGRAPH", "AAaa": "aa", "AA11": "AA", "LangGraph": "langgraph"}.items():
        assert studio.run(original=text) == result
    assert studio.statuses() == {"T1": "done", "T1D": "done", "T2": "skipped"}
    expect(studio.edge("T1", "T1D")).to_have_attribute("data-state", "taken")
    expect(studio.edge("T1D", "T2")).to_have_attribute("data-state", "faded")
    expect(studio.rows.nth(1)).to_contain_text("original: LangGraph")
    expect(studio.rows.nth(1)).to_contain_text("→ END")

    studio.rows.nth(0).click()
    expect(studio.page.locator(".selected > [data-step]")).to_have_attribute("data-step", "T1")
    studio.select("T2")
    expect(studio.page.locator("[data-row][aria-selected=true]")).to_have_attribute("data-row", "T2")

    studio.page.get_by_role("region", name="Inputs").get_by_label("original").fill("other")
    expect(studio.result).to_contain_text("out of date")
    expect(studio.card("T1")).not_to_contain_text("UP=")


def test_each_step_runs_then_is_done_with_zoom_and_selection_kept(studio, page, gates):
    studio.open("gated", GATED, pace=None)
    expect(page.get_by_label("Pace")).not_to_have_value("0")
    studio.select("B")
    page.keyboard.press("-")
    expect(page.locator(".react-flow__viewport")).to_have_attribute("style", re.compile(r"scale\(0\.8"))
    viewport = studio.viewport()
    page.evaluate(NOTE_STATUSES)
    studio.start()
    for step in "ABC":
        expect(studio.card(step)).to_have_attribute("data-status", "running")
        gates(step.lower())
    expect(studio.result).to_have_attribute("data-run-status", "done")
    for statuses in page.evaluate("Object.values(seen)"):
        assert [each for each in statuses if each != "pending"] == ["running", "done"]
    assert studio.viewport() == viewport
    expect(page.locator(".selected > [data-step]")).to_have_attribute("data-step", "B")


def test_a_reload_finds_the_run_and_stop_ends_it(studio, page, gates):
    studio.open("reloaded", GATED).start()
    gates("a")
    page.wait_for_url("**/studio?plan=reloaded&run=*")
    page.reload()
    expect(studio.card("B")).to_have_attribute("data-status", "running")
    expect(studio.rows.first).to_have_attribute("data-outcome", "done")
    studio.button("Stop").click()
    expect(studio.result).to_have_attribute("data-run-status", "cancelled")
    expect(studio.button("Run")).to_be_enabled()


@pytest.mark.long
def test_a_hundred_quick_edits_during_a_run_arrive_once_and_leave_it_alone(studio, page, gates):
    studio.open("busy", GATED).start()
    gates("a")
    expect(studio.card("B")).to_have_attribute("data-status", "running")
    studio.select("C")
    page.evaluate(
        """async () => {
          for (let edits = 0; edits < 100; edits++) {
            document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "d", ctrlKey: true, bubbles: true }));
            await new Promise((resolve) => setTimeout(resolve, edits % 10));
          }
        }"""
    )
    expect(page.locator("[data-step]")).to_have_count(103)
    gates("b")
    gates("c")
    expect(studio.result).to_have_attribute("data-run-status", "done")
    expect(studio.result.locator("[data-value]")).to_have_text("abc")
    expect(studio.rows).to_have_count(3)
    assert len(studio.saved()["steps"]) == 103


def test_a_stored_run_opens_alone_with_its_own_copy_of_an_inner_plan(studio, page, app):
    (app.workspace.plans / "inner.yaml").write_text("steps: [{id: I1, tool: text, args: from inside}]")
    runner = Runner.of(app.workspace)
    run = runner.wait(runner.start({"steps": [{"id": "E1", "tool": "plan", "args": "inner"}]}, {}))
    (app.workspace.plans / "inner.yaml").unlink()
    page.goto(f"{app.url}/studio?run={run.id}")
    expect(studio.card("E1")).to_contain_text("from inside")
    expect(studio.button("Add step")).to_have_count(0)
    studio.button("Open the steps of E1").click()
    expect(studio.card("E1/I1")).to_have_attribute("data-status", "done")


def test_many_laps_are_listed_without_drawing_them_all(studio, page, app):
    route = [{"to": "E1", "repeat": 199}, {"to": "END"}]
    runner = Runner.of(app.workspace)
    plan = {"steps": [{"id": "E1", "tool": "text", "args": "<b>x</b>", "route": route}], "result": "#E1"}
    page.goto(f"{app.url}/studio?run={runner.wait(runner.start(plan, {})).id}")
    expect(page.get_by_role("grid")).to_have_attribute("aria-rowcount", "201")
    studio.select("E1")
    expect(page.locator("[data-row][aria-selected=true]")).to_contain_text("lap 200")
    expect(studio.rows.last).to_contain_text("<b>x</b>")
    assert studio.rows.count() < 50


@pytest.mark.long
def test_a_task_becomes_a_plan_then_evidence_then_an_answer(studio, page, app, services):
    model, search = services
    planning, answering = threading.Event(), threading.Event()
    first = "Plan: Find the winner.\n#E1 = Google[2024 Australian Open winner]\nPlan: Find his "
    model.script(
        model.error(401),
        Reply(first + "home town.\n#E2 = Google[home town of #E1]", hold=planning, hold_after=len(first.split())),
        Reply("He is from Sexten.", hold=answering, hold_after=2),
    )
    search.script(["Jannik Sinner won."], ["Sinner grew up in Sexten."])
    task = "Where is the 2024 Australian Open winner from?"
    page.goto(app.url)
    page.get_by_role("textbox", name="Task").fill(task)
    page.get_by_role("button", name="Make a plan").click()

    expect(page.locator(".pb-studio").get_by_label("Task", exact=True)).to_have_value(task)
    studio.button("Plan again").click()
    expect(studio.card("E1")).to_be_visible()
    expect(studio.card("E2")).to_have_count(0)
    planning.set()
    expect(page.get_by_text("The planner wrote 3 steps")).to_be_visible()
    page.wait_for_url("**/studio?plan=*")
    assert not search.requests

    studio.start()
    expect(page.locator('[data-status="running"]')).to_contain_text("He is")
    answering.set()
    expect(studio.result.locator("[data-value]")).to_have_text("He is from Sexten.")
    expect(studio.rows.nth(1)).to_contain_text("Jannik Sinner won.")
    expect(studio.result).to_contain_text("30 tokens")


@pytest.mark.long
def test_four_faults_each_give_one_sentence_and_keep_the_plan(studio, page, app):
    def sentence(name, text):
        studio.open(name, text).button("Run").click()
        said = studio.result.get_by_role("alert").inner_text()
        expect(studio.card("E1")).to_be_visible()
        assert studio.file.read_text() == text
        assert "Traceback" not in said and "\n" not in said
        return said

    assert "#E9" in sentence("broken", 'steps: [{id: E1, tool: text, args: "#E9"}]\n')
    assert '"calculator"' in sentence("unknown", "steps: [{id: E1, tool: calculatr, args: 1 + 1}]\n")

    port = free_port()
    settings = f'[models.default]\nmodel = "m"\nbase_url = "http://127.0.0.1:{port}/v1"\n'
    app.workspace.settings_file.write_text(settings + 'api_key_env = "MY_KEY"\n')
    assert "MY_KEY" in sentence("keyless", ASK_MODEL)
    expect(page.locator(".pb-banners")).to_contain_text("MY_KEY")
    app.workspace.settings_file.write_text(settings)
    assert f"127.0.0.1:{port}" in sentence("dead", ASK_MODEL)
    configure(app.workspace.root)
