"""The browser that tests, benchmarks and pictures use."""

import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

from planboard.store.workspace import Workspace

from .app import AppServer

# The headless shell first: it has no window of its own to draw, and takes far less of the processor.
_NAMES = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
CHROMIUM = next(filter(None, map(shutil.which, _NAMES)), None)
"""None stands for Playwright's own."""


@contextmanager
def browser_and_app():
    """For a script: Chromium, and the app on a new workspace."""
    with (
        tempfile.TemporaryDirectory() as folder,
        AppServer(Workspace.open(Path(folder) / "workspace")) as app,
        sync_playwright() as playwright,
    ):
        yield playwright.chromium.launch(executable_path=CHROMIUM), app
