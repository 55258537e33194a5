"""A conversation as a LangGraph graph, and a turn as a report."""

import asyncio

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from planboard.export.report.document import Report
from planboard.run.host.runner import Runner
from tests.chat.conftest import ECHO
from tests.export.support import assert_clean, exported


def test_an_exports_thread_is_a_conversation_as_the_engines_is(workspace, say):
    folder, module = exported(ECHO, workspace)
    graph = module.builder.compile(checkpointer=InMemorySaver())
    ada, bo = ({"configurable": {"thread_id": name}} for name in ("ada", "bo"))
    assert graph.invoke({"question": "a", "tone": "dry"}, ada)["result"] == say("a", tone="dry").result
    with pytest.raises(Exception, match=say("fail").error):
        graph.invoke({"question": "fail"}, ada)
    graph.invoke({"question": "wait"}, ada)
    assert graph.invoke(Command(resume="yes"), ada)["result"] == say("wait").answer("asked", "yes").result
    assert asyncio.run(graph.ainvoke({"question": "b"}, ada))["result"] == say("b").result == "a wait b (3 dry)"
    assert graph.invoke({"question": "x"}, bo)["result"] == "x (1 plain)"
    assert "thread_id" in (folder / "README.md").read_text()
    assert_clean(folder)


@pytest.mark.parametrize("left_out", ["question", "account", "looked_up", "history"])
def test_a_report_has_the_earlier_turns_unless_they_are_made_of_what_it_leaves_out(saved, workspace, left_out):
    plan = saved("""
inputs: {question: null, account: null}
chat: question
steps:
  - {id: sort, tool: text, args: "#question", route: [{when: {contains: first}, to: looked_up}, {to: other}]}
  - {id: looked_up, tool: text, args: "balance of #account"}
  - {id: reply, tool: python, args: {code: "x.upper()", x: "#looked_up"}}
  - {id: other, tool: python, args: {code: "len(h)", h: "#history"}}
""")
    plan.run({"question": "My first words", "account": "kestrel"}, chat="private name")
    run = plan.run({"question": "And the next?", "account": "osprey"}, chat="private name")
    whole, less = (Report(Runner.of(workspace), run.id, omit).html() for omit in ([], [left_out]))
    assert "Earlier: My first words</h2><pre>BALANCE OF KESTREL" in whole
    assert ("private name" in whole, "My first words" in less, "KESTREL" in less) == (False, False, False)
