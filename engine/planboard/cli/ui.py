"""The launcher."""

import os
from pathlib import Path

import click

from ..store.workspace import Workspace

_PACKAGE = Path(__file__).parents[1]


@click.command()
@click.option("-w", "--workspace", "folder", metavar="DIR", help="The workspace folder.")
@click.option("--port", type=click.IntRange(1, 65535), help="The port. By default, the first free one from 8501.")
def ui(folder: str | None = None, port: int | None = None) -> None:
    """Open the app."""
    from streamlit.web.cli import main as streamlit  # slow, and no other command needs it

    workspace = Workspace.open(folder)
    os.environ["PLANBOARD_WORKSPACE"] = str(workspace.root)
    click.echo(f"Workspace: {workspace.root}")
    # A wheel holds the app under site/. In a checkout it is beside engine/.
    site = _PACKAGE / "site" if (_PACKAGE / "site").is_dir() else _PACKAGE.parents[1]
    flags = ["--server.address=127.0.0.1", *([f"--server.port={port}"] if port else [])]
    streamlit(["run", str(site / "app.py"), *flags], prog_name="streamlit")
