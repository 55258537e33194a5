"""A large value reaches the browser as a preview, and whatever is done with it is done with the whole."""

import json
import random
import re

import pytest

from planboard.cases.capture import save_run_as_case
from planboard.plan.errors import InputError
from planboard.run.inspect.previews import Previews, preview_inputs, restored, whole_at
from planboard.studio.exchange import Mailbox
from planboard.studio.state import Studio
from tests.servers import OpenAIServer, configure

EVERY_PLACE = """
inputs: {given: ""}
steps:
  - {id: same, tool: python, args: {code: "x", x: "#given"}}
  - {id: asks, tool: llm, args: "Sum up: #same"}
  - id: tests
    tool: text
    args: "#same"
    route: [{when: {equals: "#given!"}, to: END}, {to: each}]
  - {id: each, tool: python, for_each: "#pair", args: {code: "x", x: "#same"}}
  - {id: pair, tool: python, args: "[1, 2]"}
  - {id: group, steps: [{id: inner, tool: text, args: "#same"}]}
  - {id: fails, tool: raises, args: "#same", retries: 1, on_error: held}
  - {id: held, tool: python, args: {code: "x", x: "#same"}, approve: true}
  - {id: question, tool: ask, args: "Is this right? #same"}
result: "#held"
"""
ECHO = 'inputs: {given: ""}\nsteps: [{id: echo, tool: python, args: {code: "x", x: "#given"}}]\n'
KINDS = {
    "text": lambda size: "".join(f"第 {number} 行 😀\n" for number in range(size // 12)),
    "small items": lambda size: list(range(size // 7)),
    "records": lambda size: {"rows": [{"id": 10**17 + number, "name": "é"} for number in range(size // 40)]},
    "many keys": lambda size: {str(size - number): number for number in range(size // 16)},
}


class Tab:
    """The browser's end of the line. It counts what it is sent."""

    def __init__(self, workspace, plan, given):
        (workspace.plans / "large.yaml").write_text(plan)
        self.studio = Studio(workspace)
        self.studio.open_plan("large")
        self.runner, self.mailbox = self.studio.runner, Mailbox(self.studio)
        self.seq, self.size, self.parts = 0, 0, {}
        self.studio.show_run(self.runner.start(self.studio.document, {"given": given}, name="large"))
        self.look()

    def look(self, *intentions):
        self.runner.wait(self.studio.run.id)
        mail = {"studio": self.studio.token, "client": "tab", "tick": 1, "selected": [], "is_poll": False}
        sent = json.dumps(self.mailbox.answer(mail | {"have": {}, "intentions": list(intentions), "run": None}))
        update, self.size = json.loads(sent), len(sent)
        self.parts, self.feed = update["parts"], update["run"]
        return update["replies"]

    def ask(self, name, **fields):
        self.seq += 1
        [reply] = self.look({"seq": self.seq, "do": name, "with": fields})
        self.look()
        return reply

    def output(self, step):
        return next(each["output"] for each in self.feed["events"] if each.get("id") == step and each.get("produced"))


def typed(value):
    return {
        "text": value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=2),
        "is_json": not isinstance(value, str),
    }


def addresses(sent):
    return set(re.findall(r"\ufdd0\d+:\d*:([\w.-]+)", json.dumps(sent, ensure_ascii=False)))


@pytest.mark.parametrize("kind", ["text", pytest.param("small items", marks=pytest.mark.long)])
def test_ten_times_the_value_sends_no_more_wherever_it_stands(workspace, kind):
    (workspace.tools / "raises.py").write_text("def raises(value):\n    raise ValueError(value)\n")
    sizes = []
    with OpenAIServer() as model:
        configure(workspace.root, model)
        for size in (30_000, 300_000):
            tab = Tab(workspace, EVERY_PLACE, KINDS[kind](size))
            tab.ask("pin", step="same", lap=None, value=typed(tab.output("same")))
            tab.ask("try_step", step="tests", lap=None)
            tab.studio.trial.outcome.result()
            tab.look()
            assert tab.parts["waits"]["count"] == 2 and tab.parts["trial"]["record"]["produced"]
            sizes.append(tab.size)
    assert sizes[1] < 1.05 * sizes[0]
    for address in addresses([tab.parts, tab.feed]):
        assert len(json.dumps(whole_at(tab.runner, address))) > 100_000


@pytest.mark.parametrize("kind", KINDS)
def test_a_preview_that_is_sent_back_stands_for_the_whole(workspace, kind):
    whole = KINDS[kind](30_000)
    tab = Tab(workspace, ECHO, whole)
    preview, inputs = tab.output("echo"), tab.feed["setup"]["inputs"]
    assert len(json.dumps(preview, ensure_ascii=False)) < 3_000 and len(inputs["given"]) < 3_000

    tab.ask("fork", inputs=inputs, pace=0, step="echo", output=typed(preview))
    assert (tab.studio.run.setup["inputs"], tab.studio.run.result) == ({"given": whole}, whole)
    tab.ask("pin", step="echo", lap=None, value=typed(preview))
    [pin] = tab.parts["debug"]["pins"]
    tab.ask("pin", step="echo", lap=None, value=typed(pin["value"]), replaces=pin["key"])
    tab.ask("run", inputs={"given": "other"}, pace=0)
    assert tab.studio.run.result == whole


def test_an_approval_and_a_new_run_take_the_whole(workspace):
    whole = KINDS["text"](30_000)
    tab = Tab(workspace, ECHO.replace("}}]", "}, approve: true}]"), whole)
    tab.ask("run", inputs=tab.feed["setup"]["inputs"], pace=0)
    [wait] = tab.parts["waits"]["listed"]
    assert addresses(wait["args"]["x"])
    tab.ask("approve", run=wait["run"], wait=wait["id"], approve=True, changes={"code": typed("x + '!'")})
    assert tab.studio.run.result == f"{whole}!"


@pytest.mark.parametrize(
    ("kind", "old", "new"), [("text", "第 1 行", ""), ("text", "", "a"), ("small items", "10", "9")]
)
def test_a_preview_that_was_typed_over_is_refused(workspace, kind, old, new):
    tab = Tab(workspace, ECHO, KINDS[kind](30_000))
    value = typed(tab.output("echo"))
    value["text"] = value["text"].replace(old, new, 1) if old else f"{value['text']} {new}"
    assert "only a part" in tab.ask("pin", step="echo", lap=None, value=value)["error"]
    assert tab.parts["debug"]["pins"] == []


def test_a_text_cannot_pass_for_the_preview_of_another(workspace):
    forged = Tab(workspace, ECHO, "real " * 2_000).output("echo")[-100:]
    tab = Tab(workspace, ECHO, forged)
    [address] = addresses(tab.output("echo"))
    assert whole_at(tab.runner, address) == forged


def test_the_preview_of_a_deleted_run_says_so(workspace):
    tab = Tab(workspace, ECHO, "long " * 2_000)
    [address] = addresses(tab.output("echo"))
    with pytest.raises(InputError, match="no longer there"):
        whole_at(tab.runner, address.rpartition(".")[0] + ".999")
    tab.runner.delete(tab.studio.run.id)
    with pytest.raises(InputError, match=tab.studio.run.id):
        whole_at(tab.runner, address)


def test_ten_times_the_laps_of_a_growing_text_send_about_ten_times_as_much(workspace):
    loop = (
        'inputs: {given: ""}\nsteps: [{id: a, tool: text, args: "#{a}#given", route: [{to: a, repeat: N}, {to: END}]}]'
    )
    few, many = (Tab(workspace, loop.replace("N}", f"{laps}}}"), "x" * 1_000) for laps in (19, 199))
    assert many.size < 12 * few.size
    outputs = [event["output"] for event in many.feed["events"] if event.get("produced")]
    for lap in (5, 77, 200):
        assert restored(many.runner, outputs[lap - 1]) == "x" * 1_000 * lap


def test_any_value_has_a_small_preview_from_which_it_is_restored(workspace):
    chance, runner = random.Random(1), Studio(workspace).runner

    def made(depth):
        size = chance.choice([1, 2, 3, 40] if depth < 2 else [1, 2])
        if depth == 4 or chance.random() < 0.2:
            return chance.choice([None, 1.5, "", "\ufdd0", "a" * 300, "b" * 5_000])
        if chance.random() < 0.5:
            return [made(depth + 1) for _ in range(size)]
        return {chance.choice(["role", "\ufdd0", "k" * 5_000, *[str(at)] * 9]): made(depth + 1) for at in range(size)}

    for value in (made(0) for _ in range(200)):
        previews = Previews()
        sent = json.dumps(previews.of(value), ensure_ascii=False)
        assert len(sent) < 6_000
        assert restored(runner, json.loads(sent)) == value


def test_a_run_that_is_too_large_for_a_case_names_its_largest_value(workspace):
    tab = Tab(workspace, 'inputs: {given: ""}\nsteps: [{id: one, tool: text, args: hi}]', "x" * 2_100_000)
    with pytest.raises(InputError, match=r'the input "given" alone takes 2,100,002\. Give that input as a file'):
        save_run_as_case(tab.runner, tab.studio.run.id, "large")


def test_a_large_input_whose_run_has_gone_is_asked_for_again(workspace):
    tab = Tab(workspace, ECHO, "x" * 200_000)
    shown = preview_inputs(tab.studio.run)
    tab.runner.delete(tab.studio.run.id)
    with pytest.raises(InputError, match=r"deleted or pruned\. Clear the input"):
        restored(tab.runner, shown)
