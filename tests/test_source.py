"""Rules that hold for the whole source."""

import ast
import re
from collections import defaultdict
from pathlib import Path

import grimp
import networkx as nx

ROOT = Path(__file__).parents[1]


def test_no_modules_import_each_other_in_a_circle():
    """Imports inside functions and those for types alone count too."""
    imports = grimp.build_graph("planboard", "pages", cache_dir=None)
    graph = nx.DiGraph({module: imports.find_modules_directly_imported_by(module) for module in imports.modules})
    assert graph.has_edge("planboard.plan.waits", "planboard.plan.flow")
    assert [sorted(group) for group in nx.strongly_connected_components(graph) if len(group) > 1] == []


def test_no_two_classes_share_a_name():
    """One file may define a class once for each platform."""
    files = defaultdict(set)
    for file in [*ROOT.glob("engine/planboard/**/*.py"), *ROOT.glob("pages/**/*.py")]:
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.ClassDef):
                files[node.name].add(str(file.relative_to(ROOT)))
    assert files["Structure"]
    assert {name: found for name, found in files.items() if len(found) > 1} == {}


def test_no_pattern_repeats_a_group_possessively():
    """Before Python 3.11.5, as in Debian 12, `re` matches these wrongly or for ever. Write `(?>(?:...)*)` instead."""
    possessive = re.compile(r"(?<!\\)\)(?:[*+?]|\{+[\d,]+\}+)\+")
    assert possessive.search("(?:ab)*+")
    files = [*ROOT.glob("engine/planboard/**/*.py"), *ROOT.glob("pages/**/*.py")]
    assert [file.name for file in files if possessive.search(file.read_text(encoding="utf-8"))] == []
