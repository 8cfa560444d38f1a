"""Lines up the cells of two sides for the statistics, and gets them the confirming draws that they ask for."""

from collections.abc import Iterable
from typing import NamedTuple

from toolselect.core.model import Model
from toolselect.evaluation.observations import observations_of, observe
from toolselect.evaluation.plan import Cell
from toolselect.evaluation.recorder import Recorder
from toolselect.evaluation.scored_cell import CellPair, ScoredCell, versions_of
from toolselect.evaluation.scorer import Scorer
from toolselect.providers.endpoint import is_on_a_local_servers_port
from toolselect.recordings.draws import Draw
from toolselect.recordings.keys import digest
from toolselect.scoring.answer import Answer
from toolselect.stats.draws import NeededDraw, Observed, Procedure, Side, in_lockstep, run_procedure
from toolselect.stats.paired import Metric, Observation, PairedSamples
from toolselect.stats.schedule import HOSTED, LOCAL, Schedule
from toolselect.stats.verdict import Decision

# A gateway may name several versions at random. Both sides then meet the same mix, and the last try stands.
_TRIES_FOR_ONE_VERSION = 3
# Version 0.1.0 stopped its draws by other rules, so reusing them could change a verdict.
EDIT_SERIES = "growing rounds"


def schedule_for(models: Iterable[Model]) -> Schedule:
    """It depends on the suite alone, and not on the environment, so that a replay retraces the rounds."""
    is_local = any(model.host.local or is_on_a_local_servers_port(model.base_url or "") for model in models)
    return LOCAL if is_local else HOSTED


class ConfirmingDraws(NamedTuple):
    """The answers that one pair of cells was asked for beyond its repeats. The names are the head's."""

    case: str
    model: str
    condition: str
    base: list[Answer]
    head: list[Answer]


class Pairing:
    """Makes paired samples, and remembers the cells behind each so that it can draw more from them."""

    def __init__(self, *, series: str = "") -> None:
        """Paired draws are recorded under `series`, apart from those that other stopping rules drew."""
        self._series = series
        self._cells: dict[PairedSamples, CellPair] = {}
        self._series_ids: dict[PairedSamples, str] = {}
        self._draws_ids: dict[PairedSamples, str] = {}
        self._drawn: dict[NeededDraw, Answer] = {}

    def samples_of(
        self,
        pair: CellPair,
        metrics: list[Metric],
        *,
        names_comparable: bool = True,
        relabelled: bool = False,
        occasion: str = "",
    ) -> list[PairedSamples]:
        """One for each metric. `occasion` tells apart comparisons of the same requests, such as two drifts."""
        base, head = pair
        all_samples = []
        for metric in metrics:
            # Confirming draws are recorded under this id, so its ingredients must never change.
            identity: list[object] = [base.request_id, head.request_id, occasion]
            # The first tool does not depend on canned results, so an edit to them keeps its evidence.
            if metric is not Metric.FIRST_TOOL:
                identity += [base.canned_results, head.canned_results]
            samples = PairedSamples(
                case=head.cell.case.id,
                model=head.cell.model.name,
                condition=head.cell.condition,
                metric=metric,
                pair_id=digest(identity),
                base=observations_of(base.answers, metric),
                head=observations_of(head.answers, metric),
                deterministic=base.cell.model.deterministic or head.cell.model.deterministic,
                names_comparable=names_comparable and metric is Metric.FIRST_TOOL,
                wanted=head.cell.case.expected,
                wanted_jobs=head.cell.case.expected_jobs,
                is_sample=head.cell.case.sample,
                wordings=len(head.cell.case.conversations),
                relabelled=relabelled,
            )
            if samples.base and samples.head:
                self._cells[samples] = pair
                all_samples.append(samples)
        return all_samples

    def run(self, procedures: list[Procedure[Decision]], recorder: Recorder | None) -> list[Decision]:
        """Runs them side by side. With no recorder, they get only the confirming draws that are recorded already."""

        def draw_round(needed: list[NeededDraw]) -> Observed:
            paired = {(draw.samples, draw.number) for draw in needed if draw.side is Side.BASE}
            # A draw with steps takes a round for each turn.
            while True:
                observed = self._observe_all(needed, paired)
                if all(observed) or recorder is None or not recorder.record_missing():
                    return observed

        return run_procedure(in_lockstep(procedures), draw_round)

    def confirming_draws(self, scorer: Scorer) -> list[ConfirmingDraws]:
        """Those that the tests used, for the pairs whose head has this scorer."""
        longest: dict[tuple[Cell, str], ConfirmingDraws] = {}
        # Several metrics read the same draws, and may stop at different points.
        for samples in dict.fromkeys(needed.samples for needed in self._drawn):
            head = self._cells[samples].head
            known = longest.get((head.cell, samples.pair_id))
            if head.scorer is scorer and len(samples.confirming_head) > len(known.head if known else []):
                longest[head.cell, samples.pair_id] = ConfirmingDraws(
                    case=samples.case,
                    model=samples.model,
                    condition=samples.condition,
                    base=self._first_drawn(samples, Side.BASE, len(samples.confirming_base)),
                    head=self._first_drawn(samples, Side.HEAD, len(samples.confirming_head)),
                )
        return list(longest.values())

    def _first_drawn(self, samples: PairedSamples, side: Side, count: int) -> list[Answer]:
        return [self._drawn[NeededDraw(samples, side, number)] for number in range(1, count + 1)]

    def has_draws_outside_the_series(self, cells: Iterable[Cell]) -> bool:
        """Whether any of these cells of the head has a confirming draw that is unpaired, or from version 0.1.0."""
        wanted = set(cells)
        for samples, (_, head) in self._cells.items():
            if head.cell in wanted and head.scorer.is_recorded(head.cell, Draw(number=1, pair=self._draws_id(samples))):
                return True
        return False

    def _observe_all(self, needed: list[NeededDraw], paired: set[tuple[PairedSamples, int]]) -> Observed:
        """The two sides of a paired draw share its name."""
        draws: dict[tuple[PairedSamples, int], Draw] = {}
        observed = []
        for one in needed:
            key = (one.samples, one.number)
            if key not in draws:
                draws[key] = self._draw_for(one.samples, one.number, is_paired=key in paired)
            observed.append(self._observe(one, draws[key]))
        return observed

    def _draw_for(self, samples: PairedSamples, number: int, *, is_paired: bool) -> Draw:
        pair = self._cells[samples]
        draws_id = self._series_id(samples) if is_paired and self._series else self._draws_id(samples)
        draw = Draw(number=number, pair=draws_id)
        if is_paired and pair.is_same_model:
            return _on_one_version(pair, draw, samples.metric)
        return draw

    def _observe(self, needed: NeededDraw, draw: Draw) -> Observation | None:
        samples = needed.samples
        pair = self._cells[samples]
        answer = _answer(pair.base if needed.side is Side.BASE else pair.head, draw, samples.metric)
        if answer is None:
            return None
        self._drawn[needed] = answer
        return observe(answer, samples.metric)

    def _series_id(self, samples: PairedSamples) -> str:
        if samples not in self._series_ids:
            versions = sorted(self._cells[samples].head.versions)
            self._series_ids[samples] = digest([self._series, samples.pair_id, versions])
        return self._series_ids[samples]

    def _draws_id(self, samples: PairedSamples) -> str:
        """What the confirming draws are recorded under. Those from one version say nothing about the next."""
        if samples not in self._draws_ids:
            head = self._cells[samples].head
            # Version 0.1.0 recorded them under the pair's id alone.
            earlier = Draw(number=1, pair=samples.pair_id)
            if not head.versions or head.scorer.version_of(head.cell, earlier) in head.versions:
                self._draws_ids[samples] = samples.pair_id
            else:
                self._draws_ids[samples] = digest([samples.pair_id, sorted(head.versions)])
        return self._draws_ids[samples]


def _on_one_version(pair: CellPair, draw: Draw, metric: Metric) -> Draw:
    """This draw or, if the version changed between its two sides, one that takes its place."""
    for _ in range(_TRIES_FOR_ONE_VERSION - 1):
        answers = [answer for side in pair if (answer := _answer(side, draw, metric))]
        if len(versions_of(answers)) <= 1:
            break
        draw = draw._replace(pair=digest(["again", draw.pair]))
    return draw


def _answer(side: ScoredCell, draw: Draw, metric: Metric) -> Answer | None:
    return side.scorer.answer(side.cell, draw, follow_steps=metric is not Metric.FIRST_TOOL)
