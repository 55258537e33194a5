from typing import Annotated

from pydantic import Field

from ...plan.errors import StepError
from ...plan.values import Json
from ..context import CallContext
from ..documents.passages import PASSAGE_LENGTH
from ..documents.sources import fill_files
from ..services.documents import DocumentService
from ..services.passages import NOT_SEARCHED, with_sources
from ..services.queries import as_query
from ..traits import Traits


@Traits(render={"files": fill_files})
async def retrieve(
    query: str,
    limit: Annotated[int, Field(ge=1, le=50)] = 4,
    files: Json = None,
    as_list: bool = False,
    *,
    documents: DocumentService,
    context: CallContext,
) -> Json:
    """Find passages in the documents of the workspace's docs folder, or in given files.

    Args:
        query: A question, or words that the passages should hold.
        limit: How many passages to give.
        files: Files to search in place of the docs folder, or paths in it.
        as_list: Give a list, with the text, source and page of each passage.
    """
    query = as_query(query, 10_000)
    if files is None:
        found = await documents.library.search_docs(query, limit, context)
    else:
        found = await documents.library.search_files(files, query, limit, context)
    if not found.files and files is None:
        raise StepError("There is nothing to retrieve from: add files on the Documents page, or to the docs folder.")
    lacking = found.lacking
    if found.files and all(each.error for each in found.files):
        raise StepError(f"No file could be searched. {lacking}")
    if lacking or not found.files:
        context.notes.append(NOT_SEARCHED + lacking if lacking else "No file was given to search.")
    if as_list:
        return [{"text": each.whole_text, "source": each.source, "page": each.page} for each in found.hits]
    passages = ((each.title, each.source + f", page {each.page}" * bool(each.page), each.text) for each in found.hits)
    # The words for finding nothing stay as they are, since routes test them.
    return with_sources(passages, PASSAGE_LENGTH) + f"\n\n{NOT_SEARCHED}{lacking}" * bool(lacking and found.hits)
