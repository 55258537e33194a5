"""A plan can be read at a desk and from the back of a room."""

import pytest
from playwright.sync_api import expect

from planboard import examples
from tests.servers import OpenAIServer, Reply, configure
from tests.support.drawing import flaws
from tests.support.studio import StudioPage, middle

REVIEW = """\
inputs: {brief: A poster, tone: warm}
steps:
  - {id: sort, tool: text, args: "#brief", route: {print: paper, web: screen, "*": other}}
  - {id: paper, tool: text, args: "#brief"}
  - {id: screen, tool: text, args: "#brief"}
  - {id: other, tool: text, args: "#brief"}
  - {id: merge, description: Gather the notes, tool: text, args: "#paper#screen#other", join: any}
  - {id: draft, tool: text, args: "#merge #tone"}
  - {id: proof, tool: text, args: "#draft", route: [{when: typos, to: draft, repeat: 2}, {to: legal}]}
  - {id: legal, tool: text, args: "#proof #merge", route: [{when: risky, to: soften}, {to: send}]}
  - {id: soften, tool: text, args: "#legal", route: [{to: merge, repeat: 1}, {to: send}]}
  - {id: send, tool: text, args: "#draft #brief"}
"""


def test_the_examples_and_a_plan_of_nested_loops_are_untangled(new_page, app):
    studio = StudioPage(new_page(), app)
    names = [examples.install(app.workspace, name) for name in examples.EXAMPLES]
    for name, text in [*((name, None) for name in names), ("review", REVIEW)]:
        expect(studio.open(name, text).page.locator("[data-step]").first).to_be_visible()
        assert not flaws(studio.page, 11.5), name
    expect(studio.card("merge").locator(".pb-card-title")).to_have_text("Gather the notes")
    expect(studio.card("draft").locator(".pb-card-title")).to_have_text("draft")
    expect(studio.card("proof")).to_contain_text("back, up to 2×")

    implied = studio.edge("merge", "legal").locator("path")
    expect(implied).to_have_count(0)
    studio.card("legal").hover()
    expect(implied.first).to_be_attached()
    studio.card("sort").hover()
    expect(implied).to_have_count(0)
    studio.select("merge")
    studio.card("sort").hover()
    expect(implied.first).to_be_attached()

    room = StudioPage(new_page(viewport={"width": 1920, "height": 1080}, reduced_motion="reduce"), app).open("review")
    room.button("Present").click()
    expect(room.page.locator(".pb-stage [data-step]")).to_have_count(10)
    assert not flaws(room.page, 14)


@pytest.mark.long
def test_panels_are_resized_and_folded_and_keep_their_sizes(page, app):
    studio = StudioPage(page, app).open("panels", REVIEW)
    for label, by in {"Width of the inspector": (-200, 0), "Height of the bottom panels": (0, -100)}.items():
        x, y = middle(page.get_by_role("separator", name=label))
        studio.drag((x, y), (x + by[0], y + by[1]))
    page.reload()
    assert abs(page.locator(".pb-right").bounding_box()["width"] - 560) < 5
    assert abs(page.locator(".pb-dock").bounding_box()["height"] - 364) < 5
    studio.button("Fold the bottom panels").click()
    studio.run()
    assert page.locator(".pb-dock").bounding_box()["height"] < 40
    page.get_by_role("tab", name="Evidence").click()
    expect(studio.rows.first).to_be_visible()


def test_present_keeps_the_question_whole_and_a_remote_pages_through_the_answer(page, app):
    studio = StudioPage(page, app).open(examples.install(app.workspace, "home-town"))
    studio.button("Present").click()
    heading = page.get_by_role("heading", level=1)
    expect(heading).to_contain_text("men's singles at the 2024 Australian Open?")
    expect(studio.button("Run")).to_have_count(0)
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("region", name="Answer").locator("[data-mark]")).to_have_text(["sample"])

    question = "Which of our suppliers were late, and why? " * 16 + "Name each."
    with OpenAIServer() as model:
        configure(app.workspace.root, model)
        model.script(Reply("\n".join(f"- Supplier {number} was **late**." for number in range(30))))
        plan = {"inputs": {"question": question}, "steps": [{"id": "ask", "tool": "llm", "args": "#question"}]}
        studio.open("late", plan).run()
    configure(app.workspace.root)
    studio.button("Present").click()
    expect(heading).to_have_text(question)
    assert heading.evaluate("element => element.scrollHeight <= element.clientHeight + 1")
    answer = page.locator("[data-answer]")
    assert answer.bounding_box()["width"] > 0.45 * 1440
    expect(answer.get_by_text("Supplier 29")).not_to_be_in_viewport()
    for _ in range(5):
        page.keyboard.press("PageDown")
    expect(answer.get_by_text("Supplier 29")).to_be_in_viewport()
    expect(studio.button("More")).to_have_count(0)
    page.keyboard.press("PageUp")
    expect(studio.button("More")).to_be_visible()
