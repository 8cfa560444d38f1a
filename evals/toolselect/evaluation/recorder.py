"""Joins scorers, which find out what is missing, to the session, which can send it."""

from msgspec import Struct

from toolselect.evaluation.scorer import Scorer
from toolselect.recordings.store import Store
from toolselect.running.planned import PlannedRequest, Slot
from toolselect.running.session import Session


class Recorder(Struct, frozen=True, kw_only=True):
    """Records in one store whatever its scorers have found missing."""

    session: Session
    store: Store
    scorers: list[Scorer]
    fresh: str | None = None

    @property
    def missing(self) -> list[PlannedRequest]:
        by_slot: dict[Slot, PlannedRequest] = {}
        for scorer in self.scorers:
            for planned in scorer.missing:
                by_slot.setdefault(planned.slot, planned)
        return list(by_slot.values())

    def record_missing(self) -> bool:
        """True if anything was tried, so that scoring again may find more."""
        return self.session.record(self.missing, self.store, fresh=self.fresh)
