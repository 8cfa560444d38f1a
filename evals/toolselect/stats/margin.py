"""A non-inferiority test: is a loss of more than the margin ruled out, on these cases?

The cases are fixed, so the only noise is that of the repeats within each. It is a one-sided z-test whose variance is
taken at the margin, as in a score test.
"""

import math
from statistics import NormalDist

from toolselect.stats.paired import PairedSamples, variance_of
from toolselect.stats.verdict import MarginTest

_POWER = 0.8


def margin_test(all_samples: list[PairedSamples], *, margin: float, level: float, base_is_fixed: bool) -> MarginTest:
    """`margin` is a share of the possible points. `all_samples` are those of one model."""
    answers = sum(len(samples.head) for samples in all_samples)
    loss = -sum(samples.first_change * len(samples.head) for samples in all_samples) / answers
    base_variance = head_variance = 0.0
    for samples in all_samples:
        weight = (len(samples.head) / answers) ** 2
        of_base, of_head = _variances_of_means(samples)
        base_variance += weight * of_base
        head_variance += weight * of_head
    # Steady repeats do not show that no miss can occur. At the margin, the rest of the loss would be misses too.
    head_variance += max(0.0, margin - loss) / answers
    z = NormalDist().inv_cdf(1 - level)
    continuity = 0.25 / answers
    bound = loss + continuity + z * math.sqrt(base_variance + head_variance)

    # More answers settle it either way: by ruling the margin out, or by showing a loss.
    target_variance = (max(loss, margin - loss) / (z + NormalDist().inv_cdf(_POWER))) ** 2
    factor = None
    if base_is_fixed and target_variance > base_variance:
        factor = head_variance / (target_variance - base_variance)
    elif not base_is_fixed:
        factor = (base_variance + head_variance) / target_variance
    return MarginTest(
        model=all_samples[0].model,
        margin=margin,
        loss=loss,
        bound=bound,
        answers=answers,
        times_the_answers=max(2, math.ceil(factor)) if factor else None,
    )


def _variances_of_means(samples: PairedSamples) -> tuple[float, float]:
    base, head = samples.base, samples.head
    if len(base) > 1 and len(head) > 1:
        return variance_of(base) / len(base), variance_of(head) / len(head)
    # One answer shows no variance, but the square of the difference is an upper bound for both sides together.
    return samples.first_change**2 / 2, samples.first_change**2 / 2
