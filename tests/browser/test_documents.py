"""The Documents page, the embedding model's settings, and an answer's sources."""

from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from tests.documents.support import sample, scanned
from tests.servers.embeddings import EmbeddingServer
from tests.support.app import button
from tests.support.studio import StudioPage

HOSTILE = "<img src=x onerror=alert(1)> ![a](https:a.example).md"


def upload(page, files):
    given = [{"name": name, "mimeType": "application/octet-stream", "buffer": data} for name, data in files.items()]
    page.locator("input[type=file]").set_input_files(given)


def row(page, name):
    return page.locator('[class*="st-key-document-"]').filter(has_text=name)


def test_documents_are_added_searched_and_removed(app, page):
    docs = app.workspace.docs
    with EmbeddingServer() as server:
        page.goto(f"{app.url}/settings")
        button(page, "Add an embedding model").click()
        page.get_by_label("Model", exact=True).fill("test-embedding")
        page.get_by_label("Base URL").fill(f"{server.url}/v1")
        page.get_by_label("API key", exact=True).fill(server.key)
        button(page, "Save").click()
        page.locator(".st-key-test-embedding button").click()
        expect(page.get_by_text("Connected: it answered")).to_be_visible()

        page.get_by_role("link", name="Documents").click()
        expect(page.get_by_text("No documents yet.")).to_be_visible()
        files = {"half.pdf": scanned(2), "locked.pdf": sample("locked.pdf"), HOSTILE: b"Purchases are reimbursed."}
        upload(page, files)
        expect(row(page, "locked.pdf")).to_contain_text("not readThe file is encrypted.")
        expect(row(page, "half.pdf")).to_contain_text("Page 2 is scanned")
        expect(row(page, "<img src=x")).to_contain_text("ready")
        page.get_by_label("Try a search").fill("my money")
        button(page, "Search").click()
        expect(page.locator(".page-passage").first).to_contain_text("Purchases are reimbursed.")

    upload(page, {"half.pdf": sample("en-chromium.pdf")})
    expect(page.get_by_text("There is already another")).to_be_visible()
    assert (docs / "half.pdf").read_bytes() == files["half.pdf"]
    button(page, "Replace it").click()
    expect(row(page, "half.pdf").filter(has_text="partly read")).to_have_count(0)  # the old row stays for a moment
    expect(row(page, "half.pdf")).to_have_count(1)
    expect(row(page, "half.pdf")).to_contain_text("ready2 pages")
    row(page, "locked.pdf").get_by_role("button", name="Remove").click()
    page.get_by_role("button", name="Yes, remove").click()
    expect(row(page, "locked.pdf")).to_have_count(0)
    assert not (docs / "locked.pdf").exists()


@pytest.mark.long
def test_a_source_opens_at_its_passage(app, page):
    app.workspace.settings_file.write_text("")
    (app.workspace.docs / "手册.pdf").write_bytes(sample("zh-libreoffice.pdf"))
    (app.workspace.docs / "cut.docx").write_bytes(sample("en.docx")[:999])
    plan = """
inputs: {report: null}
form: {report: {type: file}}
steps:
  - {id: kept, tool: retrieve, args: [保修期, 1]}
  - {id: given, tool: retrieve, args: {query: hotline, files: "#report", as_list: true}}
  - {id: answer, tool: text, args: "#kept #given.0.text"}
"""
    studio, dialog = StudioPage(page, app).open("sources", plan), page.get_by_role("dialog")
    upload(page, {"handbook.docx": sample("en.docx")})
    expect(studio.button("Remove handbook.docx")).to_be_visible()
    studio.run()
    expect(studio.result.locator("[data-note]")).to_contain_text("docs/cut.docx: The file is damaged")
    studio.result.get_by_role("button", name="手册.pdf p. 2").click()
    expect(dialog.locator("mark")).to_contain_text("保修期为两年")
    expect(dialog.get_by_role("img", name="Page 2 of docs/手册.pdf")).to_be_visible()
    page.keyboard.press("Escape")

    page.locator('[data-row="given"]').click()
    page.get_by_role("tabpanel").get_by_role("button", name="handbook.docx Kettle").click()
    expect(dialog.locator("[data-opened=true]")).to_contain_text("The warranty lasts two years.")
    expect(dialog.locator("mark")).to_contain_text("Call 555 0100.")
    page.keyboard.press("Escape")

    (app.workspace.docs / "手册.pdf").write_bytes(sample("en-chromium.pdf"))
    studio.button("Present").click()
    page.get_by_role("region", name="Sources").get_by_role("button", name="手册.pdf p. 2").click()
    expect(dialog).to_contain_text("The document has changed")
    expect(dialog.locator("mark")).to_contain_text("保修期为两年")

    page.goto(f"{app.url}/runs?run={parse_qs(urlsplit(page.url).query)['run'][0]}")
    page.locator("[data-sources]").get_by_role("button", name="handbook.docx Kettle").click()
    expect(dialog.locator("[data-opened=true]")).to_contain_text("The warranty lasts two years.")
    page.keyboard.press("Escape")
    page.locator(".st-key-inspector").get_by_role("button", name="手册.pdf p. 2").click()
    expect(dialog).to_contain_text("The document has changed")
