"""The plans that have just passed the check, so that reading one and running it many times checks it once."""

import json
from functools import lru_cache

from ..model import Document
from ..problems import Problem
from ..signature import Catalog
from ..structure import Structure
from . import examine


def examine_once(document: Document, catalog: Catalog) -> tuple[Structure, list[Problem]]:
    """As `examine`, but the structure may be shared. It is of a copy, which no change to `document` reaches."""
    known = _findings(text := json.dumps(document), catalog)
    structure, problems = known[0] if known else examine(json.loads(text), catalog)
    # An error may tell of a broken file or server, which can change while the catalog does not.
    if not known and all(each.severity != "error" for each in problems):
        known.append((structure, problems))
    return structure, list(problems)


@lru_cache(maxsize=32)
def _findings(text: str, catalog: Catalog) -> list[tuple[Structure, list[Problem]]]:
    return []
