"""Where the app and its bundles are. A wheel holds them under site/, and a checkout beside engine/."""

from pathlib import Path

FIRST_PLAN = "PLANBOARD_FIRST_PLAN"
"""A variable that names the plan which the app's first visitor is taken to."""

_PACKAGE = Path(__file__).parents[1]
SITE = _PACKAGE / "site" if (_PACKAGE / "site").is_dir() else _PACKAGE.parents[1]
