"""References to earlier laps, failures that lead back, nested loops and failed items, here and in an export."""

import re
from textwrap import dedent

import pytest

from planboard.cli.following import step_line
from planboard.plan.check import check
from tests.export.conftest import exports as exports
from tests.run.support import Bench, document

ONCE_MORE = "route: [{to: a, repeat: 1}, {to: END}]"
TWICE_MORE = "route: [{to: a, repeat: 2}, {to: END}]"

RESULTS = {
    "reflection": (
        """
        steps:
          - {id: a, tool: text, args: "draft(#b.advice)"}
          - {id: b, tool: text, args: {value: {advice: "mend #a"}}, %(TWICE)s}
        result: "#{a@all}"
        """,
        ["draft()", "draft(mend draft())", "draft(mend draft(mend draft()))"],
    ),
    "null alone, with null parts": (
        """
        steps:
          - {id: a, tool: text, args: {value: ["#b", "#b.x.0", "#{b@all}"]}}
          - {id: b, tool: text, args: {value: {x: [1]}}, depends_on: a, %(ONCE)s}
        result: "#{a@all}"
        """,
        [[None, None, []], [{"x": [1]}, 1, [{"x": [1]}]]],
    ),
    "a running total": (
        'steps: [{id: a, tool: python, args: {code: "(n or 0) + 2", n: "#a"}, %(TWICE)s}]\nresult: "#a"',
        6,
    ),
    "a variable with no input": (
        """
        steps:
          - {id: a, tool: text, args: "#talk A", save_as: talk}
          - {id: b, tool: text, args: "#talk B", save_as: talk, depends_on: a, %(ONCE)s}
        result: ["#talk", "#{talk@all}"]
        """,
        [" A B A B", [" A", " A B", " A B A", " A B A B"]],
    ),
    "a second name, and a tail that reads only a variable": (
        """
        inputs: {text: x}
        steps:
          - {id: b, tool: text, args: "<#text>", save_as: advice, %(ONCE)s}
          - {id: a, tool: text, args: "#text#advice", save_as: text}
        result: "#text"
        """,
        "x<x>",
    ),
    "listed in another order than they run": (
        """
        steps:
          - {id: d, tool: text, args: "#c", %(ONCE)s}
          - {id: c, tool: text, args: "c(#a#b)"}
          - {id: b, tool: text, args: "b(#a#c)"}
          - {id: a, tool: text, args: ""}
        result: "#d"
        """,
        "c(b(c(b())))",
    ),
    "branches that read each other go by the list": (
        """
        steps:
          - {id: a, tool: text, args: ""}
          - {id: pro, tool: text, args: "pro(#a#con)"}
          - {id: con, tool: text, args: "con(#a#pro)"}
          - {id: d, tool: text, args: "#pro #con", %(ONCE)s}
        result: "#pro"
        """,
        "pro(con(pro()))",
    ),
    "only the branch of the previous lap has a value": (
        """
        steps:
          - {id: a, tool: text, args: "[#x#y]", route: {"[]": x, "*": y}}
          - {id: x, tool: text, args: X, route: [{to: a, repeat: 1}, {to: END}]}
          - {id: y, tool: text, args: Y, %(ONCE)s}
        result: ["#{a@all}", "#{x@all}"]
        """,
        [["[]", "[X]", "[Y]"], ["X"]],
    ),
    "a summary outlasts a lap that skips it": (
        """
        steps:
          - {id: a, tool: python, args: {code: "len(laps) + 1", laps: "#{a@all}"}, route: {"2": c, "*": b}}
          - {id: b, tool: text, args: "#b#a", route: c}
          - {id: c, tool: text, args: "", %(TWICE)s}
        result: "#b"
        """,
        "13",
    ),
    "an inner loop starts afresh, and is left from its middle": (
        """
        steps:
          - {id: a, tool: text, args: "a#done"}
          - {id: b, tool: text, args: "#a:#mend", route: [{when: {contains: "!"}, to: done}, {to: mend}]}
          - {id: mend, tool: text, args: "!", route: [{to: b, repeat: 1}, {to: END}]}
          - {id: done, tool: text, args: ".", %(ONCE)s}
        result: "#{b@all}"
        """,
        ["a:", "a:!", "a.:", "a.:!"],
    ),
    "an inner loop is left by the way back to the outer one": (
        """
        steps:
          - {id: a, tool: text, args: "a#c"}
          - {id: b, tool: text, args: "#a#d"}
          - {id: c, tool: text, args: "c", route: [{when: {of: "#b", equals: ad}, to: a, repeat: 1}, {to: d}]}
          - {id: d, tool: text, args: d, route: [{to: b, repeat: 1}, {to: END}]}
        result: "#{b@all}"
        """,
        ["a", "ad", "ac", "acd"],
    ),
    "all laps of a step that never ran, after the loop": (
        """
        steps:
          - {id: a, tool: text, args: good, route: {good: END, "*": mend}}
          - {id: mend, tool: text, args: m, %(ONCE)s}
          - {id: report, tool: text, args: "Mended: #mend@all"}
        result: "#report"
        """,
        "Mended: []",
    ),
    "all laps of a loop that was skipped": (
        """
        steps:
          - {id: pick, tool: text, args: other, route: {loop: a, "*": other}}
          - {id: other, tool: text, args: plain}
          - {id: a, tool: text, args: x, %(ONCE)s}
          - {id: report, tool: text, args: "#{a@all}"}
        """,
        "plain",
    ),
    "parts of all laps": (
        """
        steps:
          - {id: a, tool: python, args: {code: "{'score': len(laps)}", laps: "#{a@all}"}, %(TWICE)s}
          - {id: each, tool: text, for_each: "#{a@all}", args: "#item.score!"}
        result: ["#{a.score@all}", "#{a@all[-1].score}", "#{a@all}.0", "#each"]
        """,
        [[0, 1, 2], 2, '[{"score": 0}, {"score": 1}, {"score": 2}].0', ["0!", "1!", "2!"]],
    ),
    "a condition stops when an output comes again": (
        """
        steps:
          - id: a
            tool: python
            args: {code: "min((n or 0) + 1, 3)", n: "#a"}
            route: [{when: {of: "#{a@all}", contains: "#a"}, to: END}, {to: a, repeat: 9}, {to: END}]
        result: "#{a@all}"
        """,
        [1, 2, 3, 3],
    ),
    "for_each over the previous lap": (
        """
        steps:
          - {id: a, tool: text, for_each: "#b", args: "#item!"}
          - {id: b, tool: text, args: {value: [x, y]}, depends_on: a, %(ONCE)s}
        result: "#{a@all}"
        """,
        [[], ["x!", "y!"]],
    ),
    "a failure leads back with its message": (
        """
        steps:
          - {id: a, tool: python, args: {code: "2 if 'zero' in (why or '') else 0", why: "#error"}}
          - {id: b, tool: calculator, args: "6 / #a", on_error: {to: a, repeat: 2}}
          - {id: c, tool: text, args: "#b after #{a@all}"}
        """,
        "3 after [0, 2]",
    ),
    "a failure leads on once its repeats are used up": (
        """
        steps:
          - {id: a, tool: text, args: "0"}
          - {id: b, tool: calculator, args: "6 / #a", on_error: [{to: a, repeat: 2}, sorry]}
          - {id: sorry, tool: text, args: "#{a@all}"}
        """,
        ["0", "0", "0"],
    ),
    "a retry inside a loop keeps the advice, and counts anew": (
        """
        steps:
          - {id: a, tool: text, args: "#c"}
          - id: b
            tool: python
            args: {code: "advice if why else 1 / 0", why: "#error", advice: "#a#c"}
            on_error: {to: b, repeat: 1}
          - {id: c, tool: text, args: "c#b", %(ONCE)s}
        result: "#{b@all}"
        """,
        ["", "cc"],
    ),
    **{
        f"items that fail, with {mode}": (
            f"""
            inputs: {{rows: [{{n: 2}}, {{n: 0}}, {{m: 1}}, {{n: 12}}, {{n: 3}}]}}
            steps:
              - id: a
                tool: calculator
                for_each: "#rows"
                args: "6 / #item.n"
                item_errors: {mode}
                retries: 1
                accept: {{schema: {{items: {{type: number, minimum: 1}}}}}}
            """,
            result,
        )
        for mode, result in (("skip", [3, 2]), ("blank", [3, None, None, None, 2]))
    },
    "no items": ("inputs: {l: []}\nsteps: [{id: a, tool: text, for_each: '#l', args: '#item', item_errors: skip}]", []),
}
ERRORS = {
    "b failed: .*zero": """
        steps:
          - {id: a, tool: text, args: "0"}
          - {id: b, tool: calculator, args: "6 / #a", on_error: {to: a, repeat: 2}}
        """,
    "previous lap, start it from a number": 'steps: [{id: a, tool: calculator, args: "2 * #a + 1", %(ONCE)s}]',
    "Every item failed. Item 0: .*zero": """
        inputs: {l: [0, 0]}
        steps: [{id: a, tool: calculator, for_each: "#l", args: "1 / #item", item_errors: blank}]
        """,
}
PROBLEMS = {
    "cycle: a waits for itself": "steps: [{id: a, tool: text, args: '#a'}]",
    "cycle: .*c is not in the loop that starts at a": """
        steps:
          - {id: a, tool: text, args: "#c"}
          - {id: b, tool: text, args: "#a", route: [{to: a, repeat: 1}, {to: c}]}
          - {id: c, tool: text, args: x}
        """,
    "all-laps: .*only a step has laps": "inputs: {q: x}\nsteps: [{id: a, tool: text, args: '#{q@all}'}]",
    "all-laps: .*a is in no loop": "steps: [{id: a, tool: text, args: x}]\nresult: '#{a@all}'",
    "always-empty: .*read #error": """
        steps:
          - {id: a, tool: text, args: "#b"}
          - {id: b, tool: text, args: "#a", on_error: {to: a, repeat: 1}}
        """,
    "repeat-target: ": "steps: [{id: a, tool: text, args: x, on_error: {to: b, repeat: 1}}, {id: b, tool: text}]",
    "unknown-target: ": "steps: [{id: a, tool: text, args: x, on_error: {to: z, repeat: 1}}]",
    "shape: .*fail, skip or blank": "steps: [{id: a, tool: text, args: x, item_errors: ignore}]",
    "item-errors: ": "steps: [{id: a, tool: text, args: x, item_errors: skip}]",
}


def plan_of(text):
    return document(dedent(text.replace("%(ONCE)s", ONCE_MORE).replace("%(TWICE)s", TWICE_MORE)))


@pytest.fixture
def bench(workspace):
    return Bench(workspace)


@pytest.mark.parametrize("name", RESULTS)
def test_result(name, exports):
    text, result = RESULTS[name]
    run = exports.same(plan_of(text))
    assert (run.error, run.result) == (None, result)


@pytest.mark.parametrize("error", ERRORS)
def test_error(error, exports):
    assert re.search(error, exports.same(plan_of(ERRORS[error])).error)


@pytest.mark.parametrize("said", PROBLEMS)
def test_problem(said, bench):
    problems = check(plan_of(PROBLEMS[said]), bench.runner.toolbox.catalog())
    assert any(re.match(said, f"{each.code}: {each.message}") for each in problems), problems


def test_a_mail_address_after_a_reference_stays_text(bench):
    plan = "inputs: {user: ann}\nsteps: [{id: a, tool: text, args: '#user@all-hands.org #user@allianz.de #{user}@all'}]"
    assert bench.run(plan).result == "ann@all-hands.org ann@allianz.de ann@all"


def test_a_fork_sees_a_change_to_an_early_lap_through_all(bench):
    plan = plan_of("""
        steps:
          - {id: a, tool: note, args: x, %(TWICE)s}
          - {id: b, tool: note, args: b, route: [{when: {of: "#{a@all}", contains: y}, to: c}, {to: END}]}
          - {id: c, tool: note, args: "#{a@all}"}
        """)
    run = bench.run(plan)
    bench.take_calls()
    assert (run.result, bench.fork(run, outputs={"a@1": "y"}).result) == ("b", ["y", "x", "x"])
    assert bench.take_calls() == [["y", "x", "x"]]


def test_a_fork_sees_such_a_change_inside_a_group_too(bench):
    plan = plan_of("""
        steps:
          - {id: a, tool: note, args: x, %(TWICE)s}
          - id: g
            steps:
              - {id: b, tool: note, args: b, route: [{when: {of: "#{a@all}", contains: y}, to: c}, {to: END}]}
              - {id: c, tool: note, args: c}
        """)
    run = bench.run(plan)
    assert (run.result, bench.fork(run, outputs={"a@1": "y"}).result) == ("b", "c")


def test_a_run_whose_repeats_are_used_up_resumes_at_the_failure(bench):
    plan = plan_of("""
        steps:
          - {id: a, tool: note, args: a}
          - {id: b, tool: needs_file, args: f, depends_on: a, on_error: {to: a, repeat: 1}}
        """)
    run = bench.run(plan)
    assert (run.status, bench.take_calls()) == ("failed", ["a", "f", "a", "f"])
    assert run.records["a", 2]["why"] == "b failed, and led back here for another lap."
    bench.open_gate("f")
    assert (bench.send(run, "resume").result, bench.calls()) == ("f", ["f"])


FILES = "inputs: {l: [x, y]}\nsteps: [{id: a, tool: needs_file, for_each: '#l', args: '#item', item_errors: %s}]"


def test_resume_tries_again_when_every_item_failed(bench):
    run = bench.run(FILES % "skip")
    bench.open_gate("y")
    run = bench.send(run, "resume")
    assert run.result == ["y"]
    assert re.search("1 of 2 items failed. Item 0: .*x is missing", step_line("a", run.latest["a"]))


def test_a_fork_with_other_item_errors_calls_only_the_failed_items(bench):
    bench.open_gate("y")
    run = bench.run(FILES % "skip")
    bench.take_calls()
    assert (bench.fork(run).result, bench.take_calls()) == (["y"], [])
    assert (bench.fork(run, document=document(FILES % "blank")).result, bench.take_calls()) == ([None, "y"], ["x"])


def test_an_item_that_a_person_rejects_is_left_out(bench):
    run = bench.run(FILES.replace("needs_file", "note, approve: true") % "skip")
    for approve in (False, True):
        run = bench.answer(run, bench.runner.waiting(run.id)[0].label, approve=approve)
    assert (run.result, bench.calls()) == (["y"], ["y"])
