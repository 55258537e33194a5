from ...formats.documents.model import DOCUMENT_BYTES
from ...formats.documents.rows import tables_in
from ...plan.documents import is_address
from ...plan.errors import InputError, StepError
from ...plan.values import Json
from ..context import CallContext
from ..documents.sources import fill_source, listed_sources, load_source
from ..services.web import Web
from ..threads import on_thread
from ..traits import Traits


@Traits(reaches="network", render={"source": fill_source})
async def read(
    source: Json,
    encoding: str | None = None,
    as_rows: bool = False,
    table: int | None = None,
    *,
    web: Web,
    context: CallContext,
) -> Json:
    """Give the text of a document or a web page as Markdown, or its table as a list of rows.

    Args:
        source: A file, a URL, or a path in the docs folder: PDF, Word, PowerPoint, Excel, CSV, HTML, Markdown or text.
        encoding: For text that is not in UTF-8, such as gbk or windows-1252.
        as_rows: Give a list with an object for each row of its table, as for_each takes.
        table: Give the rows of this one of several tables or sheets, counted from 1.
    """
    texts = [await _read_one(each, encoding, web, context) for each in listed_sources(source)]
    if not texts:
        raise StepError("There is nothing to read: no file, URL or path was given.")
    if as_rows or table is not None:
        return await on_thread(lambda: [row for name, text in texts for row in _rows(name, text, table)])
    return "\n\n".join(f"[Source: {name}]\n\n{text}" for name, text in texts) if texts[1:] else texts[0][1]


def _rows(name: str, text: str, number: int | None) -> list[dict[str, str]]:
    if not (tables := tables_in(text)):
        raise StepError(f"{name} has no table. Leave out as_rows and table to read its text.")
    if not (len(tables) == 1 if number is None else 1 <= number <= len(tables)):
        raise StepError(f'{name} has {len(tables)} table{"s" * (len(tables) > 1)}. Choose one with "table", from 1.')
    return tables[(number or 1) - 1]


async def _read_one(source: Json, encoding: str | None, web: Web, context: CallContext) -> tuple[str, str]:
    from ..documents.parsers import parsers  # not at start-up

    if is_address(source):
        download = await web.download(shown := source.strip(), DOCUMENT_BYTES, context)
        name, media_type, data = download.name, download.media_type, download.body
    else:
        shown, data = await on_thread(lambda: load_source(source, web.settings.root, context))
        name, media_type = shown, ""
    try:
        content = await parsers().read(name, data, context, media_type=media_type, encoding=encoding)
    except InputError as error:
        advice = ' Or name its "encoding", such as gbk.' * str(error).endswith("as UTF-8.")
        raise StepError(f"{shown} cannot be read. {error}{advice}") from None
    context.notes += [f"{shown}: {gap}" for gap in content.gaps]
    return shown, content.markdown
