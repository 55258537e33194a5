"""The command that writes a plan in another form."""

from os.path import expanduser
from pathlib import Path

import click

from ..api import load
from ..export.langgraph.project import project_files
from ..export.saving import save_file, save_folder
from ..export.texts import FORMS, export_text
from ..plan.errors import InputError
from ..run.host.runner import toolbox_of
from .console import DONE, Console, command


@command
@click.argument("file")
@click.option("--to", "form", required=True, type=click.Choice([*FORMS, "langgraph"], case_sensitive=False))
@click.option("-o", "--output", metavar="PATH", help="The file, or for langgraph the folder. Without it, print.")
@click.option("--task", help="The task that a ReWOO plan answers.")
@click.option("--force", is_flag=True, help="Overwrite files that hold something else.")
def export(console: Console, file: str, form: str, output: str | None, task: str | None, force: bool) -> int:
    """Write a plan as YAML, JSON, ReWOO text, a diagram, or a LangGraph project that runs without Planboard."""
    plan = load(file, workspace=console.workspace.root, task=task)
    plan.check()
    toolbox, path = toolbox_of(plan.workspace), Path(expanduser(output)) if output and output != "-" else None
    if form == "langgraph":
        if path is None:
            raise InputError("A LangGraph project is a folder. Name one with -o.")
        if path.resolve() == plan.workspace.root:
            raise InputError(f"{path} is the workspace itself. Name a new folder with -o.")
        save_folder(project_files(plan.document, toolbox, plan.name), path, force=force)
        console.print(f"Wrote {path}. Its README.md says how to run it.")
    elif path:
        save_file(export_text(plan.document, toolbox.catalog(), form), path, force=force)
        console.print(f"Wrote {path}.")
    else:
        text = export_text(plan.document, toolbox.catalog(), form)
        console.print(text.removesuffix("\n"))
        console.print_json({"to": form, "text": text})
        return DONE
    console.print_json({"to": form, "path": str(path)})
    return DONE
