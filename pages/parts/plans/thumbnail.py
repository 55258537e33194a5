"""A plan's shape as a thumbnail."""

import base64
from collections.abc import Iterator

from planboard.examples import EXAMPLES
from planboard.export.diagram.layout import INLET, Box, Link, Point, curves, outline
from planboard.plan.offered import listed, offers_tools
from planboard.plan.structure import Structure

_WIDTH, _HEIGHT, _CARD = 700, 210, 92
"""The least that the picture shows, and a card's width, in the layout's units."""
_MOST_DRAWN = 60
_MOST_TOOLS, _TOOL_ROW, _TOOL_GAP = 4, 44, 14


def thumbnail(structure: Structure | None) -> str:
    """HTML for a picture that holds none of the plan's text."""
    structure = structure and _opened(structure)
    cards, lines = outline(structure, _CARD, _MOST_DRAWN) if structure else ({}, {})
    tools = _tool_cards(structure, cards) if structure else []
    right = max((card.x + _CARD for card in (*cards.values(), *tools)), default=0)
    ys = [y for card in (*cards.values(), *tools) for y in (card.y, card.y + card.height)] or [0]
    across = max(_WIDTH, right * 1.08)
    down = max(across * _HEIGHT / _WIDTH, (max(ys) - min(ys)) * 1.15)
    shapes = "".join(_shapes(structure, cards, lines)) if structure else ""
    shapes += "".join(_tool_shape(card, tool) for card in cards.values() for tool in tools)
    svg = (
        '<svg xmlns="http://www.w3.org/2000/svg" fill="none" preserveAspectRatio="none" '
        f'viewBox="{(right - across) / 2} {(min(ys) + max(ys) - down) / 2} {across} {down}">'
        f"<style>*{{vector-effect:non-scaling-stroke}}</style>{shapes}</svg>"
    )
    return f'<img class="page-sketch" alt="" src="data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}">'


def _opened(structure: Structure) -> Structure:
    """A plan that only runs an example's graph is drawn as that graph."""
    tools = [step.tool for step in structure.plan.steps]
    if not (edges := next((each.edges for each in EXAMPLES.values() if tools == [each.graph]), ())):
        return structure
    nodes = dict.fromkeys(node for edge in edges for node in edge)
    steps = [{"id": node, "route": {to: to for source, to in edges if source == node} or None} for node in nodes]
    return Structure.of({"steps": steps}, structure.catalog)


def _tool_cards(structure: Structure, cards: dict[str, Box]) -> list[Box]:
    """A plan that is one agent or planner is drawn with its tools, fanned out to the right."""
    if len(cards) != 1:
        return []
    (card,), step = cards.values(), structure.plan.steps[0]
    if not (offers_tools(structure.catalog.find(step.tool)) and isinstance(step.args, dict)):
        return []
    number = min(len(listed(step.args.get("tools"))), _MOST_TOOLS)
    top = card.y + card.height / 2 - (number * _TOOL_ROW - _TOOL_GAP) / 2
    return [Box(_CARD, _TOOL_ROW - _TOOL_GAP, x=card.x + 2.2 * _CARD, y=top + at * _TOOL_ROW) for at in range(number)]


def _tool_shape(card: Box, tool: Box) -> str:
    line = curves([(card.x + _CARD, card.y + card.height / 2), (tool.x, tool.y + tool.height / 2)])
    return (
        f'<path d="{line}" stroke="#7c7ce4" stroke-width="1.4" stroke-dasharray="3 3"/>'
        f'<rect x="{tool.x}" y="{tool.y}" width="{_CARD}" height="{tool.height}" rx="12" stroke="#6e6ade"/>'
    )


def _shapes(structure: Structure, cards: dict[str, Box], lines: dict[Link, list[Point]]) -> Iterator[str]:
    for link, points in lines.items():
        colour = "#7c7ce4" if link.source in structure.routed_from[link.target] else "#9a9ca8"
        yield f'<path d="{curves(points)}" stroke="{colour}" stroke-width="1.4"/>'
    for ends in ((tail, loop.head) for loop in structure.loops for tail in loop.tails if {tail, loop.head} <= {*cards}):
        (x1, y1), (x2, y2) = ((cards[each].x + _CARD / 2, cards[each].y) for each in ends)
        arc = f"M{x1} {y1}C{x1} {y1 - 2 * INLET} {x2} {y2 - 2 * INLET} {x2} {y2}"
        yield f'<path d="{arc}" stroke="#7c7ce4" stroke-width="1.4" stroke-dasharray="3 3"/>'
    for step, card in cards.items():
        yield (
            f'<rect x="{card.x}" y="{card.y}" width="{_CARD}" height="{card.height}" rx="12" fill="#5b5bd6" '
            f'fill-opacity="{1 if len(structure.steps[step].rules) > 1 else 0.16}" stroke="#6e6ade"/>'
        )
