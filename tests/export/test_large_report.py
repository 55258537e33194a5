"""A report holds each large value once."""

import random

import pytest

from planboard.export.report.document import Report
from tests.run.support import Bench

THROUGH = """
inputs: {given: "", season: autumn}
steps:
  - {id: first, tool: python, args: {code: x, x: "#given"}}
  - {id: second, tool: python, args: {code: "{'kept': x}", x: "#first"}}
  - {id: third, tool: python, args: {code: x, x: "#second.kept"}}
  - {id: apart, tool: text, args: "Leaves fall in #season"}
result: "#third"
"""
LOOP = 'inputs: {given: ""}\nsteps: [{id: a, tool: text, args: "#{a}#given", route: [{to: a, repeat: 99}, {to: END}]}]'


@pytest.fixture
def bench(workspace):
    return Bench(workspace)


def words(count):
    chance = random.Random(count)
    return [f"word{chance.getrandbits(40):x}" for _ in range(count)]


def report(bench, plan, given, *omit):
    return Report(bench.runner, bench.run(plan, {"given": given}).id, omit).html()


@pytest.mark.parametrize(
    "form", ['"\n<'.join, list, lambda each: {"body": " ".join(each)}], ids=["text", "list", "field"]
)
def test_a_value_that_is_handed_on_is_in_the_file_once(bench, form):
    written = words(5_000)
    html = report(bench, THROUGH, form(written))
    assert {html.count(word) for word in written[2_000::100]} == {1}


def test_a_text_that_grows_with_each_lap_costs_only_what_it_gains(bench):
    piece = " ".join(words(70))
    assert len(report(bench, LOOP, piece)) - len(report(bench, LOOP, "")) < 4 * 100 * len(piece)


def test_a_large_value_that_is_left_out_is_nowhere_in_the_file(bench):
    written = words(1_000)
    html = report(bench, THROUGH, " ".join(written), "given")
    assert "Leaves fall in autumn" in html
    assert not any(word in html for word in written[::20])
