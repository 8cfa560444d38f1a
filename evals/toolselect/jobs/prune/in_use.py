"""Finds the recordings that a suite still needs."""

import json
from collections import defaultdict
from collections.abc import Iterable

from toolselect.core.case import Case
from toolselect.core.hosts import HOSTS
from toolselect.core.model import Model
from toolselect.core.suite import Suite
from toolselect.errors import InputError
from toolselect.evaluation.plan import Cell, cells_of_case
from toolselect.evaluation.scorer import Scorer
from toolselect.jobs.draft.opinions import OPINION_DRAW
from toolselect.recordings import keys
from toolselect.recordings.draws import Draw
from toolselect.recordings.file_format import Record
from toolselect.recordings.store import Store
from toolselect.recordings.stored_request import StoredRequest


class _WatchedStore:
    """A view of a store that remembers each answer found through it."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.found: dict[str, Record] = {}

    def find(self, request: str, draw: Draw) -> Record | None:
        record = self._store.find(request, draw)
        if record:
            self.found[record.id] = record
        return record


def answers_in_use(suite: Suite, store: Store) -> dict[str, Record]:
    """By id: the answers to what a current case asks, whatever their model or draw, and the turns that follow them."""
    cases: defaultdict[str, list[Case]] = defaultdict(list)
    for case in suite.cases:
        for messages in case.conversations:
            cases[json.dumps(keys.stored_messages(messages))].append(case)
    by_request: defaultdict[str, list[Record]] = defaultdict(list)
    for record in store.answers.values():
        by_request[record.request].append(record)
    watched = _WatchedStore(store)
    scorer = Scorer(watched)
    for request_id, records in by_request.items():
        # A draft that is resumed or extended needs its second opinions, as it needs its writer's replies.
        watched.find(request_id, OPINION_DRAW)
        request = store.request(request_id)
        # Nothing shows that an answer is out of use if its request is lost, or is for JSON, which no case makes.
        if request is None or request.asks_for_json:
            watched.found.update({record.id: record for record in records})
        elif not request.follows:
            _require_known_provider(request, records[0])
            _score_matching(_cells(request, cases[request.messages], suite), records, scorer)
    return watched.found


def _require_known_provider(request: StoredRequest, record: Record) -> None:
    if request.provider not in HOSTS:
        raise InputError(f"{record.location}: This answer is from a provider unknown here. Upgrade toolselect.")


def _cells(request: StoredRequest, cases: list[Case], suite: Suite) -> list[Cell]:
    model = Model(
        provider=request.provider,
        id=request.model,
        name="",
        params=request.params,
        base_url=request.base_url,
        headers=request.headers,
    )
    cells = [cell for case in cases for cell in cells_of_case(case, model, shuffled=suite.shuffled)]
    return [cell for cell in cells if cell.case.is_asked_in(cell.condition)]


def _score_matching(cells: list[Cell], records: list[Record], scorer: Scorer) -> None:
    """Scoring an answer looks it up, and its later turns too, which marks them all as in use."""
    for record in records:
        for cell in cells:
            if cell.request(record.draw).key.id == record.request:
                scorer.answer(cell, record.draw)


def blobs_in_use(answers: Iterable[Record], store: Store) -> set[str]:
    """The ids of these answers' requests, and of the prompts, instructions and tools that those are made of."""
    request_ids = {record.request for record in answers}
    shared: set[str] = set()
    for request in filter(None, map(store.request, request_ids)):
        shared.update(
            filter(None, (request.system, request.instructions, request.context, request.search, request.tools))
        )
        if request.tools:
            shared.add(keys.completeness_mark(request.tools).id)
    tools = set()
    for blob in filter(None, map(store.blobs.get, shared)):
        if blob.kind == "tools":
            tools.update(blob.value)
    return request_ids | shared | tools
