from functools import partial
from typing import Annotated, Literal

from pydantic import Field

from ..context import CallContext
from ..services.passages import with_sources
from ..services.queries import as_query, fill_query
from ..services.tavily import Tavily
from ..traits import Choices, Traits

_LONGEST_QUERY = 400


@Traits(aliases=("Google", "Tavily"), reaches="search", render={"query": partial(fill_query, _LONGEST_QUERY)})
async def search(
    query: str,
    max_results: Annotated[int, Field(ge=1, le=20)] = 5,
    topic: Literal["general", "news", "finance"] | None = None,
    time_range: Literal["day", "week", "month", "year"] | None = None,
    search_depth: Literal["basic", "advanced"] | None = None,
    include_domains: Choices | None = None,
    exclude_domains: Choices | None = None,
    *,
    tavily: Tavily,
    context: CallContext,
) -> str:
    """Search the web, and give a short answer and the results with their sources.

    Args:
        query: What to look for, in at most 400 characters. Evidence in it is shortened to fit.
        max_results: How many results to give.
        topic: The kind of source to prefer.
        time_range: Only pages this recent.
        search_depth: An advanced search finds more, and costs more.
        include_domains: Only these sites.
        exclude_domains: Never these sites.
    """
    options = {
        "include_answer": True,
        "max_results": max_results,
        "topic": topic,
        "time_range": time_range,
        "search_depth": search_depth,
        "include_domains": include_domains,
        "exclude_domains": exclude_domains,
    }
    answer, results = await tavily.search(as_query(query, _LONGEST_QUERY), options, context)
    passages = ((each.get("title") or "", each["url"], each.get("content") or "") for each in results)
    return with_sources(passages, 800, answer)
