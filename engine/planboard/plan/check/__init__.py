"""Everything that is wrong with a plan, found before it runs. docs/problems.md lists the codes."""

import networkx as nx

from ..model import Document
from ..problems import Problem
from ..read import read_plan
from ..signature import Catalog
from ..structure import Structure


def check(document: Document, catalog: Catalog) -> list[Problem]:
    """All the problems at once. A plan with no error among them can be run."""
    plan, problems = read_plan(document)
    if not nx.is_directed_acyclic_graph(Structure(plan, catalog).order):
        problems.append(Problem("cycle", "The steps wait for each other."))
    return problems
