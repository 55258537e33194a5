"""The files whose content a report holds, each once."""

from base64 import b64encode
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from ...plan import limits
from ...plan.errors import InputError
from ...plan.files import ID, File, files_in, files_in_text
from ...plan.problems import did_you_mean
from ...plan.references import strings_in
from ...plan.values import Json, quote
from ...run.host.runner import Runner

EVERY_FILE = "*"


@dataclass(frozen=True)
class Attachment:
    file: File
    content: bytes | None
    """None if it is left out."""
    reason: str | None = None
    """Why it is left out, unless the sender chose that."""


def attachments(runner: Runner, run_id: str, shown: Json, left_out: Collection[str]) -> list[Attachment]:
    """Of the files in `shown`, which is all else that the report holds. `left_out` has names or ids."""
    held = set(runner.files.held_by(run_id))
    named = [*files_in(shown), *_in_texts(shown)] if held else []
    names = [file["name"] for file in named]
    for name in set(left_out) - {EVERY_FILE, *held, *names}:
        raise InputError(f"The report has no file {quote(name)} to leave out.{did_you_mean(name, names)}")
    unwanted = {file[ID] for file in named if not {EVERY_FILE, file[ID], file["name"]}.isdisjoint(left_out)}
    found, room = [], limits.REPORT_FILE_BYTES
    for file in {file[ID]: file for file in named if file[ID] in held}.values():
        if file[ID] in unwanted:
            found.append(Attachment(file, None))
        elif len(data := runner.files.read(file)) > room:
            found.append(
                Attachment(file, None, f"a report holds at most {limits.REPORT_FILE_BYTES / 1e6:g} MB of files")
            )
        elif runner.toolbox.secrets.find(data.decode("latin-1")):
            found.append(Attachment(file, None, "it holds a key of the workspace"))
        else:
            found.append(Attachment(file, data))
            room -= len(data)
    return found


def in_base64(attached: Iterable[Attachment]) -> dict[str, str]:
    return {each.file[ID]: b64encode(each.content).decode() for each in attached if each.content is not None}


def _in_texts(shown: Json) -> list[File]:
    """An input is shown as its text."""
    return [file for text in strings_in(shown) for _, files in files_in_text(text) for file in files]
