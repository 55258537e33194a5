"""Each one-click fix is applied, and the mended plan is run down each of its routes."""

import ast
import re
import sys
import traceback
from dataclasses import dataclass, field
from pathlib import Path

import pytest

import planboard
from planboard.formats.opened import Opened
from planboard.formats.opening import checked, open_text
from planboard.plan.edits import apply_edit
from planboard.plan.problems import Fix, errors_in
from planboard.run.host.runner import Runner
from planboard.store.workspace import Workspace
from tests.check.test_problems import plan
from tests.servers import OpenAIServer, configure

ENGINE = Path(planboard.__file__).parent
PICK = 'pick, args: "#k", route: {x: a, "*": b}'
BRANCHES = (PICK, "a, args: A", "b, args: B")
SAVING = (PICK, "a, args: A, save_as: v", "b, args: B, save_as: v")
TRIES = 'a, args: "#k", accept: {equals: x}, on_error: b'
GROWS = 'args: "#k+", save_as: k'
BY_ROUTE = {"x": "A", "y": "B"}


@dataclass
class Trial:
    """`results` has the mended plan's result for each value of the input `k`. None is a plan that has no `k`."""

    code: str
    text: str
    results: dict
    inputs: dict = field(default_factory=dict)


def keyed(*steps, top=""):
    return plan(*steps, top=f"inputs: {{k: x}}\n{top}")


def chooser(route):
    return keyed(f'pick, args: "#k", route: {route}', *BRANCHES[1:])


def guarded(condition):
    return chooser(f"[{{when: {condition}, to: a}}, {{to: b}}]")


def classifier(labels, key):
    return keyed(f'pick, tool: classify, args: ["<#k>", {labels}], route: {{{key}: a, "*": b}}', *BRANCHES[1:])


def reply_to(request):
    """The label in angle brackets, or else word of the evidence."""
    if "Grade" in request.prompt:
        return '{"score": 4}'
    label = re.search(r"<(Billing|Tech)>", request.prompt)
    return label[1] if label else "Read 5" if "\n5\n" in request.prompt else "Read nothing"


def formed(default, field, step='a, args: "#k"'):
    return plan(step, top=f"inputs: {{k: {default}}}\nform: {{k: {field}}}")


def grouped(*steps):
    return f"inputs: {{k: x}}\nsteps: [{', '.join(steps)}]"


GROUP = "{id: g, steps: [{id: one, tool: text, args: A}, {id: two, tool: text, args: '#one+'}]}"
SAVES = "{id: g, steps: [{id: one, tool: text, args: '#k+', save_as: k}]}"
AGENT = 'a, tool: agent, args: {task: "<#k>", tools: [%s], approve: [%s]}'
DEAF = 'a, tool: llm, args: {prompt: Reply, history: "#history"}'
NOTE = {"k": ("note.txt", b"1 + 2")}
TRIALS = {
    "an agent's tool": Trial("unknown-tool", keyed(AGENT % ("calculater", "")), {"Tech": "Tech"}),
    "an agent's approval": Trial("offered-tools", keyed(AGENT % ("calculator", "calculater")), {"Tech": "Tech"}),
    "an unread message": Trial("chat-unread", keyed(DEAF, top="chat: k"), {"<Tech>": "Tech"}),
    "a group's twin name": Trial("shadowed", grouped("{id: one, tool: text, args: B, route: g}", GROUP), {"x": "A+"}),
    "a group's save": Trial(
        "saved-in-group", grouped(SAVES, "{id: b, tool: text, args: '#k', depends_on: g}"), {"x": "x+"}
    ),
    "a group's step is read": Trial("inside-group", grouped(GROUP, "{id: b, tool: text, args: '#one!'}"), {"x": "A!"}),
    "a route into a group": Trial(
        "inside-group", grouped("{id: a, tool: text, args: B, route: one}", GROUP), {"x": "A+"}
    ),
    "choices of a boolean": Trial("form", formed("true", "{type: boolean, choices: [x]}"), {None: True}),
    "a number's choices": Trial("form", formed(1, "{type: number, choices: ['1', '2']}"), {None: 2}, {"k": 2}),
    "a default that is no choice": Trial("form", formed("z", "{choices: [x, y]}"), {None: "z", "x": "x"}),
    "a schema's field": Trial(
        "unknown-field",
        plan(
            "a, tool: llm, args: {prompt: Grade, schema: {required: [score]}}",
            'b, route: [{when: {of: "#a.scor", empty: true}, to: END}, {to: c}]',
            "c, args: C",
        ),
        {None: "C"},
    ),
    "a number's default": Trial("form", formed("'3'", "{type: number}"), {None: 3}),
    "a file for a sum": Trial(
        "file-in-text", formed("null", "{type: file}", 'a, tool: calculator, args: "#k"'), {None: 3}, NOTE
    ),
    "a file in a text": Trial(
        "file-in-text", formed("null", "{type: file}", 'a, args: "Sum: #k"'), {None: "Sum: 1 + 2"}, NOTE
    ),
    "a chat with no input": Trial("chat-input", plan("a, args: hi", top="chat: k"), {"x": "hi"}),
    "a step's key": Trial("unknown-key", keyed('a, args: "#k", rout: b', "b, args: B"), {"x": "B"}),
    "another word for args": Trial("unknown-key", "steps: [{id: a, tool: text, input: hi}]", {None: "hi"}),
    "the plan's key": Trial("unknown-key", keyed("a, args: A", "b", top='output: "#a"'), {"x": "A"}),
    "a rule's key": Trial("unknown-key", chooser("[{if: x, to: a}, {to: b}]"), BY_ROUTE),
    "at least": Trial("unknown-key", guarded("{gte: 5}"), {"5": "A", "4": "B"}),
    "at most": Trial("unknown-key", guarded("{lte: 5}"), {"5": "A", "6": "B"}),
    "a tool": Trial("unknown-tool", keyed('a, tool: calculater, args: "#k * 2"'), {"4": 8}),
    "a parameter": Trial("arguments", keyed('a, args: {valeu: "#k"}'), {"x": "x"}),
    "a name in args": Trial("near-miss", keyed('draft, args: "#k"', 'b, args: "<#drafr>"'), {"x": "<x>"}),
    "a name in the result": Trial("near-miss", keyed('draft, args: "#k"', top='result: "#drafr!"'), {"x": "x!"}),
    "for_each": Trial("for-each", plan('a, for_each: l, args: "#item!"', top="inputs: {l: [p]}"), {None: ["p!"]}),
    "the list for its item": Trial(
        "whole-list",
        plan('a, for_each: "#l", args: "Hi #l !"', top="inputs: {l: [p, q]}"),
        {None: ["Hi p !", "Hi q !"]},
    ),
    "a stray letter": Trial("near-miss", keyed('E2, args: "#k"', 'b, args: "BIG #E2f"'), {"x": "BIG x"}),
    "of": Trial("condition", guarded("{of: k, equals: x}"), BY_ROUTE),
    "a target": Trial("unknown-target", chooser('{x: "#a", "*": b}'), BY_ROUTE),
    "a comment": Trial("cut-reference", "inputs: {k: x}\nsteps:\n- id: a\n  tool: text\n  args: Hi #k", {"x": "Hi x"}),
    "a route back": Trial(
        "cycle", keyed(f"a, {GROWS}", 'b, args: "#a", route: {x++: END, "*": a}'), {"x": "x++", "y": "y++++"}
    ),
    "a route back, with the judge listed first": Trial(
        "cycle",
        keyed('b, args: "#a", route: {x++: END, "*": a}', f"a, {GROWS}, route: b"),
        {"x": "x++", "y": "y++++"},
    ),
    "a route back to where the loop is entered": Trial(
        "cycle",
        keyed('b, args: "#k", route: {x++: END, "*": a}', f"a, {GROWS}, route: b", "start, route: a"),
        {"x": "x++", "y": "y++++"},
    ),
    "a step that reads its own save": Trial("cycle", plan('a, args: "#n!", save_as: n'), {None: "hi!"}, {"n": "hi"}),
    "both sides of a choice": Trial("never-runs", keyed(*BRANCHES, 'c, args: "#pick:#a#b"'), {"x": "x:A", "y": "y:B"}),
    "a step and its handler": Trial(
        "never-runs", keyed(TRIES, "b, args: B", 'c, args: "#a#b!"'), {"x": "x!", "y": "B!"}
    ),
    "an optional part": Trial(
        "missing-on-route",
        keyed(PICK, "a, args: A, route: c", "b, route: c", 'c, args: "<#a>"'),
        {"x": "<A>", "y": "<>"},
    ),
    "a handler that reads the failed step": Trial(
        "needs-failed-step",
        keyed(
            'a, tool: calculator, args: "1 / #k", on_error: b', 'b, args: "#a", accept: {contains: zero}, route: c', "c"
        ),
        {"1": 1, "0": "x"},
    ),
    "a handler that depends on it": Trial(
        "needs-failed-step", keyed(TRIES, "b, args: B, depends_on: a"), {"x": "x", "y": "B"}
    ),
    "two steps that change one name": Trial(
        "variable-race", keyed(f"a, {GROWS}", 'b, args: "#k!", save_as: k', 'c, args: "<#k>"'), {"x": "<x+!>"}
    ),
    "the second of them on a branch": Trial(
        "variable-race",
        plan(
            'c, args: "#v+", save_as: v',
            PICK,
            'a, args: "#v!", save_as: v',
            "b",
            top='inputs: {k: x, v: o}\nresult: "#v"',
        ),
        {"x": "o+!", "y": "o+"},
    ),
    "a reader tied to one branch": Trial(
        "one-writer-only", keyed(*SAVING, 'c, args: "<#v>", depends_on: a'), {"x": "<A>", "y": "<B>"}
    ),
    "a variable with no start": Trial(
        "variable-unset",
        keyed('a, args: "#k#v", route: b', 'b, args: "#a!", save_as: v, route: c', 'c, args: "#v?", save_as: v'),
        {"x": "xV!?"},
        {"v": "V"},
    ),
    "a failure that leads back": Trial(
        "cycle",
        keyed('a, args: "#k#error"', 'b, args: ok, accept: {of: "#a", contains: turned}, on_error: a'),
        {"x": "ok"},
    ),
    "feedback from beside the loop": Trial(
        "cycle",
        keyed(
            'a, args: "#k#note"',
            'note, args: "(#a)"',
            'b, args: "#a", route: [{to: a, repeat: 1}, {to: END}]',
            top='result: "#b"',
        ),
        {"x": "x(x)"},
    ),
    "item_errors with no list": Trial("item-errors", keyed('a, args: "#k", item_errors: skip'), {"x": "x"}),
    "a repeat that leads on": Trial("repeat-target", chooser("[{when: x, to: a, repeat: 2}, {to: b}]"), BY_ROUTE),
    "a loop with no edge forward": Trial(
        "repeat-target",
        keyed(f"a, {GROWS}", "b, route: [{to: a, repeat: 2}, {to: END}]", top='result: "#a"'),
        {"x": "x+++"},
    ),
    "no fallback": Trial("no-fallback", keyed('pick, args: "#k", route: {x: a}', "a, args: A"), {"x": "A", "y": "y"}),
    "nothing after a repeat": Trial(
        "repeat-last", keyed(f"a, {GROWS}, route: [{{to: a, repeat: 1}}]", top='result: "#a"'), {"x": "x++"}
    ),
    "a rule outside a list": Trial("rule-outside-list", keyed("a, route: {to: b}", "b, args: B"), {"x": "B"}),
    "the work and not the verdict": Trial(
        "loop-without-result",
        keyed(
            f"a, {GROWS}",
            "b, tool: python, args: {code: 'len(a) > 2', a: '#a'}, route: [{when: false, to: a, repeat: 3}, {to: END}]",
        ),
        {"x": "x++", "long": "long+"},
    ),
    "a last print": Trial("python-value", keyed('a, tool: python, args: {code: "print(n + 1)", n: 4}'), {"x": 5}),
    "a last assignment": Trial("python-value", keyed('a, tool: python, args: {code: "x = n + 1", n: 4}'), {"x": 5}),
    "a placeholder": Trial("placeholder", keyed('a, args: "#k"', 'b, args: "It is {{a.output}}"'), {"x": "It is x"}),
    "a label's spelling": Trial(
        "unknown-label", classifier("[Tech, Billing]", "billing"), {"Billing": "A", "Tech": "B"}
    ),
    "a label in a rule": Trial(
        "unknown-label",
        classifier("[Tech, Billing]", "*").replace('{*: a, "*": b}', "[{when: {equals: billing}, to: a}, {to: b}]"),
        {"Billing": "A", "Tech": "B"},
    ),
    "a missing label": Trial("unknown-label", classifier("[Tech, Sales]", "Billing"), {"Billing": "A", "Tech": "B"}),
    "a test as text": Trial("expression", guarded('"#k>5"'), {"8": "A", "2": "B"}),
    "tests as keys": Trial("expression", chooser('{"> 5": a, "<= 5": b}'), {"8": "A", "2": "B"}),
    "yes for true": Trial("condition", guarded('{empty: "yes"}'), {" ": "A", "y": "B"}),
    "a call that is not closed": Trial("cut-off", "#E1 = Calculator[2 + 3\n#E2 = Calculator[#E1 * 2]", {None: 10}),
    "a sum with no tool": Trial("no-call", "#E1 = Calculator[2 + 3]\n#E2 = #E1 * 2", {None: 10}),
    "a call with no id": Trial(
        "no-id", "Plan: Add.\n#E1 = Calculator[2 + 3]\nPlan: Double.\nCalculator[#E1 * 2]", {None: 10}
    ),
    "a sum in words": Trial("sum-in-words", '1. math("2 + 3")\n2. math("half of it?", ["$1"])', {None: "Read 5"}),
    "a gap in a chain": Trial("unknown-reference", keyed('E1, args: "#k!"', 'E3, args: "<#E2>"'), {"x": "<x!>"}),
    "a step that is off": Trial("unconnected", plan("a, args: A, disabled: unconnected"), {None: "A"}),
    "an unfinished step": Trial("unfinished", plan("a, args: A, unfinished: It was cut off."), {None: "A"}),
    "a saved step that nothing reaches": Trial(
        "unreached", plan("a, args: A, route: END", "b, depends_on: [no route leads here]"), {None: "A"}
    ),
    "a first step with no route": Trial(
        "unreached", plan("a", "b, args: B, depends_on: [no route leads here]"), {None: "B"}
    ),
    "a step that nothing reaches": Trial(
        "unreached",
        '{"context": {"k": "x"}, "steps": [{"id": 1, "tool": "text", "args": ["k"], "route": {"x": 2}},'
        '{"id": 2, "tool": "text", "args": "A"}, {"id": 3, "tool": "text", "args": "B"}]}',
        {"x": "A", "y": "y"},
    ),
}
# Each has a problem whose likeliest fix would give a wrong or stuck plan.
NO_FIX = {
    "the opposite test": ("unknown-key", guarded("{not_equals: x}")),
    "the opposite, in one word": ("unknown-key", guarded("{notcontains: x}")),
    "another unit": ("unknown-key", keyed("a, timeout_ms: 500")),
    "the other bound": ("arguments", keyed("a, tool: search, args: {query: x, min_results: 3}")),
    "a step with another number": ("unknown-target", keyed("step1, route: step3", "step2")),
    "two targets as near": ("unknown-target", keyed("a, route: replyz", "replya", "replyb")),
    "a join that would drop a check": (
        "never-runs",
        keyed(*BRANCHES, "limit, accept: {equals: x}, on_error: END", 'pay, args: "#a#b", depends_on: limit'),
    ),
    "a join with neither side": (
        "never-runs",
        keyed('pick, route: {x: a, y: b, "*": END}', "a", "b", 'c, args: "#pick #a#b"'),
    ),
    "a blank in a sum": ("never-runs", keyed(*BRANCHES, 'c, tool: calculator, args: "#a - #b"')),
    "a value that is never there": ("never-runs", keyed(PICK, "a", 'b, args: "Send #a"')),
    "an optional part behind a check": (
        "missing-on-route",
        keyed(PICK, "a, route: c", "b, route: c", "limit, on_error: END", 'c, args: "#a", depends_on: limit'),
    ),
    "a field of the error": ("needs-failed-step", keyed(TRIES, 'b, args: "#a.total"')),
    "an end before the result": ("no-fallback", keyed("a, route: {x: b}", "b", top='result: "#b"')),
    "a result that one ending lacks": (
        "loop-without-result",
        keyed("a, route: [{when: x, to: b}, {to: a, repeat: 2}, {to: END}]", "b"),
    ),
}


@pytest.fixture(scope="module")
def runner(tmp_path_factory):
    workspace = Workspace.open(tmp_path_factory.mktemp("fixes"))
    with OpenAIServer(reply_to) as model:
        configure(workspace.root, model)
        yield Runner.of(workspace)


def first(code, opened):
    return next((problem for problem in opened.problems if problem.code == code), None)


@pytest.mark.parametrize("name", TRIALS)
def test_the_mended_plan_gives_what_was_meant_on_each_route(runner, name):
    trial, catalog = TRIALS[name], runner.toolbox.catalog()
    opened = open_text(trial.text, catalog)
    mended = checked(Opened(apply_edit(opened.document, first(trial.code, opened).fix.edit, catalog), []), catalog)
    assert not errors_in(mended.problems) and not first(trial.code, mended)
    started = {k: runner.start(mended.document, trial.inputs | ({"k": k} if k else {})) for k in trial.results}
    runs = {k: runner.wait(run_id) for k, run_id in started.items()}
    assert {k: run.error or run.result for k, run in runs.items()} == trial.results
    ran = {record["id"] for run in runs.values() for record in run.steps if record["status"] == "done"}
    assert ran == mended.structure.steps.keys(), "A route is not tried"


@pytest.mark.parametrize("name", NO_FIX)
def test_no_fix_is_offered_that_would_mislead(runner, name):
    code, text = NO_FIX[name]
    problem = first(code, open_text(text, runner.toolbox.catalog()))
    assert problem.fix is None and "Did you mean" not in problem.message and "Set join" not in problem.message


def places_that_make_a_fix():
    """Each line of the engine that calls Fix, or a function that returns one."""
    trees = {
        path: ast.parse(text)
        for path in ENGINE.rglob("*.py")
        if "Fix" in (text := path.read_text("utf-8")) or "check" in path.relative_to(ENGINE).parts
    }
    nodes = [(path, node) for path, tree in trees.items() for node in ast.walk(tree)]
    functions = (node for _, node in nodes if isinstance(node, ast.FunctionDef) and node.returns)
    makers = {"Fix", *(each.name for each in functions if ast.unparse(each.returns) in ("Fix", "Fix | None"))}
    parts = {node.value for _, node in nodes if isinstance(node, ast.Attribute) and node.attr == "edit"}
    calls = ((path, node) for path, node in nodes if isinstance(node, ast.Call) and node not in parts)
    return {(str(path), node.lineno) for path, node in calls if getattr(node.func, "id", None) in makers}


def test_each_place_that_makes_a_fix_has_a_trial(runner, monkeypatch):
    plain, made_at = Fix.__init__, {}

    def traced(fix, *args, **options):
        plain(fix, *args, **options)
        lines = {(frame.f_code.co_filename, line) for frame, line in traceback.walk_stack(sys._getframe())}
        wrapped = made_at.get(id(fix.edit["edit"]), set()) if fix.edit["op"] == "inside" else set()
        made_at[id(fix.edit)] = lines | wrapped

    monkeypatch.setattr(Fix, "__init__", traced)
    untried = places_that_make_a_fix()
    assert len(untried) > 25
    for trial in TRIALS.values():
        untried -= made_at[id(first(trial.code, open_text(trial.text, runner.toolbox.catalog())).fix.edit)]
    assert not untried, sorted(untried)
