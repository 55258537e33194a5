"""A plan as a picture: plain SVG, with no script, style sheet or link, so that any slide or page takes it."""

from collections.abc import Collection, Iterator, Mapping
from html import escape
from types import MappingProxyType

from ...plan.view import INPUTS, Card, EdgeView, PlanView
from ..lines import one_line, width
from .groups import groups_in
from .layout import COLUMN_GAP, INLET, Box, Link, Point, arrange, curves

_WIDTH, _HEAD, _ROW, _PAD, _MARGIN, _TITLE = 216, 50, 24, 12, 24, 40
_TEXT, _MUTED, _BORDER, _ACCENT, _LIGHT, _BAD = "#1c1d26", "#626373", "#cfcfda", "#5b5bd6", "#a9aab8", "#cd2b31"
_STROKES = {
    "laps": (_LIGHT, "8 3 2 3"),
    "route": (_ACCENT, ""),
    "repeat": (_ACCENT, "6 4"),
    "error": (_BAD, "6 4"),
    "data": (_LIGHT, ""),
    "depends": (_LIGHT, "2 4"),
}
_FONT = "Helvetica, Arial, 'Noto Sans CJK SC', sans-serif"


def write_svg(
    view: PlanView, groups: Mapping[str, PlanView] = MappingProxyType({}), *, faded: Collection[str] = ()
) -> str:
    """`faded` names steps to draw faintly, with their edges. So are those that are switched off."""
    return _picture(view["name"], *_drawing(view, groups, faded))


def _drawing(view: PlanView, groups: Mapping[str, PlanView], faded: Collection[str]) -> tuple[list[str], list[Point]]:
    """The shapes, and points that span them. A group's steps lie in its card, below all else."""
    cards = {card["id"]: card for card in view["cards"]}
    wells = {
        name: _drawing(
            inner,
            groups_in(groups, name),
            [each.removeprefix(f"{name}/") for each in faded if each.startswith(f"{name}/")],
        )
        for name in cards
        if (inner := groups.get(name))
    }
    faded = {name for name, card in cards.items() if name in faded or card["disabled"]}
    inputs = [each["name"] for each in view["inputs"]]
    boxes = {INPUTS: Box(_WIDTH, _HEAD - 14 + _ROW * len(inputs))} if inputs else {}
    boxes |= {name: Box(_WIDTH, _ports_top(card) + _ROW * len(card["ports"])) for name, card in cards.items()}
    inside = {name: _sunk(boxes[name], *drawing) for name, drawing in wells.items()}
    links = [(_link(edge, cards, inputs), _kind(edge), _is_back(edge)) for edge in view["edges"]]
    lines = arrange(boxes, (link for link, _, is_back in links if not is_back))
    points = [point for line in lines.values() for point in line]
    points += [
        (box.x + across, box.y + down) for box in boxes.values() for across, down in [(0, 0), (box.width, box.height)]
    ]
    shapes = []
    for link, kind, is_back in sorted(links, key=lambda each: _STROKES[each[1]][0] != _LIGHT):
        if is_back or link not in lines:
            points += (corners := _way_back(link, boxes, points))
            path = "M" + "L".join(f"{x:g} {y:g}" for x, y in corners)
        else:
            path = curves(lines[link])
        shapes.append(_faint(_line(path, kind), link.source in faded or link.target in faded))
    shapes += [_group(boxes[INPUTS], "Inputs", _inputs(inputs))] if inputs else []
    shapes += [
        _faint(
            _group(
                boxes[name],
                card["description"] or card["name"],
                iter([*_card(card, boxes[name].width), inside.get(name, "")]),
            ),
            name in faded,
        )
        for name, card in cards.items()
    ]
    return shapes, points or [(0, 0)]


def _sunk(box: Box, shapes: list[str], points: list[Point]) -> str:
    """Makes room in the box for a drawing, and gives that drawing in its place."""
    xs, ys = zip(*points, strict=True)
    top, across, down = box.height, max(xs) - min(xs) + 2 * _MARGIN, max(ys) - min(ys) + 2 * _MARGIN
    box.width, box.height = max(box.width, across + 2 * _PAD), top + down + _PAD
    return (
        f'<rect x="{_PAD}" y="{top:g}" width="{box.width - 2 * _PAD:g}" height="{down:g}" rx="6" fill="#f4f4f9"/>'
        f'<g transform="translate({_PAD + _MARGIN - min(xs):.0f} {top + _MARGIN - min(ys):.0f})">{"".join(shapes)}</g>'
    )


def _faint(shape: str, is_faded: bool) -> str:
    return f'<g opacity="0.35">{shape}</g>' if is_faded else shape


def _picture(title: str, shapes: list[str], points: list[Point]) -> str:
    xs, ys = zip(*points, strict=True)
    left, top = min(xs) - _MARGIN, min(ys) - _MARGIN - _TITLE * bool(title)
    across, down = max(*xs, _WIDTH) + _MARGIN - left, max(ys) + _MARGIN - top
    arrows = (
        f'<marker id="arrow{colour[1:]}" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="8" markerHeight="8" '
        f'markerUnits="userSpaceOnUse" orient="auto"><path d="M0 0L8 4L0 8z" fill="{colour}"/></marker>'
        for colour in (_ACCENT, _LIGHT, _BAD)
    )
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{across:.0f}" height="{down:.0f}" '
        f'viewBox="{left:.0f} {top:.0f} {across:.0f} {down:.0f}" font-family="{_FONT}">',
        f"<title>{escape(one_line(title) or 'A plan')}</title>",
        f"<defs>{''.join(arrows)}</defs>",
        f'<rect x="{left:.0f}" y="{top:.0f}" width="{across:.0f}" height="{down:.0f}" fill="#fff"/>',
        _text(title, left + _MARGIN, top + _MARGIN + 16, 18, _TEXT, room=across - 2 * _MARGIN, bold=True),
    ]
    return "\n".join([*lines, *shapes, "</svg>\n"])


def _details(card: Card) -> list[str]:
    return list(filter(None, [card["summary"], " · ".join(card["traits"])]))


def _ports_top(card: Card) -> int:
    return _HEAD + 20 * len(_details(card)) + 4


def _kind(edge: EdgeView) -> str:
    return "laps" if edge["kind"] == "data" and (edge.get("back") or edge.get("all_laps")) else edge["kind"]


def _is_back(edge: EdgeView) -> bool:
    return edge["kind"] == "repeat" or edge.get("back", False)


def _link(edge: EdgeView, cards: dict[str, Card], inputs: list[str]) -> Link:
    if (card := cards.get(edge["source"])) is None:
        return Link(INPUTS, _HEAD - 14 + _ROW * (inputs.index(edge["source"]) + 0.5), edge["target"])
    row = len(card["ports"]) - 1 if edge["kind"] == "error" else edge["rule"]
    return Link(card["id"], INLET if row is None else _ports_top(card) + _ROW * (row + 0.5), edge["target"])


def _way_back(link: Link, boxes: dict[str, Box], drawn: list[Point]) -> list[Point]:
    """Around and below all that lies between its ends."""
    source, target = boxes[link.source], boxes[link.target]
    left, right = target.x - COLUMN_GAP / 4, source.x + source.width + COLUMN_GAP / 4
    below = max(y for x, y in drawn if left <= x <= right) + 16
    start, end = source.y + link.outlet, target.y + INLET + 12
    return [
        (source.x + source.width, start),
        (right, start),
        (right, below),
        (left, below),
        (left, end),
        (target.x, end),
    ]


def _line(path: str, kind: str) -> str:
    colour, dashes = _STROKES[kind]
    return (
        f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="{1.2 if colour == _LIGHT else 1.8}" '
        f'stroke-linejoin="round" stroke-dasharray="{dashes or "none"}" marker-end="url(#arrow{colour[1:]})"/>'
    )


def _group(box: Box, tip: str, parts: Iterator[str]) -> str:
    return (
        f'<g transform="translate({box.x:.0f} {box.y:.0f})"><title>{escape(one_line(tip))}</title>'
        f'<rect width="{box.width:g}" height="{box.height:g}" rx="10" fill="#fff" stroke="{_BORDER}"/>'
        f"{''.join(parts)}</g>"
    )


def _inputs(names: list[str]) -> Iterator[str]:
    yield _text("Inputs", _PAD, 23, 13, _TEXT, bold=True)
    for row, name in enumerate(names):
        yield _row(_HEAD - 14 + _ROW * row, f"#{name}", "", _LIGHT)


def _card(card: Card, across: float) -> Iterator[str]:
    yield _text(card["name"] or card["id"], _PAD, 22, 13, _TEXT, bold=True)
    yield _text(f"#{card['id']} · {card['tool']}", _PAD, 40, 11, _ACCENT)
    for row, detail in enumerate(_details(card)):
        yield _text(detail, _PAD, _HEAD + 11 + 20 * row, 11, _MUTED)
    for row, port in enumerate(card["ports"]):
        note = f"repeat ×{port['repeat']}" if port["repeat"] else "END" if port["ends"] else ""
        yield _row(
            _ports_top(card) + _ROW * row, port["label"], note, _BAD if port["id"] == "error" else _ACCENT, across
        )


def _row(top: float, label: str, note: str, colour: str, across: float = _WIDTH) -> str:
    return (
        f'<path d="M0 {top:g}H{across:g}" stroke="#e4e4eb"/>'
        + _text(label, _PAD, top + 16, 11, _TEXT, room=across - 2 * _PAD - 7 * len(note))
        + _text(note, across - _PAD, top + 16, 10, _MUTED, anchor="end")
        + f'<circle cx="{across:g}" cy="{top + _ROW / 2:g}" r="3.5" fill="{colour}"/>'
    )


def _text(
    text: str,
    x: float,
    y: float,
    size: int,
    colour: str,
    *,
    room: float = _WIDTH - 2 * _PAD,
    bold: bool = False,
    anchor: str = "start",
) -> str:
    """Cut to fit, by a guess at each letter's width."""
    shown, used = one_line(text), 0.0
    for index, letter in enumerate(shown):
        if (used := used + _ems(letter) * size * (1.07 if bold else 1)) > room:
            shown = shown[: max(index - 2, 0)].rstrip() + "…"
            break
    style = f'font-size="{size}" fill="{colour}"' + ' font-weight="600"' * bold + f' text-anchor="{anchor}"'
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(shown)}</text>' if shown else ""


def _ems(letter: str) -> float:
    if width(letter) > 1 or letter in "WM@m":
        return 1
    return 0.3 if letter in " .,:'iljtf()" else 0.72 if letter.isupper() else 0.56
