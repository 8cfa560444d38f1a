"""Sets the models of one or more successions side by side."""

from msgspec import Struct

from toolselect.jobs.compare.result import Comparison, ComparisonKind
from toolselect.scoring.answer import Answer
from toolselect.scoring.spending import spending_of
from toolselect.scoring.tallies import points
from toolselect.stats.verdict import Verdict


class Candidate(Struct, frozen=True, kw_only=True):
    """One model, over all its conditions."""

    model: str
    replaces: str | None
    """None for an old model, which is listed for reference."""
    verdict: Verdict | None
    share: float | None
    cost_per_1000: float | None
    median_latency: float | None
    p95_latency: float | None

    @property
    def passed(self) -> bool:
        return self.verdict in (Verdict.WITHIN_CHANCE, Verdict.IMPROVED, Verdict.UNCHANGED)


def candidates_of(comparison: Comparison) -> list[Candidate]:
    """The old models, and then their candidates. Empty unless the comparison is of successors."""
    if comparison.kind is not ComparisonKind.SUCCESSOR:
        return []
    old_models = {model.name for part in comparison.parts for model in part.base_models.values()}
    rows = [_row(name, comparison.base.answers, replaces=None, verdict=None) for name in sorted(old_models)]
    for part in comparison.parts:
        for new, old in part.base_models.items():
            rows.append(_row(new.name, part.head.answers, replaces=old.name, verdict=part.verdict))
    return rows


def cheapest_that_passed(candidates: list[Candidate]) -> Candidate | None:
    """A model that is set against several old ones must pass against each. One with no price cannot be ranked."""
    failed = {candidate.model for candidate in candidates if candidate.replaces and not candidate.passed}
    priced = [
        candidate
        for candidate in candidates
        if candidate.passed and candidate.model not in failed and candidate.cost_per_1000 is not None
    ]
    return min(priced, key=lambda candidate: (candidate.cost_per_1000, -(candidate.share or 0)), default=None)


def _row(model: str, answers: list[Answer], *, replaces: str | None, verdict: Verdict | None) -> Candidate:
    own = [answer for answer in answers if answer.model == model]
    spending = spending_of(own)
    return Candidate(
        model=model,
        replaces=replaces,
        verdict=verdict,
        share=points(own) / len(own) if own else None,
        cost_per_1000=spending.cost_per_1000,
        median_latency=spending.median_latency,
        p95_latency=spending.p95_latency,
    )
