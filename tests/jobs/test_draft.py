"""`draft`, with a scripted writer."""

import json
import random
import re
from collections import Counter

import pytest
import yaml

from tests.support.project import GOOD, ORDERS, tool
from tests.support.provider import PROVIDERS, call, error, text

DRAFT = ("draft", "--writer", "openai-chat/writer")
DRAFTED = "cases/orders/drafted.yaml"


def last_words(seen):
    turn = seen.turns[-1]
    content = turn.get("content") or turn["parts"]
    return content if isinstance(content, str) else content[-1]["text"]


def requests_for(message):
    """Each ends in its label, spelt backwards."""
    label = "none" if message.startswith("no tool") else message.split()[0]
    rng = random.Random(message)
    size = int(re.search(r"Write (\d+)", message)[1])
    words = ["".join(rng.choices("abcdefgh", k=6)) for _ in range(4 * size)]
    return [f"{' '.join(words[start::size])} {label[::-1]}" for start in range(size)]


def writes_and_picks(seen):
    if not seen.tools:
        return text(json.dumps({"requests": requests_for(last_words(seen))}))
    label = last_words(seen).split()[-1][::-1]
    return call(label) if label in seen.tools else text()


@pytest.fixture
def empty(project, provider):
    provider.script = writes_and_picks
    project.suite(cases=None)
    return project


def cases_in(project, name=DRAFTED):
    return yaml.safe_load((project.root / name).read_text())


def labels(project):
    return Counter(case["expect"] for case in cases_in(project))


def test_init_draft_and_run_give_a_score_with_no_case_typed(project, provider):
    provider.script = writes_and_picks
    project.write("orders.json", ORDERS["tools"])
    project("init", "orders.json", "--model", "openai-chat/m")
    before = (project.root / "cases/orders.yaml").read_text()
    assert "Added 300 model-labelled cases" in project(*DRAFT).said
    assert labels(project) == {"get_order": 135, "refund_order": 135, "none": 30}
    assert (project.root / DRAFTED).read_text().startswith("# Model-labelled cases: openai-chat/writer wrote them")
    after = (project.root / "cases/orders.yaml").read_text()
    assert after.replace("  - file: orders/drafted.yaml\n    sample: true\n", "") == before
    assert project.json("run").scores == [(300, 300, 0)]


@pytest.mark.parametrize("name", PROVIDERS.values())
def test_it_works_on_every_wire_format(empty, name):
    empty("draft", "--writer", f"{name}/writer", "--count", 10)
    assert labels(empty) == {"get_order": 5, "refund_order": 4, "none": 1}


def test_the_writer_sees_the_prompt_the_users_cases_and_what_a_tool_requires(empty, provider):
    track = tool("track", "Follow a parcel.", code={"type": "string", "description": "Like PX-17."})
    track["parameters"]["required"] = ["code"]
    empty.suite(tools=[*ORDERS["tools"], track])
    empty(*DRAFT, "--count", 10)
    seen = next(seen for seen in provider.seen if last_words(seen).startswith("track"))
    for part in (ORDERS["system"], "Where is order 7?", "code: Like PX-17.", GOOD):
        assert part in seen.raw.decode()


def test_requests_that_name_or_echo_a_tool_or_copy_another_are_dropped(empty, provider):
    bad = ["Use refund_order_now on 7", "Please get order 9 now", "Can you give the customer their money back for 4?"]
    bad += ["where is ORDER 12", "", 7]

    def careless(seen):
        if seen.tools or last_words(seen).startswith("no tool"):
            return writes_and_picks(seen)
        own = [bad[0], bad[2]] if last_words(seen).startswith("refund") else [bad[1], *bad[3:]]
        return text(json.dumps({"requests": own + requests_for(last_words(seen))}))

    provider.script = careless
    empty.suite()
    said = empty(*DRAFT, "--count", 10).said
    for reason in ("2 named a tool", "1 echoed the description", "1 nearly copied another", "2 blank"):
        assert reason in said
    assert {case["ask"] for case in cases_in(empty)}.isdisjoint(bad)


def doubts_some(seen):
    if seen.tools and last_words(seen).startswith(("a", "b")):
        return call("refund_order")
    return writes_and_picks(seen)


def test_a_disputed_case_is_set_aside_and_another_takes_its_place(empty, provider):
    provider.script = doubts_some
    assert "disputed.yaml" in empty(*DRAFT, "--count", 40).said
    disputed = cases_in(empty, "cases/orders/disputed.yaml")
    assert all("picked refund_order" in case["note"] and case["expect"] != "refund_order" for case in disputed)
    assert empty.json("run").scores == [(40, 40, 0)]


def test_a_model_under_test_only_flags_a_case_and_its_opinions_are_not_its_answers(empty, provider):
    provider.script = doubts_some
    empty("draft", "--writer", "openai-chat/m", "--count", 40)
    flagged = [case for case in cases_in(empty) if case.get("tags") == "disputed"]
    assert flagged
    assert not (empty.root / "cases/orders/disputed.yaml").exists()
    provider.take()
    assert empty.json("run").scores == [(40 - len(flagged), 40, 0)]
    assert len(provider.seen) == 40


def test_running_again_fills_only_what_is_missing_and_keeps_a_persons_work(empty, provider):
    empty(*DRAFT, "--count", 20)
    deleted, relabelled, *others = cases_in(empty)
    mine = "# mine\n" + yaml.safe_dump([relabelled | {"expect": "none"}, *others])
    empty.write(DRAFTED, mine)
    provider.take()
    assert "Nothing is missing" in empty(*DRAFT, "--count", 20).said
    assert (provider.seen, (empty.root / DRAFTED).read_text()) == ([], mine)
    empty.edit("tools:\n", "tools:\n- {name: track_parcel, description: Follow a parcel.}\n")
    empty(*DRAFT, "--count", 40)
    assert (empty.root / DRAFTED).read_text().startswith(mine)
    assert labels(empty)["track_parcel"] == 12
    assert deleted not in cases_in(empty)
    assert (empty.root / "cases/orders.yaml").read_text().count("drafted.yaml") == 1


@pytest.mark.parametrize("most", [2, 20])
def test_a_draft_that_was_cut_short_resumes_free(empty, provider, most):
    assert "cut short" in empty(*DRAFT, "--count", 40, "--max-requests", most, code=3).said
    empty(*DRAFT, "--count", 40)
    assert labels(empty).total() == 40
    assert len({seen.raw for seen in provider.seen}) == len(provider.seen) == 45


def test_bad_json_costs_that_batch_only(empty, provider):
    provider.script = lambda seen: text('{"requests": ["a') if "set 1," in last_words(seen) else writes_and_picks(seen)
    assert "3 replies with no usable JSON" in empty(*DRAFT, "--count", 40).said
    assert labels(empty).total() == 40


@pytest.mark.parametrize("reply", [text("I cannot."), error(401)])
def test_a_writer_that_gives_nothing_changes_no_file(empty, provider, reply):
    provider.script = lambda _: reply
    before = (empty.root / "cases/orders.yaml").read_text()
    assert "No case was added" in empty(*DRAFT, "--count", 10, code=3).said
    assert (empty.root / "cases/orders.yaml").read_text() == before
    assert not (empty.root / "cases/orders").exists()


def test_a_dry_run_sends_and_writes_nothing(empty, provider):
    assert "331" in empty(*DRAFT, "--dry-run").out
    assert provider.seen == []
    assert not (empty.root / "cases/orders").exists()


def test_hundreds_of_tools_fit(empty, provider):
    names = [f"make_{first}{second}" for first in "klmnopqrstuvwxyz" for second in "abcdefghijklmnopqrst"]
    empty.suite(cases=None, tools=list(map(tool, names)))
    empty("draft", "--writer", "groq/writer", "--count", 360)
    assert labels(empty).keys() == {*names, "none"}
    assert max(len(seen.tools) for seen in provider.seen) == 41


def test_distractors_get_requests_of_their_own(empty):
    empty.suite(cases=None, distractors=[tool("track_parcel")])
    empty(*DRAFT, "--count", 20)
    assert labels(empty) == {"get_order": 8, "refund_order": 8, "track_parcel": 2, "none": 2}
    assert empty.json("run").scores == [(18, 18, 0), (20, 20, 0)]


def test_a_second_model_that_cannot_pick_is_named_as_the_cause(empty, provider):
    provider.script = lambda seen: text("") if seen.tools else writes_and_picks(seen)
    assert "no usable pick at all" in empty(*DRAFT, "--count", 10, code=3).said
