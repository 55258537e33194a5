from playwright.sync_api import expect

from tests.support.samples import markup_for, watch_for_fetches


def call(page, **fields):
    for name, text in fields.items():
        page.get_by_role("textbox", name=name, exact=True).fill(text)
    page.get_by_role("button", name="Try it").click()


def test_a_tool_shows_its_parameters_and_can_be_tried(app, page):
    page.goto(f"{app.url}/tools")
    expect(page.get_by_role("cell", name="expression", exact=True)).to_be_visible()
    call(page, expression="0.1 + 0.2")
    expect(page.locator(".st-key-trial code")).to_have_text("0.3")
    call(page, expression="1/0")
    expect(page.get_by_role("alert")).to_contain_text("divides by zero")

    page.locator(".st-key-tool-python button").first.click()
    call(page, **{"code": "sum(numbers)", "Other arguments": "numbers = [1, 2]"})
    expect(page.locator(".st-key-trial code")).to_have_text("3")
    page.locator(".st-key-tool-llm button").first.click()
    expect(page.get_by_text("No model is set up")).to_be_visible()


def test_workspace_tools_appear_beside_a_broken_file_and_their_text_stays_text(app, page):
    image = "![x](https://images.example/x.png)"
    source = f'def shout(text: str, times: int = 1):\n    """Loud {image}"""\n    return text.upper() * times\n'
    (app.workspace.tools / "mine.py").write_text(source)
    (app.workspace.tools / "broken.py").write_text(f"raise ValueError({image!r})")
    page.goto(f"{app.url}/tools?tool=shout")
    expect(page.get_by_role("alert")).to_contain_text(f"tools/broken.py cannot be loaded: ValueError: {image}")
    expect(page.get_by_text(f"Loud {image}")).to_be_visible()
    call(page, text="ha", times="2")
    expect(page.locator(".st-key-trial code")).to_have_text("HAHA")

    (app.workspace.tools / "broken.py").unlink()
    page.get_by_role("button", name="Refresh").click()
    expect(page.get_by_role("alert")).to_have_count(0)


def test_markup_that_a_tool_gives_stays_text(app, page):
    markup, fetched = markup_for(app.url), watch_for_fetches(page)
    page.goto(f"{app.url}/tools?tool=text")
    call(page, value=markup)
    expect(page.locator(".st-key-trial code")).to_have_text(markup)
    assert (fetched, page.evaluate("top.ran")) == ([], None)
