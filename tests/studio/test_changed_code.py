"""A change to a tool's code is a change to the steps that call it."""

import pytest

from planboard.tools.custom.code import ToolCode

from .test_tool_editing import Tab

CODE = """\
from _loudness import RATE

MARKS = {}
MARKS["end"] = "!"

def _loud(text):
    return text.upper() + MARKS["end"]

def shout(text):
    'Be loud.'
    return _loud(text) * RATE

def send(text):
    return "sent"
"""
RATES = "RATE = 1\nOTHER = 5\n"
PLAN = """\
inputs: {words: [a, b]}
steps:
  - {id: mail, tool: send, args: hi}
  - {id: one, tool: shout, args: hi}
  - {id: each, tool: shout, for_each: "#words", args: "#item"}
  - {id: box, steps: [{id: inner, tool: shout, args: ho}]}
result: ["#one", "#each", "#box"]
"""


def write(folder, old="", new=""):
    (folder / "loud.py").write_text(CODE.replace(old, new))
    (folder / "_loudness.py").write_text(RATES.replace(old, new))


@pytest.mark.parametrize(
    ("old", "new", "counts"),
    [
        ("* RATE", "* RATE * 2", True),
        ("upper", "lower", True),
        ('"!"', '"?"', True),
        ("RATE = 1", "RATE = 2", True),
        ("OTHER = 5", "OTHER = 6", False),
        ('"sent"', '"posted"', False),
        ("'Be loud.'", "'Shout.'  # a remark\n", False),
    ],
)
def test_only_code_that_the_tool_reaches_counts(tmp_path, old, new, counts):
    write(tmp_path)
    before = ToolCode(tmp_path).digest("loud.py", "shout")
    write(tmp_path, old, new)
    assert (ToolCode(tmp_path).digest("loud.py", "shout") != before) == counts


def test_a_changed_body_is_out_of_date_and_a_fork_calls_it_alone(workspace):
    write(workspace.tools)
    (workspace.plans / "p.yaml").write_text(PLAN)
    tab = Tab(workspace)

    def finish(intention, **fields):
        tab.do(intention, inputs={}, pace=0, **fields)
        run = tab.studio.runner.wait(tab.studio.run.id)
        tab.open()
        assert not tab.parts["changes"]["any"]
        return run

    tab.studio.open_plan("p")
    finish("run")
    assert finish("fork").result == ["HI!", ["A!", "B!"], "HO!"]
    tab.save(CODE.replace("upper", "title"))
    assert {"one", "each", "box"} == {*tab.parts["changes"]["steps"]} - {"box/inner"}
    fork = finish("fork")
    assert fork.result == ["Hi!", ["A!", "B!"], "Ho!"]
    assert [each["id"] for _, each in fork.walk() if "reused" in each["marks"]] == ["mail"]


@pytest.mark.parametrize(
    "line", ["from shop import prices", "import shop.prices as prices", "from shop.prices import *"]
)
def test_a_change_in_a_package_counts_for_the_tools_that_use_it(tmp_path, line):
    (tmp_path / "shop").mkdir()
    (tmp_path / "till.py").write_text(f"{line}\ndef total(): return prices.TEA")
    (tmp_path / "other.py").write_text("def hello(): return 1")
    digests = []
    for price in (1, 2):
        (tmp_path / "shop/prices.py").write_text(f"TEA = {price}")
        digests.append((ToolCode(tmp_path).digest("till.py", "total"), ToolCode(tmp_path).digest("other.py", "hello")))
    assert [before != after for before, after in zip(*digests, strict=True)] == [True, False]
