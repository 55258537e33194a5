from playwright.sync_api import expect

from tests.support.studio import StudioPage

HALVE = 'def halve(n: int):\n    """Half of a number."""\n    return 10 // n\n'


def write(page, text):
    page.get_by_role("textbox", name="The tool's code").press("ControlOrMeta+a")
    page.keyboard.insert_text(text)


def test_a_tool_is_written_for_a_step_then_edited_restored_and_deleted_on_the_tools_page(app, page):
    studio, file = StudioPage(page, app), app.workspace.tools / "halve.py"
    button, saved = studio.button, page.get_by_role("status").get_by_text("Saved", exact=True)
    code, problems = page.get_by_role("textbox", name="The tool's code"), page.get_by_label("Problems in the code")
    studio.open("halving", "steps:\n  - {id: half, tool: halve, args: {n: 2}}\n")
    studio.select("half")
    button("New tool").click()
    button("Create").click()
    expect(code).to_contain_text("def halve(n):")

    write(page, HALVE.replace("int):", "int)"))
    expect(problems).to_contain_text("SyntaxError: expected ':'.line 1")
    write(page, HALVE)
    expect(problems).to_be_empty()
    page.get_by_role("dialog").get_by_role("textbox", name="n", exact=True).fill("0")
    button("Try it").click()
    expect(problems).to_contain_text("line 3")
    expect(page.locator(".cm-lintRange-error").first).to_contain_text("return")
    code.press("ControlOrMeta+s")
    expect(saved).to_be_visible()
    button("Close").click()
    studio.run()
    expect(studio.card("half")).to_contain_text("5")

    button("Add step").click()
    studio.pick("New tool")
    page.get_by_label("Tool name").fill("echo")
    button("Create").click()
    expect(code).to_contain_text("def echo(")
    button("Close").click()
    expect(page.locator(".pb-canvas")).to_contain_text("echo")
    studio.card("half").click(button="right")
    page.get_by_role("menuitem", name="Edit the tool's code").click()
    expect(code).to_contain_text("10 // n")
    button("Close").click()

    page.get_by_role("link", name="Tools").click()
    page.locator(".st-key-tool-halve button").first.click()
    expect(page.get_by_role("cell", name="#half calls it")).to_be_visible()
    page.get_by_role("button", name="Edit the code").click()
    write(page, HALVE.replace("10", "20"))
    page.reload()
    expect(code).to_contain_text("20 // n")
    file.write_text(HALVE.replace("10", "30"))
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.get_by_role("table")).to_contain_text("30 // n")
    button("Save mine").click()
    expect(saved).to_be_visible()
    assert "20 // n" in file.read_text()

    page.get_by_role("tab", name="Versions").click()
    page.get_by_role("button", name="v2").click()
    expect(page.get_by_role("table")).to_contain_text("10 // n")
    button("Restore version 2").click()
    expect(code).to_contain_text("10 // n")
    expect(saved).to_be_visible()
    button("Rename the file").click()
    page.get_by_label("File name").fill("maths")
    button("Rename").click()
    expect(page.get_by_role("region", name="tools/maths.py")).to_be_visible()
    assert file.with_name("maths.py").read_text() == HALVE

    button("Delete the file").click()
    expect(page.get_by_text("In halving, #half calls halve, which would be gone.")).to_be_visible()
    button("Delete").click()
    expect(page.get_by_text("Deleted files")).to_be_visible()
    expect(button("Bring it back")).to_be_visible()
    assert not file.with_name("maths.py").exists()

    page.get_by_role("button", name="New tool").click()
    page.get_by_role("textbox", name="Tool name").fill("greet")
    button("Create").click()
    expect(code).to_contain_text("def greet(")
