"""What an answer costs, in US dollars."""

import warnings
from functools import lru_cache

from toolselect.core.model import Model
from toolselect.providers.reply import Usage


def cost_of(model: Model, usage: Usage) -> float | None:
    """The host's own charge, or else the suite's price, or else the list price. None where none is known."""
    if usage.cost is not None:
        return usage.cost
    if model.price:
        uncached = usage.input - usage.cached
        return (
            uncached * model.price.input + usage.cached * model.price.cached + usage.output * model.price.output
        ) / 1e6
    if model.host.local:
        return 0.0
    # An address in the suite is some other server, whatever the model is called.
    return None if model.base_url or not model.host.prices else _list_price(model.host.prices, model.id, usage)


@lru_cache(maxsize=1 << 12)
def _list_price(provider: str, model: str, usage: Usage) -> float | None:
    import genai_prices

    counts = genai_prices.Usage(
        input_tokens=usage.input,
        cache_read_tokens=usage.cached,
        cache_write_tokens=min(usage.cache_written, usage.input - usage.cached),
        output_tokens=usage.output,
    )
    try:
        with warnings.catch_warnings(action="ignore"):
            return float(genai_prices.calc_price(counts, model, provider_id=provider).total_price)
    except (LookupError, ValueError):
        return None
