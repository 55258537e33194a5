"""What a request to a model used and cost."""

from collections.abc import Mapping
from typing import Any

from ...store.tables.common import ModelSettings
from ..context import Usage


def usage_of(model: ModelSettings, reported: Mapping[str, Any]) -> Usage | None:
    """From a reply's `usage`. Gemini bills thinking as output, but counts it only in the total."""
    sent, received = reported.get("prompt_tokens"), reported.get("completion_tokens")
    total = reported.get("total_tokens")
    if sent is None or (received is None and total is None):
        return None
    received = max(received or 0, (total or 0) - sent)
    cached = (reported.get("prompt_tokens_details") or {}).get("cached_tokens")
    counted = {"input_tokens": sent, "output_tokens": received, "cached_tokens": cached}
    return Usage(input_tokens=sent, output_tokens=received, cost=cost_of(model, counted))


def usage_after(error: Exception, so_far: Usage) -> Usage:
    """A request that the server refused is not billed."""
    return Usage(input_tokens=0, output_tokens=0, cost=0.0) if hasattr(error, "status_code") else so_far


def cost_of(model: ModelSettings, counted: Mapping[str, Any]) -> float | None:
    """US dollars, by the workspace's prices, else by the list in genai-prices. None if neither knows the model."""
    import genai_prices

    sent, received = counted["input_tokens"], counted["output_tokens"]
    if model.input_price is not None and model.output_price is not None:
        return float(sent * model.input_price + received * model.output_price) / 1e6
    cached = counted.get("cached_tokens")
    usage = genai_prices.Usage(input_tokens=sent, output_tokens=received, cache_read_tokens=cached or 0)
    try:
        # By address, since a model's name says nothing of what another host charges for it.
        return float(genai_prices.calc_price(usage, model.model, provider_api_url=model.base_url).total_price)
    except (LookupError, ValueError):
        return None
