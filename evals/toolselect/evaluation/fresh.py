"""`run --fresh`: asks everything again, and resumes where it was cut off."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from toolselect.evaluation.plan import Cell
from toolselect.evaluation.scorer import Scorer
from toolselect.recordings.draws import Draw, repeat_draws
from toolselect.recordings.file_format import TIME_FORMAT, Record
from toolselect.recordings.keys import digest
from toolselect.recordings.store import Store

# After this long, the answers of an unfinished pass are no longer what anyone means by fresh.
_RESUMES_WITHIN = timedelta(hours=24)


@dataclass(frozen=True, kw_only=True)
class FreshPass:
    """A view of a store in which only the repeats of one `run --fresh` count."""

    store: Store
    scope: str
    """A digest of the requests and draws that it covers."""
    began: str
    is_resumed: bool = False

    @property
    def name(self) -> str:
        """What its answers are marked with."""
        return f"{self.scope} {self.began}"

    def find(self, request: str, draw: Draw) -> Record | None:
        record = self.store.find(request, draw)
        if record and draw.is_repeat and record.fresh != self.name:
            return None
        return record


def begin_fresh_pass(cells: list[Cell], repeats: int, store: Store) -> FreshPass:
    """The unfinished pass over these same requests, if there is a recent one, and otherwise a new pass."""
    slots = {cell.request(draw).slot for cell in cells for draw in repeat_draws(repeats)}
    scope = digest(sorted((request, str(draw)) for request, draw in slots))
    now = datetime.now(UTC)
    began = _latest_start(scope, [store.find(*slot) for slot in slots])
    if began > (now - _RESUMES_WITHIN).strftime(TIME_FORMAT):
        earlier = FreshPass(store=store, scope=scope, began=began, is_resumed=True)
        if _is_unfinished(earlier, cells, repeats):
            return earlier
    return FreshPass(store=store, scope=scope, began=now.strftime(TIME_FORMAT))


def _latest_start(scope: str, records: list[Record | None]) -> str:
    names = {record.fresh for record in records if record and record.fresh}
    return max((name.removeprefix(f"{scope} ") for name in names if name.startswith(scope)), default="")


def _is_unfinished(fresh: FreshPass, cells: list[Cell], repeats: int) -> bool:
    scorer = Scorer(fresh)
    for cell in cells:
        scorer.score_cell(cell, repeats)
    return bool(scorer.missing)
