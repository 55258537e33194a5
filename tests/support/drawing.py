"""What is wrong with a drawn plan, read from the page."""

import itertools

from shapely import LineString, box

_READ = """() => {
  const cards = [...document.querySelectorAll(".react-flow__node")].map((node) => {
    const { left, top, right, bottom, width } = node.getBoundingClientRect();
    const size = parseFloat(getComputedStyle(node.querySelector(".pb-card-title")).fontSize);
    return { id: node.dataset.id, box: [left, top, right, bottom], title: size * width / node.offsetWidth };
  });
  const edges = [...document.querySelectorAll("[data-edge] > path:first-child")].map((path) => {
    const [length, matrix] = [path.getTotalLength(), path.getScreenCTM()];
    const pointAt = (share) => path.getPointAtLength(length * share).matrixTransform(matrix);
    const points = Array.from({ length: 81 }, (_, at) => pointAt(at / 80));
    return { id: path.parentElement.dataset.edge, points: points.map(({ x, y }) => [x, y]) };
  });
  return [cards, edges];
}"""


def flaws(page, least_title):
    """Edges that meet though they share no card, edges through cards, and titles that are too small."""
    cards, edges = page.evaluate(_READ)
    ids = {card["id"] for card in cards}
    lines = {edge["id"]: LineString(edge["points"]) for edge in edges}
    ends = {name: {end if end in ids else "(inputs)" for end in name.rpartition(":")[0].split(">")} for name in lines}
    pairs = itertools.combinations(lines, 2)
    return [
        *(f"{a} meets {b}" for a, b in pairs if not ends[a] & ends[b] and lines[a].intersects(lines[b])),
        *(
            f"{name} runs through {card['id']}"
            for (name, line), card in itertools.product(lines.items(), cards)
            if not name.startswith(f"{card['id']}/") and line.intersects(box(*card["box"]).buffer(-3))
        ),
        *(
            f"{card['id']} has a title of {card['title']:.1f} px"
            for card in cards
            if card["title"] < least_title - 0.01
        ),
    ]
