"""Adding cases to a file leaves all else in it as it was."""

from pathlib import Path

import pytest
import yaml

from toolselect.suite.editing import with_cases

ENTRY = {"file": "orders/drafted.yaml", "sample": True}
OLD = {"ask": "a", "expect": "none"}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("tools: t.json # mine\n", []),
        ("tools: t.json # mine", []),
        ("cases:\n  # mine\nrepeats: 3\n", []),
        ("cases: # mine\n", []),
        ("cases: [] # mine\nrepeats: 3\n", []),
        ("cases: null # mine\n", []),
        ("cases:\n- ask: a # mine\n  expect: none\n\n# the rest\nrepeats: 3\n", [OLD]),
        ("\ufeffcases:\n    - expect: none\n      ask: |-\n        a\n# mine\nrepeats: 3", [OLD]),
        ("cases: [{ask: a, expect: none},] # mine\n", [OLD]),
        ("cases: more.csv # mine\n", ["more.csv"]),
        ("cases:\n  ask: a # mine\n  expect: none\nrepeats: 3\n", [OLD]),
        ('{"tools": "# mine", "cases": [{"ask": "a", "expect": "none"}]}', [OLD]),
        ('{"tools": "# mine"}', []),
    ],
)
def test_an_entry_is_added_and_comments_stay(text, kept, newline):
    edited = with_cases(text.replace("\n", newline), [ENTRY], Path("orders.yaml"))
    assert yaml.safe_load(edited) == yaml.safe_load(text) | {"cases": [*kept, ENTRY]}
    assert "# mine" in edited
    if "\n" in text and newline == "\r\n":
        assert "\n" not in edited.replace("\r\n", "")


@pytest.mark.parametrize("ask", ["no", "null", "12", "a # b", "a: b", " a\nb\n", "- a", "\x85\u2028\x00", "{{x}}"])
def test_any_text_is_read_back_as_it_was(ask):
    assert yaml.safe_load(with_cases("# new\n", [{"ask": ask}], Path("drafted.yaml"))) == [{"ask": ask}]
