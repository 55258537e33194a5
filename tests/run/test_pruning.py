"""Showing what takes the space, and pruning it."""

import json
import random
import shutil
import time
from pathlib import Path

import pytest

from planboard.cases.batches import Batches
from planboard.cases.model import read_cases
from planboard.run.host.conversations import Conversations
from planboard.space import pruning
from planboard.space.entries import KINDS, USUAL_KINDS, PruneRule
from planboard.space.pruning import preview_prune, prune
from planboard.space.tables import measure_space
from planboard.store.debug_setup import Pin, changing_setup
from planboard.store.plans import PlanStore
from planboard.store.removal import ALL_TABLES
from planboard.store.tool_files import ToolStore
from planboard.store.workspace import Workspace
from planboard.studio.plan_files import delete_plan
from tests.run.support import Bench, document
from tests.support.command import in_process, in_process_json

ECHO = "{inputs: {text: hi}, steps: [{id: a, tool: text, args: '#text'}]}"
ASKS = "steps: [{id: a, tool: text, args: one}, {id: b, tool: text, args: '#a', approve: true}]"
CHAT = "{inputs: {say: null}, chat: say, steps: [{id: a, tool: text, args: '#say'}]}"
TAKES_FILE = "{inputs: {doc: null}, form: {doc: {type: file}}, steps: [{id: a, tool: text, args: done}]}"
FAILS = "steps: [{id: a, tool: text, args: one}, {id: b, tool: wait, args: '#a'}]"
DAY = 24 * 3600


def look(bench, age=None, keep=None, kinds=USUAL_KINDS, plan=None):
    return preview_prune(bench.runner, PruneRule.typed(kinds, age, keep, plan))


def clear(bench, **rule):
    return prune(bench.runner, look(bench, **{"keep": "0"} | rule))


def left(bench):
    return {each.run for each in bench.runner.runs(limit=10_000)}


def why(preview):
    return {reason: count for (_, reason), count in preview.staying.items()}


def rows(bench):
    return sum(len(bench.runner.journal.database.query(f"SELECT 1 FROM {each}")) for each in ALL_TABLES)


def aged(bench, run, *, began, ended):
    summary = json.loads(bench.runner.journal.row(run.id)["summary"]) | {"ended": time.time() - ended * DAY}
    with bench.runner.journal.database.transaction() as execute:
        values = [time.time() - began * DAY, json.dumps(summary), run.id]
        execute("UPDATE runs SET created = ?, summary = ? WHERE id = ?", values)
    return run.id


def say(bench, name, message, plan="talk"):
    return bench.runner.wait(
        Conversations(bench.runner, plan).say(name, document(CHAT), {"say": message}, {"name": plan})
    )


def batch_of(bench, name):
    cases = read_cases(
        [{"name": "one"}, {"name": "two", "inputs": {"text": "x"}}], document(ECHO), bench.runner.toolbox.catalog()
    )
    batch = Batches(bench.runner, name).start(document(ECHO), cases)
    assert batch.settles(60)
    return batch


def test_an_age_counts_from_the_end_a_count_is_for_each_plan_and_both_must_allow(bench):
    old, older = (aged(bench, bench.run(ECHO, name="a"), began=days, ended=days) for days in (40, 50))
    lately_ended = aged(bench, bench.run(ECHO, name="a"), began=90, ended=1)
    other = aged(bench, bench.run(ECHO, name="b"), began=70, ended=70)

    def going(**rule):
        return [each.id for each in look(bench, **rule).going]

    assert going(age="30d") == going(age="1 Month") == [old, older, other]
    assert going(keep="1") == [old, older]
    assert going(age="30 days", keep="2") == [older]
    assert going(age="4w", plan="b") == [other]
    assert len(left(bench)) == 4
    clear(bench, age="30d")
    assert left(bench) == {lately_ended}


def test_no_run_goes_that_waits_is_paused_or_is_under_way(bench):
    waiting, paused = bench.run(ASKS), bench.run(ECHO, pausing=True)
    running = bench.start("steps: [{id: a, tool: wait, args: 600}]")
    bench.run(ECHO), bench.run(FAILS)
    assert why(look(bench, keep="0")) == {"waiting for a person": 1, "paused": 1, "under way": 1}
    clear(bench)
    assert left(bench) == {waiting.id, paused.id, running}
    assert bench.answer(waiting, "b", approve=True).result == "one"
    bench.runner.send(running, {"do": "stop"})
    bench.runner.wait(running)


@pytest.mark.parametrize("moment", ["after the preview", "after the last look"])
def test_what_changes_after_the_preview_stays_and_nothing_else_is_added(bench, monkeypatch, moment):
    stopped, forked, plain = bench.send(bench.run(ASKS), "stop"), bench.run(ECHO), bench.run(ECHO)
    turn, preview, new = say(bench, "one", "hello"), look(bench, keep="0"), set()

    def change():
        assert bench.send(stopped, "resume").status == "waiting"
        new.update([bench.fork(forked, pausing=True, rerun=["a"]).id, say(bench, "one", "more").id, bench.run(ECHO).id])

    if moment == "after the preview":
        change()
    else:
        remove = pruning._remove_runs
        monkeypatch.setattr(pruning, "_remove_runs", lambda *args: change() or remove(*args))
    pruned = prune(bench.runner, preview)
    assert [each.id for each in pruned.going] == [plain.id] and len(pruned.spared) == 3
    assert left(bench) == {stopped.id, forked.id, turn.id, *new}


def test_an_original_stays_while_a_fork_that_is_not_done_does(bench, monkeypatch):
    monkeypatch.setattr(pruning, "_RUNS_AT_ONCE", 1)
    failed, done = bench.run(FAILS, name="a"), bench.run(ECHO, name="b")
    failed_fork, done_fork = bench.fork(failed), bench.fork(done)
    assert why(look(bench, keep="1")) == {"needed by a fork that is not done": 1}
    clear(bench, keep="1")
    assert left(bench) == {failed.id, failed_fork.id, done_fork.id}
    assert bench.runner.load(done_fork.id).result == "hi"
    aged(bench, failed_fork, began=0, ended=1)  # so its original comes first
    clear(bench)
    assert rows(bench) == 0


def test_a_conversation_goes_whole_or_not_at_all(bench):
    first = say(bench, "old", "one")
    aged(bench, first, began=50, ended=50), aged(bench, say(bench, "old", "two"), began=40, ended=40)
    kept = {aged(bench, say(bench, "live", "one"), began=60, ended=60), say(bench, "live", "two").id}
    assert look(bench, keep="0", kinds=["runs"]).going == []
    clear(bench, age="30d")
    assert left(bench) == kept
    assert [each["name"] for each in Conversations(bench.runner, "talk").listed(9)] == ["live"]
    assert len(say(bench, "live", "three").setup["inputs"]["history"]) == 4


def test_a_file_goes_with_its_last_holder_and_the_space_comes_back(bench, tmp_path):
    def run_with(seed, name):
        (path := tmp_path / f"{seed}.bin").write_bytes(random.Random(seed).randbytes(500_000))
        return bench.run(TAKES_FILE, {"doc": path}, name=name).setup["inputs"]["doc"]["$file"]

    alone, shared, pinned = (run_with(seed, "a") for seed in range(3))
    run_with(1, "b")
    bench.runner.files.keep("pins", [pinned])
    for seed in range(5):
        bench.run(ECHO, {"text": random.Random(seed).randbytes(200_000).hex()}, name="a")
    space = measure_space(bench.runner)
    assert list(space.plans) == ["a", "b"] and space.kinds["files"].size == 1_500_000
    assert 500_000 < space.largest_runs[0].size < 510_000

    bench.runner.journal.database.reclaim(ALL_TABLES)
    preview = look(bench, keep="0", plan="a")
    assert list(preview.files) == [alone] and 2_500_000 < preview.size < 2_600_000
    pruned = prune(bench.runner, preview)
    assert pruned.size_before - pruned.size_after == pytest.approx(preview.size, rel=0.1)
    assert [bool(bench.runner.files.content(each)) for each in (alone, shared, pinned)] == [False, True, True]


def test_a_large_pin_counts_for_its_plan(bench):
    (store := PlanStore(bench.workspace)).create("p", ECHO)
    with changing_setup(store.debug_path("p")) as setup:
        setup.pins.append(Pin("a", None, "text", "x" * 300_000))
    space = measure_space(bench.runner)
    assert space.kinds["pins"].size == space.plans["p"]["pins"].size == 300_002


def test_a_batch_goes_with_its_runs_but_the_baseline_stays(bench):
    PlanStore(bench.workspace).create("p", ECHO)
    batch_of(bench, "p")
    last = batch_of(bench, "p")
    assert look(bench, keep="0", kinds=["runs"]).going == []
    assert why(look(bench, keep="0", kinds=["batches"])) == {"the baseline for the next batch": 1}
    clear(bench)
    assert Batches(bench.runner, "p").ids() == [last.id]
    assert left(bench) == {each.run for each in last.outcomes}


def test_the_current_and_the_last_saved_version_stay_with_drafts_and_pins(bench):
    store, tools = PlanStore(bench.workspace), ToolStore(bench.workspace, str)
    store.create("only", ECHO), store.create("p", ECHO)
    for text, reason in (("# 2", "restored"), ("# 3", "outside"), ("# 4", "outside"), ("# 5", "set aside")):
        store.keep_version("p", text, reason)
        tools.record("gone.py", text, "edited")
    store.debug_path("p").write_text("{}")
    clear(bench)
    assert [each.number for each in store.versions("p")] == [5, 4, 2] and len(store.versions("only")) == 1
    assert [each.text for each in tools.history("gone.py").versions()] == ["# 5"]
    assert store.debug_path("p").exists() and store.read("p").text == ECHO


def test_a_deleted_plan_goes_only_if_named_and_a_killed_prune_leaves_the_rest_whole(bench, monkeypatch):
    store = PlanStore(bench.workspace)
    store.create("p", ECHO)
    batch_of(bench, "p"), say(bench, "one", "hello", plan="p")
    with changing_setup(store.debug_path("p")) as setup:
        setup.holder = "pins"
    bench.runner.files.add("a.txt", b"pinned", holder="pins")
    delete_plan(bench.runner, store, "p")
    assert look(bench, keep="0").going == []

    remove, parts = pruning.remove_unchanged, [True]
    with monkeypatch.context() as killing, pytest.raises(IndexError):
        killing.setattr(pruning, "_RUNS_AT_ONCE", 1)
        killing.setattr(pruning, "remove_unchanged", lambda *args: parts.pop() and remove(*args))
        clear(bench, kinds=KINDS)
    assert store.deleted() == []
    assert [bench.runner.load(each).status for each in left(bench)] == ["done", "done"]
    clear(bench)
    assert rows(bench) == 0 and not list((bench.workspace.state / "pruned").iterdir())


def test_the_inner_runs_of_the_first_release_go_and_stay_with_their_outer_run(tmp_path):
    shutil.unpack_archive(Path(__file__).parents[1] / "stored" / "inner-runs-0.1.0.zip", tmp_path)
    bench = Bench(Workspace.open(tmp_path))
    parents = {each.run: each.parent for each in bench.runner.runs()}
    clear(bench)
    assert left(bench) == {each for each in parents if "waiting" in (each, parents[each], parents.get(parents[each]))}
    assert len(left(bench)) == 7
    bench.answer(bench.runner.load("waiting"), "each.2/deeper/pay", approve=True)
    assert bench.answer(bench.runner.load("waiting"), "each.1/deeper/pay", approve=True).result == [90, 20, 30]


def test_the_command_shows_asks_and_removes(bench):
    ids = [bench.run(ECHO, name="p").id for _ in range(3)]
    assert ids[0] in in_process(bench.workspace, "prune").stdout
    assert in_process_json(bench.workspace, "prune")[1]["kinds"]["runs"]["count"] == 3
    unasked = in_process(bench.workspace, "prune", "--keep", "1")
    assert unasked.exit_code == 1 and "would remove 2 runs" in unasked.stdout and "--yes" in unasked.stderr
    assert in_process(bench.workspace, "prune", "--keep", "1", "--dry-run", "--yes").exit_code == 0
    shown = in_process_json(bench.workspace, "prune", "--keep", "1")[1]
    assert not shown["removed"] and [each["runs"] for each in shown["entries"]] == [ids[1:2], ids[:1]]
    assert left(bench) == set(ids)
    assert "Removed 2 runs" in in_process(bench.workspace, "prune", "runs", "--keep", "1", "--yes").stdout
    assert left(bench) == {ids[2]}


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        (["--older-than", "30"], "needs a unit"),
        (["--older-than", "3m"], "minutes or months"),
        (["--older-than", "0d"], "more than 0"),
        *((["--older-than", each], "is no age") for each in ("", "-3d", "soon", "1.000d", "2027-01-01", "infd")),
        *((["--keep", each], "whole number") for each in ("", "-1", "1.5", "1,5", "all", "9" * 5000)),
        (["--keep", "1", "--plan", "nope"], '"nope"'),
        (["--keep", "1", "run"], "Choose among runs"),
        (["--keep", "1", "files"], "last run or pin"),
        (["runs"], "--older-than"),
    ],
    ids=lambda each: str(each)[:30],
)
def test_a_bad_rule_is_refused(workspace, typed, said):
    result = in_process(workspace, "prune", *typed, "--yes")
    assert result.exit_code == 2 and said in result.stderr
