"""Where the app and its bundles are. A wheel holds them under site/, and a checkout beside engine/."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
SITE = _PACKAGE / "site" if (_PACKAGE / "site").is_dir() else _PACKAGE.parents[1]
