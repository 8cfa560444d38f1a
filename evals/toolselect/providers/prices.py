"""What an answer costs, in US dollars."""

import re
import time
from datetime import UTC, datetime
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from toolselect.core.json_values import text_of
from toolselect.core.model import Model, Price
from toolselect.providers.reply import Usage
from toolselect.providers.wires import wire_for

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, ModelPrice

STANDARD = ""
FLEX = "flex"
PRIORITY = "priority"

# A tier's price as a multiple of the standard one, where no list gives it.
_TIER_FACTORS = {FLEX: 0.5, PRIORITY: 2.0, "fast": 2.0}
_TIER_FACTORS_BY_HOST = {
    "google": {FLEX: 0.5, PRIORITY: 1.8},
    "aws": {FLEX: 0.5, PRIORITY: 1.75},
    # Their tiers change the capacity, and not the price of a token.
    "anthropic": {},
    "groq": {},
    "mistral": {},
}
_CACHE_WRITE_PREMIUM = 1.25
# Some list prices change with the time of day, on the hour or the half hour.
_SECONDS_A_PRICE_LASTS = 1800
# What may stand around the id in the list: Gemini's collection, a Bedrock ARN or profile, an OpenRouter route.
_AROUND_THE_ID = re.compile(r"^models/|^(arn:[^/]*/)?((us|us-gov|eu|apac|au|ca|jp|global)\.)?|:(nitro|floor|exacto)$")


class Rates(NamedTuple):
    """US dollars for one token of each kind, and for the request itself."""

    input: float
    cached: float
    cache_write: float
    output: float
    request: float = 0.0

    def times(self, factor: float) -> "Rates":
        return Rates._make(rate * factor for rate in self)


class PriceList(NamedTuple):
    """A model's rates in one service tier."""

    rates: Rates
    long_context: tuple[tuple[int, Rates], ...] = ()
    """The rates for every token of a request whose prompt is longer than each length, the shortest first."""

    def rates_for(self, prompt_tokens: int) -> Rates:
        rates = self.rates
        for length, dearer in self.long_context:
            if prompt_tokens > length:
                rates = dearer
        return rates

    def times(self, factor: float) -> "PriceList":
        long_context = tuple((length, rates.times(factor)) for length, rates in self.long_context)
        return PriceList(rates=self.rates.times(factor), long_context=long_context)


def cost_of(model: Model, usage: Usage) -> float | None:
    """The host's own charge, or else the suite's price, or else the list price. None where none is known."""
    if usage.cost is not None:
        return usage.cost
    prices = price_list(model, usage.tier or wire_for(model).requested_tier(model))
    if prices is None:
        return None
    rates = prices.rates_for(usage.input)
    written = min(usage.cache_written, usage.input - usage.cached)
    uncached = usage.input - usage.cached - written
    prompt = uncached * rates.input + usage.cached * rates.cached + written * rates.cache_write
    return rates.request + prompt + usage.output * rates.output


def is_priced(model: Model) -> bool:
    return price_list(model, STANDARD) is not None


def price_list(model: Model, tier: str) -> PriceList | None:
    """The prices that apply just now. Any tier that has no price of its own costs the standard price."""
    return _price_list(model, tier, int(time.time() // _SECONDS_A_PRICE_LASTS))


def context_window(model: Model) -> int | None:
    """In tokens, where the list gives it."""
    listed = _listed_model(model)
    return listed.context_window if listed else None


@lru_cache(maxsize=1 << 10)
def _price_list(model: Model, tier: str, period: int) -> PriceList | None:
    # Vertex calls its tiers on_demand_flex and on_demand_priority.
    tier = tier.removeprefix("on_demand_")
    factor = _TIER_FACTORS_BY_HOST.get(model.host.prices or "", _TIER_FACTORS).get(tier, 1.0)
    if model.price:
        return PriceList(_suite_rates(model.price)).times(factor)
    if model.host.local:
        return PriceList(Rates(input=0.0, cached=0.0, cache_write=0.0, output=0.0))
    listed = _listed_model(model)
    if listed is None:
        return None
    now = datetime.fromtimestamp(period * _SECONDS_A_PRICE_LASTS, UTC)
    # Anthropic's fast mode is a setting of its own, and no tier.
    context = {"speed": text_of(model.params.get("speed"))}
    standard = listed.get_prices(now, context)
    in_tier = listed.get_prices(now, context | {"service_tier": tier})
    if in_tier == standard:
        return _read_prices(standard).times(factor)
    return _read_prices(in_tier)


def _suite_rates(price: Price) -> Rates:
    cache_write = price.cache_write
    if cache_write is None:
        cache_write = price.input * _CACHE_WRITE_PREMIUM
    return Rates(input=price.input, cached=price.cached, cache_write=cache_write, output=price.output).times(1e-6)


def _listed_model(model: Model) -> "ModelInfo | None":
    # An address in the suite is some other server, whatever the model is called.
    if model.base_url or not model.host.prices:
        return None
    # Imported here because it is slow to load, and a replay never needs it.
    from genai_prices.data_snapshot import get_snapshot

    for model_id in (model.id, _AROUND_THE_ID.sub("", model.id)):
        try:
            return get_snapshot().find_provider_model(model_id, None, model.host.prices, None)[1]
        except LookupError:
            continue
    return None


def _read_prices(prices: "ModelPrice") -> PriceList:
    """Takes the rates out of genai-prices, whose own arithmetic is too slow to do for every answer."""
    lengths: set[int] = set()
    for price in vars(prices).values():
        lengths.update(step.start for step in getattr(price, "tiers", ()))
    long_context = tuple((length, _read_rates(prices, length + 1)) for length in sorted(lengths))
    return PriceList(rates=_read_rates(prices, 0), long_context=long_context)


def _read_rates(prices: "ModelPrice", prompt_tokens: int) -> Rates:
    from genai_prices.types import calc_unit_price

    def rate(key: str, *, default: float = 0.0, per: int = 10**6) -> float:
        price = getattr(prices, key)
        return default if price is None else float(calc_unit_price(price, 1, prompt_tokens, per))

    input_rate = rate("input_mtok")
    return Rates(
        input=input_rate,
        cached=rate("cache_read_mtok", default=input_rate),
        cache_write=rate("cache_write_mtok", default=input_rate),
        output=rate("output_mtok"),
        request=rate("requests_kcount", per=1000),
    )
