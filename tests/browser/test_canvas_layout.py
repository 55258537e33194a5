"""No card or label covers another, whatever the plan and the theme."""

import itertools
import random

import pytest
from playwright.sync_api import expect

from tests.support.studio import StudioPage

BOXES = """(elements) => elements.flatMap((element) => {
  if (!element.checkVisibility({ visibilityProperty: true })) return [];
  const { left, top, right, bottom } = element.getBoundingClientRect();
  return { left, top, right, bottom, card: element.closest(".react-flow__node").dataset.id, text: element.textContent };
})"""
LABELS = ".pb-card-title, .pb-card-caption > *, .pb-card-body, .pb-port > span, .pb-input-port > :is(b, span)"
CHINESE = {
    "name": "客服工单分流",
    "inputs": {"工单": "我的订单被重复扣款了，请尽快退款", "客户等级": "金卡"},
    "steps": [
        {
            "id": "分类",
            "name": "判断这张工单属于哪一种类型的问题",
            "tool": "text",
            "args": "#工单",
            "route": [
                {"when": {"contains": "重复扣款了，请尽快退款"}, "to": "退款"},
                {"when": "技术故障或者无法登录以及其他系统问题", "to": "技术"},
                {"to": "人工"},
            ],
        },
        {"id": "退款", "name": "办理退款", "tool": "text", "args": "已为#客户等级客户退款", "on_error": "人工"},
        {"id": "技术", "name": "转给技术支持", "tool": "text", "args": "工程师将在一天内回复", "retries": 2},
        {"id": "人工", "name": "转人工", "tool": "text", "args": "请稍候"},
        {"id": "回复", "name": "写回复", "tool": "text", "args": "您好，#退款#技术#人工。", "join": "any"},
    ],
}


def thirty_steps():
    chance = random.Random(7)
    steps = [{"id": "E1", "name": "Read the request", "tool": "text", "args": "#request"}]
    while len(steps) < 30:
        last, first = steps[-1], len(steps) + 1
        branches = [f"E{first + each}" for each in range(min(chance.choice([1, 2, 3]), 29 - len(steps)))]
        if len(branches) > 1:
            last["route"] = {**{f"case {each}": each for each in branches[:-1]}, "*": branches[-1]}
        steps += [{"id": each, "name": f"Handle {each}", "tool": "text", "args": f"#{last['id']}"} for each in branches]
        joined = "".join(f"#{each}" for each in branches or [last["id"]])
        steps.append({"id": f"E{len(steps) + 1}", "name": "Gather", "tool": "text", "args": joined, "join": "any"})
    return {"inputs": {"request": "hello"}, "steps": steps}


def overlapping(boxes):
    return [
        (a["text"], b["text"])
        for a, b in itertools.combinations(boxes, 2)
        if min(a["right"], b["right"]) - max(a["left"], b["left"]) > 0.5
        and min(a["bottom"], b["bottom"]) - max(a["top"], b["top"]) > 0.5
    ]


@pytest.mark.parametrize("theme", ["light", "dark"])
@pytest.mark.long
def test_nothing_overlaps(new_page, app, theme):
    studio = StudioPage(new_page(color_scheme=theme), app)
    heaped = {**CHINESE, "layout": {step["id"]: [0, 0] for step in CHINESE["steps"][:3]}}
    for name, plan in {"chinese": CHINESE, "thirty": thirty_steps(), "heaped": heaped}.items():
        studio.open(f"{name}-{theme}", plan).run()
        page = studio.page
        expect(page.locator("[data-step]")).to_have_count(len(plan["steps"]))
        cards = page.locator(".pb-card").evaluate_all(BOXES)
        labels = page.locator(LABELS).evaluate_all(BOXES)
        assert not overlapping(cards)
        assert not overlapping(labels + page.locator(".pb-card-edge > .pb-chip").evaluate_all(BOXES))
        around = {card["card"]: card for card in cards}
        for label in labels:
            card = around[label["card"]]
            assert card["left"] <= label["left"] and label["right"] <= card["right"], label
            assert label["bottom"] <= card["bottom"], label
        assert page.locator(".pb-dock").bounding_box()["y"] + page.locator(".pb-dock").bounding_box()["height"] <= 900
    assert page.locator(".pb-studio").evaluate("element => getComputedStyle(element).colorScheme") == theme
