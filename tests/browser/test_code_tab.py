"""The Code tab: graph.py as the plan changes, and the files to take away."""

import subprocess
import sys
import zipfile

import pytest
from playwright.sync_api import expect

from tests.support.studio import StudioPage

PLAN = """\
name: Greeting
inputs: {who: world}
steps:
  - {id: E1, name: Greet, tool: text, args: "Hello #who", route: {Hello: END, "*": E2}}
  - {id: E2, name: Shout, description: "<img src='https://example.com/x'>", tool: text, args: "#E1!"}
"""


@pytest.fixture
def studio(page, app):
    studio = StudioPage(page, app).open("greeting", PLAN)
    page.get_by_role("tab", name="Code").click()
    return studio


def downloaded(studio, button):
    with studio.page.expect_download() as download:
        studio.button(button).click()
    return download.value


@pytest.mark.long
def test_the_code_follows_the_selection_and_the_plan(studio, page):
    code = page.get_by_role("textbox", name="graph.py")
    keyword = code.locator("span", has_text="import").first
    expect(keyword).not_to_have_css("color", code.evaluate("element => getComputedStyle(element).color"))
    studio.select("E2")
    expect(code.locator(".cm-line", has_text="def shout(")).to_be_in_viewport()
    expect(code).to_contain_text("<img src='https://example.com/x'>")
    value = page.get_by_label("value", exact=True)
    value.fill("#E1?")
    expect(code).to_contain_text('step.give("#E1?")')
    value.fill("#E9")
    expect(page.locator(".pb-code")).to_contain_text("#E9")
    expect(studio.button("LangGraph project")).to_be_disabled()
    expect(studio.button("SVG")).to_be_enabled()


@pytest.mark.long
def test_the_project_the_picture_and_the_chart_download(studio, tmp_path):
    project, picture, chart = (downloaded(studio, name) for name in ("LangGraph project", "SVG", "Mermaid"))
    assert [each.suggested_filename for each in (project, picture, chart)] == [
        f"greeting.{suffix}" for suffix in ("zip", "svg", "mmd")
    ]
    assert ">Shout</text>" in picture.path().read_text()
    assert "E2: Shout" in chart.path().read_text()
    zipfile.ZipFile(project.path()).extractall(tmp_path)
    script = "from graph import graph; print(graph.invoke({'who': 'you'})['result'])"
    ran = subprocess.run([sys.executable, "-c", script], cwd=tmp_path / "greeting", capture_output=True, text=True)
    assert ran.stdout == "Hello you!\n", ran.stderr
