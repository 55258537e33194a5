"""The command that writes a run as one file to send."""

from os.path import expanduser
from pathlib import Path

import click

from .console import DONE, Console, command

_OURS = b'<meta name="generator" content="Planboard">'


@command
@click.argument("run_id", metavar="RUN")
@click.option("-o", "--output", metavar="FILE.html", help="The file. By default run-RUN.html.")
@click.option("--omit", multiple=True, metavar="STEP", help="Leave out a step's or an input's values.")
@click.option(
    "--omit-file", "omit_files", multiple=True, metavar="NAME", help="Do not attach this file, or any with '*'."
)
@click.option("--force", is_flag=True, help="Overwrite a file that is not a report.")
def report(
    console: Console, run_id: str, output: str | None, omit: tuple[str, ...], omit_files: tuple[str, ...], force: bool
) -> int:
    """Write one HTML file that replays a run offline."""
    from ..export.report.document import Report
    from ..export.saving import save_file

    made = Report(console.runner, run_id, omit, omit_files)
    path, page, omission = Path(expanduser(output or f"run-{run_id}.html")), made.html(), made.omission
    save_file(page, path, force=force, replaces=_OURS)
    console.print(f"Wrote {path} ({len(page.encode()) / 1000:,.0f} kB).")
    if omission.chosen:
        console.print(f"Left out: {_listed(omission.chosen)}.")
    for name, reason in omission.further.items():
        console.print(f"Also left out: #{name}, which {reason}.")
    if omission.result:
        console.print("Also left out: the result.")
    if made.renamed:
        renamed = ", ".join(f"#{old} is #{new}" for old, new in made.renamed.items())
        console.print(f"Renamed, because they hold words of the task: {renamed}.")
    if omission.given:
        console.print(f"Still in the file, although a step that you left out read it: {_listed(omission.given)}.")
    attached = [each.file["name"] for each in made.attachments if each.content is not None]
    if attached:
        console.print(f"Attached: {', '.join(attached)}.")
    for each in (each for each in made.attachments if each.content is None):
        why = f", as {each.reason}" if each.reason else ""
        console.print(f"Not attached{why}: {each.file['name']}. What steps read of it stays, unless you --omit them.")
    console.print_json(
        {"path": str(path), "omitted": omission.chosen, "also_omitted": omission.further}
        | {"result_omitted": omission.result, "still_shown": omission.given, "renamed": made.renamed}
        | {"attached": attached}
    )
    return DONE


def _listed(names: list[str]) -> str:
    return ", ".join(f"#{name}" for name in names)
