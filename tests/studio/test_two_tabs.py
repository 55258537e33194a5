"""An action applies to the plan that its tab showed, and nobody's text is lost to another's."""

import pytest

from planboard.studio.exchange import Mailbox
from planboard.studio.state import Studio

PLAN = """\
steps:
  - {id: greet, tool: text, args: Hello}
  - {id: shout, tool: text, args: "#greet!", retrys: 2}
"""
SOUND = PLAN.replace("retrys", "retries")
BROKEN = SOUND + "  - {id: half"
RUN = {"inputs": {}, "pace": 0}
KEY = "crm-9f8e7d6c5b4a39281706"


class Tab:
    """The browser's part: it knows only what the last update told it."""

    def __init__(self, workspace, person=None):
        self.studio = Studio(workspace, person)
        self.studio.open_plan("p")
        self.mailbox, self.seq = Mailbox(self.studio), 0
        self.parts = self.mailbox.answer(None)["parts"]

    def send(self, *intentions, seen=None):
        """In one mail, as when they are made faster than the server answers."""
        seen = seen or self.parts["file"]["epoch"]
        numbered = [
            {"seq": seq, "do": name, "with": fields, "seen": seen}
            for seq, (name, fields) in enumerate(intentions, self.seq + 1)
        ]
        self.seq += len(numbered)
        fixed = {"client": "tab", "tick": 1, "selected": [], "is_poll": False, "have": {}, "run": None}
        update = self.mailbox.answer({"studio": self.studio.token, "intentions": numbered, **fixed})
        self.parts = update["parts"]
        return [reply.get("error") for reply in update["replies"]]

    def do(self, name, /, **fields):
        return self.send((name, fields))[0]

    def result(self):
        return self.studio.runner.wait(self.studio.run.id).result

    def versions(self):
        return [each.text for each in self.studio.store.versions("p")]


@pytest.fixture
def file(workspace):
    file = workspace.plans / "p.yaml"
    file.write_text(SOUND)
    return file


def setting(step, key, value):
    return "edit", {"edit": {"op": "set_step", "step": step, "key": key, "value": value}}


def with_a_step_on_top(text):
    return text.replace("steps:\n", "steps:\n  - {id: first, tool: text, args: Untouched}\n")


@pytest.mark.parametrize("name", ["fix", "edit"])
def test_an_edit_by_place_never_reaches_the_step_that_took_that_place(workspace, file, name):
    file.write_text(PLAN)
    tab = Tab(workspace)
    [problem] = tab.parts["problems"]
    file.write_text(theirs := with_a_step_on_top(PLAN))
    error = tab.do(name, edit=problem["fix"]["edit"], **({"step": "shout"} if name == "fix" else {}))
    assert file.read_text() == theirs
    if name == "edit":
        assert (tab.parts["file"]["status"], tab.parts["text"]["text"]) == ("conflict", SOUND)
    else:
        assert "changed elsewhere" in error
        assert tab.do("fix", step="shout", edit=tab.parts["problems"][0]["fix"]["edit"]) is None
        assert file.read_text() == with_a_step_on_top(SOUND)


def test_a_fix_that_the_persons_own_edit_overtook_is_not_made(workspace, file):
    file.write_text(PLAN)
    tab = Tab(workspace)
    fix = {"step": "shout", "edit": tab.parts["problems"][0]["fix"]["edit"]}
    _, error = tab.send(("set_text", {"text": with_a_step_on_top(PLAN)}), ("fix", fix))
    assert "since that fix was offered" in error and file.read_text() == with_a_step_on_top(PLAN)


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("run", RUN),
        ("debug", RUN),
        ("fork", RUN),
        ("try_step", {"step": "shout", "lap": None}),
        ("undo", {}),
        ("redo", {}),
        ("restore", {"number": 1}),
        ("discard_draft", {}),
        ("delete_plan", {}),
    ],
)
def test_nothing_acts_on_a_plan_that_the_canvas_has_not_shown(workspace, file, name, fields):
    tab = Tab(workspace)
    tab.do("run", **RUN)
    assert tab.result() == "Hello!"
    file.write_text(theirs := SOUND.replace("Hello", "Unseen"))
    assert "changed elsewhere" in tab.do(name, **fields)
    assert (len(tab.studio.runner.runs()), tab.studio.trial, file.read_text()) == (1, None, theirs)
    assert tab.do("run", **RUN) is None and tab.result() == "Unseen!"


@pytest.mark.parametrize("seen", [None, SOUND], ids=["one server", "a restart"])
def test_quick_edits_and_a_run_need_no_wait(workspace, file, seen):
    tab = Tab(workspace)
    errors = tab.send(setting("greet", "args", "H"), setting("greet", "args", "Hi"), ("run", RUN), seen=seen)
    assert (errors, tab.parts["file"]["status"], tab.result()) == ([None] * 3, "saved", "Hi!")


def test_text_typed_before_the_persons_own_edit_was_shown_does_not_erase_it(workspace, file):
    tab = Tab(workspace)
    tab.send(setting("greet", "args", "Hi"), ("set_text", {"text": SOUND + "# typed\n", "over": SOUND}))
    assert tab.parts["file"]["status"] == "conflict" and "args: Hi" in file.read_text()


def test_an_edit_whose_reply_died_with_the_server_is_not_made_twice(workspace, file):
    duplicate = "edit", {"edit": {"op": "duplicate", "ids": ["shout"]}}
    Tab(workspace).send(duplicate)
    once = file.read_text()
    assert Tab(workspace).send(duplicate, seen=SOUND) == [None] and file.read_text() == once != SOUND


@pytest.mark.parametrize("people", [(None, None), ("Ana", "Bo")])
def test_text_in_a_step_that_another_tab_deletes_stays_in_a_version_and_its_writer_is_told(workspace, file, people):
    file.write_text("# A long note, so that one step is a small part of the plan.\n" * 9 + SOUND)
    a, b = (Tab(workspace, person) for person in people)
    b.send(setting("shout", "args", "Worth keeping"))
    a.do("look")
    assert "Changed: #shout." in a.parts["file"]["news"]
    a.do("edit", edit={"op": "delete_steps", "ids": ["shout"]})
    b.do("look")
    assert (
        b.parts["file"]["news"].startswith(people[0] or "This plan") and "Deleted: #shout." in b.parts["file"]["news"]
    )
    assert "Worth keeping" not in file.read_text() and any("Worth keeping" in text for text in b.versions())


@pytest.mark.parametrize("key", ["args", "description"])
@pytest.mark.parametrize("is_deleted_first", [True, False])
def test_a_deletion_and_an_edit_that_cross_are_a_conflict(workspace, file, key, is_deleted_first):
    moves = [setting("shout", key, "Worth keeping"), ("edit", {"edit": {"op": "delete_steps", "ids": ["shout"]}})]
    first, second = Tab(workspace), Tab(workspace)
    first.send(moves.pop(is_deleted_first))
    saved = file.read_text()
    assert second.send(*moves) == [None]
    assert (second.parts["file"]["status"], file.read_text()) == ("conflict", saved)
    assert "Worth keeping" in saved + second.parts["text"]["text"]


def test_a_tab_goes_on_saving_a_plan_that_another_has_renamed(workspace, file):
    a, b = Tab(workspace), Tab(workspace)
    a.do("rename_plan", title="", name="other")
    assert b.send(setting("greet", "args", "Hi")) == [None]
    assert (b.parts["file"]["name"], b.studio.store.names()) == ("other", ["other"])
    assert "args: Hi" in b.studio.store.read("other").text


def test_a_persons_draft_is_shown_to_nobody_else(workspace, file):
    Tab(workspace, "Ana").do("set_text", text=BROKEN)
    bo = Tab(workspace, "Bo")
    bo.do("discard_draft")
    bo.send(setting("greet", "args", "Hi"))
    assert bo.parts["file"]["status"] == "saved"
    ana = Tab(workspace, "Ana")
    assert (ana.parts["text"]["text"], ana.parts["file"]["status"]) == (BROKEN, "conflict")


def test_a_draft_that_another_tab_discards_stays_in_a_version_and_its_tab_is_told(workspace, file):
    a, bystander = Tab(workspace), Tab(workspace)
    a.do("set_text", text=BROKEN)
    b = Tab(workspace)
    assert (a.parts["file"]["has_found_draft"], b.parts["file"]["has_found_draft"]) == (False, True)
    file.write_text(theirs := SOUND.replace("Hello", "Hi"))
    bystander.do("look")
    assert (bystander.parts["text"]["text"], bystander.parts["conflict"]) == (theirs, None)
    file.write_text(SOUND)
    b.do("discard_draft")
    a.do("look")
    assert a.parts["text"]["text"] == SOUND and "another tab" in a.parts["file"]["news"] and BROKEN in a.versions()


def test_a_choice_holds_only_for_the_two_texts_that_were_compared(workspace, file):
    tab = Tab(workspace)
    file.write_text("name: Second\n")
    tab.do("set_text", text="name: Mine\n")
    compared = tab.parts["conflict"]["theirs"]
    file.write_text("name: Third\n")
    assert "once more" in tab.do("resolve", choice="mine", theirs=compared) and "Third" in file.read_text()
    tab.do("resolve", choice="mine", theirs=tab.parts["conflict"]["theirs"])
    assert "Mine" in file.read_text()


@pytest.mark.parametrize(
    "intention",
    [
        setting("greet", "args", f"Bearer {KEY}"),
        ("set_text", {"text": SOUND.replace("Hello", KEY)}),
        ("set_text", {"text": f"{SOUND}# {KEY}\n"}),
        ("set_text", {"text": f"{BROKEN} {KEY}"}),
        ("set_rewoo", {"text": f"#E1 = text[{KEY}"}),
        ("paste", {"text": f"steps: [{{id: call, tool: text, args: {KEY}}}]"}),
        ("add_input", {"text": f"token = {KEY}"}),
    ],
)
def test_a_secret_is_refused_before_it_reaches_the_disk(workspace, file, intention):
    tab = Tab(workspace)
    workspace.env_file.write_text(f"CRM_TOKEN={KEY}\n")
    [error] = tab.send(intention)
    assert "holds the secret of CRM_TOKEN" in error and KEY not in error
    files = [each for each in workspace.root.rglob("*") if each.is_file() and KEY.encode() in each.read_bytes()]
    assert files == [workspace.env_file]


def test_a_plan_that_came_with_a_secret_can_be_edited_and_mended(workspace, file):
    workspace.env_file.write_text(f"CRM_TOKEN={KEY}\n")
    file.write_text(SOUND.replace("Hello", KEY))
    assert Tab(workspace).send(setting("shout", "name", "Shout"), setting("greet", "args", "Hi")) == [None, None]
    assert KEY not in file.read_text()


def test_a_stored_run_that_is_open_alone_is_never_out_of_date(workspace, file):
    inner = workspace.plans / "inner.yaml"
    inner.write_text(SOUND)
    file.write_text("steps: [{id: call, tool: plan, args: inner}]\n")
    tab = Tab(workspace)
    tab.do("run", **RUN)
    assert tab.result() == "Hello!"
    inner.write_text(SOUND.replace("Hello", "Changed"))
    tab.do("look")
    assert tab.parts["changes"]["steps"] == ["call"]
    alone = Studio(workspace)
    alone.show_run(tab.studio.run.id)
    assert Mailbox(alone).answer(None)["parts"]["changes"] == {"any": False, "steps": [], "by_input": {}}
