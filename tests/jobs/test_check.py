import pytest

from tests.support.project import ORDERS, tool


def test_the_example_has_no_findings(example):
    assert "no findings" in example("check", "--strict").said


FLAWED = [
    {"name": "mystery"},
    tool("issue_lookup", "Look up issue information."),
    tool("find_user", "Find a person by their email address."),
    tool("user_search", "Query the staff directory."),
    tool("label", "Changes the labels of a ticket.", action={"enum": ["add", "remove"]}),
    tool("sort_list", "Orders the rows of a table.", order={"type": "string", "description": "One of: up, down."}),
    tool("close_issue", "Closes a ticket. To reopen it, use reopen_issue."),
    tool("broken", "Has a schema that is no schema.", size={"type": "huge"}),
]


def test_each_finding_has_its_place_and_can_be_silenced(project):
    cases = [{"id": name, "ask": "Hi", "expect": name} for name in ("mystery", "label")]
    cases.append({"ask": "Bye", "expect": "none", "tool_choice": "required"})
    project.suite(tools=FLAWED, cases=cases)
    said = project("check", "--strict", code=1, env={"OPENAI_API_KEY": None}).said
    for words in [
        "no-description:",
        "cases/orders.yaml:3: mystery",
        "vague-description:",
        "find_user and user_search",
        "action is add or remove",
        "order takes up, down",
        "points to reopen_issue",
        "bad-schema:",
        "cannot-score:",
        "mystery and label, and their labels disagree",
        "untested-tool:",
        "OPENAI_API_KEY is not set",
    ]:
        assert words in said
    project.suite(tools=FLAWED, cases=cases, ignore=["untested-tool", "overlap:find_*", "verb-argument:other"])
    said = project("check").said
    assert ("untested-tool:" in said, "overlap:" in said, "verb-argument:" in said) == (False, False, True)
    project.edit("untested-tool", "untested")
    assert "Did you mean untested-tool?" in project("check", "--strict", code=1).said


def test_a_long_list_without_families_and_stale_recordings(project):
    project.suite()
    project("run")
    project.suite(tools=[*ORDERS["tools"], *(tool(f"verb{index}_noun{index}") for index in range(20))])
    said = project("check").said
    assert "no-families:" in said
    assert "stale:" in said


@pytest.mark.parametrize(("name", "most"), [("git", 0), ("playwright", 2), ("notion", 2), ("github", 20)])
def test_design_findings_stay_few_on_real_catalogues(project, shared, name, most):
    project.suite(
        tools=str(shared / f"data/toolsets/{name}.mcp.json"), cases=ORDERS["cases"][2:], ignore="untested-tool"
    )
    assert project("check").out.count(".mcp.json:") <= most
