"""The command that opens a user's own LangGraph graph."""

import os

import click

from ..run.host.runner import toolbox_of
from ..store.site import FIRST_PLAN
from ..studio.graphs import open_graph
from .console import DONE, Console, command
from .ui import ui


@command
@click.argument("path")
@click.option("--host", default="127.0.0.1", metavar="ADDRESS", help="Where to listen. Beyond loopback needs sign-in.")
@click.option("--port", type=click.IntRange(1, 65535), help="The port. By default, the first free one from 8501.")
@click.option("--no-app", is_flag=True, help="List the graphs and write the plan, but do not start the app.")
def open_(console: Console, path: str, host: str, port: int | None, no_app: bool) -> int:
    """Open a LangGraph graph: a Python file or a folder with langgraph.json, optionally with :NAME."""
    opened = open_graph(toolbox_of(console.workspace), path)
    for name, entry in opened.graphs.items():
        console.print(f"{name} = {entry}" + f"  (opened, as the plan {opened.plan})" * (name == opened.name))
    console.print(f"Listed in {console.workspace.settings_file}.")
    if len(opened.graphs) > 1:
        console.print("To open another, put its name in the file or project after a colon.")
    console.print_json({"graphs": opened.graphs, "graph": opened.name, "plan": opened.plan})
    if not (no_app or console.as_json):
        os.environ[FIRST_PLAN] = opened.plan
        click.get_current_context().invoke(ui, folder=str(console.workspace.root), host=host, port=port)
    return DONE


open_.name = "open"
