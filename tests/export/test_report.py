"""What a report holds, and what it must not."""

import base64
import json
import random
import re

import pytest
from click.testing import CliRunner

from planboard import examples
from planboard.cli import main
from planboard.export.report.document import Report
from planboard.formats.planfile import read
from tests.run.support import Bench
from tests.servers import OpenAIServer, TavilyServer, configure

PRIVATE = 'Zoë "Q" Ann\\Lee'
DERIVED = """
inputs: {who: nobody, season: autumn}
steps:
  - id: find
    name: Find the patient
    description: Look up file-7731 first.
    tool: python
    args: {code: "{'name': who, 'pin': 90417 * 3, 'file': file, 'tags': ['x' + 'yzzy']}", who: "#who", file: file-7731}
    save_as: patient
    route: [{when: {of: "#find.pin", equals: 271251}, to: backwards}, {to: END}]
  - {id: backwards, tool: python, args: {code: "name[::-1]", name: "#patient.name"}}
  - {id: double, tool: calculator, args: "#find.pin * 2"}
  - {id: each, tool: text, for_each: "#find.tags", args: "tag #item"}
  - {id: prompt, tool: llm, args: "Greet #backwards", accept: {judge: It is kind}}
  - {id: breaks, tool: python, args: {code: "raise ValueError(str(pin + 1))", pin: "#find.pin"}, on_error: handles}
  - {id: fine, tool: python, args: {code: "1 / 0"}, on_error: handles}
  - {id: handles, tool: python, args: {code: "error.upper()", error: "#error"}}
  - {id: compares, tool: text, args: "5", route: [{when: {lt: "#double"}, to: END}, {to: END}]}
  - {id: apart, tool: text, args: "Leaves fall in #season"}
  - {id: solver, tool: solve, args: Sum up}
result: "#solver #double"
"""


@pytest.fixture
def bench(workspace):
    return Bench(workspace)


def written(bench, run, *omit):
    """The report, and its page in small letters without the bundle, whose code holds many words and numbers."""
    report = Report(bench.runner, run.id, omit)
    return report, re.sub(r'<style>.*?</style>|<script type="module">.*', "", report.html(), flags=re.DOTALL).casefold()


def data_of(page):
    return json.loads(re.search(r'id="run">(.*?)</script>', page)[1])


def test_nothing_that_was_made_from_a_left_out_step_is_in_the_file(bench):
    replies = {"Statement:": "yes", "Now answer": "A secret summary", "Greet": "Hello, dear stranger"}
    with OpenAIServer(lambda request: next(say for cue, say in replies.items() if cue in request.prompt)) as model:
        configure(bench.workspace.root, model)
        run = bench.run(DERIVED, {"who": PRIVATE})
    assert run.status == "done"
    values = ["zoë", "ëoz", "271251", "271252", "542502", "90417", "yzzy", "file-7731", "stranger", "secret summary"]
    whole = written(bench, run)[1]
    assert [each for each in values if each not in whole] == []

    report, page = written(bench, run, "find")
    assert [each for each in [*values, "nobody", "zo\\u00eb"] if each in page] == []
    assert "leaves fall in autumn" in page
    assert "find the patient" in page
    assert report.omission.hidden == {"who", *run.latest} - {"apart", "fine"}
    assert report.omission.further["handles"] == "reads #breaks"
    assert report.omission.result


def test_a_value_is_also_hidden_where_it_was_picked_from_or_stands_by_chance(bench):
    plan = """
    name: Where Jannik Sinner lives
    steps:
      - {id: page, tool: text, args: "The winner was JANNIK\\n SINNER, aged 22."}
      - {id: name, tool: python, args: {code: "' '.join(page.split()[3:5]).title()[:-1]", page: "#page"}}
      - {id: age, tool: python, args: {code: "int(page[-3:-1])", page: "#page"}}
      - {id: link, tool: text, args: "https://example.com/?q=Jannik%20Sinner"}
      - {id: other, tool: text, args: "22 other players", route: [{when: {contains: x}, to: unused}, {to: END}]}
      - {id: unused, tool: text, args: "Write to Jannik Sinner"}
    result: "#other"
    """
    run = bench.run(plan, name="jannik sinner")
    report, page = written(bench, run, "name")
    assert "sinner" not in page
    assert "22 other players" in page
    assert not report.omission.result
    assert written(bench, run, "age")[0].omission.further == {"page": "holds a value of #age", "name": "reads #page"}


def test_what_a_left_out_step_read_stays_only_if_others_show_it_and_the_sender_is_told(bench):
    plan = """
    inputs: {card: "4111-2222", shop: Corner Books}
    steps:
      - {id: first, tool: text, args: "Welcome to #shop"}
      - {id: check, tool: python, args: {code: "len(a + b + c) > 0", a: "#card", b: "#shop", c: "#first"}}
    """
    report, page = written(bench, bench.run(plan), "#check")
    assert "4111" not in page
    assert (list(report.omission.further), report.omission.given) == (["card"], ["shop", "first"])


def test_values_that_were_pinned_typed_turned_down_or_replaced_are_hidden_too(bench):
    plan = """
    steps:
      - {id: pinned, tool: text, args: unused}
      - {id: asked, tool: ask, args: {question: "Is it #pinned?", choices: [plum-yes, plum-no]}}
      - {id: held, tool: text, args: "#asked", approve: true}
      - {id: picky, tool: text, args: "#held", accept: {equals: never}, retries: 1}
    """
    stops = [{"step": "held", "at": "after", "when": {"contains": "plum"}}]
    run = bench.run(plan, pins={"pinned": "plum-pin"}, breakpoints=stops)
    assert "plum" not in written(bench, run, "pinned")[1]
    bench.answer(run, "asked", answer="plum-yes")
    bench.answer(run, "held", approve=True, args={"value": "plum-corrected"})
    bench.send(run, "set_output", step="held", output="plum-typed")
    run = bench.send(run, "continue")
    assert "plum-typed" in run.error
    fork = bench.fork(run, outputs={"picky": "never"})
    for each in (run, fork):
        page = written(bench, each, "pinned")[1]
        assert "plum" not in page
        assert '"marks":["pinned"]' in page


def test_an_error_of_the_result_does_not_quote_a_hidden_value(bench):
    run = bench.run('{steps: [{id: a, tool: text, args: {value: {quince: 1}}}], result: "#a.missing"}')
    assert "quince" in run.error
    assert "quince" not in written(bench, run, "a")[1]


@pytest.mark.parametrize("seed", range(6))
def test_in_random_plans_just_the_steps_that_a_value_reaches_are_hidden(bench, seed):
    """Each step encodes what it reads, so no search could find the readers."""
    (bench.workspace.tools / "code.py").write_text(
        "import hashlib\ndef digest(text):\n    return hashlib.sha1(text.encode()).hexdigest()"
    )
    chance, steps, reaches = random.Random(seed), [], {}
    for name in (f"S{index}" for index in range(9)):
        sources = chance.sample(list(reaches), min(len(reaches), chance.randrange(3)))
        steps.append({"id": name, "tool": "digest", "args": " ".join([f"own-{name}", *(f"#{s}" for s in sources)])})
        reaches[name] = {name}.union(*(reaches[source] for source in sources))
    run, chosen = bench.run({"steps": steps}), chance.choice(steps[:5])["id"]
    page = written(bench, run, chosen)[1]
    shown = {name for name, record in run.latest.items() if record["output"] in page}
    assert shown == {name for name in reaches if chosen not in reaches[name]}


def test_it_holds_no_key_from_the_settings_and_no_credential_that_was_typed_in(bench):
    plan = """
    inputs: {api_key: typed-input-1}
    steps:
      - {id: late, tool: text, args: "saved-later-123"}
      - {id: header, tool: text, args: {value: {Authorization: Bearer typed-header-2, X-Api-Key: "#api_key"}}}
      - {id: url, tool: text, args: "https://me:typed-url-3@example.com/?page=2&token=typed-query-4 #header"}
    """
    run = bench.run(plan)
    (bench.workspace.root / ".env").write_text("SHOP_API_KEY=saved-later-123\n")
    page = written(bench, run)[1]
    assert re.findall(r"typed-\w+|saved-later", page) == []
    assert "example.com/?page=2" in page
    assert written(bench, run, "api_key")[0].omission.further["header"] == "reads #api_key"


@pytest.mark.parametrize(
    ("inputs", "step"),
    [
        ({"password": "#hunter2hunter"}, {"args": "#password"}),
        ({"password": 918273645}, {"args": "#password"}),
        ({"accessToken": "hunter2" * 12}, {"args": "#accessToken", "route": {"cut short in the error": "END"}}),
        (
            {"token": "hunter2/hunter"},
            {"tool": "python", "args": {"code": "{t.replace('/', '%2F'): 1}", "t": "#token"}},
        ),
        ({"t": "hunter2hunter"}, {"args": [{"Authorization": "Token #t"}]}),
        ({"t": "hunter2hunter"}, {"args": [{"Cookie": "theme=dark; id=#t"}]}),
        ({}, {"args": '{"Authorization": "Bearer hunter2hunter"}'}),
        ({}, {"args": "password=hunter2hunter&user=ana"}),
    ],
)
def test_a_typed_credential_is_removed_in_whatever_form_it_stands(bench, inputs, step):
    run = bench.run({"inputs": inputs, "steps": [{"id": "a", "tool": "text", **step}]})
    assert re.findall("hunter2|918273645", written(bench, run)[1]) == []


def test_a_credential_that_is_part_of_a_name_does_not_unhide_its_step(bench):
    run = bench.run("{inputs: {token: customer}, steps: [{id: find_customer, tool: text, args: medlar}]}")
    assert "medlar" not in written(bench, run, "find_customer")[1]


def test_a_research_run_is_small_and_names_the_pages_behind_its_answer(bench):
    name = examples.install(bench.workspace, "home-town")
    document = read((bench.workspace.plans / f"{name}.yaml").read_text()).document
    with OpenAIServer(lambda request: "Sexten") as model, TavilyServer() as search:
        configure(bench.workspace.root, model, search)
        pages = [base64.b64encode(random.Random(seed).randbytes(600)).decode() for seed in range(5)]
        search.script(pages, pages)
        page = Report(bench.runner, bench.run(document).id).html()
    assert len(page.encode()) < 1_000_000
    assert model.key not in page
    sources = data_of(page)["sources"]
    assert [(each["step"], len(each["cited"])) for each in sources] == [("E1", 5), ("E2", 5), ("E3", 0)]


def test_the_command_says_what_else_it_hides_and_overwrites_only_a_report(bench, tmp_path):
    def report(*arguments):
        return CliRunner().invoke(main, ["report", *map(str, arguments), "-w", str(bench.workspace.root)])

    run = bench.run('steps: [{id: A, tool: text, args: "medlar"}, {id: B, tool: text, args: "#A!"}]')
    file, notes = tmp_path / "run.html", tmp_path / "notes.html"
    assert report(run.id, "-o", file).exit_code == 0
    assert "medlar!" in file.read_text()
    assert report(run.id, "-o", file, "--omit", "A").stdout.splitlines()[1:] == [
        "Left out: #A.",
        "Also left out: #B, which reads #A.",
        "Also left out: the result.",
    ]
    assert "medlar" not in file.read_text()

    notes.write_text("mine")
    for arguments, cause in [
        ((run.id, "-o", notes), "exists"),
        ((run.id, "-o", notes, "--force", "--omit", "AA"), 'no step or input "AA"'),
        (("nothing", "-o", notes), "no run"),
    ]:
        refused = report(*arguments)
        assert (refused.exit_code, cause in refused.stderr) == (2, True), refused.stderr
    assert notes.read_text() == "mine"
