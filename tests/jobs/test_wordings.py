"""A case with several wordings breaks only when its meaning does."""

from tests.jobs.replays import compare_and_replay
from tests.support.project import BAD, GOOD, misled


def edit_with(project, wordings):
    """The edit misleads the model on the wordings that begin with "Where"."""
    project.provider.script = misled
    project.suite(cases=[{"id": "where", "ask": wordings, "expect": "get_order"}])
    project("run")
    project.commit()
    project.edit(GOOD, BAD)


def test_one_wording_of_three_is_listed_and_is_no_regression(project):
    edit_with(project, ["Find order 7.", "Where is order 7?", "Track order 7."])
    report = compare_and_replay(project)
    assert (report.json["verdict"], report.moved) == ("within_chance", [])
    assert [(move["case"], move["worse_wordings"]) for move in report.json["wordings"]] == [("where", [2])]
    said = project("compare").said
    assert "Where is order 7?" in said
    assert "Find order 7." not in said
    assert "some wordings did worse" in said


def test_all_wordings_failing_is_a_regression(project):
    wordings = ["Where is order 7?", "Where did order 7 go?", "Where has order 7 got to?"]
    edit_with(project, wordings)
    report = compare_and_replay(project, code=1)
    assert (report.moved, report.json["moved"][0]["worse_wordings"]) == ([("where", "worse")], [1, 2, 3])
    comment = project("compare", "--format", "markdown", code=1).out
    assert all(wording in comment for wording in wordings)
