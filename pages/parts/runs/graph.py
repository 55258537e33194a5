"""A run's graph, in streamlit-agraph."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import streamlit as st

from planboard.export.diagram.layout import CARD_GAP, Box, outline
from planboard.plan.conditions import describe, expand
from planboard.plan.model import Rule
from planboard.plan.structure import Structure
from planboard.plan.values import Json, as_text
from planboard.run.model.records import Run, StepRecord

from ..widgets.markup import STATUS_SIGNS, clip

_LEAST_HEIGHT, _MOST_HEIGHT = 380, 720
_ACROSS, _FOR_A_LABEL, _DOWN = 195, 80, 100
_UNFOLDED_COLUMNS, _FOLD_AT = 6, 4
_ACCENT = "#6e6ade"
_TONES = {"done": "#30a46c", "failed": "#e5484d", "running": _ACCENT, "waiting": "#e2a336", "paused": "#e2a336"}


@dataclass(frozen=True)
class _Palette:
    page: str
    card: str
    text: str
    muted: str
    faint: str


_LIGHT = _Palette(page="#ffffff", card="#ffffff", text="#1c2024", muted="#80838d", faint="#cdced6")
_DARK = _Palette(page="#111113", card="#1c1d21", text="#edeef0", muted="#8b8f98", faint="#43484e")


class _Place(NamedTuple):
    line: int
    column: int
    y: float


def show(run: Run, structure: Structure) -> tuple[str | None, int]:
    """The step that was last clicked, and the graph's height."""
    from streamlit_agraph import Config, Edge, Node, agraph  # slow: it imports rdflib

    palette = _DARK if st.context.theme.type == "dark" else _LIGHT
    latest, places = run.latest, _folded(outline(structure, _ACROSS)[0])
    links = list(_edges(run, structure, palette))
    labelled = {
        places[source].column - places[source].line % 2
        for source, target, look in links
        if look["label"] and places[source].line == places[target].line
    }
    nodes = []
    for step_id, (_, column, y) in places.items():
        x = column * _ACROSS + _FOR_A_LABEL * sum(each < column for each in labelled)
        node = Node(step_id, x=x, y=y, **_card(run, latest[step_id], structure, palette))
        node.title = None  # the component would run a title as HTML, and open it as a URL on a double click
        nodes.append(node)
    edges = [
        Edge(source, target, smooth={"enabled": True, **_curve(places[source], places[target])}, **look)
        for source, target, look in links
    ]
    ys = [place.y for place in places.values()]
    needed = round(0.8 * (max(ys) - min(ys) + 1.5 * _DOWN))
    height = min(max(needed, _LEAST_HEIGHT), _MOST_HEIGHT)
    # A graph that can be zoomed takes the wheel from the page, so only a large one can.
    large = needed > height or any(place.column > _FOLD_AT for place in places.values())
    config = Config(height=height, physics=False, interaction={"hover": True, "zoomView": large, "zoomSpeed": 0.5})
    config.width = "100%"
    del config.groups  # vis-network takes None for a mistake
    clicked = agraph(nodes, edges, config)
    return clicked if clicked in latest else None, height


def _folded(cards: dict[str, Box]) -> dict[str, _Place]:
    """A long plan winds back and forth in lines, because the component shrinks a graph until all of it shows."""
    grid = {step: (card.column, card.y / (card.height + CARD_GAP)) for step, card in cards.items()}
    columns = max(card.column for card in cards.values()) + 1
    width = columns if columns <= _UNFOLDED_COLUMNS else max(_FOLD_AT, round(columns**0.5))
    places, top = {}, 0.0
    for line, first in enumerate(range(0, columns, width)):
        steps = {step: (column - first, row) for step, (column, row) in grid.items() if 0 <= column - first < width}
        highest, lowest = (pick(row for _, row in steps.values()) for pick in (min, max))
        for step, (column, row) in steps.items():
            places[step] = _Place(line, width - 1 - column if line % 2 else column, (top + row - highest) * _DOWN)
        top += lowest - highest + 1.3
    return places


def _curve(source: _Place, target: _Place) -> dict[str, Json]:
    """One that would run behind other steps goes around them."""
    is_leftward = source.line % 2
    if source.line != target.line and source.column == target.column:
        return {"type": "curvedCCW" if is_leftward else "curvedCW", "roundness": 0.6}
    if source.y < target.y and source.line == target.line and abs(target.column - source.column) > 1:
        return {"type": "curvedCCW" if target.column < source.column else "curvedCW", "roundness": 0.25}
    if abs(source.y - target.y) < _DOWN / 2 and target.column - source.column != (-1 if is_leftward else 1):
        return {"type": "curvedCCW", "roundness": 0.35}
    return {"type": "cubicBezier", "forceDirection": "horizontal", "roundness": 0.6}


def _card(run: Run, record: StepRecord, structure: Structure, palette: _Palette) -> dict[str, Json]:
    step, status = structure.steps[record["id"]], record["status"]
    below = (each for frame in run.children(run.root, record) for _, each in run.walk(frame))
    if status == "waiting" and any(each["status"] == "paused" for each in below):
        status = "paused"
    state = f"{STATUS_SIGNS[status]} {status}" + f", lap {record['lap']}" * (record["lap"] > 1)
    tone = _TONES.get(status)
    chosen = {"background": palette.card, "border": _ACCENT}
    return {
        "label": "\n".join([clip(f"#{step.id} {step.name or step.tool}", 26), state, *record["marks"]]),
        "shape": "box",
        "margin": 11,
        "widthConstraint": {"minimum": 110, "maximum": 140},
        "borderWidth": 1.5,
        "borderWidthSelected": 3,
        "labelHighlightBold": False,
        "shapeProperties": {"borderRadius": 9, "borderDashes": False if tone else [4, 3]},
        "color": {"background": palette.card, "border": tone or palette.muted, "highlight": chosen, "hover": chosen},
        "font": {"color": palette.text if tone else palette.muted, "size": 16},
    }


def _edges(run: Run, structure: Structure, palette: _Palette) -> Iterator[tuple[str, str, dict[str, Json]]]:
    """One edge for each two steps: their routes, or else the evidence that one needs from the other."""
    records = run.records.values()
    taken = {(record["id"], target) for record in records for target in record["to"]}
    read = {(source, record["id"]) for record in records for source, _ in record["sources"].values()}
    gathered = {(source, record["id"]) for record in records for source, _ in record["gathered"]}
    read |= gathered.intersection(structure.graph.edges)
    routes: dict[tuple[str, str], list[str]] = {}
    for step in structure.plan.steps:
        ways = [(rule.targets, _rule_label(rule, len(step.rules))) for rule in step.rules]
        for targets, label in [*ways, (step.error_targets, "on error")]:
            for target in filter(structure.steps.__contains__, targets):
                routes.setdefault((step.id, target), []).append(label)

    def look(colour: str, label: str, *, dashes: bool) -> dict[str, Json]:
        font = {"color": palette.text if colour == _ACCENT else palette.muted, "size": 14, "align": "horizontal"}
        return {
            "color": {"color": colour, "highlight": colour, "hover": colour},
            "width": 2.5 if colour == _ACCENT else 1.2,
            "dashes": dashes,
            "chosen": False,
            "label": clip(label, 14),
            "font": {**font, "strokeWidth": 0, "background": palette.page},
            "arrows": {"to": {"enabled": True, "scaleFactor": 0.5}},
        }

    for (source, target), labels in routes.items():
        colour = _ACCENT if (source, target) in taken else palette.faint
        yield source, target, look(colour, ", ".join(filter(None, labels)), dashes=False)
    for source, target in sorted({*structure.graph.edges, *read} - routes.keys()):
        if source != target:
            yield source, target, look(palette.muted if (source, target) in read else palette.faint, "", dashes=True)


def _rule_label(rule: Rule, rules: int) -> str:
    if rule.when is None:
        return "again" if rule.repeat else "otherwise" if rules > 1 else ""
    tests = expand(rule.when)
    if len(tests) == 1 and (key := next(iter(tests))) in ("equals", "matches", "contains"):
        return as_text(tests[key])
    return describe(rule.when).removeprefix("is ")
