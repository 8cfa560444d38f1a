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


@pytest.mark.parametrize("ignore", ["blocked", "*", "blocked:*", "b*"])
def test_what_would_stop_a_run_cannot_be_silenced(project, ignore):
    case = {"ask": "Hi", "expect": "get_order", "tool_choice": "required"}
    project.suite(cases=[case], models=["ollama/m"], ignore=[ignore])
    assert "ollama ignores tool_choice" in project("check", code=2).said


RESPELLED = {
    "anthropic/claude-opus-4.5": "Write anthropic/claude-opus-4-5.",
    "anthropic/anthropic/claude-sonnet-4.6": "Write anthropic/claude-sonnet-4-6.",
    "anthropic/us.anthropic.claude-haiku-4-5-20251001-v1:0": "Write anthropic/claude-haiku-4-5-20251001.",
    "anthropic/claude-opus-4-5@20251101": "Write anthropic/claude-opus-4-5-20251101.",
    "openrouter/anthropic/claude-haiku-5-5": "Write openrouter/anthropic/claude-haiku-5.5.",
    "openrouter/gpt-5": "Write openrouter/openai/gpt-5.",
    "openai/openai/gpt-5": "Write openai/gpt-5.",
    "gemini/google/gemini-2.5-flash": "Write gemini/gemini-2.5-flash.",
    "gemini/gemini-2-5-pro": "Write gemini/gemini-2.5-pro.",
    "bedrock/claude-haiku-4.5": "starts like us.anthropic.claude-haiku-4-5.",
}


def test_an_id_in_another_providers_spelling_is_named_with_the_right_one(project):
    project.suite(models=list(RESPELLED))
    said = project("check", "--strict", code=1).said
    assert [model for model, remedy in RESPELLED.items() if remedy not in said] == []


def test_an_id_that_is_right_or_merely_unknown_passes(project):
    models = ["anthropic/claude-haiku-5-5", "anthropic/claude-next-9", "anthropic/glm-4.6", "openai/gpt-99.5"]
    models += [
        "openrouter/anthropic/claude-haiku-4.5",
        "openrouter/anthropic/claude-3-haiku",
        "groq/openai/gpt-oss-20b",
    ]
    models += ["gemini/gemini-2.5-flash-preview-09-2025", "bedrock/us.anthropic.claude-haiku-4-5-20251001-v1:0"]
    models.append({"model": "anthropic/claude-opus-4.5", "base_url": project.provider.url})
    project.suite(models=models)
    assert "no findings" in project("check", "--strict").said


def test_a_setting_that_the_provider_lacks_is_named(project):
    project.suite(models=["anthropic/a", {"model": "anthropic/b", "params": {"seed": 1}}])
    assert "anthropic has no setting like seed" in project("check", "--strict", code=1).said


@pytest.mark.parametrize(
    "params",
    [
        {"n": 8},
        {"best_of": 3},
        {"candidateCount": 2},
        {"generation_config": {"candidate_count": 2}},
        {"additionalModelRequestFields": {"num_generations": 4}},
    ],
)
def test_several_replies_to_one_request_are_refused(project, provider, params):
    project.suite(models=[{"model": "gemini/m", "params": params}])
    assert "set repeats" in project("run", code=2).said
    assert not provider.seen


def test_one_reply_may_be_asked_for(project):
    project.suite(models=[{"model": "groq/m", "params": {"n": 1, "metadata": {"n": "8"}}}])
    assert project.json("run").scores == [(9, 9, 0)]
