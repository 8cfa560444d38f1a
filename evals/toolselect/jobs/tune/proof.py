"""Tests the rewrites on the sealed cases, and on every plain case as `compare` would."""

from collections.abc import Callable
from datetime import datetime, timedelta
from enum import StrEnum
from statistics import fmean

from msgspec import Struct

from toolselect.core.case import Case
from toolselect.core.tools import Tools
from toolselect.evaluation.observations import step_metrics
from toolselect.evaluation.pairing import EDIT_SERIES, Pairing, schedule_for
from toolselect.evaluation.scored_cell import CellPair, ScoredCell, score_cells
from toolselect.evaluation.versions import align_versions
from toolselect.jobs.tune.split import Split
from toolselect.jobs.tune.targets import Rewrites
from toolselect.jobs.tune.trials import CutShort, Trials
from toolselect.recordings.keys import digest
from toolselect.stats.decide import decide
from toolselect.stats.held_out import Gain, level_of_use, measure_gain
from toolselect.stats.paired import Direction, Metric
from toolselect.stats.plan import AnalysisPlan
from toolselect.stats.verdict import LEVEL, ComparisonDesign, Decision, Verdict

_OLDEST_BASE = timedelta(days=7)

_Pairs = dict[Case, list[CellPair]]


class TuneVerdict(StrEnum):
    """What the sealed cases show."""

    IMPROVED = "improved"
    NOT_SHOWN = "not_shown"
    REGRESSED = "regressed"


class Evidence(Struct, frozen=True, kw_only=True):
    """What the rewrites did to cases that the search never saw."""

    gain: Gain
    by_model: dict[str, Gain]
    outsiders: Gain
    """On the requests that want no tool, or one that was not up for rewriting."""
    plain: Decision
    use: int
    """How often these sealed cases have been used, this time included."""

    @property
    def level(self) -> float:
        return level_of_use(self.use)

    @property
    def broken_cases(self) -> list[str]:
        return list(dict.fromkeys(move.case for move in self.plain.moved if move.direction is Direction.WORSE))

    @property
    def worse_models(self) -> list[str]:
        return [model for model, gain in self.by_model.items() if gain.points < 0]

    @property
    def verdict(self) -> TuneVerdict:
        level = LEVEL / len(self.by_model)
        has_lost = any(gain.points < 0 and gain.p <= level for gain in (self.gain, *self.by_model.values()))
        if has_lost or self.plain.verdict is Verdict.REGRESSED:
            return TuneVerdict.REGRESSED
        is_in_doubt = self.worse_models or self.plain.verdict is Verdict.UNDECIDED
        if self.gain.points > 0 and self.gain.p <= self.level and not is_in_doubt:
            return TuneVerdict.IMPROVED
        return TuneVerdict.NOT_SHOWN


def ask_sealed(rewrites: Rewrites, split: Split, trials: Trials) -> _Pairs:
    return _pairs(split.sealed, rewrites, trials, as_in_a_run=False)


def fingerprint(sealed: _Pairs) -> str:
    """The same only for a replay. Any other answer or label is another chance of a lucky result."""
    sides = []
    for pairs in sealed.values():
        for pair in pairs:
            sides += [(side.record_ids, side.score.score) for side in pair]
    return digest(sorted(sides))


def weigh(sealed: _Pairs, rewrites: Rewrites, split: Split, editable: Tools, trials: Trials, *, use: int) -> Evidence:
    own_names = {tool.name for tool in editable}

    def gain_where(is_counted: Callable[[CellPair], bool]) -> Gain:
        groups = []
        for group in split.sealed_groups:
            changes = [[_change(pair) for pair in sealed[case] if is_counted(pair)] for case in group]
            groups.append([fmean(of_case) for of_case in changes if of_case])
        return measure_gain(groups)

    def gain_of(model: str) -> Gain:
        return gain_where(lambda pair: pair.head.cell.model.name == model)

    return Evidence(
        gain=gain_where(lambda _: True),
        by_model={model.name: gain_of(model.name) for model in trials.suite.models},
        outsiders=gain_where(lambda pair: own_names.isdisjoint(pair.head.cell.case.expected)),
        plain=_judge_plain_cases(rewrites, trials),
        use=use,
    )


def _change(pair: CellPair) -> float:
    return (pair.head.score.score - pair.base.score.score) / len(pair.head.answers)


def _pairs(cases: list[Case], rewrites: Rewrites, trials: Trials, *, as_in_a_run: bool) -> _Pairs:
    """Both sides of each case, on one version of each model."""
    base_cells, head_cells, owners = [], [], []
    for case in cases:
        cells = trials.cells(case, {}, as_in_a_run=as_in_a_run)
        base_cells += cells
        head_cells += trials.cells(case, rewrites, as_in_a_run=as_in_a_run)
        owners += [case] * len(cells)
    while True:
        pairs = list(map(CellPair, score_cells(base_cells, trials.scorer), score_cells(head_cells, trials.scorer)))
        if not as_in_a_run:
            pairs = list(map(_with_a_recent_base, pairs))
        if not trials.recorder.record_missing():
            break
    if trials.recorder.missing:
        raise CutShort
    alignment = align_versions(pairs, trials.recorder)
    if alignment.unsettled:
        raise CutShort
    by_case: _Pairs = {case: [] for case in cases}
    for case, pair in zip(owners, alignment.pairs, strict=True):
        by_case[case].append(pair)
    return by_case


def _with_a_recent_base(pair: CellPair) -> CellPair:
    """A model may change under the same name, and that would pass for the edit's doing."""
    if not (pair.base.is_complete and pair.head.is_complete):
        return pair
    if _recorded_at(pair.head) - _recorded_at(pair.base) <= _OLDEST_BASE:
        return pair
    return pair._replace(base=pair.base.asked_again(digest(["recent", pair.base.request_id, pair.head.record_ids])))


def _recorded_at(side: ScoredCell) -> datetime:
    return datetime.fromisoformat(min(answer.record.time for answer in side.answers))


def _judge_plain_cases(rewrites: Rewrites, trials: Trials) -> Decision:
    cases = [case for case in trials.suite.cases if not case.sample]
    pairing = Pairing(series=EDIT_SERIES)
    all_samples = []
    for pairs in _pairs(cases, rewrites, trials, as_in_a_run=True).values():
        for pair in pairs:
            if pair.is_edited:
                all_samples += pairing.samples_of(pair, [Metric.FIRST_TOOL, *step_metrics(pair)])
    plan = AnalysisPlan(design=ComparisonDesign.OLD_BASE, schedule=schedule_for(trials.suite.models))
    [decision] = pairing.run([decide(all_samples, plan)], trials.recorder)
    if not decision.finished:
        raise CutShort
    return decision
