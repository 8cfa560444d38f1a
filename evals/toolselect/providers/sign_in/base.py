"""What the clouds' credentials have in common."""

from abc import ABC, abstractmethod


class Credentials(ABC):
    """A cloud identity whose tokens expire, so that each try of each request needs headers of its own."""

    region: str | None = None
    project: str | None = None

    @abstractmethod
    def refresh(self) -> list[str]:
        """Renews the token if it is about to expire. Returns the secrets that `headers` will now use."""

    @abstractmethod
    def discard_token(self) -> None:
        """Makes the next `refresh` get a new token, however long this one seems to last."""

    @abstractmethod
    def headers(self, url: str, body: bytes) -> dict[str, str]:
        """The headers that authorize a POST of these very bytes. Call `refresh` first."""
