"""The chat panel, through the intentions that the browser sends."""

import threading
import time

import pytest

from planboard import examples
from planboard.plan.errors import InputError
from planboard.studio.exchange import INTENTIONS, PARTS
from planboard.studio.opening import open_address
from planboard.studio.state import Studio
from tests.chat.conftest import ASSISTANT
from tests.servers import Reply


class Tab:
    def __init__(self, workspace, person=None, **address):
        self.studio = Studio(workspace, person)
        open_address(self.studio, {"plan": "echo", **address})

    def do(self, intention, **fields):
        self.chat  # noqa: B018  # the page is drawn before a person can act
        INTENTIONS[intention](self.studio, **fields)
        if self.studio.run:
            self.studio.runner.wait(self.studio.run.id)
            self.studio.follow_run()
        return self.studio.run

    def say(self, question, instead=None, **inputs):
        return self.do("say", inputs={"question": question, **inputs}, pace=0, instead=instead)

    @property
    def chat(self):
        PARTS["chat"].key(self.studio)
        return PARTS["chat"].value(self.studio)

    @property
    def messages(self):
        return [turn["message"] for turn in self.chat["turns"]]


@pytest.fixture
def tab(workspace, saved):
    saved()
    return Tab(workspace)


def test_editing_a_message_branches_and_both_branches_go_on(tab):
    _, old, _ = tab.say("a"), tab.say("b", tone="dry"), tab.say("c", tone="warm")
    new = tab.say("B", instead=old.id)
    assert (new.result, tab.chat["turns"][1]["branches"]) == ("a B (2 dry)", [old.id, new.id])
    tab.do("show_branch", run=old.id)
    assert tab.say("d").result == "a b c d (4 warm)"
    tab.do("show_branch", run=new.id)
    assert tab.say("C").result == "a B C (3 dry)"


def test_showing_an_earlier_reply_or_forking_it_keeps_the_conversations_end(tab):
    first, _ = tab.say("a"), tab.say("b")
    assert tab.do("fork", inputs={"tone": "dry"}, pace=0).result == "a b (2 dry)"
    assert tab.do("show_turn", run=first.id).id == first.id
    tab.do("fork", inputs={"question": "forked"}, pace=0)
    assert (tab.messages, tab.say("c").result) == (["a", "b"], "a b c (3 plain)")


def test_run_asks_the_shown_turn_again(tab):
    tab.say("a")
    second = tab.say("b")
    again = tab.do("run", inputs={"question": "b", "history": "[]", "tone": "dry"}, pace=0)
    assert (again.result, tab.chat["turns"][-1]["branches"]) == ("a b (2 dry)", [second.id, again.id])


def test_an_address_opens_the_conversation_and_takes_up_what_was_said_elsewhere(tab, workspace):
    first = tab.say("a")
    other = Tab(workspace, run=first.id)
    tab.say("b")
    assert other.say("c").result == "a b c (3 plain)"
    tab.do("open_chat")
    assert tab.say("x").result == "x (1 plain)"
    assert [each["title"] for each in tab.chat["listed"]] == ["x", "a"]


def test_a_tab_goes_on_after_its_last_turn_is_deleted(tab):
    tab.say("a")
    last = tab.say("b")
    assert tab.messages == ["a", "b"]
    tab.studio.runner.delete(last.id)
    tab.studio.follow_run()
    assert tab.say("c").result == "a c (2 plain)"
    INTENTIONS["delete_chat"](tab.studio, tab.chat["name"])
    assert (tab.chat["listed"], tab.messages) == ([], [])


def test_a_tab_says_that_its_conversation_was_deleted_elsewhere(tab):
    turn = tab.say("a")
    assert not tab.chat["was_deleted"]
    tab.studio.runner.delete(turn.id)
    tab.studio.follow_run()
    assert (tab.chat["was_deleted"], tab.messages) == (True, [])
    assert tab.say("b").result == "b (1 plain)"
    assert not tab.chat["was_deleted"]


def test_the_sample_sends_its_messages_one_at_a_time(workspace):
    tab = Tab(workspace, plan=examples.install(workspace, "ask-documents"))
    tab.do("run_sample", pace=0)
    assert tab.chat["sample_goes_on"]
    assert len(tab.do("run_sample", pace=0).setup["inputs"]["history"]) == 2
    assert (len(tab.messages), tab.chat["sample_goes_on"]) == (2, False)
    assert tab.chat["turns"][1]["sources"][0]["cited"][0]["address"] == "kettle-warranty.md"


def test_people_who_are_signed_in_have_their_own_conversations(tab, workspace):
    ada = Tab(workspace, "ada@example.com")
    turn = ada.say("secret")
    bo = Tab(workspace, "bo@example.com", run=turn.id)
    assert (bo.chat["listed"], bo.messages, tab.chat["listed"]) == ([], [], [])
    for intention, fields in {"open_chat": {"name": ada.chat["name"]}, "show_branch": {"run": turn.id}}.items():
        with pytest.raises(InputError):
            bo.do(intention, **fields)
    with pytest.raises(InputError, match="of yours"):
        bo.say("x", instead=turn.id)
    bo.do("delete_chat", name=ada.chat["name"])
    assert (bo.say("x").result, ada.say("b").result) == ("x (1 plain)", "secret b (2 plain)")


def test_a_stopped_reply_keeps_its_text_out_of_the_history(workspace, saved, model):
    saved(ASSISTANT)
    tab, hold = Tab(workspace), threading.Event()
    model.script(Reply(["**Two** years. ", "And more."], hold=hold), "Fine.")
    INTENTIONS["say"](tab.studio, inputs={"question": "How long?"}, pace=0)
    run, deadline = tab.studio.run.id, time.monotonic() + 60
    while not tab.studio.runner.streams(run).get("answer", {}).get("text"):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    tab.do("stop_turn", run=run)
    hold.set()
    assert Tab(workspace, run=run).chat["turns"][0]["unfinished"].strip() == "**Two** years."
    assert tab.say("Next").setup["inputs"]["history"] == []
