import pytest

import planboard
from tests.servers import OpenAIServer, configure

# Its reply lists all that it was told, so a test reads what a turn knew from its result.
ECHO = """\
inputs: {question: null, tone: plain}
chat: {input: question, keep: [count]}
steps:
  - id: counted
    tool: python
    args: {code: "(count or 0) + 1", count: "#count"}
    save_as: count
  - {id: gate, tool: text, args: "#question", depends_on: counted, route: {fail: broken, wait: asked, "*": reply}}
  - {id: broken, tool: calculator, args: 1 / 0}
  - {id: asked, tool: ask, args: "Sure?"}
  - id: reply
    tool: python
    args:
      code: "' '.join([*(m['content'] for m in history if m['role'] == 'user'), question]) + f' ({count} {tone})'"
      history: "#history"
      question: "#question"
      count: "#count"
      tone: "#tone"
"""
ASSISTANT = """\
inputs: {question: null}
chat: question
steps:
  - {id: answer, tool: llm, args: {prompt: "#question", history: "#history"}}
"""


@pytest.fixture
def saved(workspace):
    """Saves a plan in the workspace, and loads it."""

    def save(text=ECHO, name="echo"):
        (file := workspace.plans / f"{name}.yaml").write_text(text, encoding="utf-8")
        return planboard.load(file, workspace=workspace.root)

    return save


@pytest.fixture
def say(saved):
    plan = saved()
    return lambda question, chat="ada", **more: plan.run({"question": question, **more}, chat=chat)


@pytest.fixture
def model(workspace):
    with OpenAIServer() as server:
        configure(workspace.root, server)
        yield server
