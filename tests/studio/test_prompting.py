"""The filled-in preview, the fields that `#` offers, and renaming a schema's field."""

import pytest

from planboard.formats.yaml.tree import load
from planboard.plan.errors import InputError
from planboard.studio.exchange import INTENTIONS, PARTS
from planboard.studio.state import Studio
from tests.servers import OpenAIServer, configure
from tests.studio.test_debugging import Tab

ORDERS = """\
inputs: {who: Ada, order: {id: 7, lines: [{sku: tea}, {sku: jam}]}}
steps:
  - {id: note, tool: text, args: '{"first name": "Ada", "total": 12.0}', route: {"*": each, never: other}}
  - {id: other, tool: text, args: unused}
  - id: each
    for_each: "#order.lines"
    steps:
      - {id: ask, tool: llm, args: "##who is #who. Sell #item.sku的 at #note.total, as in #order.lines."}
  - {id: sum, tool: python, args: {code: "len(asked)  # who", asked: "#each", both: ["#who", 1]}}
"""
GRADED = """\
steps:
  - id: grade
    tool: llm
    save_as: verdict
    args:
      prompt: "Before: #grade.score"
      schema:
        required: [score, advice]  # kept
        properties:
          score: {type: integer, minimum: 0}
          score-max: {type: integer}
          rows: {type: array, items: {properties: {score: {description: Of one row}}}}
    route: [{when: {of: "#grade.score", lt: 3}, to: grade, repeat: 2}, {to: END}]
  - {id: pass, tool: text, args: {value: {whole: "#verdict", score: 1}}}
  - {id: code, tool: python, args: {code: "1  #grade.score", x: '#grade["score"]'}}
  - id: each
    for_each: "#grade.rows"
    steps: [{id: say, tool: text, args: "#item.score of #grade.score"}]
  - id: hidden
    steps:
      - {id: grade, tool: llm, args: {prompt: Hi, schema: {properties: {score: {}}}}}
      - {id: both, tool: text, args: {value: {inner: "#grade.score", all: "#grade"}}}
  - {id: last, tool: text, args: "%s"}
"""


def ask(tab, intention, **fields):
    return INTENTIONS[intention](tab.studio, **fields)


def filled(preview):
    return {each["name"]: "".join(piece["text"] for piece in each["pieces"]) for each in preview["arguments"]}


def missing(preview):
    return {each["reference"]: each["missing"] for each in preview["arguments"][0]["pieces"] if each["missing"]}


@pytest.fixture
def server(workspace):
    with OpenAIServer() as server:
        configure(workspace.root, server)
        yield server


def test_the_preview_is_what_the_model_was_sent_for_each_item(workspace, server):
    tab = Tab(workspace, ORDERS)
    prompt = {"step": "each/ask", "name": "prompt", "text": load(ORDERS)["steps"][2]["steps"][0]["args"]}
    before = ask(tab, "preview_argument", **prompt)
    assert "There is no run" in before["notice"]
    assert list(missing(before)) == ["#who", "#item.sku", "#note.total", "#order.lines"]
    assert tab.start().status == "done"
    previews = [ask(tab, "preview_argument", **prompt, at=at) for at in range(2)]
    assert sorted(filled(each)["prompt"] for each in previews) == sorted(each.prompt for each in server.requests)
    assert [(each["places"], each["place"]) for each in previews] == [(2, "each item 0"), (2, "each item 1")]
    code = ask(tab, "preview_argument", step="sum", name="code", text="1")
    assert filled(code) == {"asked": '["OK", "OK"]', "both": '["Ada", 1]'}
    assert "did not come" in ask(tab, "preview_argument", **prompt, until=1)["notice"]


def test_typed_text_is_previewed_unsaved_and_each_gap_is_named(workspace, server):
    tab = Tab(workspace, ORDERS)
    tab.start()
    preview = ask(tab, "preview_argument", step="each/ask", name="system", text="#order.id #other #note.price #{no}!")
    assert filled(preview) == {"system": "7   !"}
    assert [each[:28] for each in missing(preview).values()] == [
        "That run has no value for #o",
        '#note has no "price": it is ',
        "#no names nothing.",
    ]
    assert (tab.studio.editor.text, len(server.requests)) == (ORDERS, 2)


def test_a_step_in_a_loop_is_previewed_in_each_lap(workspace):
    tab = Tab(workspace, "steps: [{id: a, tool: text, args: 'x#a', route: [{to: a, repeat: 2}, {to: END}]}]")
    tab.start()
    laps = [ask(tab, "preview_argument", step="a", name="value", text="<#a>", at=at) for at in range(3)]
    assert [filled(each)["value"] for each in laps] == ["<>", "<x>", "<xx>"]
    assert missing(laps[0]) == {"#a": "#a has no value yet, so it is left empty."}


def test_fields_are_offered_from_schemas_and_from_the_run(workspace, server):
    def offered(tab, step, **more):
        return {each.name: each.detail for each in ask(tab, "offers", step=step, **more)}

    tab = Tab(workspace, GRADED % "done")
    assert {"grade.advice", "verdict.rows.0.score", "pass.whole.score", "hidden.all.score"} <= {*offered(tab, "last")}
    assert offered(tab, "each/say")["item.score"] == "Of one row"
    assert "grade.score" not in offered(tab, "hidden/grade")
    assert "grade.score" in offered(tab, "hidden/grade", tested=True)
    tab = Tab(workspace, ORDERS, "orders")
    tab.studio.selected = ["each/ask"]
    assert "note.total" not in offered(tab, "each/ask")
    tab.start()
    inspected = {each.name: each.detail for each in PARTS["inspected"].value(tab.studio)["offers"]}
    assert (inspected["note.total"], inspected['note["first name"]'], inspected["item.sku"]) == ("12", '"Ada"', '"tea"')


@pytest.mark.parametrize(
    ("of", "path", "to", "before", "after"),
    [
        ("grade", ["score"], "mark", "#verdict.score. #{ grade.score }s", "#verdict.mark. #{ grade.mark }s"),
        (
            "grade",
            ["score"],
            "mark",
            "#{grade.score@all} #grade@all[-1].score",
            "#{grade.mark@all} #grade@all[-1].mark",
        ),
        ("grade", ["score"], "mark", "#pass.whole.score #pass.score", "#pass.whole.mark #pass.score"),
        ("grade", ["score"], "mark", "##grade.score #grade.score-max #grade.rows[0].score #hidden.all.score", None),
        ("grade", ["score"], "分", "#grade.score分数", "#grade.分分数"),
        ("grade", ["advice"], "next step", "#grade.advice!", '#grade["next step"]!'),
        ("grade", ["rows", None, "score"], "n", "#grade.rows.1.score #grade.score", "#grade.rows.1.n #grade.score"),
        ("hidden/grade", ["score"], "n", "#hidden.all.score #grade.score", "#hidden.all.n #grade.score"),
    ],
)
def test_renaming_a_field_rewrites_the_references_to_it_and_no_others(workspace, of, path, to, before, after):
    tab = Tab(workspace, GRADED % before)
    tab.do("edit", edit={"op": "rename_field", "of": of, "path": path, "to": to})
    assert tab.studio.document["steps"][-1]["args"] == (after or before)
    tab.do("undo")
    assert tab.studio.editor.text == GRADED % before


def test_a_rename_reaches_conditions_and_items_and_keeps_the_rest_of_the_schema(workspace):
    tab = Tab(workspace, GRADED % "done")
    tab.do("edit", edit={"op": "rename_field", "of": "grade", "path": ["score"], "to": "mark"})
    tab.do("edit", edit={"op": "rename_field", "of": "grade", "path": ["rows", None, "score"], "to": "n"})
    grade, _, code, each, hidden, _ = tab.studio.document["steps"]
    assert (grade["args"]["prompt"], grade["route"][0]["when"]["of"]) == ("Before: #grade.mark", "#grade.mark")
    assert next(iter(grade["args"]["schema"]["properties"].items())) == ("mark", {"type": "integer", "minimum": 0})
    assert "required: [mark, advice]  # kept" in tab.studio.editor.text
    assert code["args"] == {"code": "1  #grade.score", "x": "#grade.mark"}
    assert each["steps"][0]["args"] == "#item.n of #grade.mark"
    assert hidden == load(GRADED)["steps"][4]
    for path, to, words in (
        (["mark"], "advice", "already a field"),
        (["gone"], "x", "no field"),
        (["mark"], "#", "name"),
    ):
        with pytest.raises(InputError, match=words):
            tab.do("edit", edit={"op": "rename_field", "of": "grade", "path": path, "to": to})


def test_a_run_from_before_a_rename_is_offered_and_previewed_under_the_new_name(workspace):
    text = """\
steps:
  - {id: a, tool: llm, args: {prompt: Hi, schema: {properties: {score: {}, rows: {items: {required: [n]}}}}}}
  - {id: b, for_each: "#a.rows", steps: [{id: c, tool: text, args: "#a.score #item.n"}]}
"""
    with OpenAIServer(lambda request: '{"score": 4, "rows": [{"n": 7}]}') as server:
        configure(workspace.root, server)
        tab = Tab(workspace, text)
        assert tab.start().result == ["4 7"]
    for path, to in ((["score"], "mark"), (["rows", None, "n"], "count")):
        tab.do("edit", edit={"op": "rename_field", "of": "a", "path": path, "to": to})
    offered = [each.name for each in ask(tab, "offers", step="b/c")]
    assert offered == ["item", "item.count", "a", "a.mark", "a.rows", "a.rows.0.count"]
    preview = ask(tab, "preview_argument", step="b/c", name="value", text="#a.mark #item.count")
    assert filled(preview) == {"value": "4 7"}
    tab.do("edit", edit={"op": "set_at", "path": ["steps", 0, "args", "schema"], "value": {"required": ["rows", "x"]}})
    assert list(missing(ask(tab, "preview_argument", step="b/c", name="value", text="#a.x"))) == ["#a.x"]


def test_undo_outlasts_a_reload_unless_the_file_has_changed_since(workspace):
    tab = Tab(workspace, ORDERS)
    for value in ("one", "two"):
        tab.do("edit", edit={"op": "set_argument", "step": "other", "name": "value", "value": value})
    tab.do("undo")

    def reloaded(person=None):
        studio = Studio(workspace, person)
        studio.open_plan(tab.studio.name)
        return studio.editor

    assert not reloaded("someone else").can_undo
    editor = reloaded()
    assert editor.can_redo
    editor.undo()
    assert (editor.text, editor.can_undo) == (ORDERS, False)
    editor.redo()
    tab.studio.store.path(editor.name).write_text(ORDERS + "# by hand\n")
    assert not reloaded().can_undo
