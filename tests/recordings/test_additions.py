"""format-1-additions holds the fields that format 1 gained after 0.1.0. It must never be edited or recorded again."""

import shutil

import pytest

from tests.support.project import REPOSITORY
from toolselect.recordings.marks import tuning_marks
from toolselect.recordings.tuning import read_ledger
from toolselect.suite.load import load_suite

ADDITIONS = REPOSITORY / "tests/recordings/format-1-additions"


def files_under(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.glob("[cr]*/**/*") if path.is_file()}


@pytest.mark.parametrize(
    ("name", "scores"),
    [("search", [(1, 2, 0)] * 3), ("skills", [(2, 3, 0)]), ("agent", [(1, 2, 0)]), ("tuned", [(30, 45, 0)])],
)
def test_they_replay_and_prune_loses_none_of_them(project, provider, name, scores):
    shutil.copytree(ADDITIONS, project.root, dirs_exist_ok=True)
    assert project.json("replay", f"cases/{name}.yaml").scores == scores
    assert "Nothing to prune" in project("prune", f"cases/{name}.yaml", "--yes", "--force").out
    assert files_under(project.root) == files_under(ADDITIONS)
    assert provider.seen == []


def test_the_tuning_ledger_still_knows_its_cases():
    suite = load_suite(ADDITIONS / "cases/tuned.yaml")
    ledger = read_ledger(suite.recordings)
    [proof] = ledger.proofs
    assert (len(ledger.searched), len(proof.sealed)) == (25, 20)
    assert {*ledger.searched, *proof.sealed} == set().union(*map(tuning_marks, suite.cases))
