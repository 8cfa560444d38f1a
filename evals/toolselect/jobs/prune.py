"""`prune`: the only code that deletes recordings."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from toolselect.core.case import Case
from toolselect.core.hosts import HOSTS
from toolselect.core.json_values import Json
from toolselect.core.location import display_path
from toolselect.core.model import Model
from toolselect.core.suite import PLAIN, Suite
from toolselect.errors import InputError
from toolselect.evaluation.plan import Cell
from toolselect.evaluation.scorer import Scorer
from toolselect.files import git
from toolselect.files.atomic_write import save, unwritable
from toolselect.files.disk import DISK, Files
from toolselect.recordings import file_format, keys
from toolselect.recordings.file_format import Record
from toolselect.recordings.keys import Blob
from toolselect.recordings.store import Store, files_in, read_file
from toolselect.recordings.writer import new_file
from toolselect.wording import listing


@dataclass
class Pruning:
    folder: Path
    files: list[Path]
    """The files that hold something to remove."""
    survivors: list[bytes]
    """What else they hold, which moves to one new file."""
    superseded: Counter[str]
    unused: Counter[str]
    kept: int


def plan_pruning(suite: Suite) -> Pruning:
    rivals = [p for p in suite.path.parent.iterdir() if p.stem == suite.name and p.suffix in (".yaml", ".yml")]
    if len(rivals) > 1:
        raise InputError(
            f"{listing(sorted(map(display_path, rivals)))} share one folder of recordings. Rename one first."
        )
    # Each file is read once, so that what a run adds meanwhile is either judged or left alone.
    contents = {path: list(read_file(path)) for path in files_in(suite.recordings)}
    store = Store(suite.recordings, (item for items in contents.values() for item in items))
    alive = _answers_in_use(suite, store)
    needed = _blobs_of(alive, store)
    records = {item.id: item for items in contents.values() for item in items if isinstance(item, Record)}
    pruning = Pruning(suite.recordings, [], [], Counter(), Counter(), len(alive))
    for record in records.values():
        if record.id not in alive:
            current = store.find(record.request, record.draw)
            reason = pruning.superseded if current and current.id in alive else pruning.unused
            reason[_model_of(record, store)] += 1
    in_use = alive.keys() | needed
    untouched: set[str] = set()
    for path, items in contents.items():
        ids = {item.id for item in items}
        answers = {item.id for item in items if isinstance(item, Record)}
        if not ids <= in_use or answers & untouched:
            pruning.files.append(path)
        else:
            untouched |= ids
    moved = {item.id: item for path in pruning.files for item in contents[path] if item.id not in untouched}
    for item in moved.values():
        if isinstance(item, Record) and item.id in alive:
            pruning.survivors.append(item.line.rstrip() + b"\n")
        elif isinstance(item, Blob) and item.id in needed:
            pruning.survivors.append(file_format.encode_blob(item))
    return pruning


def _answers_in_use(suite: Suite, store: Store) -> dict[str, Record]:
    """Answers to what a current case asks, whatever their model or draw, and the turns that follow them."""
    alive: dict[str, Record] = {}

    def find(request: str, draw: str) -> Record | None:
        if record := store.find(request, draw):
            alive[record.id] = record
        return record

    cases: defaultdict[str, list[Case]] = defaultdict(list)
    for case in suite.cases:
        cases[json.dumps(keys.messages_of(case.messages))].append(case)
    scorer = Scorer(find)
    cells: dict[str, list[Cell]] = {}
    for record in store.answers.values():
        kind, number, *rest = record.draw.split()
        if record.request not in store.blobs:
            # Without its request, nothing shows that an answer is out of use.
            alive[record.id] = record
        elif kind != "after":
            request = store.blobs[record.request].value
            if request.get("provider") not in HOSTS:
                raise InputError(f"{record.location}: This answer is from a provider unknown here. Upgrade toolselect.")
            if record.request not in cells:
                cells[record.request] = _cells(request, cases[json.dumps(request.get("messages"))], suite)
            for cell in cells[record.request]:
                if cell.request(int(number)).key.id == record.request:
                    scorer.answer(cell, int(number), rest[-1] if rest else None)
    return alive


def _cells(request: Json, cases: list[Case], suite: Suite) -> list[Cell]:
    model = Model(request["provider"], request["model"], "", request.get("params", {}), request.get("base_url"))
    return [Cell(model, condition, case, suite.shuffled) for case in cases for condition in (PLAIN, *case.distractors)]


def _blobs_of(answers: dict[str, Record], store: Store) -> set[str]:
    needed = {record.request for record in answers.values()}
    for request in [store.blobs[name].value for name in needed if name in store.blobs]:
        needed |= {request.get("system"), request.get("tools")}
    lists = [store.blobs[name] for name in needed if name in store.blobs]
    return needed | {tool for blob in lists if blob.kind == "tools" for tool in blob.value}


def _model_of(record: Record, store: Store) -> str:
    blob = store.blobs.get(record.request)
    while blob and "follows" in blob.value:
        blob = store.blobs.get(blob.value["follows"])
    return f"{blob.value.get('provider')}/{blob.value.get('model')}" if blob else "an unknown model"


def require_restorable(pruning: Pruning) -> None:
    """Refuses unless git could bring every file back, on the branch from which others start."""
    folder, force = pruning.folder, "or pass --force"
    sha = git.git_line(folder, "rev-parse", "--verify", "-q", "HEAD")
    if not sha:
        raise InputError(f"Git could not restore these recordings. Commit them first, {force}.")
    head = git.Commit(folder, sha)
    loose = [
        display_path(path)
        for path in pruning.files
        if not head.exists(path) or _bare_lines(head, path) != _bare_lines(DISK, path)
    ]
    if loose:
        raise InputError(f"Git could not restore {listing(loose)}. Commit the recordings first, {force}.")
    branch = git.git_line(folder, "symbolic-ref", "--short", "-q", "HEAD")
    default = git.git_line(folder, "symbolic-ref", "--short", "-q", "refs/remotes/origin/HEAD").partition("/")[2]
    branches = git.git_line(folder, "branch", "--format=%(refname:short)").split()
    if branch and branch not in ("main", "master", default) and len(branches) + bool(default) > 1:
        raise InputError(
            f"{branch} is not the main branch. Pruning here would remove the base's answers and the confirming "
            f"draws that compare needs. Prune after the merge, {force}."
        )


def _bare_lines(files: Files, path: Path) -> list[bytes]:
    return [line.rstrip() for line in files.lines(path, file_format.MAX_LINE_BYTES)]


def apply_pruning(pruning: Pruning) -> None:
    """The survivors are safe in their new file before any old one goes, so a kill at any point loses none."""
    if pruning.survivors:
        save(new_file(pruning.folder), b"".join(pruning.survivors))
    for path in pruning.files:
        try:
            path.unlink(missing_ok=True)
        except OSError as error:
            raise unwritable(path, error) from error
