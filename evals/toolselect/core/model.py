"""A model with its settings."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from toolselect.core.hosts import HOSTS, Host
from toolselect.core.json_values import Json
from toolselect.core.location import Location


class Price(NamedTuple):
    """US dollars for a million tokens."""

    input: float
    output: float
    cached: float


@dataclass(frozen=True, eq=False)
class Model:
    provider: str
    id: str
    name: str
    params: Json = field(default_factory=dict)
    base_url: str | None = None
    api_key_env: str | None = None
    price: Price | None = None
    location: Location | None = None

    @property
    def host(self) -> Host:
        return HOSTS[self.provider]

    @property
    def string(self) -> str:
        return f"{self.provider}/{self.id}"

    @cached_property
    def deterministic(self) -> bool:
        """Whether a seed or temperature 0 makes repeats copies of each other."""
        groups = [self.params, *(value for value in self.params.values() if isinstance(value, dict))]
        return any(
            group.get("temperature") == 0 or group.get("seed") is not None or group.get("random_seed") is not None
            for group in groups
        )
