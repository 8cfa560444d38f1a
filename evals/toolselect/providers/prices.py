"""What an answer costs, in US dollars."""

import warnings
from functools import lru_cache

from toolselect.core.model import Model, Price
from toolselect.providers.reply import Usage


def cost_of(model: Model, usage: Usage) -> float | None:
    """The host's own charge, or else the suite's price, or else the list price. None where none is known."""
    if usage.cost is not None:
        return usage.cost
    if model.price:
        return _cost_at(model.price, usage)
    if model.host.local:
        return 0.0
    # An address in the suite is some other server, whatever the model is called.
    if model.base_url or not model.host.prices:
        return None
    return _cost_at_list_price(model.host.prices, model.id, usage)


def _cost_at(price: Price, usage: Usage) -> float:
    uncached = usage.input - usage.cached
    millionths = uncached * price.input + usage.cached * price.cached + usage.output * price.output
    return millionths / 1e6


@lru_cache(maxsize=1 << 12)
def _cost_at_list_price(provider_id: str, model_id: str, usage: Usage) -> float | None:
    # Imported here because it is slow to load, and a replay never needs it.
    import genai_prices

    counts = genai_prices.Usage(
        input_tokens=usage.input,
        cache_read_tokens=usage.cached,
        cache_write_tokens=min(usage.cache_written, usage.input - usage.cached),
        output_tokens=usage.output,
    )
    try:
        with warnings.catch_warnings(action="ignore"):
            return float(genai_prices.calc_price(counts, model_id, provider_id=provider_id).total_price)
    except (LookupError, ValueError):
        return None
