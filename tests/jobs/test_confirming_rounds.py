"""What the rounds of confirming draws cost a local server, and what they show of a provider."""

import random
import sys
from itertools import pairwise

import pytest

from tests.jobs.replays import compare_and_replay
from tests.support.project import BAD, GOOD
from tests.support.provider import call

CASES = [{"id": f"c{number}", "ask": f"Where is order {number}", "expect": "get_order"} for number in range(15)]
PROVIDER_CHANGED = "the provider may have changed"


def right_with_chance(chance, seed):
    """`chance` takes a case's number, and whether the request is the head's."""

    def script(seen):
        number = int(seen.ask.split()[-1])
        is_head = BAD in seen.tools.values()
        luck = random.Random(f"{seed} {number} {is_head} {seen.number}").random()
        return call("get_order" if luck < chance(number, is_head) else "refund_order")

    return script


def unsteady(number, is_head):
    return 0.6 if number < 6 else 1


def one_broken(number, is_head):
    return 0.2 if is_head and number == 14 else unsteady(number, is_head)


def all_worse(number, is_head):
    return unsteady(number, is_head) - (0.25 if is_head else 0)


def edit(project, script, **changes):
    project.provider.script = script
    project.suite(cases=CASES, **changes)
    project("run")
    project.commit()
    project.edit(GOOD, BAD)
    project.provider.take()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("chance", [unsteady, one_broken, all_worse])
def test_a_local_server_changes_between_the_tool_lists_at_most_four_times(project, provider, chance, seed):
    edit(project, right_with_chance(chance, seed), models=["ollama/m"])
    report = project.json("compare", "--live", code=None).json
    tool_lists = [seen.tools for seen in provider.take() if seen.wire and "tools" in seen.body]
    assert report["confirming_draws"] > 0
    assert 0 < sum(1 for before, after in pairwise(tool_lists) if before != after) <= 4


def test_a_base_that_now_does_worse_shows_that_the_provider_changed(project, provider):
    edit(project, lambda seen: call("get_order"))
    provider.script = right_with_chance(lambda number, is_head: 0.4, seed=0)
    assert compare_and_replay(project).json["base_drifted"]
    assert PROVIDER_CHANGED in project("compare").said


def test_a_head_that_was_only_unlucky_does_not(project, provider):
    edit(project, lambda seen: call("get_order"))
    provider.script = lambda seen: call("refund_order" if seen.number == 1 else "get_order")
    assert not compare_and_replay(project).json["base_drifted"]
    said = project("compare").said
    assert "fresh draws do not bear that out" in said
    assert PROVIDER_CHANGED not in said


@pytest.mark.parametrize("chance", [unsteady, one_broken])
def test_confirming_draws_of_the_first_release_never_replay_as_a_pass(project, monkeypatch, chance):
    edit(project, right_with_chance(chance, seed=0))
    # With no series, draws are recorded under the ids that version 0.1.0 gave them.
    program = (
        "import runpy; from toolselect.jobs.compare import measure; measure.EDIT_SERIES = ''; "
        "runpy.run_module('toolselect', run_name='__main__')"
    )
    with monkeypatch.context() as patch:
        patch.setattr(project, "command", [sys.executable, "-c", program])
        assert project.json("compare", "--live", code=None).json["confirming_draws"] > 0
    replay = project("compare", code=3)
    assert "made by an earlier toolselect" in replay.said
    assert "toolselect compare cases/orders.yaml --live" in replay.err
    assert project.json("compare", "--live", code=None).json["upgrade_notes"] == []
