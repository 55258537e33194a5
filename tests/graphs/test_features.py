"""Cases, Compare, the report and the export, for a plan that runs a user's graph."""

import json
from pathlib import Path

import pytest
from langgraph.graph import START, MessagesState, StateGraph

from planboard import InputError, examples
from planboard.cases.capture import case_from_run
from planboard.cases.coverage import cover
from planboard.export.langgraph.project import project_files
from planboard.export.report.document import Report
from planboard.export.saving import save_folder
from planboard.plan.nodes import back_edges
from planboard.plan.read import read_plan
from planboard.run.inspect.compare import compare
from planboard.tools.graphs.shape import read_shape
from tests.export.support import load_module
from tests.export.test_same_as_engine import reply_to
from tests.graphs.support import nodes, outcome_of, routes
from tests.run.support import document
from tests.servers import MediaWikiServer, OpenAIServer, TavilyServer, configure
from tests.support.samples import LETTER_CASE_RESULTS

LETTER_CASE = document(examples.EXAMPLES["letter-case-graph"].text)


def test_the_example_is_letter_case_and_can_be_compared_covered_and_reported(bench):
    examples.install(bench.workspace, "letter-case-graph")
    runs = {text: bench.run(LETTER_CASE, {"original": text}) for text in LETTER_CASE_RESULTS}
    assert {text: run.result for text, run in runs.items()} == LETTER_CASE_RESULTS
    few, many = runs["LangGraph"], runs["LANGgRAPH"]
    assert routes(few) == {"sort_letters": ["lower_case"], "lower_case": ["END"]}
    assert "letters/sort_letters" in repr(compare(few, many))

    outcome = outcome_of(bench, LETTER_CASE, case_from_run(bench.runner, few.id))
    coverage = cover(read_plan(LETTER_CASE)[0], [outcome])
    assert (outcome.status, coverage.counts) == ("passed", {"letters/sort_letters": {"0": 0, "1": 1}})
    assert [each.sentence for each in coverage.missed] == ["letters/sort_letters → pick_larger"]

    assert "def mostly_capitals" in Report(bench.runner, many.id).html()
    assert "LANGRAPH" not in Report(bench.runner, many.id, ["letters/sort_letters"]).html()
    assert "LANGgRAPH" not in Report(bench.runner, many.id, ["original"]).html()
    with pytest.raises(InputError, match="letter_case_graph is a LangGraph graph of your own"):
        project_files(LETTER_CASE, bench.runner.toolbox)


def test_a_node_that_only_an_unknown_route_reaches_counts_for_coverage(bench):
    plan = bench.graph("cycle")
    outcome = outcome_of(bench, plan, {"inputs": {"n": 0}, "failures": {"g/add@2": "Down"}})
    assert [each.sentence for each in cover(read_plan(plan)[0], [outcome]).missed] == ["→ g/finish_up"]
    assert cover(read_plan(plan)[0], [outcome, outcome_of(bench, plan, {})]).missed == []


def test_an_edge_to_the_first_node_leads_back_although_the_way_from_there_is_unknown():
    graph = StateGraph(MessagesState).add_node("tools", lambda state: {}).add_node("agent", lambda state: {})
    graph.add_edge(START, "agent").add_edge("tools", "agent").add_conditional_edges("agent", lambda state: "tools")
    assert back_edges(read_plan(read_shape(graph.compile(), "g", Path()).document)[0]) == {("tools", "agent")}


ALL_EXPORTS = """
import importlib.util, pathlib
from langgraph.graph import START, StateGraph

def node_for(folder):
    spec = importlib.util.spec_from_file_location(folder.name, folder / "graph.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    inner = module.graph
    return lambda state: {**state, folder.name: inner.invoke({})["result"]}

folders = sorted(each for each in pathlib.Path(__file__).parent.iterdir() if (each / "graph.py").exists())
graph = StateGraph(dict).add_sequence([(each.name, node_for(each)) for each in folders])
graph.add_edge(START, folders[0].name)
"""


@pytest.mark.long
def test_the_exported_examples_give_the_output_of_invoke(bench, tmp_path):
    """As subgraphs of one graph, since a process for each would be slow."""
    folder, toolbox, wanted = tmp_path / "exports", bench.runner.toolbox, {}
    with OpenAIServer(reply_to) as model, TavilyServer() as search, MediaWikiServer() as wiki:
        configure(bench.workspace.root, model, search, wiki)
        for name in ("letter-case", "word-problem", "support-triage", "corrective-rag", "parallel-research"):
            examples.install(bench.workspace, name)
            # An export's package is named after its plan, and other tests import these examples into this process.
            plan = document(examples.EXAMPLES[name].text) | {"name": f"{name} as a subgraph"}
            save_folder(project_files(plan, toolbox), own := folder / name.replace("-", "_"))
            (own / ".env").write_text(bench.workspace.env_file.read_text())
            wanted[own.name] = load_module(own / "graph.py").graph.invoke({})["result"]
        (folder / "every.py").write_text(ALL_EXPORTS)
        bench.add("every", folder / "every.py:graph")
        run = bench.run({"steps": [{"id": "g", "tool": "every", "args": {"input": {}}}]})
    assert (run.error, run.result) == (None, json.loads(json.dumps(wanted)))
    assert [routes(run)[f"letter_case/{each}"] for each in ("T1", "T1D")] == [["T1D"], ["T2"]]
    assert nodes(run)["support_triage/E5"]["status"] == "skipped"
