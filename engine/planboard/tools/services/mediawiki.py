"""Wikipedia, through MediaWiki's action API."""

from typing import Any

from ...plan.errors import StepError
from ...plan.values import Json
from ...store.tables.common import Settings
from ...store.tables.wikipedia import WikipediaTables
from ..context import CallContext
from ..threads import on_thread
from .network import USER_AGENT, TransientError, host_of, with_back_off
from .proxies import client_options, unreachable
from .service import Service

AT_ONCE = 3
SECONDS = 30


class MediaWiki(Service):
    settings: Settings[WikipediaTables]

    async def search(self, query: str, language: str, limit: int, context: CallContext) -> list[dict[str, Json]]:
        """The best pages, each with its `title`, `fullurl` and `extract`."""
        self.secrets.refuse(query, "The query")
        config = self.settings.tables.wikipedia
        url = config.api_url.replace("{language}", language)
        parameters = {
            "action": "query",
            "format": "json",
            "formatversion": "2",
            "generator": "search",
            "gsrsearch": query,
            "gsrlimit": str(limit),
            "prop": "extracts|info",
            "exintro": "1",
            "explaintext": "1",
            "exlimit": "max",
            "inprop": "url",
        }
        with context.off_the_clock():
            options = await on_thread(lambda: client_options(url))
        async with self.turn("wikipedia", AT_ONCE, context):
            return await with_back_off(lambda: self._request(url, parameters, options), config.retries)

    async def _request(self, url: str, parameters: dict[str, str], options: dict[str, Any]) -> list[dict[str, Json]]:
        import httpx2

        host, contact = host_of(url), self.settings.tables.wikipedia.contact
        agent = f"{USER_AGENT.partition(' ')[0]} ({contact})" if contact else USER_AGENT
        try:
            async with httpx2.AsyncClient(timeout=SECONDS, follow_redirects=True, **options) as client:
                response = await client.get(url, params=parameters, headers={b"User-Agent": agent.encode()})
        except httpx2.RequestError:
            raise unreachable(host, url, "the network, and the step's language") from None
        refusal = f"{host} answered {response.status_code}."
        if response.status_code in (403, 429) and not contact:
            refusal += " Wikipedia limits those who give no contact: add yours on the Settings page."
        if response.status_code == 429 or response.is_server_error:
            raise TransientError(refusal, response.headers.get("retry-after"))
        if not response.is_success:
            raise StepError(refusal)
        try:
            reply = response.json()
            if error := reply.get("error"):  # which comes with status 200
                passing = error["code"] in ("ratelimited", "maxlag", "cirrussearch-too-busy-error")
                raise (TransientError if passing else StepError)(
                    f"{host} refused the search: {self.said(error['info'])}."
                )
            return sorted(reply.get("query", {}).get("pages", []), key=lambda page: page["index"])
        except (ValueError, KeyError, TypeError, AttributeError):
            raise StepError(f"{host} did not answer as MediaWiki does.") from None
