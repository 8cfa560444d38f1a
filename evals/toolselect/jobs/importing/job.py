"""Reads logs, and adds a sample of their model calls to a suite."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct, field

from toolselect.core.case import UNREVIEWED
from toolselect.core.json_values import Json
from toolselect.core.location import display_path
from toolselect.core.messages import conversation_key
from toolselect.core.suite import Suite
from toolselect.errors import InputError
from toolselect.files.disk import DISK, MAX_FILE_BYTES
from toolselect.jobs.generated import GeneratedCases, fingerprint
from toolselect.jobs.importing.calls import LoggedCall, Reason, Unusable
from toolselect.jobs.importing.entries import entry_of, masked
from toolselect.jobs.importing.formats import calls_in
from toolselect.jobs.importing.labelling import Labelled, Labeller
from toolselect.jobs.importing.log_files import read_records
from toolselect.jobs.importing.sampling import Sampler, SimilarCases, outline
from toolselect.suite.editing import as_block
from toolselect.suite.parsing.yaml_builder import MAX_VALUES
from toolselect.suite.traffic.masking import NOT_DETECTED, Masker
from toolselect.wording import count as counted
from toolselect.wording import listing

DEFAULT_COUNT = 300
MAX_COUNT = 5_000
_HEADER = f"""\
Cases that toolselect import took from logs. Each label is what the model did in production, right or wrong.
While a case has the tag {UNREVIEWED}, reports say that it measures agreement with production.
Once you have checked a label, delete that tag. Importing again keeps your edits and deletions.
Read the cases before you commit them: masking cannot detect {NOT_DETECTED}.
"""
# The suite reader limits a file's bytes and values. A line holds up to four values, but for rare lists of lists.
_MOST_BYTES = MAX_FILE_BYTES - (2 << 20)
_MOST_LINES = MAX_VALUES // 4


class ImportResult(Struct, kw_only=True):
    """What an import added, and what it passed over."""

    path: Path
    added: Counter[str] = field(default_factory=Counter)
    """The new cases of each label."""
    passed_over: Counter[Reason] = field(default_factory=Counter)
    first_places: dict[Reason, str] = field(default_factory=dict)
    masking: str = ""

    def reasons(self) -> list[str]:
        lines = []
        for reason, amount in (+self.passed_over).most_common():
            place = f", first at {self.first_places[reason]}" if reason in self.first_places else ""
            lines.append(f"{amount:>9,}  {reason.value}{place}")
        return ["Passed over:", *lines] if lines else []

    def __str__(self) -> str:
        if not self.added:
            return "\n".join([f"Found nothing new for {display_path(self.path)}.", *self.reasons()])
        labels = listing((f"{label} {amount:,}" for label, amount in self.added.most_common()), most=12)
        lines = [
            f"Added {counted(self.added.total(), 'case')} to {display_path(self.path)}: {labels}.",
            *self.reasons(),
            self.masking,
            "Read the cases before you commit or run them. Their labels say what production did, right or wrong.",
            f"Delete the tag {UNREVIEWED} from each case that you have checked.",
        ]
        return "\n".join(lines)


def import_cases(suite: Suite, files: Sequence[Path], *, count: int = DEFAULT_COUNT, mask: bool = True) -> ImportResult:
    if not 1 <= count <= MAX_COUNT:
        raise InputError(f"--count must be between 1 and {MAX_COUNT:,}.")
    if not suite.tools:
        raise InputError("The suite has no tools of its own to label cases with. Add tools: or agent: to it.")
    generated = GeneratedCases(suite, "imported")
    result = ImportResult(path=generated.path)
    sample = _sample(suite, files, count, result)
    if not sample:
        problem = "Found no model call to import. Name a log or trace in JSON that records messages, tools and replies."
        raise InputError("\n".join([problem, *result.reasons()]))

    old_text = DISK.text(generated.path) if generated.path.is_file() else ""
    masker = Masker(earlier_text=old_text)
    room = _Room(old_text)
    entries = []
    for case, mark in _new_cases(sample, suite, generated, result):
        entry = entry_of(masked(case, masker) if mask else case)
        if not room.take(entry):
            result.passed_over[Reason.FILE_FULL] += 1
            continue
        entries.append(entry)
        generated.note(case.expect[0], mark)
        result.added[case.expect[0]] += 1
    generated.add(entries, header=_HEADER)
    result.masking = masker.summary if mask else "Nothing was masked, so the cases may hold private details."
    return result


def _sample(suite: Suite, files: Sequence[Path], count: int, result: ImportResult) -> list[Labelled]:
    labeller = Labeller(suite)
    sampler = Sampler(count, result.passed_over)
    for path in files:
        name = display_path(path)
        for record, line in read_records(path):
            for call in calls_in(record):
                case = _labelled(call, labeller)
                if isinstance(case, Labelled):
                    sampler.add(case)
                else:
                    result.passed_over[case] += 1
                    result.first_places.setdefault(case, f"{name}:{line}" if line else name)
    return sampler.sample()


def _labelled(call: LoggedCall | Reason, labeller: Labeller) -> Labelled | Reason:
    if isinstance(call, Reason):
        return call
    try:
        return labeller.label(call)
    except Unusable as unusable:
        return unusable.reason


def _new_cases(
    sample: list[Labelled], suite: Suite, generated: GeneratedCases, result: ImportResult
) -> list[tuple[Labelled, str]]:
    """Those that neither the ledger nor the suite has, each with its fingerprint."""
    # Whatever the label: a case that a person corrected or deleted must not return with production's next answer.
    earlier_marks = {mark for of_tool in generated.written.values() for mark in of_tool}
    marks = set()
    conversations = {conversation_key(case.messages) for case in suite.cases}
    similar = SimilarCases()
    for known in suite.cases:
        similar.add(Labelled(messages=list(known.messages), expect=tuple(sorted(known.expected))))
    new = []
    for case in sample:
        # A hash of a short text can be guessed, so the ledger's never depends on a masked detail or on any number.
        public = masked(case, Masker())
        text = conversation_key(public.messages)
        mark = fingerprint(outline(text))
        if mark in earlier_marks or (case.expect[0], mark) in marks:
            result.passed_over[Reason.KNOWN] += 1
        elif text in conversations or similar.has(public):
            result.passed_over[Reason.KNOWN] += 1
            # An earlier import may have been stopped before it saved the ledger.
            generated.note(case.expect[0], mark)
        else:
            marks.add((case.expect[0], mark))
            new.append((case, mark))
    return new


class _Room:
    """What a file of cases can still take, and load."""

    def __init__(self, text: str) -> None:
        self._bytes = _MOST_BYTES - len(text.encode())
        self._lines = _MOST_LINES - text.count("\n")

    def take(self, entry: Json) -> bool:
        block = as_block([entry]).encode()
        if len(block) > self._bytes or block.count(b"\n") > self._lines:
            return False
        self._bytes -= len(block)
        self._lines -= block.count(b"\n")
        return True
