import json
import subprocess
import sys

import pytest

import planboard
from planboard import examples
from planboard.formats import rewoo
from planboard.formats.opening import open_file
from planboard.plan.read import read_plan
from planboard.run.host.runner import Runner
from planboard.store.plans import PlanStore
from tests.servers import MediaWikiServer, OpenAIServer, Raw, TavilyServer, configure
from tests.support.samples import LETTER_CASE_AS_ROUTED_JSON, LETTER_CASE_RESULTS


def opened(workspace, name):
    path = PlanStore(workspace).path(examples.install(workspace, name))
    return open_file(path, Runner.of(workspace).toolbox.catalog())


def run(workspace, name, **inputs):
    runner = Runner.of(workspace)
    return runner.wait(runner.start(opened(workspace, name).document, inputs))


def path_of(ended):
    return [record["id"] for record in ended.steps if record["status"] == "done"]


@pytest.fixture(scope="module")
def running_servers():
    with OpenAIServer() as model, TavilyServer() as search, MediaWikiServer() as wiki:
        yield model, search, wiki


@pytest.fixture
def servers(running_servers, workspace):
    for server in running_servers:
        server.reset()
    configure(workspace.root, *running_servers)
    return running_servers


def test_every_shipped_plan_is_listed():
    files = [file.stem for file in examples.SHIPPED.plans.iterdir() if not file.stem.endswith(".cases")]
    assert sorted(files) == sorted(examples.EXAMPLES)


@pytest.mark.parametrize("name", examples.EXAMPLES)
def test_an_example_has_no_problem_and_says_if_it_needs_set_up(workspace, name):
    example = opened(workspace, name)
    assert example.problems == []
    missing = Runner.of(workspace).toolbox.missing_setup(read_plan(example.document)[0])
    assert bool(missing) == ("Needs a model" in example.document["description"])


@pytest.mark.parametrize(("original", "result"), LETTER_CASE_RESULTS.items())
def test_letter_case(workspace, original, result):
    assert run(workspace, "letter-case", original=original).result == result


def test_letter_case_as_routed_json_runs_from_the_command_line_in_a_fresh_workspace(tmp_path):
    (tmp_path / "plan.json").write_text(LETTER_CASE_AS_ROUTED_JSON, encoding="utf-8")
    command = [sys.executable, "-m", "planboard", "run", "plan.json", "-w", "new", "-i", "original=AA11", "--json"]
    ended = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
    assert json.loads(ended.stdout)["result"] == "AA"


def test_the_word_problem_fits_the_rewoo_form(workspace):
    assert [record["output"] for record in run(workspace, "word-problem").steps] == [37, 64, 56]
    text = rewoo.write(opened(workspace, "word-problem").document, Runner.of(workspace).toolbox.catalog())
    assert text.count("Plan: ") == 3


@pytest.mark.parametrize(
    ("ticket", "desk"),
    [("URGENT: refund me", "E2"), ("A refund, please", "E3"), ("I see error 7", "E4"), ("你好", "E5")],
)
def test_support_triage(workspace, ticket, desk):
    ended = run(workspace, "support-triage", ticket=ticket)
    assert path_of(ended) == ["E1", desk, "E6"]
    assert ended.result == f"Thank you for writing. {ended.latest[desk]['output']}"


def test_a_small_refund_needs_nobody(workspace):
    assert (
        run(workspace, "refund-approval", quantity=1).result == "Dear customer: We have refunded 60 for order A-1042."
    )


@pytest.mark.parametrize(("approve", "says"), [(True, "have refunded 240"), (False, "cannot refund")])
def test_a_large_refund_waits_for_a_person(workspace, approve, says):
    runner, waiting = Runner.of(workspace), run(workspace, "refund-approval")
    (wait,) = runner.waiting(waiting.id)
    runner.send(waiting.id, {"do": "answer", "wait": wait.wait["id"], "approve": approve})
    assert says in runner.wait(waiting.id).result


def test_home_town_passes_each_finding_on(workspace, servers):
    model, search, _ = servers
    search.script(["Jannik Sinner won the final."], ["He grew up in Sexten."])
    model.script("Sexten")
    assert run(workspace, "home-town").result == "Sexten"
    assert search.requests[1].json["query"].startswith("exact hometown of ")
    assert "Sinner won the final" in search.requests[1].json["query"]
    (solving,) = model.requests
    assert "grew up in Sexten" in solving.prompt


@pytest.mark.parametrize(
    ("replies", "path", "source"),
    [
        (["relevant"], "find grade answer", "Example Kettle"),
        (["unrelated", "descale limescale", "relevant"], "find grade rewrite find grade answer", "citric acid"),
        (
            ["unrelated", "chalk", "unrelated", "kettle chalk"],
            "find grade rewrite find grade rewrite web answer",
            "Vinegar works.",
        ),
    ],
)
def test_corrective_rag(workspace, servers, replies, path, source):
    model, search, _ = servers
    model.script(*replies, "The answer.")
    search.script(["Vinegar works."])
    ended = run(workspace, "corrective-rag")
    assert (path_of(ended), ended.result) == (path.split(), "The answer.")
    assert source in model.requests[-1].prompt


def test_the_writer_sees_its_draft_and_the_critics_advice(workspace, servers):
    model = servers[0]
    model.script("Closed.", '{"good": false, "advice": "Say why."}', "Closed to count.", '{"good": true, "advice": ""}')
    assert run(workspace, "writer-critic").result == "Closed to count."
    assert model.requests[2].prompt.endswith("one: Closed.\nThe critic's advice on it: Say why.")
    assert "Say why." in model.requests[3].prompt


def test_parallel_research_gathers_all_three(workspace, servers):
    model, search, wiki = servers
    search.respond = lambda request: f"Found: {request.json['query']}"
    wiki.script({"Heat pump": "It moves heat."})
    model.script("The briefing.")
    assert run(workspace, "parallel-research").result == "The briefing."
    for finding in ("It moves heat.", "Found: benefits of heat pumps", "Found: drawbacks of heat pumps"):
        assert finding in model.requests[0].prompt


def test_parallel_research_goes_on_without_wikipedia(workspace, servers):
    model, search, wiki = servers
    search.respond = lambda request: "A finding."
    wiki.script(Raw("gone", 404))
    model.script("The briefing.")
    ended = run(workspace, "parallel-research")
    assert (ended.latest["E1"]["status"], ended.result) == ("failed", "The briefing.")


@pytest.mark.parametrize(("label", "desk"), [("billing", "E2"), ("technical", "E3"), ("other", "E4")])
def test_triage_by_a_model(workspace, servers, label, desk):
    servers[0].script(label, "A draft.")
    ended = run(workspace, "model-triage")
    assert path_of(ended) == ["E1", desk, "E5"]
    assert ended.result == f"Thank you for writing. {ended.latest[desk]['output']}"


def test_a_long_text_is_read_part_by_part(workspace, servers):
    def reply(request):
        if "Which of these labels" in request.prompt:
            return "task" if "Tom" in request.prompt else "news"
        return "Sign." if "by when" in request.prompt else "Noted." if "the point" in request.prompt else "In short."

    servers[0].respond = reply
    ended = run(workspace, "long-text")
    assert (ended.latest["each"]["output"], ended.result) == (["Noted. ", "Noted. ", "Noted. Sign."], "In short.")


def test_installing_twice_makes_one_copy(workspace):
    assert examples.install(workspace, "letter-case") == examples.install(workspace, "letter-case") == "letter-case"
    assert PlanStore(workspace).names() == ["letter-case"]


def test_installing_overwrites_nothing(workspace):
    mine = [workspace.plans / "corrective-rag.yaml", workspace.docs / "kettle-care.md"]
    for file in mine:
        file.write_text("# mine\n")
    name = examples.install(workspace, "corrective-rag")
    assert [file.read_text() for file in mine] == ["# mine\n"] * 2
    assert PlanStore(workspace).read(name).text == examples.EXAMPLES["corrective-rag"].text
    assert examples.install(workspace, "corrective-rag") == name


def test_the_users_own_tool_is_not_replaced_even_if_it_is_broken(workspace):
    (workspace.tools / "mine.py").write_text("def detect_upper(:\n")
    examples.supply_tools(workspace, LETTER_CASE_AS_ROUTED_JSON)
    assert [file.name for file in workspace.tools.iterdir()] == ["mine.py"]


def test_other_examples_bring_no_tools(workspace):
    examples.install(workspace, "support-triage")
    assert list(workspace.tools.iterdir()) == []


def test_an_unknown_example_is_named(workspace):
    with pytest.raises(planboard.InputError, match='Did you mean "letter-case"'):
        examples.install(workspace, "leter-case")


def test_a_graphs_thumbnail_has_the_edges_of_the_graph(workspace):
    example = examples.EXAMPLES["letter-case-graph"]
    examples.install(workspace, example.name)
    nodes = read_plan(Runner.of(workspace).toolbox.catalog().require(example.graph).graph)[0].steps
    edges = {(node.id, to) for node in nodes for rule in node.rules for to in rule.to if to != "END"}
    assert edges == set(example.edges)
