"""Wikipedia, through MediaWiki's action API."""

from ...plan.errors import StepError
from ...plan.values import Json
from ..context import CallContext
from ..threads import on_thread
from .service import PassingFault, Service, host_of, with_back_off
from .web import USER_AGENT, tls_context

AT_ONCE = 3
SECONDS = 30


class MediaWiki(Service):
    async def search(self, query: str, language: str, limit: int, context: CallContext) -> list[dict[str, Json]]:
        """The best pages, each with its `title`, `fullurl` and `extract`."""
        config = self.settings.tables.wikipedia
        url = config.api_url.replace("{language}", language)
        parameters = {
            "action": "query",
            "format": "json",
            "formatversion": "2",
            "generator": "search",
            "gsrsearch": self.secrets.remove(query),
            "gsrlimit": str(limit),
            "prop": "extracts|info",
            "exintro": "1",
            "explaintext": "1",
            "exlimit": "max",
            "inprop": "url",
        }
        with context.off_the_clock():
            await on_thread(tls_context)
        async with self.turn("wikipedia", AT_ONCE, context):
            return await with_back_off(lambda: self._request(url, parameters), config.retries)

    async def _request(self, url: str, parameters: dict[str, str]) -> list[dict[str, Json]]:
        import httpx2

        host = host_of(url)
        try:
            async with httpx2.AsyncClient(verify=tls_context(), timeout=SECONDS, follow_redirects=True) as client:
                response = await client.get(url, params=parameters, headers={"User-Agent": USER_AGENT})
        except httpx2.RequestError:
            raise PassingFault(f"{host} cannot be reached: check the network, and the step's language.") from None
        if response.status_code == 429 or response.is_server_error:
            raise PassingFault(f"{host} answered {response.status_code}.", response.headers.get("retry-after"))
        if not response.is_success:
            raise StepError(f"{host} answered {response.status_code}.")
        try:
            reply = response.json()
            if error := reply.get("error"):  # which comes with status 200
                passing = error["code"] in ("ratelimited", "maxlag", "cirrussearch-too-busy-error")
                raise (PassingFault if passing else StepError)(
                    f"{host} refused the search: {self.said(error['info'])}."
                )
            return sorted(reply.get("query", {}).get("pages", []), key=lambda page: page["index"])
        except (ValueError, KeyError, TypeError, AttributeError):
            raise StepError(f"{host} did not answer as MediaWiki does.") from None
