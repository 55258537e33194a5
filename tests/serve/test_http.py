"""Plans and runs over HTTP."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from planboard.plan import limits
from tests.run.support import until
from tests.servers import OpenAIServer, Reply


def answer(served, run, index=0, **reply):
    return served.http.post(f"/runs/{run['run']}/waits/{run['waits'][index]['id']}?wait=60", json=reply)


def test_a_plan_runs_and_shows_where_the_app_looks(served):
    reply = served.post("echo", {"text": "你好"})
    run = reply.json()
    assert (reply.status_code, run["status"], run["result"]) == (201, "done", "你好 x1")
    assert served.http.get(reply.headers["Location"]).json() == run
    assert served.http.get("/runs", params={"plan": "echo", "limit": 1}).json()[0]["run"] == run["run"]
    setup = served.runner.load(run["run"]).setup
    assert (setup["origin"], setup["name"], setup["pins"]) == ("serve", "echo", {})


def test_the_body_is_optional_and_a_name_may_be_in_any_script(served):
    assert served.http.post("/plans/退款 审批/runs?wait=60").json()["result"] == 10


def test_without_wait_the_reply_comes_at_once(served):
    run = served.post("gated", {"gate": "later"}, wait=0).json()
    assert run["status"] in ("queued", "running")
    served.open_gate("later")
    assert served.http.get(f"/runs/{run['run']}?wait=60").json()["status"] == "done"


def test_openapi_has_each_plans_inputs(served):
    paths = served.http.get("/openapi.json").json()["paths"]
    body = paths["/plans/echo/runs"]["post"]["requestBody"]["content"]["application/json"]["schema"]
    inputs = body["properties"]["inputs"]
    assert (inputs["required"], inputs["properties"]["times"]) == (["text"], {"type": "number", "default": 1})
    assert inputs == served.http.get("/plans/echo").json()["inputs"]
    assert "/plans/broken/runs" not in paths


def test_plans_are_read_as_they_are_on_disk_now(served):
    assert served.post("new").status_code == 404
    for word in ("one", "two"):
        served.write("new", f"steps: [{{id: a, tool: text, args: {word}}}]")
        assert served.post("new").json()["result"] == word


@pytest.mark.parametrize(
    ("content", "code", "line"),
    [(b"steps:\n  - id: a\n    tool: calculatr\n", "unknown-tool", 3), (b"name: caf\xe9\n", "unreadable", 1)],
)
def test_a_broken_plan_gives_its_problems(served, content, code, line):
    (served.workspace.plans / "spoilt.yaml").write_bytes(content)
    reply = served.post("spoilt")
    assert (reply.status_code, [(each["code"], each["line"]) for each in reply.json()["problems"]]) == (
        409,
        [(code, line)],
    )
    listed = {plan["name"]: plan for plan in served.http.get("/plans").json()}
    assert (listed["spoilt"]["runnable"], listed["spoilt"]["problems"]) == (False, reply.json()["problems"])
    assert listed["echo"]["runnable"]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("{}", 'needs a value for "text"'),
        ('{"inputs": {"txt": "a"}}', 'Did you mean "text"?'),
        ('{"inputs": {"text": "a", "times": "2"}}', "must be a number"),
        ('{"inputs": {"text": "a", "times": NaN}}', "not a JSON value"),
        ('{"inputs": {"text": "\\ud83d"}}', "not a JSON value"),
        ('{"inputs": {"\\ud83d": "a"}}', "no input"),
        ('{"inputs": {"text": ' + "[" * 600 + "]" * 600 + "}}", "nested more than"),
        ('{"text": "a"}', 'go under "inputs"'),
        ('{"inputs": {"text": "a"}, "pins": {"say": "b"}}', '"pins" in the body is not known'),
        ('{"inputs": ', "not valid JSON"),
    ],
    ids=lambda value: value[:30],
)
def test_a_wrong_request_is_refused_with_its_cause(served, body, words):
    reply = served.http.post("/plans/echo/runs", content=body, headers={"Content-Type": "application/json"})
    assert reply.status_code == 422
    assert words in reply.json()["error"]


def test_curls_default_content_type_is_explained(served):
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    reply = served.http.post("/plans/echo/runs", content='{"inputs": {"text": "a"}}', headers=headers)
    assert "Content-Type: application/json" in reply.json()["error"]


@pytest.mark.parametrize("path", ["/plans/echo/runs", "/mcp"])
def test_a_body_past_the_limit_is_refused_even_with_no_length(served, path):
    pieces = (b" " * 1_000_000 for _ in range(limits.REQUEST_BYTES // 1_000_000 + 1))
    assert served.http.post(path, content=pieces, headers={"Content-Type": "application/json"}).status_code == 413


def test_one_idempotency_key_gives_one_run(served):
    with ThreadPoolExecutor(6) as pool:
        replies = list(pool.map(lambda _: served.post("echo", {"text": "once"}, key="order 1").json(), range(6)))
    again = served.post("echo", {"times": 1, "text": "once"}, key="order 1")
    assert (again.status_code, {each["run"] for each in replies}) == (200, {again.json()["run"]})
    assert served.calls().count("once x1") == 1


def test_a_key_is_refused_for_any_other_request(served):
    served.post("echo", {"text": 1}, key="order 2")
    for plan, inputs in [("echo", {"text": 2}), ("echo", {"text": True}), ("echo", {}), ("colour", {})]:
        assert served.post(plan, inputs, key="order 2").status_code == 409


def test_a_retry_finds_its_run_after_the_plan_has_gone(served):
    served.write("brief", "inputs: {word: hello}\nsteps: [{id: a, tool: text, args: '#word'}]")
    first = served.post("brief", key="order 3").json()
    (served.workspace.plans / "brief.yaml").unlink()
    assert served.post("brief", key="order 3").json() == first


def test_an_approval_can_be_corrected_and_is_answered_once(served):
    run = served.post("refund-approval").json()
    assert (run["status"], [(each["step"], each["kind"]) for each in run["waits"]]) == ("waiting", [("E3", "approve")])
    assert answer(served, run, answer="yes").status_code == 422
    assert answer(served, run, approve="false").status_code == 422
    assert answer(served, run, approve=True, by="ana@example.com").status_code == 422
    done = answer(served, run, approve=True, args={"value": "Half."}).json()
    assert done["result"] == "Dear customer: Half."
    assert next(step for step in done["steps"] if step["id"] == "E3")["calls"][""]["by"] == "the HTTP API"
    assert answer(served, run, approve=False).status_code == 404


def test_a_rejection_takes_the_error_route(served):
    assert "cannot refund" in answer(served, served.post("refund-approval").json(), approve=False).json()["result"]


def test_questions_of_inner_plans_are_answered_through_the_outer_run(served):
    served.write(
        "two-colours",
        "steps: [{id: a, tool: plan, args: colour}, {id: b, tool: plan, args: colour}]\nresult: '#a and #b'",
    )
    run = served.post("two-colours").json()
    run["waits"].sort(key=lambda each: each["step"])
    assert [(each["step"], each["choices"]) for each in run["waits"]] == [
        ("a/which", ["red", "blue"]),
        ("b/which", ["red", "blue"]),
    ]
    assert "must be one of" in answer(served, run, answer="green").json()["error"]
    answer(served, run, 1, answer="blue")
    assert answer(served, run, 0, answer="red").json()["result"] == "red and blue"
    assert [each["id"] for each in run["steps"][0]["steps"]] == ["which"]


def test_cancel_stops_a_run_and_resume_repeats_no_finished_step(served):
    run = served.post("gated", {"gate": "stopped"}, wait=0).json()["run"]
    until(lambda: "stopped" in served.calls())
    assert served.http.post(f"/runs/{run}/resume").status_code == 409
    for _ in range(2):
        assert served.http.post(f"/runs/{run}/cancel?wait=60").json()["status"] == "cancelled"
    served.open_gate("stopped")
    assert served.http.post(f"/runs/{run}/resume?wait=60").json()["status"] == "done"
    assert served.calls().count("before stopped") == 1
    assert served.http.post(f"/runs/{run}/cancel").status_code == 409


def test_events_follow_a_run_through_an_approval_given_in_the_app(served):
    run = served.runner.load(served.post("refund-approval").json()["run"])
    with served.events(run.id) as stream:
        seen = []
        while not seen or seen[-1].event != "waits":
            seen.append(next(stream))
        assert seen[-1].json()["waits"][0]["step"] == "E3"
        served.answer(run, "E3", approve=True)
        seen += stream
    journal = served.runner.events(run.id)
    numbered = [each for each in seen if each.event in ("run", "step", "call")]
    assert [(int(each.id), each.json()) for each in numbered] == [(event["seq"], event) for event in journal]
    assert (seen[-1].event, seen[-1].json()["result"]) == ("end", served.runner.load(run.id).result)
    with served.events(run.id, after=len(journal) - 2) as stream:
        assert [each.json() for each in stream][:-1] == journal[-2:]


def test_a_models_words_are_streamed(served):
    served.write("chat", "steps: [{id: talk, tool: llm, args: Count}]")
    settings = served.workspace.settings_file
    with OpenAIServer() as model, served.workspace.env_file.open("a") as variables:
        print(model.variables, file=variables, flush=True)
        settings.write_text(model.settings())
        model.script(Reply("one two three", hold=(gate := Event()), hold_after=1))
        with served.events(served.post("chat", wait=0).json()["run"]) as stream:
            assert next(each for each in stream if each.event == "text").json()["text"]["talk"].strip() == "one"
            gate.set()
            assert list(stream)[-1].json()["result"] == "one two three"
    settings.write_text("")
