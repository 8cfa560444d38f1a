"""`compare --model OLD=NEW`, several times over."""

import pytest

from tests.support.project import always_right
from tests.support.provider import call


def pairs(*written):
    return [
        word for pair in written for word in ("--model", "=".join(f"openai-chat/{name}" for name in pair.split("=")))
    ]


@pytest.fixture
def models(project, provider):
    provider.script = lambda seen: call("unknown") if seen.model == "bad" else always_right(seen)
    project.suite()
    return project


def test_one_model_against_two_candidates(models):
    report = models.json("compare", "--live", *pairs("m=good", "m=bad"), "--margin", 50, code=1).json
    assert report["verdict"] == "regressed"
    assert [comparison["verdict"] for comparison in report["comparisons"]] == ["within_chance", "regressed"]
    assert [(tally["model"], tally["possible"]) for tally in report["base"]["tallies"]] == [("openai-chat/m", 9)]
    for form in ("terminal", "markdown", "html", "junit", "csv"):
        assert "openai-chat/bad" in models("compare", *pairs("m=good", "m=bad"), "--format", form, code=1).out


def test_two_models_against_one_candidate(models):
    report = models.json("compare", "--live", *pairs("m=bad", "worse=bad"), code=1).json
    assert [comparison["base"]["tallies"][0]["model"] for comparison in report["comparisons"]] == [
        "openai-chat/m",
        "openai-chat/worse",
    ]


def test_the_scores_of_a_candidate_that_regressed_come_first(models):
    report = models("compare", "--live", "--full", *pairs("m=good", "m=bad"), "--margin", 50, code=1).out
    scores = report.partition("Before (95% interval)")[2]
    assert scores.index("openai-chat/bad") < scores.index("openai-chat/good")
