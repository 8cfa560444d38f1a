"""Seals, searches, proves and, if asked to, applies."""

from collections.abc import Sequence
from functools import cache
from itertools import cycle, islice

from toolselect.core.case import Case
from toolselect.core.suite import Suite
from toolselect.core.tools import Tools, Toolset
from toolselect.errors import InputError
from toolselect.evaluation.forecast import turns_before_picks
from toolselect.jobs.tune.proof import Evidence, TuneVerdict, ask_sealed, fingerprint, weigh
from toolselect.jobs.tune.result import TuneResult
from toolselect.jobs.tune.search import DRAFTS_WRITTEN, Search, most_steps, trials_allowed
from toolselect.jobs.tune.split import Split, split_cases
from toolselect.jobs.tune.targets import Rewrites, Target, editable_tools, rewritten
from toolselect.jobs.tune.trials import CutShort, Trials
from toolselect.jobs.tune.unfinished import apply_with_record, take_back_unfinished
from toolselect.jobs.writer import Prompt, Writer, one_model
from toolselect.providers.token_estimates import toolset_tokens
from toolselect.recordings.marks import tuning_marks
from toolselect.recordings.tuning import Proof, TuningLedger, read_ledger, save_ledger
from toolselect.running.planned import PlannedRequest
from toolselect.running.preflight import estimate
from toolselect.running.session import Session
from toolselect.suite.selection import Selection, select
from toolselect.wording import count

_FEWEST_SEALED = 20
# An earlier proof counts as a use of today's sealed cases if it had this share of them.
_OVERLAP_OF_A_USE = 0.2
_USUAL_TRIALS_PER_DRAFT = 12
_USUAL_PROMPT_CHARACTERS = 2000


def tune(
    whole: Suite, selection: Selection, session: Session, *, writer: str, tools: Sequence[str], apply: bool
) -> TuneResult:
    """`tools` are globs for the tools whose descriptions may change. With none, all the suite's own may."""
    ledger = read_ledger(whole.recordings)
    may_write = apply and not session.is_dry_run
    if may_write:
        whole = take_back_unfinished(whole, ledger)
    suite = select(whole, selection)
    editable = editable_tools(suite, tools)
    author = Writer(
        model=one_model(whole, writer, option="--writer"), field="description", field_schema={"type": "string"}
    )
    session.protect_keys([*whole.models, *suite.models, author.model])
    split = split_cases(_cases_that_offer(editable, suite), set(ledger.searched))
    _require_enough(split)

    trials = Trials(suite, session)
    result = TuneResult(suite=suite, searched=len(split.searched), held_out=len(split.sealed))
    expected = _expected_requests(split, Target(editable[0]), trials, author)
    later_turns = turns_before_picks(expected)
    session.announce(expected, later_turns=later_turns)
    try:
        if not session.is_dry_run:
            _note_searched(split, ledger, suite)
        found = Search(split.searched, editable, trials, author).run()
        if found.rewrites:
            result.evidence = _prove_and_count(found.rewrites, split, editable, trials, ledger)
            result.added_tokens = _tokens(rewritten(suite.tools, found.rewrites)) - _tokens(suite.tools)
        # Not before, so that every rewrite that a user sees is in the ledger.
        result.found = found
    except CutShort:
        result.is_cut_short = True
        result.estimates = estimate(expected, later_turns=later_turns) if session.is_dry_run else None
    result.sending = session.summary
    result.costs = list(trials.costs.values())
    if may_write and not result.sending.interrupted and result.verdict is TuneVerdict.IMPROVED:
        result.applied = apply_with_record(whole, result.found.rewrites, ledger)
    return result


def _cases_that_offer(editable: Tools, suite: Suite) -> list[Case]:
    places = {(tool.name, tool.location) for tool in editable}

    @cache
    def holds_any(tools: Tools) -> bool:
        return any((tool.name, tool.location) in places for tool in tools)

    return [case for case in suite.cases if holds_any(case.tools) and any(map(case.is_asked_in, suite.conditions))]


def _require_enough(split: Split) -> None:
    if len(split.sealed_groups) < _FEWEST_SEALED:
        raise InputError(
            f"This suite is too small to show a gain: it leaves {count(len(split.sealed_groups), 'distinct request')} "
            f"to seal, and tune needs at least {_FEWEST_SEALED}. Nothing was sent. About 300 cases can show a gain of "
            "ten points. To have them written, run: toolselect draft --writer MODEL"
        )


def _expected_requests(split: Split, target: Target, trials: Trials, writer: Writer) -> list[PlannedRequest]:
    """For the estimate: what is missing of the base, and stand-ins for a search that uses all its trials."""

    def requests(cases: Sequence[Case], rewrites: Rewrites) -> list[PlannedRequest]:
        return [cell.request() for case in cases for cell in trials.cells(case, rewrites)]

    def stand_in(number: int) -> Rewrites:
        return {target: f"{target.original} {number}"}

    store = trials.recorder.store
    expected = [planned for planned in requests(split.searched + split.sealed, {}) if not store.find(*planned.slot)]
    searched = cycle(split.searched)
    for number in range(trials_allowed(len(split.searched)) // _USUAL_TRIALS_PER_DRAFT):
        expected += requests(list(islice(searched, _USUAL_TRIALS_PER_DRAFT)), stand_in(number))
    expected += requests(split.sealed, stand_in(-1))
    prompt = Prompt(system="", message="x" * _USUAL_PROMPT_CHARACTERS, subject="a rewrite")
    return expected + [writer.plan(prompt)] * (DRAFTS_WRITTEN * most_steps(len(split.searched)))


def _note_searched(split: Split, ledger: TuningLedger, suite: Suite) -> None:
    searched = sorted(set(ledger.searched).union(*map(tuning_marks, split.searched)))
    if searched != ledger.searched:
        ledger.searched = searched
        save_ledger(suite.recordings, ledger)


def _prove_and_count(
    rewrites: Rewrites, split: Split, editable: Tools, trials: Trials, ledger: TuningLedger
) -> Evidence:
    sealed = ask_sealed(rewrites, split, trials)
    proof = Proof(
        id=fingerprint(sealed),
        tools=sorted({target.tool.name for target in rewrites}),
        sealed=sorted(set[str]().union(*map(tuning_marks, split.sealed))),
    )
    evidence = weigh(sealed, rewrites, split, editable, trials, use=_use_of(proof, ledger))
    if all(earlier.id != proof.id for earlier in ledger.proofs):
        # A dry run writes nothing, so it may not show a result that has yet to be counted.
        if trials.recorder.session.is_dry_run:
            raise CutShort
        ledger.proofs.append(proof)
        save_ledger(trials.suite.recordings, ledger)
    return evidence


def _use_of(proof: Proof, ledger: TuningLedger) -> int:
    """A replay of an earlier proof is that same use."""
    sealed = set(proof.sealed)
    use = 1
    for earlier in ledger.proofs:
        if earlier.id == proof.id:
            break
        if len(sealed.intersection(earlier.sealed)) >= _OVERLAP_OF_A_USE * len(sealed):
            use += 1
    return use


def _tokens(tools: Tools) -> int:
    """Those that every request holds."""
    return toolset_tokens(Toolset(tuple(tool for tool in tools if not tool.deferred)))
