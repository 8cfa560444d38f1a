"""Decides what `prune` may do with the folders that a renamed or moved suite left behind."""

import json
from collections import defaultdict
from itertools import chain
from pathlib import Path

from toolselect.core.suite import Suite
from toolselect.errors import InputError
from toolselect.files.disk import DISK
from toolselect.files.orphans import SUITE_SUFFIXES, may_be_suite
from toolselect.jobs.prune.in_use import answers_in_use, blobs_in_use
from toolselect.recordings import keys
from toolselect.recordings.moved import Contents, fill_gaps
from toolselect.recordings.store import Store
from toolselect.suite.load import load_suite


def former_files(suite: Suite, orphans: Contents) -> Contents:
    """The files of those orphaned folders that hold this suite's answers."""
    by_folder: defaultdict[Path, Contents] = defaultdict(dict)
    for path, items in orphans.items():
        by_folder[path.parent][path] = items
    former: Contents = {}
    for folder, contents in by_folder.items():
        if _was_recorded_for(suite, Store(folder, chain.from_iterable(contents.values()))):
            former.update(contents)
    return former


def _was_recorded_for(suite: Suite, store: Store) -> bool:
    """Whether the suite uses one of its answers, or asks most of what it holds, with tools that changed since."""
    recorded = {request.messages for request in store.requests() if not request.follows}
    asked = {json.dumps(keys.stored_messages(messages)) for case in suite.cases for messages in case.conversations}
    shared = recorded & asked
    if not shared:
        return False
    if len(shared) > len(recorded) / 2:
        return True
    requests = [store.request(record.request) for record in answers_in_use(suite, store).values()]
    return any(request and request.messages in shared for request in requests)


def needed_by_others(suite: Suite, former: Contents) -> set[Path]:
    """Those of the files that another suite still reads, as after a suite was split in two."""
    if not former:
        return set()
    needed = set()
    for path in DISK.search(suite.root, SUITE_SUFFIXES):
        if path != suite.path and may_be_suite(path, DISK):
            needed |= _needed_by(path, former, neighbour=suite)
    return needed


def _needed_by(path: Path, former: Contents, *, neighbour: Suite) -> set[Path]:
    try:
        other = load_suite(path, strict=False)
    except InputError:
        # Far from the suite this is some other kind of file. Beside it, it may be a suite with a mistake.
        is_beside = path.parent == neighbour.path.parent and path.suffix == neighbour.path.suffix
        return set(former) if is_beside else set()
    store = Store.read(other.recordings)
    own_ids = {record.id for record in store.answers.values()} | store.blobs.keys()
    fill_gaps(store, chain.from_iterable(former_files(other, former).values()))
    answers = answers_in_use(other, store)
    borrowed = (answers.keys() | blobs_in_use(answers.values(), store)) - own_ids
    needed = set()
    for file, items in former.items():
        is_linked_to = file.parent.resolve() == other.recordings.resolve()
        if is_linked_to or any(item.id in borrowed for item in items):
            needed.add(file)
    return needed
