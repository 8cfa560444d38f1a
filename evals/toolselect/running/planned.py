"""A request that may have to be sent."""

from typing import NamedTuple

from toolselect.core.location import Location
from toolselect.providers.request import Request
from toolselect.recordings.draws import Draw
from toolselect.recordings.keys import Blob

Slot = tuple[str, Draw]


class PlannedRequest(NamedTuple):
    """One draw of a request, with the key under which its answer is recorded."""

    request: Request
    key: Blob
    draw: Draw
    subject: str
    """What messages call it, such as the id of a case."""
    location: Location | None = None
    """Where the user can change it."""
    may_take_turns: bool = False
    """Whether a search or a preamble may come before the pick."""

    @property
    def slot(self) -> Slot:
        """Where a store keeps its answer."""
        return self.key.id, self.draw
