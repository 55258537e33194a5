from threading import Event

from tests.servers import OpenAIServer, Reply, configure
from tests.support.serving import Served


def test_reasoning_is_streamed_apart_from_the_text(workspace):
    with OpenAIServer() as model:
        configure(workspace.root, model)
        model.script(Reply([{"reasoning_content": "Let me see. "}, "Paris"], hold=(gate := Event())))
        with Served(workspace) as served:
            served.write("capital", "steps: [{id: a, tool: llm, args: The capital of France?}]")
            with served.events(served.post("capital", wait=0).json()["run"]) as events:
                first = next(each.json() for each in events if each.event in ("text", "thinking"))
                gate.set()
                assert first["thinking"] == {"a": "Let me see. "}
                assert [each.json() for each in events][-1]["result"] == "Paris"
