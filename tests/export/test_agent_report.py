"""A report holds an agent's turns and calls, less what is left out."""

import pytest

from tests.export.test_report import data_of, written
from tests.run.support import Bench
from tests.servers import OpenAIServer, calling, configure

PLAN = """
inputs: {who: null}
steps: [{id: a, tool: agent, args: {task: "Help #who.", tools: [python, note, needs_file]}}]
"""
KEY = "sk-" + "A1b2C3d4E5" * 4


@pytest.fixture
def reported(workspace):
    with OpenAIServer() as model:
        configure(workspace.root, model)
        bench = Bench(workspace)
        first = [("python", {"code": "'rednamalas'[::-1]"}), ("needs_file", {"name": "ledger"})]
        model.script(calling(*first, ("note", {"value": f"{'word ' * 28}{KEY}"})))
        model.script(calling(("note", {"value": "amphibian"})), "A fire lizard.")
        run = bench.run(PLAN, {"who": "Odalys"})
    return lambda *omit: written(bench, run, *omit)[1]


def test_added_steps_are_told_without_a_key(reported):
    page = reported()
    assert all(each in page for each in ("#a/turn_3", "note: amphibian", "ledger is missing", "salamander"))
    assert KEY[:12].casefold() not in page
    assert "a/python_1" in [each["step"] for each in data_of(page)["sources"]]


def test_what_the_model_did_after_a_left_out_result_is_left_out(reported):
    page = reported("a/python_1")
    assert [each for each in ("salamander", "amphibian", "lizard") if each in page] == []
    assert "ledger is missing" in page and "#a/note_2" in page


def test_a_left_out_task_takes_all_the_children(reported):
    page = reported("who")
    assert [each for each in ("odalys", "salamander", "turn_1", "lizard") if each in page] == []
