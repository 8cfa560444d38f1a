"""`run --fresh`: asks everything again, and resumes where it was cut off."""

from datetime import UTC, datetime, timedelta

from toolselect.evaluation.plan import Cell
from toolselect.evaluation.scorer import Find, Scorer
from toolselect.recordings.file_format import TIME_FORMAT, Record
from toolselect.recordings.keys import digest
from toolselect.recordings.store import Store
from toolselect.running.options import SendOptions

# After this long, the answers of an unfinished pass are no longer what anyone means by fresh.
_RESUMES_WITHIN = timedelta(hours=24)


def fresh_pass(cells: list[Cell], repeats: int, store: Store, live: SendOptions) -> str:
    """The name that marks the answers of this pass: what it covers, and when it began."""
    slots = sorted({cell.request(number).slot for cell in cells for number in range(1, repeats + 1)})
    scope, now = digest(slots), datetime.now(UTC)
    passes = {record.fresh for slot in slots if (record := store.find(*slot)) and record.fresh}
    latest = max((name for name in passes if name.startswith(scope)), default="")
    if latest > f"{scope} {(now - _RESUMES_WITHIN).strftime(TIME_FORMAT)}":
        scorer = Scorer(within_pass(store, latest))
        for cell in cells:
            scorer.score_cell(cell, repeats)
        if scorer.missing:
            live.log(f"Resuming the --fresh that began at {latest.split()[-1][:16]} UTC.")
            return latest
    return f"{scope} {now.strftime(TIME_FORMAT)}"


def within_pass(store: Store, name: str) -> Find:
    def find(request: str, draw: str) -> Record | None:
        record = store.find(request, draw)
        return record if record and (record.fresh == name or not draw.startswith("repeat")) else None

    return find
