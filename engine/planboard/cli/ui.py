"""The launcher."""

import os

import click

from ..plan.errors import PlanboardError
from ..store.site import SITE
from ..store.workspace import Workspace


@click.command()
@click.option("-w", "--workspace", "folder", metavar="DIR", help="The workspace folder.")
@click.option("--host", default="127.0.0.1", metavar="ADDRESS", help="Where to listen. Beyond loopback needs sign-in.")
@click.option("--port", type=click.IntRange(1, 65535), help="The port. By default, the first free one from 8501.")
def ui(folder: str | None = None, host: str = "127.0.0.1", port: int | None = None) -> None:
    """Open the app."""
    from streamlit.web.cli import main as streamlit  # slow, and no other command needs it

    try:
        workspace = Workspace.open(folder)
    except PlanboardError as error:
        raise SystemExit(str(error)) from None
    os.environ["PLANBOARD_WORKSPACE"] = str(workspace.root)
    click.echo(f"Workspace: {workspace.root}")
    flags = [f"--server.address={host}", *([f"--server.port={port}"] if port else [])]
    streamlit(["run", str(SITE / "app.py"), *flags], prog_name="streamlit")
