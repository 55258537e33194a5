"""Files in a request to a model. A picture is shown to it, and a document's text stands in the file's place."""

import json
import re
from base64 import b64encode
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ...plan.errors import PlanboardError, StepError
from ...plan.files import IMAGE_TYPES, File, files_in_text, is_file, type_shown
from ...plan.values import Json, as_list, as_text, is_empty, quote, structured
from ..context import CallContext
from ..files import Files, path_in_docs, read_path
from ..threads import on_thread

_TAKEN = "Models take PNG, JPEG, GIF and WebP"


class _Picture(NamedTuple):
    file: File
    url: str
    message: int
    number: int


class Attached:
    """A request's messages, with its files in them."""

    def __init__(self, messages: Sequence[Mapping[str, Json]], context: CallContext, *, keeps_values: bool) -> None:
        """With `keeps_values` the model also sees each file's value, which it needs to pass the file to a tool."""
        self.messages = [dict(message) for message in messages]
        """Their text alone, which is what the journal keeps."""
        self._context, self._keeps_values = context, keeps_values
        self._pictures: dict[str, _Picture] = {}

    @property
    def images(self) -> list[File]:
        return [each.file for each in self._pictures.values()]

    async def load(self) -> None:
        """Only a user's message may hold pictures, so those of a system message go with the first one of those."""
        asked = [at for at, each in enumerate(self.messages) if each["role"] == "user"]
        for at, message in enumerate(self.messages):
            if asked and message["role"] in ("user", "system"):
                holder = at if at in asked else asked[0]
                message["content"] = await self._filled(message["content"], holder)
                for file in message.pop("images", ()):
                    await self._show(file, holder)

    def on_the_wire(self) -> list[dict[str, Json]]:
        sent = list(self.messages)
        for at in {each.message for each in self._pictures.values()}:
            urls = (each.url for each in self._pictures.values() if each.message == at)
            pictures = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
            texts = [{"type": "text", "text": sent[at]["content"]}] if sent[at]["content"].strip() else []
            sent[at] = sent[at] | {"content": [*texts, *pictures]}
        return sent

    async def _filled(self, text: str, holder: int) -> str:
        pieces, done = list[str](), 0
        for found, files in files_in_text(text):
            pieces += [text[done : found.start()], "\n\n".join([await self._words(each, holder) for each in files])]
            done = found.end()
        return "".join(pieces) + text[done:]

    async def _words(self, file: File, holder: int) -> str:
        try:
            if _is_picture(file):
                words = await self._show(file, holder)
            else:
                text = as_text(await self._context.read_file(file))
                words = f"<file name={json.dumps(file['name'], ensure_ascii=False)}>\n{text}\n</file>"
        except PlanboardError as error:
            if not self._keeps_values:
                raise
            words = f"(Its content is not shown. {error})"  # one of the model's tools may be for just such a file
        return f"{as_text(file)}\n{words}" if self._keeps_values else words

    async def _show(self, file: File, holder: int) -> str:
        if file["$file"] not in self._pictures:
            url = await on_thread(partial(_data_url, file, self._context.files))
            self._pictures[file["$file"]] = _Picture(file, url, holder, len(self._pictures) + 1)
        return f"[image {self._pictures[file['$file']].number}]"


def given_images(value: Json, docs: Path, files: Files) -> list[File]:
    """An `images` argument: files, or paths in `docs/`. It blocks."""
    images = []
    for each in (each for item in as_list(structured(value)) for each in as_list(structured(item))):
        if is_file(each):
            images.append(each)
        elif isinstance(each, str) and re.match(r"\s*https?://", each):
            raise StepError(f'"images" takes files, and {quote(each)} is an address. Fetch it with an http step first.')
        elif isinstance(each, str) and each.strip():
            images.append(files.add((path := path_in_docs(docs, each)).name, read_path(path)))
        elif not is_empty(each):
            raise StepError(f'"images" takes files, or paths in docs/, but is given {quote(each)}.')
    return images


def _is_picture(file: File) -> bool:
    return file["type"].startswith("image/")


def _data_url(file: File, files: Files) -> str:
    data = files.read(file)
    if (kind := type_shown(data)) in IMAGE_TYPES:
        return f"data:{kind};base64,{b64encode(data).decode()}"
    name = quote(file["name"])
    if file["type"] in IMAGE_TYPES:
        raise StepError(f"{name} is damaged, or is not the kind of picture that its name says. {_TAKEN}.")
    if _is_picture(file):
        raise StepError(f"{name} is of the type {file['type']}. {_TAKEN}: save it as one of those.")
    raise StepError(f'{name} is no picture. To give the model its text, refer to it in the prompt, not in "images".')
