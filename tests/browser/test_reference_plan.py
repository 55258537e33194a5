"""ReWOO's reference plan on results of real length, with a model that thinks aloud."""

import threading

import pytest
from playwright.sync_api import expect

from planboard.run.host.runner import Runner
from planboard.store.settings import load_settings
from tests.servers import OpenAIServer, Reply, TavilyServer, configure
from tests.servers.tavily import full_results
from tests.support.app import button
from tests.support.studio import StudioPage

ENGLISH = """\
Plan: Find the winner. #E1 = Google[2024 Australian Open winner]
Plan: Find where he is from. #E2 = Google[exact hometown of #E1]"""
CHINESE = "Plan: 找出冠军。\n#E1 = Google[2024年澳网男单冠军]\nPlan: 找出他的家乡。\n#E2 = Google[#E1的家乡]"
WON, WON_IN_CHINESE = "Jannik Sinner won the 2024 Australian Open.", "辛纳赢得了2024年澳网男单冠军。"


@pytest.fixture
def services(app):
    with OpenAIServer() as model, TavilyServer() as search:
        configure(app.workspace.root, model, search)
        yield model, search


@pytest.fixture
def studio(page, app):
    page.add_init_script("localStorage.setItem('planboard.pace', 0)")
    return StudioPage(page, app)


def plan_for(page, app, task):
    page.goto(app.url)
    page.get_by_role("textbox", name="Task").fill(task)
    button(page, "Make a plan").click()


def why(studio, step):
    studio.page.locator(f'[data-row="{step}"]').click()
    return studio.page.locator(f'[data-why="{step}"]')


@pytest.mark.parametrize(
    ("plan", "pasted", "first", "starts", "ends"),
    [
        (ENGLISH, True, full_results(WON), f"exact hometown of {WON}", ""),
        (ENGLISH, False, (WON, full_results("A report.")), "exact hometown of Jannik", "Australian Open."),
        (CHINESE, True, (WON_IN_CHINESE, full_results("一篇报道。")), WON_IN_CHINESE, "冠军。的家乡"),
        (CHINESE, False, full_results(WON_IN_CHINESE), WON_IN_CHINESE, "的家乡"),
    ],
    ids=["pasted", "planned, short answer", "Chinese, pasted, short answer", "Chinese, planned"],
)
def test_the_reference_plan_runs(page, app, studio, services, plan, pasted, first, starts, ends):
    model, search = services
    search.script(first, full_results("He grew up in Sexten."))
    if pasted:
        page.goto(app.url)
        page.get_by_role("tab", name="Paste or upload").click()
        page.get_by_label("Plan text").fill(plan)
        button(page, "Open the plan").click()
    else:
        model.script(plan, "Sexten")
        plan_for(page, app, "Where is the winner from?")
    page.wait_for_url("**/studio?plan=*")
    assert "Sexten" in studio.run()
    _, second = (each.json["query"] for each in search.requests)
    assert second.startswith(starts) and second.endswith(ends)
    expect(why(studio, "E2").get_by_role("region", name="Input: query").locator("[data-value]")).to_have_text(second)
    assert len(model.requests) == (0 if pasted else 2)


def test_thinking_shows_live_and_afterwards_and_is_no_part_of_the_answer(page, app, studio, services):
    model, _ = services
    planning, answering = threading.Event(), threading.Event()
    model.script(
        Reply([{"reasoning_content": "Two searches will do, I believe. " * 9}, ENGLISH], hold=planning),
        Reply(["<think>" + "The second page names his village. So " * 9, "</think>Sexten"], hold=answering),
    )
    plan_for(page, app, "Where is the winner from?")
    expect(page.locator(".pb-thinking")).to_contain_text("Two searches will do")
    planning.set()
    page.wait_for_url("**/studio?plan=*")
    studio.start()
    expect(studio.card("solve").locator('[data-shows="thinking"]')).to_contain_text("names his village")
    expect(page.locator('[data-row="solve"] .pb-thinking')).to_contain_text("names his village")
    expect(why(studio, "solve").get_by_role("region", name="Thinking so far")).to_contain_text("names his village")
    studio.button("Present").click()
    expect(page.get_by_role("region", name="Evidence")).to_contain_text("Thinking: ")
    answering.set()
    expect(page.locator("[data-answer]")).to_have_text("Sexten")
    page.locator('[data-finding="solve"]').click()
    expect(page.get_by_role("region", name="Thinking", exact=True)).to_contain_text("names his village")

    page.goto(f"{app.url}/runs?run={Runner.of(app.workspace).runs(limit=1)[0].run}")
    page.get_by_text("The planner's thinking").click()
    expect(page.get_by_text("Two searches will do")).to_be_visible()


def test_the_runs_page_shows_a_steps_thinking(page, app, services):
    services[0].script("No receipt, so no.\n</think>\nDECLINE")
    runner = Runner.of(app.workspace)
    run = runner.wait(runner.start({"steps": [{"id": "a", "tool": "llm", "args": "Approve?"}]}, {}))
    page.goto(f"{app.url}/runs?run={run.id}")
    page.locator(".st-key-inspector").get_by_text("Thinking", exact=True).click()
    expect(page.get_by_text("No receipt, so no.")).to_be_visible()


def test_settings_offers_the_presets_and_takes_a_contact(page, app):
    configure(app.workspace.root)
    page.goto(f"{app.url}/settings")
    dialog = page.get_by_role("dialog")
    page.get_by_role("button", name="Add a model").click()
    for title, url in (("Azure", "azure"), ("Ollama", ":11434")):
        page.get_by_role("combobox", name="Provider").fill(title)
        page.get_by_role("option", name=title).click()
        expect(dialog.locator(f'input[placeholder*="{url}"]')).to_be_visible()
    expect(dialog.get_by_label("Base URL")).to_have_count(1)
    dialog.get_by_role("button", name="Save", exact=True).click()
    expect(dialog).to_have_count(0)
    page.get_by_role("button", name="Add a contact").click()
    dialog.get_by_role("textbox", name="Contact").fill("ana@example.com")
    dialog.get_by_role("button", name="Save", exact=True).click()
    expect(page.locator(".st-key-wikipedia")).to_contain_text("ana@example.com")
    assert load_settings(app.workspace.root).models["default"].concurrency == 1
