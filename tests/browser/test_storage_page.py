from playwright.sync_api import expect

from tests.run.support import Bench


def test_the_space_is_shown_and_only_what_was_previewed_is_pruned(app, page):
    bench, name = Bench(app.workspace), "<b>![plan](http://example.com/x)"
    oldest, old, newest = (bench.run("steps: [{id: a, tool: text, args: hi}]", name=name).id for _ in range(3))
    page.goto(f"{app.url}/storage")
    expect(page.get_by_role("table", name="Space by plan")).to_contain_text(name)

    page.get_by_label("Older than").fill("30")
    page.get_by_role("button", name="Show what would go").click()
    expect(page.get_by_role("alert")).to_contain_text("needs a unit")
    page.get_by_label("Older than").fill("")
    page.get_by_label("Keep the newest").fill("1")
    page.get_by_role("button", name="Show what would go").click()
    expect(page.get_by_text("This would remove 2 runs")).to_be_visible()
    expect(page.get_by_role("table", name="What would go")).to_contain_text(oldest)

    page.get_by_label("Keep the newest").fill("100")
    page.get_by_role("button", name="Remove for good").click()
    expect(page.get_by_text("so nothing was removed")).to_be_visible()
    assert len(bench.runner.runs()) == 3
    page.get_by_label("Keep the newest").fill("1")
    page.keyboard.press("Enter")
    expect(page.get_by_text("This would remove 2 runs")).to_be_visible()

    fork = bench.fork(bench.runner.load(old), pausing=True, rerun=["a"]).id
    page.get_by_role("button", name="Remove for good").click()
    expect(page.get_by_text("Removed 1 run.")).to_contain_text("Kept 1 run")
    expect(page.get_by_role("table", name="Largest runs")).not_to_contain_text(oldest)
    assert {each.run for each in bench.runner.runs()} == {old, newest, fork}
