"""A large value shows as a part, and is opened, copied, downloaded and changed whole."""

from playwright.sync_api import expect

from planboard.export.report.document import Report
from planboard.formats import planfile
from planboard.run.host.runner import Runner
from tests.support.app import button
from tests.support.debugger import DebuggerPage

PLAN = """
inputs: {text: ""}
steps:
  - {id: first, tool: text, args: "#text"}
  - {id: start, tool: python, args: {code: "text[:9000] + ' and so on'", text: "#first"}}
  - {id: held__back, tool: python, args: {code: "len(text)", text: "#first"}, approve: true}
result: "#held__back"
"""
TYPED = "".join(f"Line {number} of 😀 </script>\n" for number in range(7_000)) + "The needle"
WHOLE = TYPED.replace("\n", "\r\n", 2)
# A field that shows before it has the focus loses the keys pressed in between.
NOTE_FOCUS_OF_NEW_FIELD = """form => new MutationObserver(() => {
  const field = form.querySelector('textarea[aria-label="text"]');
  if (field) window.cameWithFocus ??= field === document.activeElement;
}).observe(form, {childList: true, subtree: true})"""


def test_a_large_value_is_fetched_only_when_it_is_wanted_and_then_whole(app, new_page, tmp_path):
    page, runner = new_page(permissions=["clipboard-read", "clipboard-write"]), Runner.of(app.workspace)
    (app.workspace.plans / "large.yaml").write_text(PLAN)
    first, second = (
        runner.wait(runner.start(planfile.read(PLAN).document, {"text": WHOLE}, name="large")).id for _ in "ab"
    )
    frames, studio = [], DebuggerPage(page, app)
    page.on("websocket", lambda socket: socket.on("framereceived", frames.append))
    page.goto(f"{app.url}/studio?plan=large&run={first}")
    output = studio.side.get_by_role("region", name="Output", exact=True)

    page.locator('[data-row="start"]').click()
    expect(output).to_contain_text("and so on")
    page.locator('[data-row="first"]').click()
    expect(output).to_contain_text("This is a part of 195 kB.")
    assert sum(map(len, frames)) < len(WHOLE) and "\ufdd0" not in page.content()
    output.get_by_role("button", name="Copy", exact=True).click()
    expect(output.locator(".lucide-check")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == WHOLE
    with page.expect_download() as saving:
        output.get_by_role("button", name="Download all").click()
    assert (saving.value.suggested_filename, saving.value.path().read_bytes().decode()) == ("first.txt", WHOLE)
    output.get_by_role("button", name="Open all").click()
    expect(output).to_contain_text("The needle")

    page.locator('[data-row="held__back"]').click()
    wait = studio.wait("held__back")
    expect(wait.locator("textarea")).to_have_count(1)
    wait.evaluate(NOTE_FOCUS_OF_NEW_FIELD)
    wait.get_by_role("button", name="Edit all").click()
    expect(wait.get_by_label("text", exact=True)).to_have_value(TYPED)
    assert page.evaluate("cameWithFocus")
    page.keyboard.type("!")
    studio.button("Approve").click()
    studio.ends(result=str(len(WHOLE) + 1))

    inputs = page.get_by_role("region", name="Inputs")
    inputs.get_by_role("button", name="Clear text").click()
    inputs.get_by_label("text", exact=True).fill(f"{WHOLE}\r\n")
    expect(inputs).to_contain_text("This is a part of 195 kB.")
    inputs.get_by_role("button", name="Edit all").click()
    expect(inputs.get_by_label("text", exact=True)).to_be_focused()
    with studio.new_run():
        studio.button("Run").click()
    studio.button("Approve").click()
    studio.ends(result=str(len(TYPED) + 1))

    page.goto(f"{app.url}/runs")
    expect(page.get_by_text("This is a part of 195 kB.")).to_be_visible()
    button(page, "Correct text").click()
    field = page.get_by_label("text", exact=True)
    expect(field).to_have_value(TYPED)
    field.press("x")
    button(page, "Approve").click()
    expect(field).to_have_count(0)
    assert runner.wait(second).result == len(WHOLE) + 1

    (file := tmp_path / "report.html").write_text(Report(runner, second).html(), encoding="utf-8")
    report = new_page(offline=True)
    report.goto(file.as_uri())
    report.locator('[data-finding="first"]').click()
    output = report.get_by_role("region", name="Output", exact=True)
    output.get_by_role("button", name="Open all").click()
    expect(output).to_contain_text("The needle")
    with report.expect_download() as saving:
        output.get_by_role("button", name="Download all").click()
    assert saving.value.path().read_bytes().decode() == WHOLE
