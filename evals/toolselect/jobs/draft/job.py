"""Writes, screens and checks requests in rounds, until each label has its share."""

import math
from collections import Counter, defaultdict
from typing import NamedTuple

from toolselect.core.json_values import Json, at, text_of
from toolselect.core.look_alikes import LookAlikes
from toolselect.core.model import Model
from toolselect.core.suite import Suite
from toolselect.core.tools import Tool
from toolselect.errors import InputError
from toolselect.jobs.draft.opinions import SecondOpinions, pick_in
from toolselect.jobs.draft.prompts import Prompts, batch_size
from toolselect.jobs.draft.quotas import MOST_CASES, Quota, distractors_of, quotas_for
from toolselect.jobs.draft.result import DraftedCase, DraftResult
from toolselect.jobs.draft.screening import Screen
from toolselect.jobs.generated import GeneratedCases, append_cases, cases_as_written
from toolselect.jobs.writer import Writer, one_model
from toolselect.recordings.marks import draft_mark
from toolselect.running.planned import PlannedRequest
from toolselect.running.preflight import estimate
from toolselect.running.session import Session

# A weak writer gets this many times the batches that a perfect one would need.
_MOST_TRIES = 3
# In the ledger, where no tool can have this name.
_SET_ASIDE = " set aside"
_HEADER = """\
Model-labelled cases: {writer} wrote them, and {checker} gave a second opinion on each label.
Edit or delete any of them. toolselect draft only adds what is missing, and brings back nothing that you deleted."""
_DISPUTED_HEADER = """\
Model-labelled cases on which the second opinion differs from the writer. The suite does not read this file.
To keep one, correct its expect if need be, and move it to drafted.yaml. Delete the others."""


class _Batch(NamedTuple):
    quota: Quota
    number: int


class _Candidate(NamedTuple):
    ask: str
    quota: Quota
    anchor: Tool


def draft(suite: Suite, session: Session, *, writer: str, checker: str | None, count: int | None) -> DraftResult:
    """`checker` gives the second opinions, and is the writer by default. `count` is the number of cases in all."""
    if count is not None and not 1 <= count <= MOST_CASES:
        raise InputError(f"--count must be between 1 and {MOST_CASES:,}.")
    if not suite.tools_under_test:
        raise InputError("There are no tools to write cases for. Add tools: or agent: at the top of the suite.")
    writer_model = one_model(suite, writer, option="--writer")
    checker_model = one_model(suite, checker, option="--second-opinion") if checker else writer_model
    session.protect_keys([*suite.models, writer_model, checker_model])
    return _Drafting(suite, session, writer=writer_model, checker=checker_model, count=count).run()


class _Drafting:
    def __init__(self, suite: Suite, session: Session, *, writer: Model, checker: Model, count: int | None) -> None:
        tools = suite.tools + distractors_of(suite)
        look_alikes = LookAlikes(tools)
        self._session = session
        self._store = session.store(suite.recordings)
        self._file = GeneratedCases(suite, "drafted")
        self._note_unknown_cases(suite)
        self._written_before = {mark for marks in self._file.written.values() for mark in marks}
        self._writer = Writer(
            model=writer, field="requests", field_schema={"type": "array", "items": {"type": "string"}}
        )
        self._prompts = Prompts(suite, look_alikes)
        self._opinions = SecondOpinions(checker, suite, tools, look_alikes)
        self._screen = Screen(tools, [wording for case in suite.cases for wording in case.asks])
        # Keeping only what a model under test gets right would flatter it, and make any edit look like a loss.
        self._keeps_disputed = any(checker.is_same_as(model) for model in suite.models)
        self._quotas = quotas_for(suite, count, look_alikes)
        self._lacking = {quota: quota.cases - self._had(quota) for quota in self._quotas}
        self._batches_asked: Counter[Quota] = Counter()
        self._waiting: dict[Quota, list[_Candidate]] = {quota: [] for quota in self._quotas}
        self._result = DraftResult(suite=suite, path=self._file.path, writer=writer.name, checker=checker.name)
        self._file.refuse_globs_that_match(self._result.disputed_path)

    def run(self) -> DraftResult:
        result = self._result
        batches = self._next_batches()
        expected = self._expected_requests(batches)
        self._session.announce(expected)
        if self._session.is_dry_run:
            result.estimates = estimate(expected)
            return result
        while not result.is_cut_short and (batches or self._next_candidates()):
            self._write(batches)
            self._check(self._next_candidates())
            batches = self._next_batches()
        result.lacking = {quota.label: lacking for quota, lacking in self._lacking.items() if lacking > 0}
        result.sending = self._session.summary
        self._save()
        return result

    def _note_unknown_cases(self, suite: Suite) -> None:
        """The ledger lacks cases if a run was stopped before it was saved, or if a person renamed a label."""
        in_file: defaultdict[str, list[str]] = defaultdict(list)
        for case in suite.cases:
            if case.location.file == self._file.path:
                in_file[case.wanted].append(draft_mark(case.ask))
        for label, marks in in_file.items():
            noted = self._file.written.get(label, [])
            known = set(noted)
            unknown = [mark for mark in marks if mark not in known]
            # An edited case is unknown too, but it is counted already.
            for mark in unknown[: max(0, len(marks) - len(noted))]:
                self._file.note(label, mark)

    def _had(self, quota: Quota) -> int:
        """A case that a person deleted or relabelled is not made up for."""
        return len(self._file.written.get(quota.label, ()))

    def _next_batches(self) -> list[_Batch]:
        batches = []
        for quota in self._quotas:
            size = batch_size(quota)
            needed = math.ceil((self._lacking[quota] - len(self._waiting[quota])) / size)
            first = self._batches_asked[quota]
            last = min(first + needed, _MOST_TRIES * math.ceil(quota.cases / size))
            batches += [_Batch(quota, number) for number in range(first, last)]
        return batches

    def _next_candidates(self) -> list[_Candidate]:
        return [item for quota in self._quotas for item in self._waiting[quota][: max(0, self._lacking[quota])]]

    def _plan(self, batch: _Batch) -> PlannedRequest:
        return self._writer.plan(self._prompts.for_batch(batch.quota, batch.number))

    def _expected_requests(self, batches: list[_Batch]) -> list[PlannedRequest]:
        requests = [planned for planned in map(self._plan, batches) if not self._store.find(*planned.slot)]
        for quota, lacking in self._lacking.items():
            typical = self._opinions.plan("A request of about the usual length. " * 3, self._prompts.anchor(quota, 0))
            requests += [typical] * lacking
        return requests

    def _write(self, batches: list[_Batch]) -> None:
        replies = self._session.replies_to(list(map(self._plan, batches)), self._store)
        for batch, reply in zip(batches, replies, strict=True):
            self._batches_asked[batch.quota] += 1
            if reply is None:
                self._result.is_cut_short = True
                continue
            requests = self._writer.value_in(reply)
            if not isinstance(requests, list):
                self._result.bad_batches += 1
                continue
            for ask in requests:
                self._screen_one(" ".join(ask.split()) if isinstance(ask, str) else "", batch)

    def _screen_one(self, ask: str, batch: _Batch) -> None:
        if draft_mark(ask) not in self._written_before:
            if flaw := self._screen.flaw_in(ask, batch.quota.tool):
                self._result.dropped[flaw] += 1
                return
            anchor = self._prompts.anchor(batch.quota, batch.number)
            self._waiting[batch.quota].append(_Candidate(ask=ask, quota=batch.quota, anchor=anchor))
        self._screen.remember(ask)

    def _check(self, candidates: list[_Candidate]) -> None:
        planned = [self._opinions.plan(candidate.ask, candidate.anchor) for candidate in candidates]
        for candidate, reply in zip(candidates, self._session.replies_to(planned, self._store), strict=True):
            self._waiting[candidate.quota].remove(candidate)
            if reply is None:
                self._result.is_cut_short = True
                continue
            case = DraftedCase(ask=candidate.ask, label=candidate.quota.label, opinion=pick_in(reply))
            if case.is_disputed and not self._keeps_disputed:
                self._result.set_aside.append(case)
                self._file.note(_SET_ASIDE, draft_mark(case.ask))
            else:
                self._result.kept.append(case)
                self._file.note(case.label, draft_mark(case.ask))
                self._lacking[candidate.quota] -= 1

    def _save(self) -> None:
        result = self._result
        places = {quota.label: place for place, quota in enumerate(self._quotas)}

        def entries(cases: list[DraftedCase]) -> list[Json]:
            return [self._entry(case) for case in sorted(cases, key=lambda case: places[case.label])]

        # These go first: once the ledger has them, they are never written again.
        if result.set_aside and (result.kept or self._file.path.is_file()):
            there = {text_of(at(entry, "ask")) for entry in cases_as_written(result.disputed_path)}
            new = [case for case in result.set_aside if case.ask not in there]
            append_cases(result.disputed_path, entries(new), header=_DISPUTED_HEADER)
        self._file.add(entries(result.kept), header=_HEADER.format(writer=result.writer, checker=result.checker))

    def _entry(self, case: DraftedCase) -> Json:
        entry: Json = {"ask": case.ask, "expect": case.label}
        if case.is_disputed:
            opinion = f"picked {case.opinion}" if case.opinion else "gave no usable answer"
            entry |= {"tags": "disputed", "note": f"As a second opinion, {self._result.checker} {opinion}."}
        return entry
