"""What each turn of a conversation knows, and what it never does."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import planboard
from planboard.plan.errors import InputError
from planboard.run.host.conversations import Conversations
from planboard.run.host.runner import Runner
from planboard.store.plans import PlanStore
from planboard.studio.plan_files import bring_back_plan, delete_plan, rename_plan
from tests.chat.conftest import ASSISTANT, ECHO
from tests.support.command import planboard_json, planboard_process
from tests.support.postgres import use_database


@pytest.fixture(params=["sqlite", "postgres"])
def either_database(request, workspace):
    if request.param == "postgres":
        use_database(workspace, request.getfixturevalue("postgres").new_database(workspace.root.parent.name))


def test_the_model_gets_the_earlier_turns_with_each_result_as_the_reply(saved, model):
    plan = saved(ASSISTANT + 'result: "**#answer**"\n')
    model.script("Hello, Ada.", "Ada.")
    plan.run({"question": "I am Ada. #answer"}, chat="one")
    assert plan.run({"question": "Who am I?"}, chat="one").result == "**Ada.**"
    assert model.requests[1].json["messages"] == [
        {"role": "user", "content": "I am Ada. #answer"},
        {"role": "assistant", "content": "**Hello, Ada.**"},
        {"role": "user", "content": "Who am I?"},
    ]


def test_inputs_and_kept_values_carry_over_and_a_message_does_not(say, saved):
    assert say("a", tone="formal").result == "a (1 formal)"
    assert say("b").result == "a b (2 formal)"
    assert say("c", tone="plain", count=10).result == "a b c (11 plain)"
    assert saved(ECHO.replace("tone: plain", "tone: warm")).run({"question": "d"}, chat="ada").result.endswith("warm)")
    for inputs in ({}, {"question": " "}):
        with pytest.raises(InputError, match="The message is empty"):
            saved().run(inputs, chat="ada")


def test_a_kept_name_has_null_parts_until_a_turn_saves_it(saved):
    plan = saved("""
inputs: {question: null}
chat: {input: question, keep: profile}
steps:
  - {id: greet, tool: text, args: "Hello #profile.name!"}
  - {id: note, tool: text, args: {value: {name: "#question"}}, depends_on: greet, save_as: profile}
result: "#greet"
""")
    assert [plan.run({"question": each}, chat="a").result for each in ("Ada", "Bo")] == ["Hello !", "Hello Ada!"]


def test_an_attached_file_stays_though_its_first_turn_is_deleted(saved, workspace, tmp_path):
    plan = saved("""
inputs: {question: null, report: null}
form: {report: {type: file}}
chat: question
steps: [{id: same, tool: text, args: "#report"}]
""")
    (tmp_path / "notes.txt").write_text("tea")
    first = plan.run({"question": "a", "report": tmp_path / "notes.txt"}, chat="a")
    plan.run({"question": "b"}, chat="a")
    (runner := Runner.of(workspace)).delete(first.id)
    file = plan.run({"question": "c"}, chat="a").result
    assert runner.files.read(file) == b"tea"
    Conversations(runner, "echo").delete("a")
    assert (runner.runs(), runner.files.content(file["$file"])) == ([], None)


def test_names_plans_and_unnamed_runs_share_nothing(say, saved, workspace, tmp_path):
    say("secret", tone="formal")
    (elsewhere := tmp_path / "echo.yaml").write_text(ECHO)
    others = [saved(name="other"), planboard.load(elsewhere, workspace=workspace.root)]
    others += [planboard.parse(text, workspace=workspace.root) for text in (ECHO, f"name: Second\n{ECHO}")]
    results = [plan.run({"question": "x"}, chat="ada").result for plan in others]
    assert {*results, say("x", chat="Ada").result, say("x", chat=None).result} == {"x (1 plain)"}
    assert say("b").result == "secret b (2 formal)"


def test_a_failed_or_stopped_turn_and_a_fork_leave_no_trace(say):
    first = say("a")
    assert say("fail").status == "failed"
    assert say("wait").stop().status == "cancelled"
    assert first.fork({"counted": 50}).result == "a (50 plain)"
    second = say("b")
    assert second.result == "a b (2 plain)"
    assert second.fork(inputs={"question": "other"}).result == "a other (2 plain)"
    assert say("c").result == "a b c (3 plain)"


def test_a_waiting_turn_holds_the_next_message_back(say):
    waiting = say("wait")
    with pytest.raises(InputError, match=f"in run {waiting.id}, waits for a person"):
        say("b")
    waiting.answer("asked", "yes")
    assert say("b").setup["inputs"]["history"][1] == {"role": "assistant", "content": "yes"}


def test_of_messages_at_once_each_is_refused_or_sees_all_before_it(either_database, say, workspace):
    def attempt(number):
        try:
            return say(f"m{number}").setup["inputs"]
        except InputError as error:
            assert "reply" in str(error)

    with ThreadPoolExecutor(6) as pool:
        taken = list(filter(None, pool.map(attempt, range(18))))
    assert sorted(len(each["history"]) for each in taken) == list(range(0, 2 * len(taken), 2))
    assert len(Runner.of(workspace).runs()) == len(taken) > 0


def test_a_deleted_run_leaves_the_history_and_the_rest_goes_on(either_database, say, workspace):
    runs, runner = [say(each) for each in "abc"], Runner.of(workspace)
    runner.delete(runs[0].id)
    runner.delete(runs[2].id)
    assert say("d").result == "b d (3 plain)"
    assert [each["title"] for each in Conversations(runner, "echo").listed(9)] == ["b"]


def test_conversations_follow_their_plan_and_not_its_name(say, saved, workspace):
    runner, store = Runner.of(workspace), PlanStore(workspace)
    say("a")
    rename_plan(runner, store, "echo", "moved")
    assert saved().run({"question": "x"}, chat="ada").result == "x (1 plain)"
    deleted = delete_plan(runner, store, "moved")
    assert saved(name="moved").run({"question": "y"}, chat="ada").result == "y (1 plain)"
    back = planboard.load(store.path(bring_back_plan(runner, store, deleted.id)), workspace=workspace.root)
    assert back.run({"question": "b"}, chat="ada").result == "a b (2 plain)"


def test_history_is_cut_by_whole_turns_and_a_turn_stays_the_same_size(saved, workspace):
    plan = saved(
        'inputs: {q: null}\nchat: {input: q, turns: 3, characters: 99}\nsteps: [{id: a, tool: text, args: "#q"}]'
    )

    def remembered(message):
        return [each["content"] for each in plan.run({"q": message}, chat="a").setup["inputs"]["history"]][::2]

    for number in range(10, 50):
        assert remembered(f"m{number}") == [f"m{each}" for each in range(10, number)][-3:]
    remembered(long := "x" * 200)
    assert (remembered("after"), remembered("again")) == ([long], ["after"])


def test_the_command_goes_on_in_a_new_process_and_tells_of_a_cut(saved, workspace):
    saved(ECHO.replace("keep: [count]", "keep: [count], turns: 1")).run({"question": "a", "tone": "dry"}, chat="ada")
    line = ("run", workspace.plans / "echo.yaml", "--chat", "ada", "-i")
    assert planboard_json(workspace, *line, "question=b")[1]["result"] == "a b (2 dry)"
    with planboard_process(workspace, *line, "question=c") as process:
        printed, said = process.communicate()
    assert printed == "b c (3 dry)\n"
    assert "#history holds only the last 1 of the conversation's turns" in said


@pytest.mark.parametrize(
    ("inputs", "chat", "said"),
    [({"history": []}, "a", "has its own history"), ({}, "", "cannot name"), ({}, "a\0", "cannot name")],
)
def test_what_cannot_be_a_turn_is_refused(say, inputs, chat, said):
    with pytest.raises(InputError, match=said):
        say("a", chat=chat, **inputs)


def test_a_plan_that_is_no_conversation_takes_no_name(saved):
    with pytest.raises(InputError, match="no conversation"):
        saved("steps: [{id: a, tool: text, args: x}]").run(chat="a")


def test_a_caller_may_keep_the_history_itself(say):
    assert say("b", chat=None, history=[{"role": "user", "content": "a"}]).result == "a b (1 plain)"


def test_a_conversation_runs_as_another_plans_step(saved):
    saved()
    assert saved("steps: [{id: a, tool: plan, args: {file: echo, question: x}}]", "outer").run().result == "x (1 plain)"
