"""What the server keeps between requests: it is never stale, and it spares the work that grows."""

import asyncio
import json
import os
from collections import Counter

import pytest

from planboard.run.host.runner import Runner
from planboard.serve import offers as offering
from planboard.serve.offers import NotFound, Offers
from planboard.serve.runs import ServedRuns
from planboard.store.journal import Journal
from tests.run.support import Bench, until
from tests.support.serving import Served

LOOP = """
steps:
  - {id: lap, tool: note, args: again, route: [{to: lap, repeat: 29}, {to: pay}]}
  - {id: pay, tool: note, args: paid, approve: true}
"""


@pytest.fixture
def events_read(monkeypatch):
    """How often each event has been read from a journal."""
    counts, read = Counter(), Journal.events

    def counted(*arguments):
        events = read(*arguments)
        counts.update(event["seq"] for event in events)
        return events

    monkeypatch.setattr(Journal, "events", counted)
    return counts


def parsed(chunks):
    return [json.loads(line[6:]) for line in b"".join(chunks).decode().splitlines() if line.startswith("data: ")]


def test_many_followers_share_each_read_and_each_gets_every_event_once(workspace, events_read):
    bench = Bench(workspace)
    runs = ServedRuns(bench.runner, Offers(bench.runner.toolbox))

    async def follow(run_id, after=0):
        return parsed([chunk async for chunk in runs.streams.follow(run_id, after)])

    async def followed():
        run_id = bench.start(LOOP)
        early = [asyncio.create_task(follow(run_id)) for _ in range(20)]
        await runs.settle(run_id, 60)
        late = asyncio.create_task(follow(run_id, after=5))
        await asyncio.sleep(0.1)
        (wait,) = runs.outcome(run_id)["waits"]
        await asyncio.to_thread(runs.answer, run_id, wait["id"], {"approve": True})
        return run_id, await asyncio.gather(*early), await late

    run_id, early, late = asyncio.run(followed())
    assert max(events_read.values()) <= 4
    stored = bench.runner.events(run_id)
    for got, after in [*((each, 0) for each in early), (late, 5)]:
        assert [each for each in got if "seq" in each] == stored[after:]
        assert got[-1] == {"type": "end", "status": "done", "result": "paid", "error": None}


@pytest.mark.parametrize(
    "step",
    [
        "{id: pay, tool: note, args: '#item', for_each: '#items', approve: true}",
        "{id: each, for_each: '#items', steps: [{id: pay, tool: note, args: '#item', approve: true}]}",
    ],
)
def test_answers_one_by_one_replay_nothing_and_are_never_stale(workspace, events_read, step):
    bench, elsewhere = Bench(workspace), Runner(workspace)
    runner = bench.runner
    run_id = bench.start(f"{{inputs: {{items: null}}, steps: [{step}]}}", {"items": list(range(60))})

    def approve(by):
        assert by.settles(run_id, 60)
        first, *others = by.waiting(run_id)
        by.send(run_id, {"do": "answer", "wait": first.wait["id"], "approve": True})
        assert by.settles(run_id, 60)
        assert runner.waiting(run_id) == others

    for _ in range(10):
        approve(runner)
    assert max(events_read.values()) == 1
    approve(elsewhere)
    approve(runner)
    assert bench.take_calls() == list(range(12))
    (workspace.tools / "traced.py").write_text("def note(value):\n    return f'new {value}'\n")
    for _ in range(48):
        approve(runner)
    run = runner.load(run_id)
    assert run.result == [*range(12), *(f"new {each}" for each in range(12, 60))]
    assert len({call["code"] for _, record in run.walk() for call in record["calls"].values() if "code" in call}) == 2


def test_a_held_run_follows_a_rename_and_a_new_run_under_its_id(workspace):
    bench, elsewhere = Bench(workspace), Runner(workspace)
    asking = "steps: [{id: a, tool: ask, args: %s}]"
    bench.run(asking % "first", name="old", run_id="same")
    assert [each.plan for each in bench.runner.waiting()] == ["old"]
    elsewhere.journal.rename("old", "new")
    assert [each.plan for each in bench.runner.waiting()] == ["new"]
    elsewhere.delete("same")
    bench.run(asking % "second", name="new", run_id="same")
    assert [each.wait["question"] for each in bench.runner.waiting()] == ["second"]


def test_a_plan_is_checked_again_only_after_a_change_of_it_or_the_tools_or_the_settings(workspace, monkeypatch):
    checked, check = [], offering.open_text
    monkeypatch.setattr(offering, "open_text", lambda text, catalog: checked.append(text) or check(text, catalog))
    offers, file = Offers(Runner.of(workspace).toolbox), workspace.plans / "a.yaml"
    file.write_text("{name: one, steps: [{id: a, tool: llm, args: x}]}")
    (workspace.plans / "b.yaml").write_text("steps: [{id: b, tool: mine}]")

    def now():
        return {each.name: (each.title, each.runnable, bool(each.missing_setup)) for each in offers.all()}

    assert now() == now() == {"a": ("one", True, True), "b": ("b", False, False)}
    assert (offers.named("a").title, len(checked)) == ("one", 2)

    before = file.stat()
    for title in ("two", "six"):  # the same size, at the same time
        file.write_text(f"{{name: {title}, steps: [{{id: a, tool: llm, args: x}}]}}")
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
        assert now()["a"][0] == offers.named("a").title == title
    assert len(checked) == 4

    (workspace.tools / "mine.py").write_text("def mine():\n    return 1\n")
    assert now()["b"] == ("b", True, False)
    workspace.env_file.write_text("OPENAI_API_KEY=sk-0123456789abcdefghij")
    assert now()["a"] == ("six", True, False)
    file.rename(workspace.plans / "c.yml")
    assert offers.named("c").title == "six"
    with pytest.raises(NotFound):
        offers.named("a")
    assert list(now()) == ["b", "c"]


def test_every_list_and_the_next_run_follow_an_edit(served):
    tools = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    served.write("outer", "steps: [{id: a, tool: plan, args: {file: edited}}]")
    for word in ("earlier", "laterly"):
        served.write("edited", f"{{description: Says {word}, steps: [{{id: a, tool: text, args: {word}}}]}}")
        for _ in range(2):
            listed = served.http.post("/mcp", json=tools, headers={"Accept": "application/json, text/event-stream"})
            for reply in (served.http.get("/plans"), served.http.get("/openapi.json"), listed):
                assert f"Says {word}" in reply.text
            assert served.post("outer").json()["result"] == word


def test_a_minimal_reply_is_the_runs_line(served):
    run = served.post("colour").json()
    path = f"/runs/{run['run']}/waits/{run['waits'][0]['id']}?wait=60"
    reply = served.http.post(path, json={"answer": "red"}, headers={"Prefer": "return=minimal"})
    assert reply.json() in served.http.get("/runs?status=done").json()
    assert reply.headers["Preference-Applied"] == "return=minimal"


def test_a_stream_ends_when_its_run_is_deleted(served):
    run = served.post("colour").json()["run"]
    with served.events(run) as stream:
        until(lambda: next(stream).event == "waits")
        served.runner.delete(run)
        assert list(stream) == []


def test_an_inner_plan_that_changes_during_a_long_wait_is_read_anew(workspace):
    bench, inner = Bench(workspace), workspace.plans / "inner.yaml"
    inner.write_text("steps: [{id: say, tool: text, args: old}]")
    step = "{id: a, tool: plan, args: {file: inner}, for_each: '#items', approve: true}"
    run = bench.run(f"{{inputs: {{items: null}}, steps: [{step}]}}", {"items": list(range(60))})
    bench.answer(run, "a.0", approve=True)
    inner.write_text("steps: [{id: say, tool: text, args: new}]")
    calls = bench.answer(run, "a.1", approve=True).latest["a"]["calls"]
    assert [calls[item]["output"] for item in "01"] == ["old", "new"]


@pytest.mark.long
def test_clients_are_woken_when_the_process_that_drives_their_run_dies(served):
    with Served(served.workspace) as other:
        run = other.post("gated", {"gate": "never"}, wait=0).json()["run"]
        until(lambda: "never" in served.calls())
        with served.events(run) as stream:
            next(stream)
            other.process.kill()
            assert served.http.get(f"/runs/{run}?wait=60").json()["status"] == "interrupted"
            *_, last = stream
    assert (last.event, json.loads(last.data)["status"]) == ("end", "interrupted")
