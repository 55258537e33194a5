"""Editing by instruction in the Studio."""

from playwright.sync_api import expect

from planboard import examples
from tests.servers import OpenAIServer, Reply, configure
from tests.support.studio import StudioPage

CHANGE = """\
Refunds over 500 are now **declined** outright.

```yaml
steps:
  - id: E1
    route:
      - {when: {gt: 500}, to: refuse}
      - {to: E3}
  - {id: refuse, name: Too large, tool: text, args: "Please call us.", save_as: outcome, route: E5}
remove: [E2]
description: Large refunds are declined.
```
"""


def test_a_proposal_shows_on_the_canvas_and_is_one_undoable_edit(page, app):
    with OpenAIServer() as model:
        configure(app.workspace.root, model)
        model.script(Reply(CHANGE), Reply(CHANGE))
        studio = StudioPage(page, app).open(examples.install(app.workspace, "refund-approval"))
        before = studio.file.read_text()
        studio.button("Edit by instruction").click()
        page.keyboard.type("Decline refunds over 500\n")
        for step, change in {"E1": "changed", "refuse": "added", "E2": "removed"}.items():
            expect(studio.card(step).locator("[data-change]")).to_have_text(change)
        expect(page.get_by_role("region", name="Cases")).to_contain_text('RejectedNow comes to "Too large"')
        expect(page.get_by_role("region", name="Proposal")).to_contain_text("the plan's description")
        studio.button("Run").click()
        expect(page.get_by_text("Accept or refuse it first")).to_be_visible()
        studio.button("Refuse").click()
        expect(studio.card("refuse")).to_have_count(0)
        assert studio.file.read_text() == before

        studio.button("Propose a change").click()
        expect(studio.card("refuse")).to_be_visible()
        page.reload()
        studio.button("Accept").click()
    configure(app.workspace.root)
    expect(studio.card("E2")).to_have_count(0)
    assert studio.run(price="900") == "Dear customer: Please call us."
    studio.button("Undo").first.click()
    expect(studio.card("E2")).to_be_visible()
    studio.saved()
    assert studio.file.read_text() == before
