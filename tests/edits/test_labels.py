"""A label is read as its author meant it, in the Studio and by the check."""

import pytest

from planboard.plan.check import check
from planboard.plan.edits import apply_edit, label_of, parse_label, rules_of
from planboard.plan.errors import InputError
from planboard.studio.exchange import INTENTIONS
from planboard.studio.state import Studio
from tests.edits.support import connect, edge, plan, text
from tests.run.support import Bench

OVER = {"of": "#amount", "gt": 100}
MORE, LEAST, BETWEEN = {"gt": 100}, {"ge": 1000}, {"gt": 1, "lt": 5}
TESTS = {
    **dict.fromkeys(["amount > 100", "#amount>100", "amount is more than 100", "if amount>100", "＃amount＞100"], OVER),
    **dict.fromkeys(["value > 100", "more than 100", "＞100", "＞１００", "大于100", "total > 100"], MORE),
    **dict.fromkeys(["at least 1,000", "＞＝1000", "1000 or more", "金额不低于1000", "=> 1000"], LEAST),
    **dict.fromkeys(["> 1 and < 5", "1 < value < 5"], BETWEEN),
    "< 1 or > 5": {"any": [{"lt": 1}, {"gt": 5}]},
    "amount <= limit": {"of": "#amount", "le": "#limit"},
    "amount == 'none'": {"of": "#amount", "equals": "none"},
    "value.score at most 2": {"of": "#E1.score", "le": 2},
    "does not contain salt and pepper": {"not": {"contains": "salt and pepper"}},
    "amount is not empty": {"of": "#amount", "empty": False},
}
TEXTS = [
    "over budget",
    "more than enough",
    "not spam",
    "this is fine",
    "包含附件",
    "a->b",
    "is ok",
]


def choice(key="x", **first):
    chooser = text("E1", "#amount", route={key: "E2", "*": "E3"}) | first
    return plan(chooser, text("E2", "big"), text("E3", "small"), inputs={"amount": 500, "limit": 9})


def labelled(label, catalog, **first):
    return apply_edit(choice(**first), {"op": "relabel", "edge": edge("E1", "E2", "route", 0), "label": label}, catalog)


@pytest.mark.parametrize(("label", "condition"), TESTS.items())
def test_a_test_is_read_on_an_edge_and_refused_as_text_in_a_file(label, condition, catalog):
    assert rules_of(labelled(label, catalog)["steps"][0])[0]["when"] == condition
    assert parse_label(label_of(condition)) == condition
    assert parse_label(label_of({"equals": label})) == {"equals": label}
    if "pepper" not in label:
        [problem] = check(choice(label), catalog)
        assert rules_of(apply_edit(choice(label), problem.fix.edit, catalog)["steps"][0])[0]["when"] == condition


@pytest.mark.parametrize("label", TEXTS)
def test_everyday_words_stay_text(label, catalog):
    assert labelled(label, catalog) == choice(label)
    assert check(choice(label), catalog) == []


@pytest.mark.parametrize("label", ["amont > 100", "status = ok", "len(value) > 3", "more than 100 euros", "> many"])
def test_an_unclear_test_is_refused(label, catalog):
    with pytest.raises(InputError, match="quotes"):
        labelled(label, catalog)


def test_a_field_and_a_classifiers_own_label_come_first(catalog):
    [rule, _] = rules_of(labelled("amount > 100", catalog, args={"value": {"amount": 5}})["steps"][0])
    assert rule["when"] == {"of": "#E1.amount", "gt": 100}
    sorted_by_age = labelled("under 18", catalog, tool="classify", args=["#amount", ["under 18", "adult"]])
    assert "under 18" in sorted_by_age["steps"][0]["route"]


def test_a_comparison_routes_on_true(workspace, catalog):
    compares = {"tool": "calculator", "args": "#amount > 100"}
    drawn = apply_edit(choice(**compares, route="E2"), connect("E1", "route", "E3"), catalog)
    assert drawn == labelled("Yes", catalog, **compares) == choice("true", **compares)
    assert Bench(workspace).run(drawn).result == "big"
    [problem] = check(choice("yes", **compares), catalog)
    assert "never equals" in problem.message
    assert Bench(workspace).run(apply_edit(choice("yes", **compares), problem.fix.edit, catalog)).result == "big"


def test_the_studio_says_how_it_reads_a_label(workspace):
    studio = Studio(workspace)
    studio.open_plan(studio.store.create("plan", "steps: [{id: E1, tool: text, args: 5, route: {x: END}}]").name)
    said = [INTENTIONS["read_label"](studio, source="E1", rule=0, label=each) for each in ("＞100", "big", "else")]
    assert said == [
        "Taken when the output is more than 100.",
        'Taken when the output is exactly "big".',
        "Taken when no other rule holds.",
    ]
