"""Places for a plan's cards from left to right, with a lane for each edge that passes a column."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import fmean

import networkx as nx

from ...plan.structure import Structure

COLUMN_GAP = 64
INLET = 25
"""How far below a card's top its edges come in."""
CARD_GAP = 30
_LANE_GAP = 14
_MOST_APART = 12
"""More links than this into one card, as into a handler of every step, merge into one lane."""

Point = tuple[float, float]


@dataclass(eq=False)
class Box:
    """A card, or with no height a lane."""

    width: float = 0
    height: float = 0
    column: int = 0
    x: float = 0
    y: float = 0
    pulls: list[tuple["Box", float]] = field(default_factory=list)
    """The boxes one column to the left that lead here, each with how far below its top."""

    @property
    def inlet(self) -> float:
        return INLET if self.height else 0


@dataclass(frozen=True)
class Link:
    source: str
    outlet: float
    """How far below the source's top it starts."""
    target: str


def arrange(cards: Mapping[str, Box], links: Iterable[Link]) -> dict[Link, list[Point]]:
    """Place the cards. Each link that leads forward gets points, which alternate between a bend's start and its end."""
    links = list(dict.fromkeys(links))
    graph: nx.DiGraph[str] = nx.DiGraph((link.source, link.target) for link in links)
    graph.add_nodes_from(cards)
    groups = nx.condensation(graph)  # a broken plan may have a cycle
    for column, generation in enumerate(nx.topological_generations(groups)):
        for name in (name for group in generation for name in groups.nodes[group]["members"]):
            cards[name].column = column
    lanes: dict[tuple[str, float], list[Box]] = defaultdict(list)
    ways: dict[Link, tuple[tuple[Box, float], list[Box], Box]] = {}
    leaving, arriving = Counter((link.source, link.outlet) for link in links), Counter(link.target for link in links)
    merged: dict[str, dict[int, Box]] = defaultdict(dict)
    for link in sorted(links, key=lambda link: cards[link.target].column):
        source, target, lane = cards[link.source], cards[link.target], lanes[link.source, link.outlet]
        if target.column <= source.column:
            continue
        # Links from one outlet share a lane, and each adds only the stretch that nearer ones have not.
        start = last = (lane[-1], 0) if lane else (source, link.outlet)
        stretch = []
        merges = arriving[link.target] > _MOST_APART and leaving[link.source, link.outlet] == 1
        shared = merged[link.target] if merges else {}
        for column in range(last[0].column + 1, target.column):
            if column in shared:
                target = shared[column]
                break
            stretch.append(shared.setdefault(column, Box(column=column, pulls=[last])))
            last = stretch[-1], 0
        lane += stretch
        target.pulls.append(last)
        ways[link] = start, stretch, target
    _place([*cards.values(), *(box for lane in lanes.values() for box in lane)])
    return {link: _points(*start, stretch, end) for link, (start, stretch, end) in ways.items()}


def outline(
    structure: Structure, width: float, most: int | None = None
) -> tuple[dict[str, Box], dict[Link, list[Point]]]:
    """The first `most` steps as equal cards, with their routes and the edges that are no mere short cuts."""
    cards = {step.id: Box(width, 2 * INLET) for step in structure.plan.steps[:most]}
    links = []
    for target in cards:
        sources = [each for each in structure.graph.predecessors(target) if each in cards]
        implied = {each for source in sources for each in structure.graph.predecessors(source)}
        implied.difference_update(structure.routed_from[target])
        links += [Link(source, INLET, target) for source in sources if source not in implied]
    return cards, arrange(cards, links)


def curves(points: list[Point]) -> str:
    """An SVG path through the points of a link."""
    bends = (
        f"{x1:.0f} {y1:.0f}C{(x1 + x2) / 2:.0f} {y1:.0f} {x1 + (x2 - x1) / 3:.0f} {y2:.0f} {x2:.0f} {y2:.0f}"
        for (x1, y1), (x2, y2) in zip(points[::2], points[1::2], strict=True)
    )
    return "M" + "L".join(bends)


def _place(boxes: list[Box]) -> None:
    columns: dict[int, list[Box]] = defaultdict(list)
    for box in boxes:
        columns[box.column].append(box)
    x = 0.0
    for _, column in sorted(columns.items()):
        _stack(column)
        width = max(box.width for box in column)
        for box in column:
            box.x, box.width = x, box.width or width
        x += width + COLUMN_GAP


def _stack(column: list[Box]) -> None:
    """Each box lies as near as it can to the height of what leads to it. Those that would overlap move as one."""

    def wish(box: Box) -> float:
        # Cards line up their heads, or a chain of routes would run downhill.
        heads = [source.y + INLET for source, _ in box.pulls if source.height and box.height]
        return fmean(heads or [source.y + outlet for source, outlet in box.pulls] or [0])

    column.sort(key=lambda box: fmean([source.y + outlet for source, outlet in box.pulls] or [0]))
    offsets = [0.0]
    for above, box in pairwise(column):
        offsets.append(offsets[-1] + above.height + (CARD_GAP if above.height and box.height else _LANE_GAP))
    runs: list[list[float]] = []
    for box, offset in zip(column, offsets, strict=True):
        runs.append([wish(box) - box.inlet - offset])
        while len(runs) > 1 and fmean(runs[-2]) > fmean(runs[-1]):
            runs[-2:] = [runs[-2] + runs[-1]]
    shifts = [shift for run in runs for shift in [round(fmean(run))] * len(run)]
    for box, offset, shift in zip(column, offsets, shifts, strict=True):
        box.y = offset + shift


def _points(source: Box, outlet: float, lane: list[Box], target: Box) -> list[Point]:
    through = [(x, box.y) for box in lane for x in (box.x, box.x + box.width)]
    return [(source.x + source.width, source.y + outlet), *through, (target.x, target.y + target.inlet)]
