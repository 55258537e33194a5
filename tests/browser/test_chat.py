"""The chat panel, in the Studio and in Present."""

import threading
from base64 import b64encode

import pytest
from playwright.sync_api import expect

from planboard import examples
from tests.documents.support import sample
from tests.servers import OpenAIServer, Reply, configure
from tests.support.studio import StudioPage

ORDERS = """\
inputs: {order: null}
steps:
  - {id: size, name: Size, tool: ask, args: {question: "Which size?", choices: [small, large]}}
  - {id: pay, name: Pay, tool: text, args: "#size #order", approve: true}
  - {id: reply, name: Confirm, tool: llm, args: "Confirm #pay"}
"""
DROP = """(element, files) => {
  const dataTransfer = new DataTransfer();
  const bytesOf = (data) => Uint8Array.from(atob(data), (each) => each.charCodeAt(0));
  for (const [name, data] of files) dataTransfer.items.add(new File([bytesOf(data)], name));
  element.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


@pytest.fixture(scope="module")
def model(app):
    with OpenAIServer() as server:
        configure(app.workspace.root, server)
        yield server


class Chat(StudioPage):
    def __init__(self, page, app):
        super().__init__(page, app)
        self.panel = page.get_by_role("region", name="Chat")
        self.box = self.panel.get_by_label("Message", exact=True)
        self.messages = self.panel.locator("[data-message]")
        self.replies = self.panel.get_by_role("article", name="Reply")

    def say(self, message, ends="done"):
        before = self.replies.count()
        self.box.fill(message)
        self.box.press("Enter")
        expect(self.replies.nth(before)).to_have_attribute("data-status", ends)
        return self.replies.nth(before)


def test_documents_are_dropped_asked_about_and_still_there_after_a_restart(page, app, model):
    def answer(request):
        """It can say what "it" is only from the history, and answers only from the passages that it is sent."""
        system, *history, asked = (each["content"] for each in request.json["messages"])
        if system.startswith("Do not answer"):
            return "warranty hotline" if "two years" in " ".join(history) else asked
        facts = {"How long": "two years", "call about it": "555 0100", "Chinese": "保修期为两年"}
        fact = next(fact for words, fact in facts.items() if words in asked)
        return f"The handbook says **{fact}** [1]." if fact in system else "The documents do not say."

    model.respond = answer
    chat = Chat(page, app).open(examples.install(app.workspace, "ask-documents"))
    files = {"handbook.pdf": sample("en-chromium.pdf"), "手册.docx": sample("zh.docx")}
    chat.panel.evaluate(DROP, [[name, b64encode(data).decode()] for name, data in files.items()])
    expect(chat.panel.get_by_role("region", name="Attached files").locator("[data-file]")).to_have_count(2)
    expect(chat.say("How long does the warranty last?").locator("strong")).to_have_text("two years")
    reply = chat.say("Whom do I call about it?")
    expect(reply.locator("strong")).to_have_text("555 0100")
    reply.get_by_text("Sources").click()
    reply.locator("[data-citation]").filter(has_text="handbook.pdf").first.click()
    source = page.get_by_role("dialog", name="handbook.pdf")
    expect(source).to_contain_text("Page 2")
    expect(source.locator("mark")).to_contain_text("555 0100")

    app.kill()
    app.start()
    page.reload()
    expect(chat.messages).to_have_count(2)
    expect(chat.say("And the Chinese 保修期?").locator("strong")).to_have_text("保修期为两年")
    assert len(model.requests[-1].json["messages"]) == 6
    chat.replies.first.get_by_text("The handbook says").click(position={"x": 3, "y": 3})
    expect(chat.card("answer")).to_contain_text("two years")
    graph, panel = page.locator(".pb-canvas").bounding_box(), chat.panel.bounding_box()
    assert graph["x"] + graph["width"] <= panel["x"]


def test_a_plan_becomes_a_conversation_that_streams_waits_and_branches(new_page, app, model):
    page, hold = new_page(color_scheme="dark"), threading.Event()
    model.reset()
    model.script(Reply("**Large tea**, coming up.", hold=hold, hold_after=2), "Small 茶, coming up.")
    chat = Chat(page, app).open("orders", ORDERS)
    page.get_by_label("This plan is a conversation").check()
    assert (chat.step("reply")["args"]["history"], chat.saved()["chat"]) == ("#history", "order")
    page.get_by_role("tab", name="Chat").click()

    chat.box.fill("cha")
    chat.box.dispatch_event("keydown", {"key": "Enter", "isComposing": True, "bubbles": True})
    chat.box.dispatch_event("keydown", {"key": "Enter", "keyCode": 229, "bubbles": True})
    expect(chat.box).to_have_value("cha")
    reply = chat.say("tea", ends="waiting")
    reply.get_by_role("button", name="large").click()
    expect(reply.get_by_role("button", name="Approve")).to_be_visible()
    reply.get_by_role("button", name="Approve").click()
    expect(reply.locator("[data-streaming] strong")).to_have_text("Large tea")
    hold.set()
    expect(reply.locator("[data-value]")).to_have_text("Large tea, coming up.")

    chat.button("Present").click()
    chat.button("Edit the message").click()
    chat.panel.get_by_label("Edited message").fill("茶")
    page.keyboard.press("Enter")
    reply.get_by_role("button", name="small").click()
    reply.get_by_role("button", name="Approve").click()
    expect(reply.locator("[data-value]")).to_have_text("Small 茶, coming up.")
    assert len(model.requests[1].json["messages"]) == 1
    chat.button("Earlier branch").click()
    expect(chat.messages).to_have_text(["tea"])

    chat.button("New conversation").click()
    expect(chat.messages).to_have_count(0)
    reply = chat.say("coffee", ends="waiting")
    chat.button("Stop the reply").click()
    expect(reply).to_contain_text("The reply was stopped.")
    chat.button("Stop presenting").click()
    chat.button("All conversations").click()
    chat.panel.get_by_role("button", name="tea").click()
    expect(chat.messages).to_have_text(["茶"])


def test_a_draft_outlasts_a_reload_and_a_removed_file_is_not_sent_again(page, app, model):
    model.reset()
    model.script("Hello.")
    plan = "inputs: {q: null, files: []}\nform: {files: {type: files}}\nchat: q\n"
    plan += "steps: [{id: a, tool: llm, args: {prompt: '#q #files', history: '#history'}}]"
    chat = Chat(page, app).open("attachments", plan)
    chat.box.fill("Half a thought")
    page.reload()
    expect(chat.box).to_have_value("Half a thought")
    chat.panel.evaluate(DROP, [["cut.pdf", b64encode(sample("en-chromium.pdf")[:999]).decode()]])
    expect(chat.panel.get_by_role("button", name="Remove cut.pdf")).to_be_visible()
    reply = chat.say("Hi", ends="failed")
    chat.panel.get_by_role("button", name="Remove cut.pdf").click()
    chat.button("Ask again").click()
    expect(reply.locator("[data-value]")).to_have_text("Hello.")
