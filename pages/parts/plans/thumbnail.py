"""A plan's shape from left to right: places for its steps, and a thumbnail."""

import base64
from statistics import fmean

import networkx as nx

from planboard.plan.structure import Structure

_WIDTH, _HEIGHT = 280, 84
_MOST_DRAWN = 60


def places(structure: Structure) -> dict[str, tuple[int, float]]:
    """Each step's column, and its row counted from the middle."""
    groups = nx.condensation(structure.graph)  # a broken plan may have a cycle
    placed: dict[str, tuple[int, float]] = {}

    def pull(step: str) -> tuple[float, int]:
        rows = [placed[source][1] for source in structure.graph.predecessors(step) if source in placed]
        return fmean(rows or [0]), structure.steps[step].position

    for column, generation in enumerate(nx.topological_generations(groups)):
        steps = sorted((step for group in generation for step in groups.nodes[group]["members"]), key=pull)
        placed |= {step: (column, row - (len(steps) - 1) / 2) for row, step in enumerate(steps)}
    return placed


def thumbnail(structure: Structure | None) -> str:
    """HTML for a picture that holds none of the plan's text."""
    shapes = _shapes(structure) if structure and structure.steps else ""
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {_HEIGHT}" fill="none">{shapes}</svg>'
    return f'<img class="page-sketch" alt="" src="data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}">'


def _shapes(structure: Structure) -> str:
    grid = dict(list(places(structure).items())[:_MOST_DRAWN])
    columns = max(column for column, _ in grid.values()) + 1
    rows = 2 * max(abs(row) for _, row in grid.values()) + 1
    across, down = min(68, (_WIDTH - 16) / columns), min(32, (_HEIGHT - 12) / rows)
    width, height = across * 0.56, min(down * 0.7, across * 0.4, 19)
    centres = {
        step: (_WIDTH / 2 + (column - (columns - 1) / 2) * across, _HEIGHT / 2 + row * down)
        for step, (column, row) in grid.items()
    }
    shapes = []
    for source, target in structure.graph.subgraph(centres).edges:
        routed = source in structure.routed_from[target]
        if not routed and grid[target][0] - grid[source][0] > 1 and structure.graph.in_degree(target) > 1:
            continue  # it would run behind other steps, and adds nothing to the shape
        (x1, y1), (x2, y2) = centres[source], centres[target]
        x1, x2, bend = x1 + width / 2, x2 - width / 2, x2 - across / 2
        colour = "#7c7ce4" if routed else "#9a9ca8"
        around = y1 == y2 and x2 - x1 > across
        curve = f"{x1 + 14} {y1 + 34} {x2 - 14} {y2 + 34}" if around else f"{bend} {y1} {bend} {y2}"
        shapes.append(f'<path d="M{x1} {y1}C{curve} {x2} {y2}" stroke="{colour}" stroke-width="1.4"/>')
    for head, tail in ((loop.head, tail) for loop in structure.loops for tail in loop.tails if tail in centres):
        (x1, y1), (x2, y2) = centres[tail], centres[head]
        arc = f"M{x1} {y1 - height / 2}C{x1} {y1 - 36} {x2} {y2 - 36} {x2} {y2 - height / 2}"
        shapes.append(f'<path d="{arc}" stroke="#7c7ce4" stroke-width="1.4" stroke-dasharray="3 3"/>')
    for step, (x, y) in centres.items():
        chooses = len(structure.steps[step].rules) > 1
        shapes.append(
            f'<rect x="{x - width / 2}" y="{y - height / 2}" width="{width}" height="{height}" rx="{height / 4}" '
            f'fill="#5b5bd6" fill-opacity="{1 if chooses else 0.16}" stroke="#6e6ade"/>'
        )
    return "".join(shapes)
