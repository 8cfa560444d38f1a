import itertools
import random
from collections import Counter

import pytest

from tests.benchmarks import sample_verdicts, sensitivity
from tests.benchmarks.verdicts import (
    AT_THE_MARGIN,
    BROKEN,
    DRIFTED,
    EDITS,
    HARMLESS,
    LARGE,
    SHAPES,
    Edit,
    Use,
    procedure,
    simulate,
)
from toolselect.scoring.tallies import interval
from toolselect.stats.draws import Side, run_procedure
from toolselect.stats.paired import Metric, Observation, PairedSamples
from toolselect.stats.permutation import pick_test, total_test, westfall_young


def shuffles(strata):
    """Every way to deal each stratum out to its two sides, as the heads' values."""
    each = [list(itertools.combinations([*base, *head], len(head))) for base, head in strata]
    return [[value for head in heads for value in head] for heads in itertools.product(*each)]


@pytest.mark.parametrize("seed", range(8))
def test_the_exact_tests_agree_with_counting_every_shuffle(seed):
    rng = random.Random(seed)
    strata = [
        ([rng.choice([0, 0.5, 1]) for _ in range(3)], [rng.choice([0, 0, 0.5, 1]) for _ in range(3)]) for _ in "abc"
    ]
    seen, everything = [value for _, head in strata for value in head], shuffles(strata)
    pool = Counter(value for base, head in strata for value in (*base, *head))

    def tail(statistic):
        return sum(statistic(head) >= statistic(seen) - 1e-9 for head in everything) / len(everything)

    assert total_test(strata).p == pytest.approx(tail(lambda head: abs(sum(head) - sum(pool.elements()) / 2)))
    assert pick_test(strata).p == pytest.approx(
        tail(lambda head: sum(abs(head.count(v) - n / 2) for v, n in pool.items()))
    )


def test_steady_cases_cost_nothing_in_the_correction_and_unsteady_ones_do():
    flipped, steady = pick_test([("aaa", "bbb")] * 2), pick_test([("aaa", "aaa")] * 2)
    assert westfall_young([flipped, *[steady] * 99])[0] == pytest.approx(2 / 400)
    assert westfall_young([flipped, pick_test([("aab", "abb")] * 2)])[0] == pytest.approx(1 - (1 - 2 / 400) ** 2)


def test_the_interval_is_wilsons():
    assert interval(0.8, 10) == pytest.approx((0.4902, 0.9433), abs=1e-4)
    assert interval(1, 15)[0] == pytest.approx(0.7961, abs=1e-4)


def test_the_verdict_meets_its_targets():
    harmless, drifted, broken, halved, mended, spread = (simulate(SHAPES[0], edit, 600) for edit in EDITS)
    assert max(harmless["regressed"], harmless["improved"], drifted["regressed"]) <= 0.05
    assert harmless["undecided"] <= 0.02
    assert broken["regressed, named"] >= 0.95
    assert halved["regressed, named"] >= 0.8
    assert mended["improved, named"] >= 0.9
    assert spread["regressed"] >= 0.8
    assert max(rates["requests"] for rates in (harmless, broken, halved, mended)) <= 245
    assert spread["requests"] <= 385
    # Three more rounds come before these: the head's first request, its others, and the base's first.
    assert max(rates["rounds"] for rates in (harmless, broken)) <= 3
    assert max(rates["most rounds"] for rates in (harmless, drifted, broken, halved, mended, spread)) <= 9
    assert max(rates["base drifted"] for rates in (harmless, broken, halved, mended, spread)) <= 0.02


def test_regression_to_the_mean_in_a_large_suite_is_not_blamed_on_the_provider():
    assert simulate(LARGE, HARMLESS, 20)["base drifted"] <= 0.05
    assert simulate(LARGE, DRIFTED, 10)["base drifted"] >= 0.9


@pytest.mark.parametrize("shape", [sensitivity.THOUSAND, sensitivity.ONE_REPEAT], ids=lambda shape: shape.name)
def test_a_large_suite_sees_the_loss_that_its_report_says_it_could(shape):
    loss = sensitivity.stated_loss(shape)
    at_that_loss = simulate(shape, sensitivity.on_every_case(loss), 60)
    assert at_that_loss["within_chance"] <= 0.3
    assert at_that_loss["regressed"] >= 0.7
    assert simulate(shape, sensitivity.on_every_case(2 * loss), 20)["regressed"] >= 0.95
    assert simulate(shape, DRIFTED, 20)["regressed"] <= 0.05


def test_a_loss_on_the_unsteady_cases_alone_is_seen():
    loss = sensitivity.stated_loss(sensitivity.TEN_REPEATS)
    assert simulate(sensitivity.TEN_REPEATS, sensitivity.on_unsteady_cases(loss), 60)["regressed"] >= 0.8


def verdict_on(base, head, *, cases, repeats, seed):
    """`base` and `head` give the chance of a whole point, of half a point and of none, in every case."""
    rng = random.Random(seed)

    def answers(chances, number):
        return [Observation(value, str(value)) for value in rng.choices([1.0, 0.5, 0.0], chances, k=number)]

    all_samples = [
        PairedSamples(
            case=f"case{number}",
            model="m",
            condition="plain",
            metric=Metric.FIRST_TOOL,
            pair_id=str(number),
            base=answers(base, repeats),
            head=answers(head, repeats),
        )
        for number in range(cases)
    ]

    def observe(needed):
        return [answers(base if draw.side is Side.BASE else head, 1)[0] for draw in needed]

    return run_procedure(procedure(all_samples, Use.EDIT), observe).verdict


@pytest.mark.parametrize("seed", range(5))
def test_gains_of_half_a_point_do_not_hide_as_many_losses_of_a_whole_one(seed):
    assert verdict_on((0.6, 0.4, 0), (0.7, 0.1, 0.2), cases=500, repeats=3, seed=seed) == "regressed"


@pytest.mark.parametrize("seed", [1, 43])
def test_a_plain_loss_is_not_given_up_on_a_few_noisy_pairs(seed):
    assert verdict_on((0.7, 0, 0.3), (0.62, 0, 0.38), cases=2000, repeats=1, seed=seed) == "regressed"


def test_a_large_suite_confirms_a_small_gain():
    gain = Edit("a gain", loss=-2 * sensitivity.stated_loss(LARGE))
    assert simulate(LARGE, gain, 20)["improved"] >= 0.9


def test_sample_cases_see_the_losses_that_their_report_says_they_could():
    loss = sensitivity.stated_loss(sensitivity.SAMPLES)
    assert simulate(sensitivity.SAMPLES, sensitivity.on_a_few_cases(loss), 40)["regressed"] >= 0.7
    assert simulate(sensitivity.SAMPLES, sensitivity.on_every_case(3 * loss), 40)["regressed"] >= 0.8


@pytest.mark.parametrize("shape", SHAPES[1:], ids=lambda shape: shape.name)
def test_false_alarms_stay_rare_on_other_shapes(shape):
    rates = simulate(shape, HARMLESS, 250)
    assert max(rates["regressed"], rates["improved"], simulate(shape, DRIFTED, 150)["regressed"]) <= 0.05
    assert rates["undecided"] <= 0.02


@pytest.mark.parametrize("use", [Use.DISTRACTORS, Use.DRIFT, Use.LOCAL_EDIT])
def test_false_alarms_stay_rare_in_other_comparisons(use):
    for shape in SHAPES[:2]:
        rates = simulate(shape, HARMLESS, 200, use)
        assert max(rates["regressed"], rates["improved"], rates["undecided"]) <= 0.05


@pytest.mark.parametrize("use", [Use.SUCCESSOR, Use.SUCCESSOR_OF_A_GONE_MODEL])
def test_an_equal_successor_passes_and_one_at_the_margin_does_not(use):
    equal, worse = (simulate(SHAPES[0], edit, 200, use) for edit in (HARMLESS, AT_THE_MARGIN))
    assert equal["within_chance"] + equal["improved"] >= 0.9
    assert worse["within_chance"] + worse["improved"] <= 0.05


def test_a_case_that_a_successor_breaks_is_named():
    assert simulate(SHAPES[0], BROKEN, 200, Use.SUCCESSOR)["regressed, named"] >= 0.95


@pytest.mark.parametrize("scenario", sample_verdicts.REWORDINGS[1::2], ids=lambda scenario: scenario.name)
def test_rewording_seldom_moves_the_verdict_on_sample_cases(shared, scenario):
    rates = sample_verdicts.simulate(shared, scenario, 60)
    assert max(rates["regressed"], rates["improved"]) <= 0.05
    assert rates["most requests"] <= 650


def test_sample_cases_name_a_tool_that_was_made_vague_or_mended(shared):
    assert sample_verdicts.simulate(shared, sample_verdicts.VAGUE, 40)["regressed, named"] >= 0.95
    assert sample_verdicts.simulate(shared, sample_verdicts.MENDED, 40)["improved, named"] >= 0.9
