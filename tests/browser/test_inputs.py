"""Each input's control, and files from the drop to the report."""

import pytest
from playwright.sync_api import expect

from tests.support.app import button
from tests.support.pictures import picture
from tests.support.studio import StudioPage

PLAN = """\
inputs: {amount: null, urgent: null, tone: plain, tags: [a], photo: null, pages: []}
form:
  amount: {type: number, label: Amount in euros, help: Before tax.}
  urgent: {type: boolean}
  tone: {choices: [plain, formal]}
  photo: {type: file}
  pages: {type: files}
steps:
  - {id: facts, tool: text, args: {value: ["#amount", "#urgent", "#tone", "#tags"]}}
  - {id: files, tool: text, args: {value: {photo: "#photo", pages: "#pages"}}, depends_on: facts}
"""
SCRIPT = "<script>localStorage.ran = 1</script>"
SVG = f'<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20"><rect width="40" height="20"/>{SCRIPT}</svg>'
DROP = """(zone, files) => {
  const dataTransfer = new DataTransfer();
  for (const [name, text] of files) dataTransfer.items.add(new File([text ?? new Uint8Array(26e6)], name));
  zone.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
}"""


def is_drawn(image):
    expect(image).to_have_js_property("complete", True)
    return image.evaluate("image => image.naturalWidth > 0")


def test_controls_files_and_the_report(page, app, tmp_path):
    studio = StudioPage(page, app).open("typed", PLAN)
    inputs = page.get_by_role("region", name="Inputs")
    inputs.get_by_label("Amount in euros").fill("1,200")
    studio.button("Run").click()
    expect(studio.result).to_contain_text("write 1200 or 1.2")
    inputs.get_by_label("Amount in euros").fill("1,200.5")
    inputs.get_by_label("tone").select_option("formal")
    inputs.get_by_label("tags").fill("Paris, Texas\nOslo")
    dropped = [["page.html", SCRIPT], ["huge.bin", None], ["图.svg", SVG]]
    inputs.get_by_label("pages", exact=True).evaluate(DROP, dropped)
    expect(inputs.get_by_role("alert")).to_contain_text('"huge.bin" is over the limit of 25 MB')
    photo = {"name": "photo.png", "mimeType": "image/png", "buffer": picture()}
    inputs.get_by_label("photo", exact=True).set_input_files(photo)
    studio.run()
    expect(studio.rows.first).to_contain_text('[1200.5,false,"formal",["Paris, Texas","Oslo"]]')
    assert is_drawn(studio.result.get_by_alt_text("photo.png"))
    expect(studio.result.locator("pre")).to_have_text(SCRIPT)
    studio.result.get_by_alt_text("图.svg").scroll_into_view_if_needed()
    assert is_drawn(studio.result.get_by_alt_text("图.svg"))
    for name, text in (dropped[0], dropped[2]):
        address = studio.result.get_by_label(f"Download {name}").evaluate("link => link.href")
        with page.expect_download() as opened:
            page.evaluate("address => { location.href = address }", address)
        assert (opened.value.suggested_filename, opened.value.path().read_text()) == (name, text)
    assert page.evaluate("localStorage.ran") is None
    inputs.get_by_role("switch", name="urgent").check()
    studio.run()
    expect(studio.rows.first).to_contain_text("[1200.5,true,")
    run = studio.result.get_attribute("data-run-id")

    studio.button("Share").click()
    page.get_by_role("dialog").get_by_label("page.html").uncheck()
    with page.expect_download() as report:
        studio.button("Download the replay").click()
    report.value.save_as(tmp_path / "report.html")

    page.goto(f"{app.url}/runs?run={run}")
    assert is_drawn(page.get_by_alt_text("photo.png").first)
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator('[data-file="page.html"]').first).to_contain_text("not in this report")
    with page.expect_download() as saved:
        page.get_by_label("Download photo.png").first.click()
    assert saved.value.path().read_bytes() == picture()


@pytest.mark.long
def test_the_inspector_writes_the_form_and_cases_take_files(page, app):
    studio = StudioPage(page, app).open("edited", 'inputs: {a: null}\nsteps: [{id: s, tool: read, args: "#a"}]\n')
    studio.button("Type, choices and label of a").click()
    page.get_by_label("Kind of a").select_option("file")
    page.get_by_label("Label of a", exact=True).fill("The report")
    expect(page.get_by_role("region", name="Inputs").get_by_label("The report")).to_have_attribute("type", "file")
    assert studio.saved()["form"] == {"a": {"type": "file", "label": "The report"}}

    page.goto(f"{app.url}/cases?plan=edited")
    button(page, "Add files").click()
    files = [{"name": f"{each}.txt", "mimeType": "text/plain", "buffer": each.encode()} for each in ("one", "two")]
    page.get_by_role("dialog").locator("input[type=file]").set_input_files(files)
    button(page, "Add 2 files").click()
    button(page, "Run 2 cases").click()
    expect(page.get_by_role("cell", name="passed")).to_have_count(2)
