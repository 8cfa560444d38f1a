"""`run --fresh`: asks everything again, and resumes where it was cut off."""

from datetime import UTC, datetime, timedelta

from msgspec import Struct

from toolselect.evaluation.plan import Cell
from toolselect.evaluation.scorer import Scorer
from toolselect.recordings.draws import Draw, repeat_draws
from toolselect.recordings.file_format import TIME_FORMAT, Record
from toolselect.recordings.keys import digest
from toolselect.recordings.store import Store

# After this long, the answers of an unfinished pass are no longer what anyone means by fresh.
_RESUMES_WITHIN = timedelta(hours=24)


class FreshPass(Struct, frozen=True, kw_only=True):
    """A view of a store in which only the repeats of one `run --fresh` count."""

    store: Store
    name: str
    """What its answers are marked with: a digest of the requests and draws that it covers, and when it began."""
    is_resumed: bool = False

    @property
    def began(self) -> str:
        return self.name.partition(" ")[2]

    def find(self, request: str, draw: Draw) -> Record | None:
        record = self.store.find(request, draw)
        if record and draw.is_repeat and record.fresh != self.name:
            return None
        return record


def begin_fresh_pass(cells: list[Cell], store: Store) -> FreshPass:
    """The unfinished pass over these same requests, if there is a recent one, and otherwise a new pass."""
    slots = {cell.request(draw).slot for cell in cells for draw in repeat_draws(cell.repeats)}
    scope = digest(sorted((request, str(draw)) for request, draw in slots))
    now = datetime.now(UTC)
    latest = _latest_pass(scope, [store.find(*slot) for slot in slots], store)
    if latest and _began_recently(latest, now) and _is_unfinished(latest, cells):
        return latest
    return FreshPass(store=store, name=f"{scope} {now.strftime(TIME_FORMAT)}")


def _latest_pass(scope: str, records: list[Record | None], store: Store) -> FreshPass | None:
    """The one pass that no later answer has replaced any part of. Clocks differ, so its time cannot show that."""
    names = {record.fresh for record in records if record and record.fresh} - store.superseded_passes
    candidates = [name for name in names if name.startswith(scope)]
    if len(candidates) != 1:
        return None
    return FreshPass(store=store, name=candidates[0], is_resumed=True)


def _began_recently(fresh: FreshPass, now: datetime) -> bool:
    # A start in the future was timed by another clock, so nothing is known of its age.
    return (now - _RESUMES_WITHIN).strftime(TIME_FORMAT) < fresh.began <= now.strftime(TIME_FORMAT)


def _is_unfinished(fresh: FreshPass, cells: list[Cell]) -> bool:
    scorer = Scorer(fresh)
    for cell in cells:
        scorer.score_cell(cell)
    return bool(scorer.missing)
