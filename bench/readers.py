"""Whether reading takes linear time, on texts shaped to be slow. Run `python -m bench.readers`."""

import gc
import json
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from planboard.formats.opening import open_text
from planboard.plan.errors import StepError
from planboard.plan.references import Names
from planboard.run.host.runner import toolbox_of
from planboard.store.workspace import Workspace
from planboard.tools.builtin.calculator import calculator

from .figures import print_table, verdict

GROWTH = 4
NOTICEABLE_SECONDS = 0.01
"""Shorter times are mostly noise, and count as this."""

OPENINGS = [
    "",
    "steps:\n- id: a\n  tool: text\n  args: ",
    "Plan: x\n#E1 = LLM[",
    "1. search(",
    '{"steps": [',
    "plan = {",
]
UNITS = [
    *" \n#[{(\"'\\*`-<a1",
    *("#E1 ", "#E1 = ", "#E1 = LLM[", "Plan: ", "Plan:\n", "$1", "${", "1. a(", "```\n", "a: ", "[]", "{}", "<think>"),
]
REFERENCES = ["#", "##", "#E1", "#E1.a", ".a", "#名", "#E2 ", "a", "0"]
SUMS = ["1+", "1 ", "x", "2x+", "-", "%", "(1)", "1,", "1.", "sqrt ", " ", "of ", "1/3+", "2*", "!", "x=1,"]


def plan_of(count: int, step: Callable[[int], dict[str, object]]) -> str:
    steps = [{"id": f"s{n}", "tool": "text", "args": "x", **(step(n) if n else {})} for n in range(count)]
    return json.dumps({"inputs": {"v": ""}, "steps": steps}, indent=1)


PLANS: dict[str, Callable[[int], dict[str, object]]] = {
    "a chain": lambda n: {"args": f"#s{n - 1}"},
    "a fan": lambda n: {"args": "#s0"},
    "a lattice": lambda n: {"args": f"#s{n - 1} #s{n // 2}"},
    "routes": lambda n: {"route": [{"when": {"contains": "x"}, "to": f"s{n + 1}"}, {"to": "END"}]},
    "loops": lambda n: {"args": f"#s{n - 1}", "route": [{"to": f"s{n}", "repeat": 1}, {"to": "END"}]},
    "loops to one head": lambda n: {"args": f"#s{n - 1}", "route": [{"to": "s0", "repeat": 1}, {"to": "END"}]},
    "one variable": lambda n: {"args": f"#v #s{n - 1}", "save_as": "v"},
    "misspelt names": lambda n: {"args": f"#t{n}", "tool": f"txt{n}", "depends_on": f"u{n}"},
    "cycles": lambda n: {"args": f"#s{n - 1} #s{n + 1}"},
}


def growth(read: Callable[[str], object], make: Callable[[int], str], size: int) -> list[float]:
    """CPU milliseconds for the larger text, and its time for each character over that of the smaller one."""

    def seconds(text: str) -> float:
        gc.disable()  # a full collection falls into one timing or another by chance
        began = time.process_time()
        with suppress(StepError):
            read(text)
        spent = time.process_time() - began
        gc.enable()
        return max(spent, NOTICEABLE_SECONDS)

    small, large = (min(seconds(text), seconds(text)) for text in (make(size), make(GROWTH * size)))
    return [large * 1_000, large / small / GROWTH]


def repeated(opening: str, unit: str, length: int) -> str:
    return opening + unit * (length // len(unit))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        read = partial(open_text, catalog=toolbox_of(Workspace.open(folder)).catalog())
    fill = partial(Names(["E1", "名字"]).fill, lookup=lambda name: {"a": 1})
    families = {
        "Plan readers, 40,000 characters": {
            repr(opening[:14] + unit): growth(read, partial(repeated, opening, unit), 10_000)
            for opening in OPENINGS
            for unit in UNITS
        },
        "Reading and checking, 1,600 steps": {
            name: growth(read, partial(plan_of, step=step), 400) for name, step in PLANS.items()
        },
        "References, 200,000 characters": {
            repr(unit): growth(fill, partial(repeated, "#E1", unit), 50_000) for unit in REFERENCES
        },
        "Calculator, 9,600 characters": {
            repr(unit): growth(calculator, lambda size, unit=unit: repeated("1", unit, size) + "1", 2_400)
            for unit in SUMS
        },
    }
    for title, rows in families.items():
        worst = sorted(rows.items(), key=lambda row: -row[1][1])[:4]
        print_table(f"{title} ({len(rows)} shapes)", ["ms", "growth"], dict(worst), "{:.2f}")
        verdict(f"the worst growth (1 is linear, {GROWTH} quadratic)", worst[0][1][1], 2)


if __name__ == "__main__":
    main()
