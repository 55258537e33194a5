"""A report, opened from disk with no network."""

import pytest
from playwright.sync_api import expect

from planboard import examples
from planboard.export.report.document import Report
from tests.run.support import Bench
from tests.support.command import in_process_json
from tests.support.samples import as_answer, markup_for, markup_plan


@pytest.fixture
def bench(workspace):
    return Bench(workspace)


@pytest.fixture
def triage(bench):
    return bench.run(
        (bench.workspace.plans / f"{examples.install(bench.workspace, 'support-triage')}.yaml").read_text()
    )


@pytest.fixture
def offline(new_page, bench, tmp_path):
    """Opens a run's report, or a file. Any request but that for the file, and any complaint, fails the test."""
    requests, complaints = [], []

    def open_report(run, omit=(), *, file=None, **options):
        if file is None:
            file = tmp_path / "report.html"
            file.write_text(Report(bench.runner, run.id, omit).html(), encoding="utf-8")
        page = new_page(offline=True, **options)
        page.on("request", lambda request: request.url == file.as_uri() or requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.goto(file.as_uri())
        return page

    yield open_report
    assert (requests, complaints) == ([], [])


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def card(page, step):
    return page.locator(f'[data-step="{step}"]')


def test_it_plays_pauses_scrubs_and_explains_a_step(offline, bench, triage, tmp_path):
    file = tmp_path / "sent.html"
    assert in_process_json(bench.workspace, "report", triage.id, "-o", file)[0] == 0
    assert file.stat().st_size < 1_000_000
    page = offline(triage, file=file)
    caption, slider = page.get_by_role("region", name="Caption"), page.get_by_role("slider")
    expect(page.locator("[data-answer]")).to_have_text(triage.result)

    page.clock.install(time=0)
    page.clock.pause_at(3600)
    button(page, "Play").click()
    expect(card(page, "E1")).to_have_attribute("data-status", "pending")
    expect(page.locator("[data-answer]")).to_have_count(0)
    page.clock.run_for(2000)
    expect(card(page, "E1")).to_have_attribute("data-status", "running")
    page.clock.run_for(2000)
    expect(caption).to_contain_text('contains "refund", so the run goes on to "Billing"')
    button(page, "Pause").click()
    page.clock.run_for(10_000)
    expect(slider).to_have_value("2")
    page.clock.resume()

    slider.fill(slider.get_attribute("max"))
    expect(card(page, "E2")).to_have_attribute("data-status", "skipped")
    card(page, "E1").click()
    why = page.locator('[data-why="E1"]')
    expect(why.get_by_role("region", name="Output")).to_contain_text("I was charged twice")
    expect(why.locator('[data-rule="0"]')).to_contain_text("does not hold")
    expect(why.locator('[data-taken="true"]')).to_contain_text('contains "refund"')
    card(page, "E4").click()
    expect(page.locator('[data-why="E4"]')).to_contain_text("E1 went to E3")


def test_a_left_out_step_shows_its_path_and_no_value(offline, triage):
    page = offline(triage, ["E1"])
    expect(page.get_by_role("status").filter(has_text="has left out")).to_contain_text("#E1, #ticket")
    card(page, "E1").click()
    expect(page.locator('[data-taken="true"][data-rule]')).to_contain_text("a condition that is left out")
    expect(page.locator("[data-near-miss]")).to_have_count(0)
    assert "charged twice" not in page.content()


def test_markup_stays_text(offline, bench):
    markup = f"{markup_for('http://127.0.0.1')} <!--<script>"
    page = offline(bench.run(markup_plan(markup)))
    expect(page.locator("[data-answer]")).to_have_text(as_answer(markup))
    expect(page).to_have_title(markup)
    card(page, "E1").click()
    expect(page.get_by_role("region", name="Output")).to_contain_text(as_answer(markup))
    page.emulate_media(media="print")
    expect(page.locator("pre.answer")).to_have_text(as_answer(markup))
    assert page.evaluate("[top.ran, document.images.length]") == [None, 0]


def test_it_fits_a_phone(offline, triage):
    page = offline(triage, viewport={"width": 375, "height": 667}, is_mobile=True, has_touch=True)
    expect(button(page, "Play")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    card(page, "E3").tap()
    expect(page.locator('[data-why="E3"]').get_by_role("region", name="Output")).to_be_in_viewport()
    button(page, "All evidence").tap()
    button(page, "Back").tap()
    expect(page.get_by_role("region", name="Caption")).to_contain_text("Reply")


@pytest.mark.parametrize("has_script", [True, False])
def test_paper_and_a_preview_without_script_show_the_whole_run(offline, triage, has_script):
    page = offline(triage, java_script_enabled=has_script)
    paper = page.get_by_role("article")
    if has_script:
        expect(paper).to_be_hidden()
        page.emulate_media(media="print")
    expect(button(page, "Play")).to_be_hidden()
    expect(paper.get_by_role("img")).to_be_visible()
    for text in (triage.result, "Went on to E3 (contains refund).", "#E2 On call text · skipped"):
        expect(paper).to_contain_text(text)
