"""An answer as Markdown, a tree or a table, in each place that shows one."""

from playwright.sync_api import expect

from planboard.export.report.document import Report
from planboard.run.host.runner import Runner
from tests.support.samples import watch_for_fetches
from tests.support.studio import StudioPage

ANSWER = """\
## Two kettles

The **steel** one is cheaper: 2*3*4 is in a_b_c, under <price>.
It ships at once.

| Kettle | Price |
|---|--:|
| Steel | 24 |
| Glass | 31 |

1. Fill it
   - with cold water
2. Switch it on

```python
print("<done>")
```

![chart](URL/fetched.png) <img src="URL/fetched.png" onerror="top.ran=1"> <script>top.ran=1</script>
[press](javascript:top.ran=1) [the shop](URL/shop)
"""
ORDER = {"customer": {"full name": "Ada", "vip": True}, "rows": [{"item": "Steel", "n": 2}, {"item": "Glass", "n": 1}]}


def check_answer(page, within):
    expect(within.get_by_role("heading", name="Two kettles")).to_be_visible()
    expect(within.get_by_role("cell")).to_have_text(["Steel", "24", "Glass", "31"])
    expect(within.locator("ol ul li")).to_have_text("with cold water")
    expect(within.locator("pre code")).to_have_text('print("<done>")')
    assert "2*3*4 is in a_b_c, under <price>.\nIt ships" in within.inner_text()
    expect(within.get_by_role("link").filter(has_not_text="fetched.png")).to_have_text(["the shop"])
    within.get_by_text("[press]").click(position={"x": 3, "y": 3})
    assert (within.locator("img, script").count(), page.evaluate("top.ran")) == (0, None)


def test_markdown_is_shown_everywhere_and_loads_and_runs_nothing(page, app, tmp_path):
    answer, fetched = ANSWER.replace("URL", app.url), watch_for_fetches(page)
    plan = {"inputs": {"x": answer}, "steps": [{"id": "E1", "tool": "text", "args": "#x"}]}
    studio = StudioPage(page, app).open("answer", plan)
    studio.run()
    run_id = studio.result.get_attribute("data-run-id")
    check_answer(page, studio.result)
    studio.result.get_by_role("button", name="Show the source").click()
    assert studio.result.locator("[data-value]").text_content() == answer
    studio.select("E1")
    check_answer(page, page.get_by_role("region", name="Output"))
    expect(page.get_by_role("region", name="Input: value")).to_contain_text("**steel**")
    studio.button("Present").click()
    check_answer(page, page.locator("[data-answer]"))
    page.goto(f"{app.url}/runs?run={run_id}")
    check_answer(page, page.locator(".page-result"))

    (report := tmp_path / "report.html").write_text(Report(Runner.of(app.workspace), run_id).html(), encoding="utf-8")
    page.goto(report.as_uri())
    check_answer(page, page.locator("[data-answer]"))
    page.emulate_media(media="print")
    check_answer(page, page.locator("pre.answer"))
    assert fetched == []


def test_an_object_folds_and_a_click_on_a_field_copies_its_reference(new_page, app):
    page = new_page(permissions=["clipboard-read", "clipboard-write"], color_scheme="dark")
    studio = StudioPage(page, app).open("order", {"steps": [{"id": "E1", "tool": "text", "args": {"value": ORDER}}]})
    studio.run()
    expect(studio.result.get_by_role("columnheader")).to_have_text(["item", "n"])
    for field, reference in {"Glass": "#E1.rows[1].item", "full name": '#E1.customer["full name"]'}.items():
        studio.result.get_by_role("button", name=field).click()
        expect(studio.result.get_by_role("status")).to_have_text(f"Copied {reference}")
        assert page.evaluate("navigator.clipboard.readText()") == reference
    studio.result.get_by_role("button", name="2 fields").click()
    expect(studio.result).not_to_contain_text("Ada")
