"""A plan as a Mermaid flowchart."""

import re

from ...plan.view import Card, EdgeView, PlanView, Port
from ..langgraph.literals import one_line

_ARROWS = {"route": "-->", "repeat": "-->", "error": "-->", "data": "-.->", "depends": "-.->"}


def write_mermaid(view: PlanView) -> str:
    """Nodes are numbered, since an id such as `end` means something to Mermaid."""
    nodes = {each["name"]: f"in{number}" for number, each in enumerate(view["inputs"], 1)}
    lines = [f'{node}(["{_text(name)}"])' for name, node in nodes.items()]
    cards = {card["id"]: card for card in view["cards"]}
    for number, card in enumerate(cards.values(), 1):
        nodes[card["id"]] = f"s{number}"
        lines.append(f"s{number}{_shape(card)}")
    for edge in view["edges"]:
        label = _label(_port_of(edge, cards), is_onward=edge["kind"] == "error" and not edge.get("back"))
        if edge["kind"] == "data" and (edge.get("all_laps") or edge.get("back")):
            label = '|"all laps"|' if edge.get("all_laps") else '|"previous lap"|'
        lines.append(f"{nodes[edge['source']]} {_ARROWS[edge['kind']]}{label} {nodes[edge['target']]}")
    ends = [
        f"{nodes[each]} -->{_label(port, is_onward=True)} stop"
        for each in cards
        for port in cards[each]["ports"]
        if port["ends"]
    ]
    lines += ['stop(("END"))', *ends] if ends else []
    return "flowchart LR\n" + "".join(f"    {line}\n" for line in lines)


def _shape(card: Card) -> str:
    title = f"{card['id']}: {card['name']}" if card["name"] else card["id"]
    label = f'"{_text(title)}<br/>{_text(", ".join([card["tool"], *card["traits"]]))}"'
    chooses = sum(port["id"] != "error" for port in card["ports"]) > 1
    return "{{" + label + "}}" if chooses else f"[{label}]"


def _port_of(edge: EdgeView, cards: dict[str, Card]) -> Port | None:
    wanted = "error" if edge["kind"] == "error" else edge["rule"]
    return None if wanted is None else next(port for port in cards[edge["source"]]["ports"] if port["id"] == wanted)


def _label(port: Port | None, *, is_onward: bool) -> str:
    if port is None:
        return ""
    words = [] if port["is_fallback"] and port["id"] == 0 else [port["label"]]
    words += [f"repeat ×{port['repeat']}"] if port["repeat"] and not is_onward else []
    return f'|"{_text(", ".join(words))}"|' if words else ""


def _text(text: str) -> str:
    """Every sign that could be Mermaid's, Markdown's or HTML's becomes an entity code."""
    signs = r"[^\w ,.?:'\x80-\U0010ffff]|(?<![^\W_])_|_(?![^\W_])|:(?! )|(?<=\d)\.(?= )|(?<=www)\.|(?<=direction) "
    return re.sub(signs, lambda sign: f"#{ord(sign[0])};", one_line(text)) or " "
