"""A model with its settings."""

from functools import cached_property
from typing import NamedTuple

from msgspec import Struct, field

from toolselect.core.headers import VARIABLE, is_secret
from toolselect.core.hosts import HOSTS, Host
from toolselect.core.json_values import Json
from toolselect.core.location import Location


class Price(NamedTuple):
    """US dollars for a million tokens."""

    input: float
    output: float
    cached: float
    cache_write: float | None = None
    """None stands for the vendors' usual premium on `input`."""


class Model(Struct, frozen=True, eq=False, dict=True):
    """One entry of a suite's `models`."""

    provider: str
    id: str
    """What the provider calls it."""
    name: str
    """What reports call it."""
    params: Json = field(default_factory=dict)
    base_url: str | None = None
    api_key_env: str | None = None
    headers: dict[str, str] = field(default_factory=dict)
    """With names in lower case, and no variable expanded."""
    price: Price | None = None
    location: Location | None = None

    def __repr__(self) -> str:
        """Without its headers, which may hold secrets."""
        return f"<Model {self.name}>"

    @cached_property
    def host(self) -> Host:
        return HOSTS[self.provider]

    @property
    def string(self) -> str:
        return f"{self.provider}/{self.id}"

    @property
    def secret_headers(self) -> dict[str, str]:
        return {name: value for name, value in self.headers.items() if is_secret(name, value)}

    @property
    def plain_headers(self) -> dict[str, str]:
        """The others. They can choose a route or a feature, so they are part of a request's key."""
        return {name: value for name, value in sorted(self.headers.items()) if not is_secret(name, value)}

    @property
    def key_variables(self) -> list[str]:
        """The variables that hold this model's secrets, beyond the providers' usual ones."""
        names = [self.api_key_env] if self.api_key_env else []
        for value in self.headers.values():
            names += VARIABLE.findall(value)
        if self.host.cloud:
            names += self.host.cloud.secret_variables
        return names

    def is_same_as(self, other: "Model") -> bool:
        """Whether both entries name one model at one address, whatever their settings."""
        return (self.string, self.base_url) == (other.string, other.base_url)

    @cached_property
    def deterministic(self) -> bool:
        """Whether a seed or temperature 0 makes repeats copies of each other."""
        # Gemini and Bedrock keep their settings one level down.
        nested = [value for value in self.params.values() if isinstance(value, dict)]
        for settings in (self.params, *nested):
            has_seed = settings.get("seed") is not None or settings.get("random_seed") is not None
            if has_seed or settings.get("temperature") == 0:
                return True
        return False
