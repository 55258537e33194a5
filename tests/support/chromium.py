"""The browser that tests, benchmarks and pictures use."""

import shutil

# The headless shell first: it has no window of its own to draw, and takes far less of the processor.
_NAMES = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
CHROMIUM = next(filter(None, map(shutil.which, _NAMES)), None)
"""None stands for Playwright's own."""
