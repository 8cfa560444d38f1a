"""A score says what it was measured on, and a comparison never sets one version of a model against another."""

import itertools
import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.project import BAD, GOOD, always_right, misled, tool
from tests.support.provider import PROVIDERS, Provider, call
from toolselect.core.secrets import KEY_VARIABLES

NO_KEYS = dict.fromkeys(KEY_VARIABLES)


def as_version(version, script):
    return lambda seen: replace(script(seen), version=version)


def weak(seen):
    return call("refund_order") if seen.ask.startswith("Where") else always_right(seen)


def recorded_on_v1(project, script, **suite):
    project.provider.script = as_version("v1", script)
    project.suite(**suite)
    project("run")
    project.commit()
    project.provider.take()


@pytest.mark.parametrize("name", sorted(set(PROVIDERS.values()) - {"bedrock"}))
def test_a_tally_names_its_version_and_dates(project, name):
    recorded_on_v1(project, always_right, models=[f"{name}/m"])
    day = project.stored[0]["time"][:10]
    [tally] = project.json("replay").json["tallies"]
    assert (tally["served_by"], tally["dates"]) == (["v1"], [day, day])
    said = project("replay").said
    assert f"Measured on {name}/m: v1, {day}" in said
    assert "Mixed" not in said


def test_the_base_is_asked_again_on_the_new_version(project, provider):
    recorded_on_v1(project, weak)
    provider.script = as_version("v2", misled)
    project.edit(GOOD, BAD)
    project("run")
    keyless = project.json("compare", code=3, env=NO_KEYS)
    assert (keyless.json["verdict"], keyless.json["estimates"][0]["requests"]) == ("undecided", 9)
    assert "answered the base as v1 and the head as v2" in project("compare", code=3).said

    live = project.json("compare", "--live", code=1)
    assert live.moved == [("where", "worse")]
    assert [
        (live.json[side]["tallies"][0]["served_by"], live.json[side]["tallies"][0]["score"])
        for side in ("base", "head")
    ] == [(["v2"], 9), (["v2"], 6)]
    assert project.json("compare", code=1, env=NO_KEYS).out == live.out


def test_at_temperature_0_the_version_is_blamed_and_not_the_edit(project, provider):
    recorded_on_v1(project, always_right, models=[{"model": "openai-chat/m", "params": {"temperature": 0}}])
    provider.script = as_version("v2", weak)
    project.edit(GOOD, "Return the money.")
    report = project.json("compare", "--live")
    assert (report.json["verdict"], report.moved) == ("within_chance", [])
    assert report.json["version_changes"][0]["moved_by_version"] == ["where"]
    assert "the new version took the base from 9 to 6 of 9, and moved where" in project("compare").said


def test_a_head_with_the_older_answers_is_asked_again_too(project, provider):
    provider.script = as_version("v1", always_right)
    project.suite()
    project.edit(GOOD, BAD)
    project("run")
    project.edit(BAD, GOOD)
    provider.script = as_version("v2", misled)
    project("run")
    project.commit()
    project.edit(GOOD, BAD)
    assert project.json("compare", "--live", code=1).moved == [("where", "worse")]


def test_confirming_draws_from_the_old_version_do_not_clear_the_new_one(project, provider):
    unlucky = itertools.count()
    recorded_on_v1(project, always_right)
    project.edit(GOOD, BAD)
    provider.script = as_version("v1", lambda seen: misled(seen) if next(unlucky) < 9 else always_right(seen))
    assert project.json("compare", "--live").json["confirming_draws"] > 0
    provider.script = as_version("v2", misled)
    project("run", "--fresh")
    assert project.json("compare", "--live", code=1).moved == [("where", "worse")]


def test_a_confirming_pair_that_straddles_two_versions_is_drawn_again(project, provider):
    recorded_on_v1(project, always_right)
    project.edit(GOOD, BAD)
    provider.script = as_version("v1", misled)
    project("compare", "--live", "--max-requests", 10, "--concurrency", 1, code=3)
    provider.script = as_version("v2", misled)
    provider.take()
    report = project.json("compare", "--live", code=1).json
    assert len(provider.seen) == report["confirming_draws"] + 1


def test_a_gateway_that_names_two_versions_in_turn_still_gets_a_verdict(project, provider):
    versions = itertools.cycle(["a", "b"])
    provider.script = lambda seen: replace(misled(seen), version=next(versions))
    project.suite()
    project("run")
    project.commit()
    project.edit(GOOD, BAD)
    assert project.json("compare", "--live", code=1).moved == [("where", "worse")]


def test_drift_names_the_versions(project, provider):
    recorded_on_v1(project, always_right)
    provider.script = as_version("v2", weak)
    project("run", "--fresh")
    assert "version changed: from v1 to v2" in project("compare", "--live", code=1).said


def test_distractors_are_not_blamed_for_a_new_version(project, provider):
    models = [{"model": "openai-chat/m", "params": {"temperature": 0}}]
    recorded_on_v1(project, always_right, models=models)
    provider.script = as_version("v2", weak)
    project.suite(models=models, distractors=[tool("track_parcel")])
    effect = project.json("run").json["distractor_effect"]
    assert (effect["verdict"], effect["moved"]) == ("undecided", [])


def test_a_score_that_blends_two_versions_says_so(project, provider):
    recorded_on_v1(project, always_right)
    provider.script = as_version("v2", always_right)
    said = project("run", "--repeats", 4).said
    assert "blends the versions v1 (9 answers) and v2 (3 answers)" in said
    assert "For one clean pass, use run --fresh" in said
    assert "Mixed" not in project("run", "--repeats", 4, "--fresh").said


def test_a_fresh_pass_that_was_cut_short_says_so(project):
    recorded_on_v1(project, always_right)
    project("run", "--fresh", "--max-requests", 4, code=3)
    assert "--fresh that did not replace them all" in project("replay").said
    assert "Mixed" not in project("run", "--fresh").said
    assert "Mixed" not in project("run", "--repeats", 4).said


def test_answers_from_another_server_are_named_without_its_address(project, provider):
    project.suite(models=["vllm/m"])
    project("run")
    with Provider(always_right) as other:
        assert (
            "9 answers were recorded while VLLM_BASE_URL named another"
            in project("run", env={"VLLM_BASE_URL": other.url}).said
        )
        assert "2 server addresses" in project("run", "--repeats", 4, env={"VLLM_BASE_URL": other.url}).said
    assert "127.0.0.1" not in project.recorded_text


@pytest.mark.parametrize("hours_ahead", [3, 72])
def test_a_pass_from_a_clock_that_ran_ahead_is_never_resumed(project, provider, hours_ahead):
    project.suite()
    project("run", "--fresh")
    [path] = project.recordings
    ahead = (datetime.now(UTC) + timedelta(hours=hours_ahead)).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
    lines = [json.loads(line) for line in path.read_text().splitlines()]
    for line in lines:
        if line["kind"] == "answer":
            line.update(time=ahead, fresh=f"{line['fresh'].split()[0]} {ahead}")
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))

    provider.script = lambda seen: call("unknown")
    provider.take()
    project("run", "--fresh", "--max-requests", 4, code=3)
    assert project.json("run", "--fresh").scores == [(0, 9, 0)]
    assert len(provider.seen) == 9
    assert project.json("replay").scores == [(0, 9, 0)]


@pytest.mark.parametrize("ignored", [True, False])
def test_a_base_without_answers_is_not_unchanged(project, provider, ignored):
    project.suite()
    project.commit()
    if ignored:
        project.write(".gitignore", "*.jsonl\n")
    project("run")
    provider.script = lambda seen: call("unknown")
    if ignored:
        project.recordings[0].unlink()
    project("run", "--fresh")
    assert "Unrecorded: both sides send the same requests, but git lacks" in project("compare", "--live", code=3).said


def test_nor_is_a_base_that_lacks_the_answers_of_one_model(project, provider):
    project.suite(models=["openai-chat/m", "openai-chat/other"])
    project("run", "--model", "openai-chat/m")
    project.commit()
    assert project.json("compare", "--live").json["verdict"] == "unchanged"
    provider.script = lambda seen: call("unknown")
    project("run", "--fresh", "--model", "openai-chat/other")
    assert project.json("compare", code=3).json["verdict"] == "unrecorded"
