"""A plan as a Mermaid flowchart."""

import re
from collections.abc import Mapping
from types import MappingProxyType

from ...plan.view import Card, EdgeView, PlanView, Port
from ..lines import one_line
from .groups import groups_in

_ARROWS = {"route": "-->", "repeat": "-->", "error": "-->", "data": "-.->", "depends": "-.->"}


def write_mermaid(view: PlanView, groups: Mapping[str, PlanView] = MappingProxyType({})) -> str:
    """Nodes are numbered, since an id such as `end` means something to Mermaid."""
    return "flowchart LR\n" + "".join(f"    {line}\n" for line in _lines(view, groups, ""))


def _lines(view: PlanView, groups: Mapping[str, PlanView], prefix: str) -> list[str]:
    """A group is a subgraph, with a node for each name that it reads from outside."""
    nodes = {each["name"]: f"{prefix}in{number}" for number, each in enumerate(view["inputs"], 1)}
    lines = [f'{node}(["{_text(name)}"])' for name, node in nodes.items()]
    cards = {card["id"]: card for card in view["cards"]}
    for number, card in enumerate(cards.values(), 1):
        node = nodes[card["id"]] = f"{prefix}s{number}"
        if inner := groups.get(card["id"]):
            inside = ["direction LR", *_lines(inner, groups_in(groups, card["id"]), f"{node}_")]
            title = ", ".join([_title(card), *card["traits"]])
            lines += [f'subgraph {node} ["{_text(title)}"]', *(f"    {line}" for line in inside), "end"]
        else:
            lines.append(f"{node}{_shape(card)}")
    for edge in view["edges"]:
        label = _label(_port_of(edge, cards), is_onward=edge["kind"] == "error" and not edge.get("back"))
        if edge["kind"] == "data" and (edge.get("all_laps") or edge.get("back")):
            label = '|"all laps"|' if edge.get("all_laps") else '|"previous lap"|'
        lines.append(f"{nodes[edge['source']]} {_ARROWS[edge['kind']]}{label} {nodes[edge['target']]}")
    stop = f"{prefix}stop"
    ends = [
        f"{nodes[each]} -->{_label(port, is_onward=True)} {stop}"
        for each in cards
        for port in cards[each]["ports"]
        if port["ends"]
    ]
    return [*lines, f'{stop}(("END"))', *ends] if ends else lines


def _title(card: Card) -> str:
    return f"{card['id']}: {card['name']}" if card["name"] else card["id"]


def _shape(card: Card) -> str:
    label = f'"{_text(_title(card))}<br/>{_text(", ".join([card["tool"], *card["traits"]]))}"'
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
