"""A plan as Mermaid and as SVG."""

import re
from itertools import combinations
from xml.etree import ElementTree

import pytest

from planboard.export.texts import export_text
from planboard.plan.structure import Structure
from planboard.plan.view import view_plan
from tests.run.random_plans import random_plan
from tests.run.support import document

SVG = "{http://www.w3.org/2000/svg}"
HOSTILE = '</text><script>x</script>"]; click s1 `**a**` ![i](//x) #9; %%{init}%% $$x$$ fa:fa-x \x00\n&amp;'


@pytest.fixture
def catalog(exports):
    return exports.runner.toolbox.catalog()


def test_mermaid_shows_choices_loops_errors_and_data(catalog):
    plan = """
inputs: {topic: tea}
steps:
  - {id: draft, name: 写初稿, tool: text, args: "#topic", on_error: END}
  - {id: grade, tool: text, args: "#draft", route: [{when: good, to: end}, {to: draft, repeat: 2}]}
  - {id: end, tool: text, args: Sent, approve: true}
"""
    assert [line.strip() for line in export_text(document(plan), catalog, "mermaid").splitlines()] == [
        "flowchart LR",
        'in1(["topic"])',
        's1["draft: 写初稿<br/>text"]',
        's2{{"grade<br/>text"}}',
        's3["end<br/>text, approval"]',
        "in1 -.-> s1",
        's2 -->|"good"| s3',
        's2 -->|"otherwise, repeat ×2"| s1',
        "s1 -.-> s2",
        'stop(("END"))',
        's1 -->|"on error"| stop',
    ]


def test_plan_text_stays_text(catalog):
    step = {"id": "a", "name": HOSTILE, "description": HOSTILE, "tool": "text", "args": HOSTILE}
    plan = {"name": HOSTILE, "steps": [step | {"route": {HOSTILE: "END"}}]}
    picture = ElementTree.fromstring(export_text(plan, catalog, "svg"))
    drawn = {"svg", "title", "defs", "marker", "path", "rect", "g", "text", "circle"}
    assert {each.tag.removeprefix(SVG) for each in picture.iter()} <= drawn
    assert picture.find(f"{SVG}title").text.startswith("</text><script>x</script>")
    chart = export_text(plan, catalog, "mermaid")
    assert len(chart.splitlines()) == 4
    for label in re.findall(r'"(.*?)"', chart):
        assert re.fullmatch(r"[\w ,.:]*", re.sub(r"#\d+;|<br/>", "", label))


@pytest.mark.parametrize("broken", ["{}", "steps: [{id: a, tool: nope, args: '#b'}, {id: b, args: '#a #b', route: c}]"])
def test_a_half_built_plan_is_drawn_too(broken, catalog):
    plan = document(broken)
    assert len(ElementTree.fromstring(export_text(plan, catalog, "svg")).findall(f"{SVG}g")) == len(
        plan.get("steps", [])
    )
    assert export_text(plan, catalog, "mermaid").startswith("flowchart LR")


def test_every_card_and_edge_is_drawn_inside_the_picture_and_no_cards_overlap(catalog):
    for seed in range(25):
        plan = random_plan(seed, catalog)
        picture = ElementTree.fromstring(export_text(plan, catalog, "svg"))
        left, top, across, down = map(float, picture.get("viewBox").split())
        boxes = [
            (
                *map(float, re.findall(r"-?\d+", card.get("transform"))),
                float(rect.get("width")),
                float(rect.get("height")),
            )
            for card in picture.findall(f"{SVG}g")
            for rect in card.findall(f"{SVG}rect")
        ]
        assert len(boxes) == len(plan["steps"]) + 1
        assert len(picture.findall(f"{SVG}path")) == len(view_plan(Structure.of(plan, catalog))["edges"])
        assert all(left < x and x + w < left + across and top < y and y + h < top + down for x, y, w, h in boxes)
        for (x1, y1, w1, h1), (x2, y2, w2, h2) in combinations(boxes, 2):
            assert x1 + w1 < x2 or x2 + w2 < x1 or y1 + h1 < y2 or y2 + h2 < y1


def test_edges_from_every_step_to_one_handler_merge_so_the_picture_grows_as_the_plan_does(catalog):
    def picture(size):
        steps = [{"id": f"s{n}", "tool": "text", "args": f"#s{n - 1}" * bool(n), "on_error": "h"} for n in range(size)]
        return export_text({"steps": [*steps, {"id": "h", "tool": "text", "args": "#error"}]}, catalog, "svg")

    assert len(picture(200)) < 12 * len(picture(20))
