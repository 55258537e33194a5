"""Compare shows the words that changed, however far into a value they stand."""

import random

from planboard.run.host.runner import Runner
from planboard.run.inspect.wording import changed_words, text_of
from tests.servers import OpenAIServer, configure

LONG = "The customer wrote at length about the order. " * 30


def test_diff_shows_changed_words_in_outputs_and_prompts(workspace, cli):
    runner = Runner.of(workspace)
    steps = [{"id": "a", "tool": "text", "args": LONG + "Refund #sum now. " + LONG}]
    plan = {
        "inputs": {"sum": None},
        "steps": [*steps, {"id": "b", "tool": "solve", "args": "Sum up", "depends_on": "a"}],
    }
    with OpenAIServer(lambda request: "Done.") as model:
        configure(workspace.root, model)
        ids = [runner.wait(runner.start(plan, {"sum": each})).id for each in ("250", "25")]
    said = cli("diff", *ids).stdout
    assert "Refund 250 now" in said.splitlines()[0] and "Refund 25 now" in said.splitlines()[0]
    prompt = said.partition("b, prompt:")[2]
    assert "Refund [-250-] now" in prompt and "Refund {+25+} now" in prompt


def test_texts_that_differ_never_read_alike():
    rng = random.Random(1)
    for _ in range(200):
        text = "".join(rng.choices(["x" * 90, "tea", " ", "\n", "茶", "."], k=rng.choice([3, 50, 900])))
        at = rng.randrange(len(text) + 1)
        before, after = map(text_of, changed_words(text, text[:at] + rng.choice("x 茶!") + text[at:], 60))
        assert before != after and max(len(before), len(after)) < 150
