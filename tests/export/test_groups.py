"""A group in the LangGraph export, in diagrams and in a report."""

import re
from collections import Counter

import pytest

from planboard.export.report.document import Report
from planboard.export.texts import export_text
from planboard.plan.errors import InputError
from planboard.store.workspace import Workspace
from tests.export.support import Exports, assert_clean, calls_of, engine_outcome, graph_outcome
from tests.run.grouped_plans import grouped_plan
from tests.run.support import Bench, document

SAMPLE = "steps: [{id: g, steps: [{id: a, tool: note, args: 1, approve: true}, {id: b, tool: ask, args: Why?}]}]"
PAYING = """
inputs: {sums: [medlar, damson], file: bill}
steps:
  - {id: log, tool: text, args: quince}
  - id: each
    for_each: "#sums"
    steps:
      - {id: look, tool: note, args: "look #item"}
      - id: inner
        steps: [{id: pay, tool: note, args: "#look #file.txt ##log", approve: true, on_error: END}]
        on_error: END
      - {id: aside, tool: python, args: {code: "x[::-1]", x: "#log"}}
    result: "#look"
"""


@pytest.fixture(scope="module")
def exports(tmp_path_factory):
    workspace = Workspace.open(tmp_path_factory.mktemp("groups") / "workspace")
    Bench(workspace)
    return Exports(
        workspace,
        SAMPLE.replace("]}]", ", {id: c, tool: python, args: '1'}, {id: d, tool: text, args: x, accept: x}]}]"),
    )


def test_random_plans_with_groups_end_as_in_the_engine(exports):
    seen, catalog = Counter(), exports.runner.toolbox.catalog()

    def unnumbered(outcome):
        """Of two items that fail at the same time, either may be named."""
        return re.sub(r"[Ii]tem \d", "item", repr([outcome[0], sorted(outcome[1].items())]))

    for seed in range(12):
        plan = grouped_plan(seed, catalog)
        run = exports.runner.wait(exports.runner.start(plan))
        assert unnumbered(graph_outcome(exports.load(plan))) == unnumbered(engine_outcome(run)), seed
        seen.update(each["status"] for _, each in run.walk() if each["tool"] == "(group)")
    assert seen["done"] > 5, seen
    assert_clean(exports.folder)


def test_each_items_approval_is_an_interrupt_and_nothing_is_called_twice(exports):
    ended, _ = graph_outcome(exports.load(PAYING), replies=[False, True])
    assert ended == ("done", ["look medlar", "look damson"])
    made = ["look medlar", "look damson", "look medlar bill.txt #log", "look damson bill.txt #log"]
    assert [len(calls_of(exports, each)) for each in made] == [1, 1, 0, 1]


def test_retries_of_a_whole_group_are_refused_by_name(exports):
    with pytest.raises(InputError, match=r"each cannot be exported .* Retry its steps"):
        exports.load(PAYING.replace("    result:", "    retries: 1\n    result:"))


@pytest.mark.parametrize("form", ["mermaid", "svg"])
def test_a_diagram_draws_the_steps_in_groups(exports, form):
    text = export_text(document(PAYING), exports.runner.toolbox.catalog(), form)
    assert ("s2_s2_s1[" if form == "mermaid" else "#pay · note") in text


@pytest.mark.parametrize(
    ("omit", "gone", "kept"),
    [("log", "quince|ecniuq", "medlar"), ("sums", "medlar|damson", None), ("each/aside", "ecniuq", "medlar")],
)
def test_a_report_follows_a_value_into_a_group(exports, omit, gone, kept):
    run = exports.runner.wait(exports.runner.start(document(PAYING), answers={"pay": True}))
    assert re.search(gone, Report(exports.runner, run.id).html())
    page = Report(exports.runner, run.id, [omit]).html()
    assert not re.search(gone, page) and (kept is None or kept in page)
