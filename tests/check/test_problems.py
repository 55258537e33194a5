import re
from pathlib import Path

import pytest

from planboard.formats.opening import open_text
from planboard.formats.yaml import tree
from planboard.plan.check import check
from planboard.plan.edits import apply_edit
from planboard.plan.problems import errors_in

ROOT = Path(__file__).parents[2]
SHARED_CASES = ROOT.parent / "shared" / "cases.yaml"
PICK = 'pick, route: {x: a, "*": b}'
GRADE = "a, tool: llm, args: {prompt: x, schema: {properties: {score: {}, rows: {items: {required: [unit price]}}}}}"
ADDS = 'args: "#v!", save_as: v'


def plan(*steps, top=""):
    """Each step is `id, key: value, ...`, on a line of its own. It is a `text` step unless it names a tool."""
    lines = [
        "  - {id: "
        + step
        + ", tool: text" * ("tool: " not in step.split("{")[0])
        + ", args: x" * ("args:" not in step)
        + "}"
        for step in steps
    ]
    return "\n".join(["steps:", *lines, top]) + "\n"


def loop(to, then="END"):
    return f"route: [{{when: again, to: {to}, repeat: 2}}, {{to: {then}}}]"


# The code, the step, words of the message, whether one click mends it, and the plan.
ERRORS = [
    ("unknown-key", "a", '"retries"', True, plan("a, retry: 2")),
    ("unknown-key", None, '"result"', True, plan("a", top='reslt: "#a"')),
    ("unknown-key", "a", '"when"', True, plan("a, route: [{wen: x, to: END}, {to: END}]")),
    ("unknown-key", "a", '"contains"', True, plan("a, accept: {not: {any: [{contain: x}]}}")),
    ("unknown-key", "a", "a comma ends a value", False, plan("a, args: Hello, world")),
    (
        "route-on-list",
        "a",
        "group",
        False,
        plan('a, args: "#item", for_each: "#x", route: {true: END, "*": END}', top="inputs: {x: [1]}"),
    ),
    ("unknown-tool", "a", '"calculator"', True, plan("a, tool: calculater")),
    ("unknown-tool", "a", "tools folder", False, plan("a, tool: zzz")),
    ("unknown-tool", "a", '"text"', True, plan("a, accept: {tool: txt}")),
    ("arguments", "a", '"system"', True, plan("a, tool: llm, args: {prompt: x, sytem: y}")),
    ("arguments", "a", "too many", False, plan("a, args: [1, 2]")),
    ("arguments", "a", '"labels"', False, plan("a, tool: classify")),
    ("unknown-reference", "a", "##E7", False, plan('a, args: {value: [{k: "#E7"}]}')),
    ("unknown-reference", "a", "#{zzz}", False, plan('a, route: {"#{zzz}": END, "*": END}')),
    ("unknown-reference", None, "The result", True, plan("a", top='result: "#E9"')),
    ("near-miss", "a", "#ticket?", True, plan('a, args: "Re #tickte.id"', top="inputs: {ticket: x}")),
    ("near-miss", "a", "#ticket?", True, plan('a, accept: {contains: "#Ticket"}', top="inputs: {ticket: x}")),
    ("near-miss", "a", "#items?", True, plan('a, for_each: "#itmes"', top="inputs: {items: []}")),
    ("near-miss", None, "#draft?", True, plan("draft", top='result: {text: "See #{drat}"}')),
    ("unknown-field", "b", '"score"?', True, plan(GRADE, 'b, args: "Got #a.scor, or #a.score."')),
    ("unknown-field", "b", '"score"?', True, plan(GRADE, 'b, accept: {of: "#{a.Score}", empty: false}')),
    ("unknown-field", "b", '"unit price"?', True, plan(GRADE, 'b, for_each: "#a.rows", args: "#item.unit_price"')),
    ("unknown-field", "c", "schema of a", True, plan(GRADE, 'b, args: {value: {x: "#a"}}', 'c, for_each: "#b.x.row"')),
    ("unknown-field", None, "The result", True, plan(f"{GRADE}, save_as: v", top='result: "#v.scroe"')),
    ("schema", "a", "no JSON Schema", False, plan("a, tool: llm, args: {prompt: x, schema: a score}")),
    ("schema", "b", "no JSON Schema", False, plan("a", 'b, tool: llm, args: {prompt: x, schema: "fields of #a"}')),
    ("schema", "a", "allows anything", False, plan("a, tool: llm, args: {prompt: x, schema: {score: number}}")),
    ("schema", "a", "not valid", False, plan("a, tool: llm, args: {prompt: x, schema: {type: text}}")),
    ("schema", "a", 'no choices for "b"', False, plan("a, tool: llm, args: [x, y, {properties: {b: {enum: []}}}]")),
    ("reference-in-code", "b", "starts a comment", False, plan("a", 'b, tool: python, args: "len(#a)"')),
    ("reference-in-code", "b", "starts a comment", False, plan("a", 'b, tool: python, args: "#a * 2"')),
    ("reference-in-code", "b", "starts a comment", False, plan("a", 'b, tool: python, args: "[1, #a,\\n2]"')),
    ("reference-in-code", "b", '"value"', False, plan("a", 'b, accept: {python: "value > #a.most"}')),
    ("for-each", "a", "one reference", True, plan("a, for_each: rows", top="inputs: {rows: []}")),
    ("for-each", "a", "one reference", False, plan('a, for_each: "#rows #rows"', top="inputs: {rows: []}")),
    ("condition", "a", "tests nothing", False, plan('a, accept: {of: "#a"}')),
    ("condition", "b", "one reference", True, plan("a", "b, accept: {of: a, equals: 1}")),
    ("condition", "a", "Write a number", False, plan("a, accept: {gt: many}")),
    ("condition", "a", "list of conditions", False, plan("a, accept: {any: x}")),
    ("condition", "a", "nothing after", False, plan("a, accept: {contains: null}")),
    ("condition", "a", "as text", False, plan("a, accept: {judge: [x]}")),
    ("condition", "a", "regular expression", False, plan('a, accept: {matches: "(x"}')),
    ("condition", "a", "counts written out", False, plan('a, accept: {matches: "((x{999}){999}){999}"}')),
    ("condition", "a", "JSON Schema", False, plan("a, accept: {schema: {type: text}}")),
    ("unknown-target", "a", '"reply"', True, plan("a, route: {x: [END, repyl], '*': END}", "reply")),
    ("unknown-target", "a", '"END"', True, plan("a, on_error: end")),
    ("unknown-target", "a", '"b"', True, plan("a, route: [{to: '#b'}]", "b")),
    ("unknown-target", "b", '"a"', True, plan("a, save_as: draft", "b, depends_on: [draft]")),
    ("unknown-target", "a", "Write a step's id.", False, plan("a, depends_on: END")),
    ("cycle", "b", "a → b → a", True, plan("a, route: b", "b, route: {ok: END, '*': a}", top="result: x")),
    ("cycle", "a", 'input named "n"', True, plan('a, args: "#n", save_as: n')),
    ("cycle", "a", "only in a loop", False, plan('a, args: "#b"', 'b, args: "#a"')),
    ("cycle", "a", "repeat: 3", True, plan("a, on_error: a")),
    ("never-runs", "c", "both a and b", True, plan(PICK, "a", "b", 'c, args: "#a #b"', 'd, args: "#c"')),
    ("never-runs", "b", "no route leads to it", False, plan(PICK, "a", "b, depends_on: a")),
    ("never-runs", "c", "both a and b", True, plan(PICK, "a, route: c", "b, route: c", 'c, args: "#a #b"')),
    ("never-runs", "c", "both a and b", True, plan("a, on_error: b", "b", 'c, args: "#a #b"')),
    ("needs-failed-step", "b", "#error", True, plan("a, on_error: b", 'b, args: "Sorry: #a"')),
    ("needs-failed-step", "b", "depends_on", True, plan("a, on_error: b", "b, depends_on: a")),
    ("variable-race", "a", "neither comes", True, plan(f"a, {ADDS}", f"b, {ADDS}", top="inputs: {v: 0}")),
    ("variable-race", "a", "by routes", False, plan(PICK, f"a, {ADDS}", "b", f"c, {ADDS}", top="inputs: {v: 0}")),
    ("repeat-target", "a", "not come before", True, plan(f"a, {loop('b')}", "b")),
    ("repeat-target", "a", "not come before", True, plan(f"a, {loop('END')}")),
    ("repeat-target", "b", "several", False, plan("a, route: b", f"b, {loop('[a, END]')}", top="result: x")),
    ("loop-entry", "x", "route to a", False, plan("x, route: b", "a, route: b", f"b, {loop('a')}", top="result: x")),
    (
        *("loops-overlap", "d", "overlap", False),
        plan(
            "a",
            "b",
            'x, args: "#a #b"',
            f'c, args: "#x", {loop("a")}',
            f'd, args: "#x", {loop("b")}',
            top="result: x",
        ),
    ),
    (
        *("loops-wait", "a", "a and c", False),
        plan("a", f'b, args: "#a #c", {loop("a")}', "c", f'd, args: "#c #a", {loop("c")}', top="result: x"),
    ),
]
WARNINGS = [
    ("no-fallback", "a", '"*": END', True, plan("a, route: {x: END}")),
    ("no-fallback", "a", "{to: END}", True, plan("a, route: [{when: {gt: 1}, to: END}]")),
    ("no-fallback", "a", "fallback", True, plan("a, tool: classify, args: [x, [p, q]], route: {p: END}")),
    ("repeat-last", "a", "used up", True, plan("a, route: [{to: a, repeat: 2}]", top="result: x")),
    ("unreachable-rule", "a", "always holds", False, plan("a, route: [{to: END}, {when: x, to: END}]")),
    ("rule-outside-list", "a", "in a list", True, plan("a, route: {to: END}")),
    ("routes-meet", "c", "either one", False, plan("a, route: {x: c, '*': END}", "b, route: {x: c, '*': END}", "c")),
    ("off-route", "c", "whatever pick chooses", False, plan(PICK, "a", "b", 'c, args: "#pick"')),
    ("missing-on-route", "c", "a is not done", True, plan(PICK, "a, route: c", "b, route: c", 'c, args: "#a"')),
    ("result-never-ready", None, "every run fails", False, plan(PICK, "a", "b", top='result: "#a #b"')),
    ("loop-without-result", "a", '"result"', True, plan(f"a, {loop('a', 'b')}", "b")),
    (
        *("leaves-and-repeats", "a", "leave for out", False),
        plan("a, route: {x: [b, out], '*': b}", f"b, {loop('a')}", "out", top="result: x"),
    ),
    (
        *("saved-after-loop", "a", "only after the loop", False),
        plan(f'a, args: "#v", {loop("a", "b")}', "b, save_as: v", top="inputs: {v: 0}\nresult: x"),
    ),
    (
        "variable-unset",
        "a",
        "no step before",
        True,
        plan('a, args: "#v", route: b', "b, save_as: v, route: c", "c, save_as: v"),
    ),
    (
        "two-writers",
        "c",
        "both save v",
        False,
        plan("a, save_as: v", "b, save_as: v", 'c, args: "#v", depends_on: [a, b]'),
    ),
    (
        *("one-writer-only", "c", "skipped when b saves", True),
        plan(PICK, "a, save_as: v", "b, save_as: v", 'c, args: "#v", depends_on: a'),
    ),
    ("plain-text", "a", "for_each", False, plan('a, args: "Sum up #item"')),
    ("unknown-field", "b", 'only "score" and "rows"', False, plan(GRADE, 'b, args: "#a.advice"')),
    ("reference-in-code", "b", "starts a comment", False, plan("a", 'b, tool: python, args: "2 #a"')),
    ("python-syntax", "a", "cannot be read", False, plan('a, tool: python, args: "1 +"')),
    ("python-syntax", "a", "cannot be read", False, plan('a, accept: "lambda x: x >"')),
]
CLEAN = {
    "a hashtag, a heading and an escape": plan('a, args: "## Title #tag ##E7"'),
    "code is never filled in": plan('a, tool: python, args: "1 #E7"', "b, accept: {python: 'value #E7'}"),
    "item and error where they are known": plan(
        'a, for_each: "#l", args: "#item", on_error: b, route: END', 'b, args: "#error"', top="inputs: {l: []}"
    ),
    "a step's own name in its conditions": plan('a, save_as: v, accept: {of: "#v.n", gt: "#a.least"}'),
    "a schema with a $ref": plan('a, accept: {schema: {$ref: "#/$defs/x", $defs: {x: {type: string}}}}'),
    "fields that a schema has": plan(GRADE, 'b, args: "#a.score. #a.score-1 #a.rows[0].unit price #a.score.deep"'),
    "a schema that allows more": plan(GRADE.replace("{prop", "{additionalProperties: true, prop"), 'b, args: "#a.x"'),
    "a variable that others save too": plan(f"{GRADE}, save_as: v", 'b, args: "#v.scores"', top="inputs: {v: {}}"),
    "a schema from elsewhere": plan(
        "a", 'b, tool: llm, args: [x, y, "#a"]', 'c, tool: llm, args: [x, y, {enum: "#a"}]'
    ),
    "a schema as JSON text": plan("""a, tool: llm, args: [x, y, '{"type": "object"}']"""),
    "a comment in code": plan("a", 'b, tool: python, args: "1  # as in #a"'),
    "a rule for each label": plan("a, tool: classify, args: [x, [p, q]], route: {p: END, q: END}"),
    "a join that reads the chooser": plan(PICK, "a, route: c", "b, route: c", 'c, args: "#pick"'),
    "a fan-out that meets again": plan("p, route: {x: [a, b], '*': END}", "a, route: c", "b, route: c", "c"),
    "one handler for two steps": plan("a, on_error: c", "b, on_error: c, route: END", "c"),
    "a writer on the other branch": plan(PICK, "a, save_as: v", 'b, args: "#v"', top="inputs: {v: 0}"),
    "the same choice, through a join": plan(PICK, "a, route: c", "b, route: c", "c", 'd, args: "#c #a"'),
    "a reader beside its writer": plan("a, save_as: v", 'b, args: "#v"', top="inputs: {v: 0}"),
    "a last step with a handler": plan("a, on_error: b", "b"),
    "a solver after a branch": plan(PICK, "a", "b", "z, tool: solve"),
    "nested loops": plan("a, route: b", f"b, {loop('b', 'c')}", f"c, {loop('a')}", top="result: x"),
    "a ladder of forty choices": plan(
        *(f"s{n}, route: {{x: z, '*': s{n + 1}}}" for n in range(40)), "s40, route: z", "z"
    ),
}


@pytest.mark.parametrize(
    ("severity", "code", "step", "words", "fixable", "text"),
    [
        pytest.param(kind, *row, id=f"{row[0]}-{row[2]}")
        for kind, rows in (("error", ERRORS), ("warning", WARNINGS))
        for row in rows
    ],
)
def test_one_fault_is_one_problem_at_its_line_and_its_fix_mends_it(catalog, severity, code, step, words, fixable, text):
    opened = open_text(text, catalog)
    [problem] = errors_in(opened.problems) if severity == "error" else opened.problems
    assert (problem.severity, problem.code, problem.step, problem.fix is not None) == (severity, code, step, fixable)
    assert words in problem.message
    assert text.splitlines()[problem.line - 1].startswith(f"  - {{id: {step}," if step else "res")
    if fixable:
        left = check(apply_edit(opened.document, problem.fix.edit, catalog), catalog)
        assert not errors_in(left) and code not in [each.code for each in left]


@pytest.mark.parametrize("name", CLEAN)
def test_a_sound_plan_has_no_problem(catalog, name):
    assert open_text(CLEAN[name], catalog).problems == []


def test_all_problems_come_at_once_even_beside_a_cycle(catalog):
    text = plan(PICK, "a, tool: zzz", 'b, args: "#E7"', 'c, args: "#a #b"', 'x, args: "#x", route: {1: nowhere}')
    assert [(each.line, each.code) for each in open_text(text, catalog).problems] == [
        *((3, "unknown-tool"), (4, "unknown-reference"), (5, "never-runs")),
        *((6, "unknown-target"), (6, "cycle"), (6, "no-fallback")),
    ]


@pytest.mark.skipif(not SHARED_CASES.exists(), reason="the shared cases are not beside this checkout")
def test_the_worked_examples_are_refused_only_where_they_should_be(catalog):
    for case in tree.load(SHARED_CASES.read_text(encoding="utf-8")):
        messages = [problem.message for problem in errors_in(check(case["plan"], catalog))]
        expected = case["expect"].get("invalid")
        assert any(expected in each for each in messages) if expected else not messages, case["name"]


def test_the_manual_lists_each_code_under_its_severity():
    manual = (ROOT / "docs" / "problems.md").read_text(encoding="utf-8")
    errors, warnings = (set(re.findall(r"^\| `([a-z-]+)`", part, re.M)) for part in manual.split("## Warnings"))
    assert {row[0] for row in ERRORS} <= errors and {row[0] for row in WARNINGS} <= warnings
    sources = [path for folder in ("plan", "formats") for path in (ROOT / "engine/planboard" / folder).rglob("*.py")]
    made = re.compile(r'\b(?:Problem|error|warning|_report)\(\s*"([a-z-]+)",')
    assert {code for path in sources for code in made.findall(path.read_text(encoding="utf-8"))} <= errors | warnings
