import re
from functools import partial
from typing import Annotated

from pydantic import Field

from ...plan.errors import StepError
from ...plan.values import quote
from ..context import CallContext
from ..services.mediawiki import MediaWiki
from ..services.passages import with_sources
from ..services.queries import as_query, fill_query
from ..traits import Traits

_LONGEST_QUERY = 300


@Traits(reaches="network", render={"query": partial(fill_query, _LONGEST_QUERY)})
async def wikipedia(
    query: str,
    language: str | None = None,
    limit: Annotated[int, Field(ge=1, le=10)] = 3,
    *,
    wiki: MediaWiki,
    context: CallContext,
) -> str:
    """Search Wikipedia, and give the openings of the best pages with their sources.

    Args:
        query: What to look for, in at most 300 characters. Evidence in it is shortened to fit.
        language: A Wikipedia's code, such as en, zh or de. Leave it out for en, or zh if the query is Chinese.
        limit: How many pages to give.
    """
    # English evidence may give a name in Chinese characters too.
    characters, words = len(re.findall("[一-鿿]", query)), len(re.findall("[A-Za-z]+", query))
    chinese = characters * 3 > words and not re.search("[ぁ-ヿ]", query)
    code = (language or ("zh" if chinese else "en")).strip().lower()
    if code in ("zh-cn", "zh-tw", "zh-hk", "zh-hans", "zh-hant"):
        code = "zh"
    if not re.fullmatch(r"simple|[a-z]{2,3}(?:-[a-z]{2,9}){0,2}", code):  # it becomes part of a host's name
        raise StepError(f"{quote(language)} is not a Wikipedia's language code, such as en or zh.")
    pages = await wiki.search(as_query(query, _LONGEST_QUERY), code, limit, context)
    return with_sources(((page["title"], page["fullurl"], page.get("extract", "")) for page in pages), 1500)
