from ...formats.documents.model import DOCUMENT_BYTES
from ...plan.documents import is_address
from ...plan.errors import InputError, StepError
from ...plan.values import Json
from ..context import CallContext
from ..documents.sources import fill_source, listed_sources, load_source
from ..services.web import Web
from ..threads import on_thread
from ..traits import Traits


@Traits(reaches="network", render={"source": fill_source})
async def read(source: Json, encoding: str | None = None, *, web: Web, context: CallContext) -> str:
    """Give the text of a document, or the main text of a web page, as Markdown.

    Args:
        source: A file, a URL, or a path in the docs folder: PDF, Word, PowerPoint, Excel, CSV, HTML, Markdown or text.
        encoding: For text that is not in UTF-8, such as gbk or windows-1252.
    """
    texts = [await _read_one(each, encoding, web, context) for each in listed_sources(source)]
    if not texts:
        raise StepError("There is nothing to read: no file, URL or path was given.")
    return "\n\n".join(f"[Source: {name}]\n\n{text}" for name, text in texts) if texts[1:] else texts[0][1]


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
