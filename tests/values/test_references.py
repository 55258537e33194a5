"""Parts of references, JSON held in text, mappings as arguments, placeholders and full-width names."""

import json
import random
import sys

import pytest

from planboard.plan.edits import apply_edit
from planboard.plan.edits.clipboard import copy_steps
from planboard.plan.errors import StepError
from planboard.plan.references import ABSENT, Names, Sourced
from planboard.run.host.trial import try_step
from planboard.tools.loop import submit
from tests.run.support import Bench
from tests.servers import mcp_server
from tests.values.support import either, given, held, mended, problems

ORDER = {
    "net": 8,
    "net-weight": {"kg": 2},
    "@meta.total": 31,
    "first": "wrong",
    "first name": "Ada",
    "lines": [["p", "q"], {"名称": "茶"}],
    "note": None,
    "packed": '{"box": [5]}',
    "pr": 0,
}
VALUES = {
    "order": ORDER,
    "fenced": f"\n```json\r\n{json.dumps(ORDER)}\r\n```\n",
    "prose": "It is on its way",
    "file": Sourced("minutes", "input"),
    "form": Sourced('{"txt": 1}', "input"),
    "torn": Sourced('{"txt": 1', "input"),
    "count": Sourced(3, "input"),
    "gone": ABSENT,
    "ｓｕｍ": 6,
}


def fill(text):
    return Names(VALUES).fill(text, VALUES.__getitem__)


@pytest.mark.parametrize(
    ("written", "filled"),
    [
        ("#order.lines[0][1]", "q"),
        ("#order.lines[-1].名称的价格", "茶的价格"),
        ("#order.lines.-1.名称的价格", "茶的价格"),
        ("#{order.lines[0].1}s", "qs"),
        ("""#order["first name"] #order['net'] #order[net]""", "Ada 8 8"),
        ("#order.net-weight.kg kg", "2 kg"),
        ("#order.net-#order.net-ish", "8-8-ish"),
        ("#{order.@meta.total} #order.@meta.total.", "31 31."),
        ("Dear #order.first name,", "Dear Ada,"),
        ("#order.packed.box.0", 5),
        ("#fenced.lines.0", ["p", "q"]),
        ("(#order.note)", "()"),
        ("#prose. Next... #prose...", "It is on its way. Next... It is on its way..."),
        ("#{prose}.txt #{prose}[1]", "It is on its way.txt It is on its way[1]"),
        ("#order.lines.0[more](x)", '["p", "q"][more](x)'),
        ("#file.tar.gz #file[1]", "minutes.tar.gz minutes[1]"),
        ("#form.txt", 1),
        ("#gone.unit-price[0].x", None),
        ("<#gone.title的>", "<的>"),
        (
            "#sum ＃sum #ｓｕｍ ＃｛sum｝ ＃ｏｒｄｅｒ．ｎｅｔ #order.lines［0］.0 #＃sum ＃tag",
            "6 6 6 6 8 p ＃sum ＃tag",
        ),
    ],
)
def test_parts_are_followed(written, filled):
    assert fill(written) == filled


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("to #order.note.city now", '#order.note has no "city": it is null.'),
        ("#prose.pdf", 'If ".pdf" is meant as text, write #{prose}.pdf.'),
        ("#prose[0]", "write #{prose}[0]."),
        ("#count.50", '#count has no "50": it is 3.'),
        ("#torn.txt", '#torn has no "txt"'),
        ("#{file.txt}", '#file has no "txt"'),
        ("#order.lines[2]", '#order.lines has no "2"'),
        ("#order.prénom", '#order has no "prénom"'),
        ("#order.lines[*].x", "[*], which is none of its parts"),
        ("#order.lines[#count]", "[#count], which is none of its parts"),
        ("#order.#file", ".#file, which is none of its parts"),
    ],
)
def test_a_part_that_cannot_be_followed_is_a_failure(written, message):
    with pytest.raises(StepError) as raised:
        fill(written)
    assert message in str(raised.value)


KEYS = ["id", "id-old", "id.old", "@ref", "row 1", "名称", "größe", "_x", "0"]


def random_value(rng, depth):
    kind = rng.choice(["map", "map", "list", "leaf"]) if depth else "leaf"
    if kind == "leaf":
        return rng.choice(["LEAF", "TWO WORDS", 77, None, True])
    inner = {key: random_value(rng, depth - 1) for key in rng.sample(KEYS, 3)}
    return inner if kind == "map" else list(inner.values())


def as_written(rng, value):
    """The value with some of its lists and mappings held in text."""
    if not isinstance(value, list | dict):
        return value
    if rng.random() < 0.2:
        return rng.choice(["%s", "```json\n%s\n```", " ```\n%s```"]) % json.dumps(value)
    if isinstance(value, list):
        return [as_written(rng, each) for each in value]
    return {key: as_written(rng, each) for key, each in value.items()}


def test_no_filled_in_text_holds_a_leftover_piece_of_a_reference():
    rng, outcomes = random.Random(13), set()
    for _ in range(3000):
        leaf = root = random_value(rng, 3)
        path = ""
        while isinstance(leaf, list | dict):
            key = rng.choice(list(leaf)) if isinstance(leaf, dict) else rng.randrange(len(leaf))
            path, leaf = path + rng.choice([f".{key}", f"[{json.dumps(key, ensure_ascii=False)}]"]), leaf[key]
        beyond = rng.choice(["", "", "", ".nope", "[9]", ".名字", ".no-such", '["no"]', ".@no", ".9"])
        before, after = rng.choice(["<", "见", "a "]), rng.choice([">", ". Then", ", so", "。", "\n", "...", "的"])
        text = before + rng.choice(["#v%s", "#{v%s}", "＃v%s"]) % (path + beyond) + after
        found = rng.choice([as_written(rng, root)] * 9 + [ABSENT])
        if found is ABSENT and (" " in path or after == "的"):
            continue  # only a value can tell such a key from the text after it
        try:
            filled = Names(["v"]).fill(text, {"v": found}.__getitem__)
        except StepError:
            assert beyond and found is not ABSENT, text
            outcomes.add("stopped")
        else:
            shown = "" if found is ABSENT or leaf is None else leaf if isinstance(leaf, str) else json.dumps(leaf)
            assert filled == before + shown + after and (found is ABSENT or not beyond), text
            outcomes.add("absent" if found is ABSENT else "filled")
    assert outcomes == {"stopped", "absent", "filled"}


def test_the_run_a_try_and_the_export_agree(bench, model, exports):
    model.script(
        *['```json\n{"rooms": ["Oak", "Elm"], "call": {"room": "Ash", "nights": 2}, "ok": "**Yes.**"}\n```'] * 2
    )
    plan = {
        "inputs": {"name": "guests", "amounts": "```\n[1, 2]\n```"},
        "steps": [
            {"id": "a", "tool": "llm", "args": "Plan the stay"},
            {"id": "each", "tool": "book", "for_each": "#a.rooms", "args": "#item"},
            {"id": "one", "tool": "book", "args": "#a.call", "route": either({"of": "#a.ok", "equals": "yes"})},
            {"id": "sum", "tool": "total", "args": "#amounts", "accept": {"of": "#a.ok", "equals": "yes"}},
            given("2.50", "key", route={"2.5": "END", "2.50": "file", "*": "END"}),
            given("#name.csv", "file"),
        ],
        "result": ["#each", "#one", "#sum", "#file", "#name.md", "#a.rooms[1]"],
    }
    run = exports.same(plan)
    assert run.result == [["Oak for 1", "Elm for 1"], "Ash for 2", 3, "guests.csv", "guests.md", "Elm"]
    tried = {step: submit(try_step(bench.runner.toolbox, run, plan, step)).result() for step in ("one", "file")}
    assert (tried["one"]["output"], tried["one"]["rule"], tried["file"]["output"]) == ("Ash for 2", 0, "guests.csv")


@pytest.mark.parametrize(
    ("tool", "value", "outcome"),
    [
        ("pair", {"right": 2, "left": 1}, 3),
        ("pair", '{"left": 1, "right": "2"}', 3),
        ("keys", {"prefix": "x"}, ["prefix"]),
        ("book", "Oak", "Oak for 1"),
        ("book", '{"size": 2}', '{"size": 2} for 1'),
        ("pair", 1, 'b failed: pair needs the argument "right". Add it to args.'),
        (
            "book",
            {"rooms": "Oak"},
            'b failed: #a fills the arguments by name, and book has no parameter "rooms". Did you mean "room"? '
            'To pass it whole, write args: ["#a"].',
        ),
    ],
)
def test_a_mapping_fills_a_tools_parameters_by_name(bench, tool, value, outcome):
    run = bench.run({"steps": [given(value), {"id": "b", "tool": tool, "args": "#a"}]})
    assert (run.error or run.result) == outcome


def test_the_check_still_misses_an_argument_where_no_mapping_can_come(bench):
    plan = {"inputs": {"n": 1}, "steps": [{"id": "b", "tool": "pair", "args": "#n"}]}
    assert [each.code for each in problems(bench, plan)] == ["arguments"]


def test_a_variable_has_no_parts_only_while_it_holds_the_input(bench):
    steps = [given("#name.txt", save_as="name"), given("#name.txt", "b", depends_on="a")]
    run = bench.run({"inputs": {"name": "x"}, "steps": steps})
    assert run.latest["a"]["output"] == "x.txt" and '#name has no "txt"' in run.error


@pytest.mark.parametrize(
    "written", ["{{a.n}}", "{ a.n }", "$a.output.n", "${a.n}", "{{#a.n#}}", "{{steps.a.result.n}}"]
)
def test_another_products_placeholder_is_a_warning_with_a_fix(bench, written):
    plan = {"steps": [given({"n": 5}), given(f"Buy {written} now", "b")]}
    assert [each.severity for each in problems(bench, plan)] == ["warning"]
    assert bench.run(mended(bench, plan, "placeholder")).result == "Buy 5 now"


def test_a_placeholder_is_found_in_conditions_lists_and_the_result(bench):
    plan = {"inputs": {"want": "x"}, "steps": [given("x", route=either("{{want}}"))]}
    assert held(bench.run(mended(bench, plan, "placeholder")))
    plan = {"steps": [given([1]), given("#item", "b", for_each="{{a}}")], "result": "{{b.output}}"}
    assert bench.run(mended(bench, mended(bench, plan, "for-each"), "placeholder")).result == [1]


def test_text_that_only_looks_like_a_placeholder_is_left_alone(bench):
    steps = [given(1), given(r"{{other}} $5 \frac{a}{a} #{a} {'a': 1}", "b")]
    steps.append({"id": "c", "tool": "python", "args": {"code": "f'{a}'", "a": "#a"}})
    assert problems(bench, {"steps": steps}) == []


def test_a_rename_keeps_every_form_of_reference(bench):
    text = '#a.net-weight.kg #a.lines[0][1] #{a.lines[0].0} #a["first name"] ＃a.net #ａ.@meta.total ##a[0]'
    plan = {"steps": [given(ORDER), given(text, "b", route=either({"of": "#a.net-weight.kg", "equals": 2}))]}
    renamed = apply_edit(plan, {"op": "rename", "name": "a", "to": "订单"}, bench.runner.toolbox.catalog())
    run = bench.run(renamed)
    assert run.result == bench.run(plan).result == "2 q p Ada 8 31 #a[0]" and held(run, "b")


def test_pasted_copies_read_each_other_by_every_form(bench):
    plan = {"steps": [given(ORDER), given('#a.lines[0][1] ＃a["first name"] #{a.net-weight.kg}', "b")]}
    paste = {"op": "paste", "fragment": copy_steps(plan, ["a", "b"])}
    pasted = apply_edit({"steps": [given("another a")]}, paste, bench.runner.toolbox.catalog())
    assert bench.run(pasted).result == "q Ada 2"


def test_a_mapping_fills_an_mcp_tools_parameters_by_name(workspace):
    bench = Bench(workspace)
    bench.workspace.settings_file.write_text(
        f"[mcp.sums]\ncommand = {json.dumps([sys.executable, '-P', mcp_server.__file__])}"
    )
    run = bench.run({"steps": [given({"b": 4, "a": 2}), {"id": "b", "tool": "sums.add", "args": "#a"}]})
    bench.runner.toolbox.close()
    assert run.result == 6
