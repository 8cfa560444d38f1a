"""A suite that is renamed or moved keeps its answers and its snapshots."""

import shutil

import pytest

from tests.support.project import ORDERS
from tests.support.provider import text

OLD = "cases/orders.yaml"
NEW = "cases/shop.yaml"
ALL_RIGHT = [(9, 9, 0)]


@pytest.fixture
def recorded(project, provider):
    project.suite()
    project("run")
    project.commit()
    provider.take()
    return project


def move(project, new, old=OLD):
    (project.root / new).parent.mkdir(parents=True, exist_ok=True)
    (project.root / old).rename(project.root / new)


def folders(project):
    return sorted(path.relative_to(project.root).as_posix() for path in project.root.glob("**/recordings/*"))


@pytest.mark.parametrize("new", [NEW, "cases/deep/orders.yaml", "evals/cases/shop.yml"])
@pytest.mark.parametrize("how", ["plain", "committed", "without git"])
def test_nothing_is_bought_again_and_a_replay_runs_no_program(recorded, provider, new, how):
    move(recorded, new)
    if how == "committed":
        recorded.commit()
        recorded.commit()
    if how == "without git":
        shutil.rmtree(recorded.root / ".git")
    assert recorded.json("replay", new, env={"PATH": ""}).scores == ALL_RIGHT
    assert recorded.json("run", new).scores == ALL_RIGHT
    assert provider.take() == []


def test_compare_names_the_suite_that_it_takes_for_the_base(recorded):
    assert "moved" not in recorded("compare", OLD).said
    move(recorded, NEW)
    assert f"is taken to have moved, and is compared with {OLD}" in recorded("compare", NEW).said


def test_new_answers_join_the_old_through_a_second_move_and_prune_gathers_them(recorded, provider):
    first, second = "a/cases/shop.yaml", "b/cases/store.yaml"
    move(recorded, first)
    recorded("run", first, "--repeats", 4)
    move(recorded, second, old=first)
    recorded("run", second, "--repeats", 5)
    assert len(provider.take()) == 6
    assert "get_order" in recorded("show", second, "where").out
    assert "Git could not restore" in recorded("prune", second, "--yes", code=2).said
    recorded.commit()
    assert "12 answers from before the suite was moved" in recorded("prune", second, "--yes").said
    assert folders(recorded) == ["b/recordings/store"]
    assert recorded.json("replay", second, "--repeats", 5).scores == [(15, 15, 0)]
    recorded.edit("Give the customer", "Pay the customer", second)
    assert "the description of refund_order changed" in recorded("replay", second, code=3).said


def test_prune_removes_what_went_stale_in_the_former_folder(recorded):
    move(recorded, NEW)
    recorded.edit("Give the customer", "Pay the customer", NEW)
    assert "the description of refund_order changed" in recorded("replay", code=3).said
    recorded("run")
    recorded.commit()
    recorded("prune", "--yes")
    assert (folders(recorded), len(recorded.stored)) == (["recordings/shop"], 9)


def test_prune_leaves_what_the_other_half_of_a_split_suite_reads(recorded):
    for name, cases in [("a.yaml", ORDERS["cases"][:2]), ("b/b.yaml", ORDERS["cases"][1:])]:
        recorded.write(f"cases/{name}", ORDERS | {"cases": cases})
    (recorded.root / OLD).unlink()
    for pruned in ("cases/a.yaml", "cases/b/b.yaml"):
        recorded.commit()
        recorded("prune", pruned, "--yes")
        assert [recorded.json("replay", f"cases/{name}").scores for name in ("a.yaml", "b/b.yaml")] == [[(6, 6, 0)]] * 2
    assert folders(recorded) == ["cases/b/recordings/b", "recordings/a"]


def test_prune_leaves_an_unrelated_suites_orphan(recorded):
    recorded.suite(cases=[{"ask": "Hello there!", "expect": "none"}])
    move(recorded, NEW)
    recorded("run")
    recorded.commit()
    assert "Nothing to prune" in recorded("prune", "--yes").out


def test_a_folder_with_two_names_is_no_orphan(recorded):
    move(recorded, NEW)
    (recorded.root / "recordings/shop").symlink_to("orders")
    recorded.commit()
    assert "Nothing to prune" in recorded("prune", "--yes").out
    assert recorded.json("replay").scores == ALL_RIGHT


def test_a_living_suites_answers_are_never_borrowed(recorded, provider):
    recorded.write(NEW, ORDERS)
    recorded("run", NEW)
    assert len(provider.take()) == 9


def test_a_file_of_tools_with_the_old_name_is_no_suite(recorded):
    recorded.write("cases/orders.json", ORDERS["tools"])
    recorded.suite(tools="orders.json")
    move(recorded, NEW)
    assert recorded.json("replay").scores == ALL_RIGHT


def test_a_complete_folder_reads_no_other_and_its_answers_count(recorded, provider):
    move(recorded, NEW)
    recorded.commit()
    provider.script = lambda seen: text()
    recorded("run", "--fresh")
    replayed = recorded.json("replay")
    assert (replayed.scores, "recordings/orders" in replayed.err) == ([(3, 9, 0)], False)
    # The base has the same name, and its answers are in the former folder.
    assert recorded.json("compare", code=None).json["base"]["tallies"][0]["score"] == 9


def test_other_programs_files_are_passed_over_but_damaged_answers_are_not_bought_again(recorded, provider):
    recorded.write("recordings/calls/monday.jsonl", '{"speaker": "a"}\n')
    move(recorded, NEW)
    assert recorded.json("replay").scores == ALL_RIGHT
    recorded.recordings[-1].write_text("<<<<<<< HEAD\n")
    assert "damaged" in recorded("run", code=2).said
    assert provider.take() == []


@pytest.mark.parametrize("new", [NEW, "evals/cases/shop.yaml"])
def test_a_snapshot_follows_too(project, new):
    project.write("extra.py", "def extra():\n    'More.'\n")
    project.suite(tools=[*ORDERS["tools"], {"python": "extra:extra"}])
    project("run")
    project.commit()
    move(project, new)
    assert project.json("replay", new).scores == ALL_RIGHT
    assert project.json("compare", new, "--no-sync").json["verdict"] == "unchanged"
    project.commit()
    assert project.json("compare", new, "--no-sync").json["verdict"] == "unchanged"
