"""What is quick on long lists gives what comparing every pair gives."""

import difflib
import random
from itertools import combinations
from pathlib import Path

import pytest

from toolselect.core.location import Location
from toolselect.core.tools import Tool
from toolselect.jobs.check.overlaps import pairs_with_like_descriptions
from toolselect.jobs.check.words import VERBS, keywords_in
from toolselect.wording import nearest, respellings

WORDS = ["get", "list", "order", "refund", "owner", "state", "note", "cart", "price", "item", "tax", "gift", "card"]


def overlap(first, second):
    one, other = keywords_in(first.description), keywords_in(second.description)
    if min(len(one), len(other)) < 2 or len(one & other) < 0.75 * len(one | other):
        return False
    return (keywords_in(first.name) ^ keywords_in(second.name)).isdisjoint((one ^ other) | VERBS)


@pytest.mark.parametrize("vocabulary", [5, 9, 13])
def test_overlaps(vocabulary):
    rng = random.Random(vocabulary)
    tools = []
    for number in range(300):
        name = "_".join([*rng.sample(WORDS, rng.randint(0, 2)), str(number)])
        description = " ".join(rng.sample(WORDS[:vocabulary], rng.randint(0, vocabulary)))
        tools.append(Tool(name=name, description=description, parameters={}, location=Location(Path("tools.json"))))
    expected = [pair for pair in combinations(tools, 2) if overlap(*pair)]
    assert len(expected) > 100
    assert list(pairs_with_like_descriptions(tuple(tools))) == expected


def test_respellings():
    rng = random.Random(0)
    names = ["_".join(rng.sample(WORDS, rng.randint(1, 3))) for _ in range(140)]
    known = list(dict.fromkeys(names[40:] + [f"tool_{number}" for number in range(100, 200)]))
    for name in [*names[:40], "tool_1", "zzz"]:
        expected = difflib.get_close_matches(name, known, n=len(known), cutoff=0.8)
        assert sorted(respellings(name.upper(), known)) == sorted(expected)


@pytest.mark.parametrize("known", [["get_card", "Get_cart", "tax"], ["tax", "Get_cart", "get_card"]])
def test_a_suggestion_depends_on_no_order_or_letter_case(known):
    assert nearest("GET_CAR", known) == "Get_cart"
    assert nearest("GET_CAR", known, other_than="Get_cart") == "get_card"
    assert nearest("zzz", known) is None
