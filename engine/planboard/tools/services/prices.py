"""What a request to a model cost."""

from collections.abc import Mapping
from typing import Any

from ...store.settings import ModelSettings


def cost_of(model: ModelSettings, counted: Mapping[str, Any]) -> float | None:
    """US dollars, by the workspace's prices, else by the list in genai-prices. None if neither knows the model."""
    import genai_prices

    sent, received = counted["input_tokens"], counted["output_tokens"]
    if model.input_price is not None and model.output_price is not None:
        return float(sent * model.input_price + received * model.output_price) / 1e6
    cached = counted.get("input_token_details", {}).get("cache_read")
    usage = genai_prices.Usage(input_tokens=sent, output_tokens=received, cache_read_tokens=cached or 0)
    try:
        # By address, since a model's name says nothing of what another host charges for it.
        return float(genai_prices.calc_price(usage, model.model, provider_api_url=model.base_url).total_price)
    except (LookupError, ValueError):
        return None
