import pytest

from tests.support.project import BAD, GOOD, ORDERS, always_right, tool
from tests.support.provider import call
from tests.test_api import run_pytest

MAIL = tool("send_mail", "Send an e-mail.")
SETS = {"mail": [MAIL], "web": [tool("browse")]}
CASES = [*ORDERS["cases"], {"id": "mail", "ask": "Mail Bo.", "expect": "send_mail"}]


@pytest.fixture(autouse=True)
def suite(project, provider):
    def script(seen):
        if not seen.ask.startswith("Mail"):
            return always_right(seen)
        offered = [name for name in seen.tools if "mail" in name]
        return call(offered[0] if offered and BAD not in seen.tools.values() else "refund_order")

    provider.script = script
    project.suite(distractors=SETS, cases=CASES)


def test_it_is_asked_only_where_its_tool_is_offered(project):
    report = project.json("run")
    assert report.scores == [(9, 9, 0), (12, 12, 0), (9, 9, 0)]
    assert project.json("replay", "--no-distractors").scores == [(9, 9, 0)]
    assert project.json("replay", "--case", "mail").scores == [(3, 3, 0)]
    assert "expect a distractor" in project("replay", "--case", "mail", "--no-distractors", code=2).said
    for name in ("terminal", "markdown", "html", "junit", "csv"):
        assert "mail" in project("replay", "--format", name).out
    assert "4 passed" in run_pytest(project, "--toolselect", "cases/orders.yaml").stdout
    project.commit()
    project("prune")
    assert project.json("replay").scores == report.scores


def test_a_greedy_description_regresses(project):
    project("run")
    project.commit()
    project.edit(GOOD, BAD)
    assert project.json("compare", "--live", code=1).moved == [("mail", "worse")]


@pytest.mark.parametrize("change", ["renamed", "adopted"])
def test_renaming_or_adopting_the_distractor_is_no_gain(project, change):
    project("run")
    project.commit()
    if change == "renamed":
        project.edit("send_mail", "post_mail")
    else:
        project.suite(tools=[*ORDERS["tools"], MAIL], distractors={"mail": [tool("fax")]}, cases=CASES)
    report = project.json("compare", "--live")
    assert (report.json["verdict"], report.moved, report.json["cases"]["left_out"]) == ("within_chance", [], [])
