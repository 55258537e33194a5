"""Pastes in other products' habits give what was meant, or are refused with the reason."""

import json

import pytest

from planboard.formats import planfile
from planboard.plan.check import check
from planboard.plan.problems import errors_in
from planboard.run.host.runner import Runner
from tests.servers import OpenAIServer, configure


def pair(first, value):
    """A sum of 42 that is known by `first`, and a step that gives the value."""
    second = {"id": 2} if first.get("id") == 1 else {"id": "say"} if "id" in first else {}
    steps = [first | {"tool": "calculator", "args": "6 * 7"}, second | {"tool": "text", "args": {"value": value}}]
    return json.dumps(steps)


NAMED, NUMBERED = {"id": "total"}, {"id": 1}
FOLLOWED = [
    *((NAMED, each) for each in ("{{total}}", "{{ total.result }}", "{total}", "${total}", "$total.output")),
    *((NAMED, each) for each in ("{{#total#}}", "{{#total.text#}}", "${{ steps.total.outputs }}", "{{total_result}}")),
    *((NAMED, each) for each in ("<total.output>", "<result of total>", "@total.result", "{{#total}}", "{{previous}}")),
    *((NUMBERED, each) for each in ("{{1.result}}", "{{step_1}}", "${1}", "$1.output", "[Output from step 1]")),
    *(
        (NUMBERED, each)
        for each in ("{{steps[0].output}}", "{{steps[1].output}}", "{{steps.1.output}}", "{{#1.text#}}")
    ),
    *(({}, each) for each in ("{{steps[0].result}}", "{step1_result}", "$$PREV[0]", "${1}", "<step 1 output>")),
    ({"id": "get-sum"}, "{{get-sum.output}}"),
    ({"name": "Add up"}, "{{ $('Add up').item.json }}"),
    ({"output": "total"}, "{total}"),
    ({"save_as": "total"}, "{{total}}"),
]


@pytest.mark.parametrize(("first", "written"), FOLLOWED)
def test_a_placeholder_in_text_is_a_reference(first, written, run, opened):
    text = pair(first, f"It is {written}.")
    assert (run(text).result, opened(text).problems) == ("It is 42.", [])


@pytest.mark.parametrize(
    ("first", "value"),
    [
        *(({}, {"$ref": each}) for each in ("steps[0].result", "#/steps/0/output", "$.steps[0]")),
        *((NAMED, each) for each in ({"ref": "total"}, {"from_step": "total", "field": "output"}, {"$ref": "#total"})),
        *((NAMED, each) for each in ("<total>", "[[total]]", "total.output")),
        *((NUMBERED, each) for each in ("$1", "#1", {"from_step": 1})),
    ],
)
def test_a_pointer_gives_the_value_with_its_type(first, value, run):
    assert run(pair(first, value)).result == 42


@pytest.mark.parametrize(
    "value",
    [
        "Dear {{city}},",
        r"\d{1} and {0}",
        "<total> is a tag",
        "$1.50 and $20",
        "our #1 aim",
        {"step": 1},
        {"from": "Oslo"},
    ],
)
def test_what_only_looks_like_one_stays_as_it_is(value, run):
    assert run(pair(NUMBERED | {"name": "total"}, value)).result == value


@pytest.mark.parametrize(
    "text",
    [
        *(
            pair(NAMED, each)
            for each in ("Is {{totl.result}}", "Is {{ total | round }}", "Is {{total + 1}}", "{{city}}")
        ),
        *(pair({}, each) for each in ({"$ref": "steps[5].result"}, "Is {{steps[1].result}}", "Is {{ $json.sum }}")),
        pair(NUMBERED, "Take $1 off"),
        json.dumps([*json.loads(pair(NUMBERED, "x")), {"id": 3, "tool": "text", "args": "{{steps[1].output}}!"}]),
        '[{"id": "a", "tool": "today"}, {"id": "b", "tool": "python", "args": "\'{{a}}\'.upper()"}]',
    ],
)
def test_one_that_cannot_be_followed_is_refused_even_after_saving(text, opened, errors, catalog):
    assert len(errors(text)) == 1
    assert errors_in(check(planfile.read(planfile.write(opened(text).document)).document, catalog))


@pytest.mark.parametrize(
    "text",
    [
        "#E1 = Calculator[6 * 7]\n#E2 = text[It is {{E1}}]",
        '1. calculator("6 * 7")\n2. text("It is $1.output")',
        '{"steps": ["#E1 = Calculator[6 * 7]", "#E2 = text[It is #E1]"]}',
        '{"context": {"n": 42}, "steps": [{"id": 1, "tool": "text", "args": ["It is {n}"]}]}',
        'Sure:\n```yaml\nsteps:\n- {id: a, tool: text, args: 42}\n- {id: b, tool: text, args: "It is {{a}}"}\n```',
        '{"goal": "Say it", "steps": [{"id": 1, "tool": "text", "args": 42}, {"id": 2, "tool": "text", '
        '"args": "It is $1", "dependencies": [1]}]}',
        '{"steps": [{"step": 1, "action": "add", "parameters": {"a": 40, "b": 2}}, '
        '{"step": 2, "action": "text", "input": "It is {{step1.output}}"}]}',
        '[{"name": "calculator", "arguments": {"expression": "6 * 7"}}, '
        '{"name": "text", "arguments": "It is {{prev}}"}]',
        "```mermaid\ngraph LR\n  A --> search[Find it]\n```\n#E1 = text[It is 42]",
    ],
)
def test_each_dialect_and_other_words_for_the_keys(text, run, opened):
    assert (run(text).result, opened(text).problems) == ("It is 42", [])


def test_a_schema_keeps_its_own_refs(calls):
    args = {"prompt": "Hi", "schema": {"$ref": "#/$defs/a", "$defs": {"a": {"type": "string"}}}}
    assert calls(json.dumps([{"tool": "llm", "args": args}])) == [("T1", "llm", args)]


def test_listed_steps_that_may_change_something_run_in_order(opened):
    def waits(tool):
        steps = opened(json.dumps([{"tool": tool, "args": "Oslo"}] * 2)).document["steps"]
        return [step.get("depends_on") for step in steps]

    assert (waits("weather"), waits("search")) == ([None, ["T1"]], [None, None])


SENTENCES = ["Name a river", "Name a lake", "Compare the two"]
CHAINS = [
    json.dumps(SENTENCES),
    json.dumps({"plan": SENTENCES}),
    f"```json\n{json.dumps({'steps': SENTENCES})}\n```",
    f"Plan(steps={SENTENCES})",
    "Here:\r\n```\r\n1. Name a river\r\n2. Name a lake\r\n3. Compare the two\r\n```",
    "```yaml\nsteps:\n  - Name a river\n  - 'Name a lake'\n  - Compare the two\n```",
    json.dumps({"goal": "Waters", "steps": [{"id": at, "task": each} for at, each in enumerate(SENTENCES, 1)]}),
    json.dumps([{"tool": "llm", "args": each} for each in SENTENCES]),
]


def test_the_last_of_a_list_of_sentences_sees_the_answers_before_it(workspace, opened):
    def answer(request):
        prompt = request.prompt
        return prompt if "Compare" in prompt else f"Mjosa {prompt}" if "lake" in prompt else "Nile"

    with OpenAIServer(answer) as model:
        configure(workspace.root, model)
        runner = Runner.of(workspace)
        for text in CHAINS:
            result = runner.wait(runner.start(opened(text).document)).result
            assert "Nile" in result and "Mjosa" in result and ("Waters" in result) == ("Waters" in text), text


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Mermaid", "flowchart TD\n  A[Read: ticket] --> search[Find docs]"),
        ("Mermaid", "%% a note\r\ngraph LR; A-->B"),
        ("Mermaid", "---\ntitle: Triage\n---\nstateDiagram-v2\n  [*] --> Sort"),
        ("Mermaid", "The flow:\n```mermaid\nsequenceDiagram\n  A->>B: hi\n```"),
        ("n8n", '{"name": "A", "nodes": [{"id": "1", "name": "Go", "type": "n8n-nodes-base.set"}], "connections": {}}'),
        ("n8n", '```\n[{"id": "1", "name": "Go", "type": "@n8n/n8n-nodes-langchain.agent"}]\n```'),
        ("Dify", "app:\n  mode: workflow\nkind: app\nworkflow:\n  graph:\n    nodes:\n    - id: '1'"),
        ("Langflow", '{"data": {"nodes": [{"id": "Chat-1", "type": "genericNode"}], "edges": []}, "name": "A"}'),
        ("Flowise", '{"nodes": [{"id": "a", "data": {"inputAnchors": []}}], "edges": []}'),
        ("Node-RED", '[{"id": "a", "type": "inject", "z": "f", "name": "Go", "wires": [[]]}]'),
        ("Step Functions", '{"StartAt": "A", "States": {"A": {"Type": "Pass", "End": true}}}'),
        ("GitHub Actions", "name: CI\non: push\njobs:\n  a:\n    steps:\n      - run: make"),
        ("Graphviz", "digraph G { a -> b }"),
        ("LangGraph", "g = StateGraph(State)\ng.add_node('a', a)"),
    ],
)
def test_what_is_another_products_is_refused_by_name(name, text, opened):
    [problem] = opened(text).problems
    assert (problem.code, name in problem.message, opened(text).readable) == ("not-a-plan", True, False)


def test_a_plan_that_only_mentions_one_keeps_its_own_problems(errors):
    text = "steps:\n- id: a\n  tool: txt\n  args: |\n    ```mermaid\n    graph TD\n    ```"
    assert errors(text) == [("unknown-tool", "a", 3)]


def test_a_diagram_in_a_quoted_plans_prompt_is_kept(calls):
    text = "Try:\n```yaml\nsteps:\n- id: a\n  tool: text\n  args: |\n    ```mermaid\n    graph TD\n    ```\n```"
    assert "graph TD" in calls(text)[0][2]
