"""Web search, through Tavily."""

from typing import Any, NamedTuple

from ...plan.errors import StepError
from ...plan.values import Json
from ...store.tables.common import Settings
from ...store.tables.search import SearchTables
from ..context import CallContext
from ..threads import on_thread
from .network import TransientError, host_of, with_back_off
from .proxies import client_options, unreachable
from .service import Service


class Found(NamedTuple):
    answer: str
    results: list[dict[str, Json]]


class Tavily(Service):
    settings: Settings[SearchTables]

    def __init__(self, settings: Settings[SearchTables]) -> None:
        super().__init__(settings)
        self._clients: dict[str, Any] = {}

    def own_key(self) -> str:
        # Without one the client would quietly use Tavily's keyless mode.
        return self.key(self.settings.tables.search.api_key_env, "Web search")

    async def search(self, query: str, options: dict[str, Json], context: CallContext) -> Found:
        config, key = self.settings.tables.search, self.own_key()
        self.secrets.refuse(query, "The query")
        async with self.turn("search", config.concurrency, context):
            if key not in self._clients:
                with context.off_the_clock():
                    self._clients[key] = await on_thread(lambda: _new_client(key, config.base_url))
            return await with_back_off(lambda: self._request(self._clients[key], query, options), config.retries)

    async def _request(self, client: Any, query: str, options: dict[str, Json]) -> Found:
        import httpx
        from tavily import errors  # type: ignore[import-untyped]

        config = self.settings.tables.search
        service = f"The search service at {host_of(config.base_url)}"
        try:
            reply = await client.search(query, timeout=config.timeout, **options)
            return Found(str(reply.get("answer") or ""), [dict(result) for result in reply["results"]])
        except errors.InvalidAPIKeyError:
            raise StepError(f"{service} refused the key {config.api_key_env}: enter a valid one in Settings.") from None
        except errors.UsageLimitExceededError as error:
            raise TransientError(f"{service} is limiting requests: {self.said(error) or 429}.") from None
        except (errors.ForbiddenError, errors.BadRequestError) as error:
            raise StepError(f"{service} refused the search: {self.said(error) or 'it gave no reason'}.") from None
        except errors.TimeoutError:
            raise TransientError(f"{service} did not answer within {config.timeout:g} s.") from None
        except httpx.HTTPStatusError as error:
            status = error.response.status_code
            raise (TransientError if status >= 500 else StepError)(f"{service} answered {status}.") from None
        except httpx.RequestError:
            raise unreachable(service, config.base_url, "the network, and the address in Settings") from None
        except (ValueError, KeyError, TypeError, AttributeError):
            raise StepError(f"{service} did not answer as Tavily does: check the address in Settings.") from None


def _new_client(key: str, base_url: str) -> Any:
    import httpx
    from tavily import AsyncTavilyClient

    connection = httpx.AsyncClient(base_url=base_url, **client_options(base_url))
    return AsyncTavilyClient(api_key=key, api_base_url=base_url, client=connection)
