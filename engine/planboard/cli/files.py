"""Files on the command line: paths among the inputs, and the command that saves a run's files."""

import glob
import os
from collections import defaultdict
from collections.abc import Iterable
from itertools import count
from pathlib import Path

import click

from ..plan.errors import InputError
from ..plan.files import File, file_name
from ..plan.model import Document
from ..plan.read import read_plan
from ..plan.spelling import as_choices
from ..plan.values import Json, quote
from ..run.inspect.files import files_of
from ..runtime.inputs import rule_of
from ..store.files import write_atomically, writing
from .console import DONE, Console, command, pairs


def typed_inputs(document: Document, typed: Iterable[str]) -> dict[str, Json]:
    """Those of `-i`. A file is its path, and an input of several files may be given several times."""
    plan, texts, paths = read_plan(document)[0], [], defaultdict[str, list[Path]](list)
    for each in typed:
        ((name, text),) = pairs([each], "-i").items()
        if rule_of(plan, name).kind == "files":
            paths[name] += _paths(text)
        else:
            texts.append(each)
    rules = {name: (rule_of(plan, name), text) for name, text in pairs(texts, "-i").items()}
    return dict(paths) | {
        name: _path(text) if rule.kind == "file" and text else rule.read(text) for name, (rule, text) in rules.items()
    }


def _path(text: str) -> Path:
    """A shell expands neither `~` nor `*` after NAME=."""
    return Path(os.path.expanduser(text))


def _paths(text: str) -> list[Path]:
    if text and os.path.exists(_path(text)):
        return [_path(text)]
    named = [str(_path(str(each))) for each in as_choices(text)]
    return [
        Path(found) for each in named for found in ([] if os.path.exists(each) else sorted(glob.glob(each))) or [each]
    ]


@command
@click.argument("run_id", metavar="RUN")
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option("-o", "--output", metavar="DIR", help="Save the files in this folder.")
def files(console: Console, run_id: str, names: tuple[str, ...], output: str | None) -> int:
    """List the files of a run, or save them. A NAME is that of a file, an input or a step, or "result"."""
    runner = console.runner
    found = files_of(runner.load(run_id), runner.files.held_by(run_id))
    if unknown := [name for name in names if not any(name in (file["name"], *at) for file, at in found)]:
        raise InputError(f"Run {run_id} has no file under the name {quote(unknown[0])}.")
    found = [(file, at) for file, at in found if not names or not {file["name"], *at}.isdisjoint(names)]
    saved = [str(_save(file, runner.files.read(file), _path(output))) if output else None for file, _ in found]
    console.print_json([{**file, "in": at, "path": path} for (file, at), path in zip(found, saved, strict=True)])
    rows = zip(found, saved, strict=True)
    console.print_table([(path or file["name"], f"{file['size']:,} bytes", ", ".join(at)) for (file, at), path in rows])
    if not found:
        console.say(f"Run {run_id} has no files.")
    return DONE


def _save(file: File, data: bytes, folder: Path) -> Path:
    """A step may have named the file, so it replaces nothing, and is not hidden."""
    wanted = folder / file_name(file["name"]).lstrip(".")
    with writing(wanted):
        numbered = (wanted.with_stem(f"{wanted.stem} ({number})") if number > 1 else wanted for number in count(1))
        path = next(
            each for each in numbered if not os.path.lexists(each) or (each.is_file() and each.read_bytes() == data)
        )
        write_atomically(path, data)
    return path
