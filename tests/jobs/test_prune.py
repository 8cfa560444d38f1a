import pytest

from tests.support.project import ORDERS, always_right, tool
from tests.support.provider import call


@pytest.fixture
def cluttered(project):
    project.suite()
    project("run")
    project.edit("Give the customer", "Hand the customer")
    project("run", "--repeats", 4)
    project("run", "--model", "groq/extra")
    project("run", "--fresh", "--case", "where")
    project.commit()
    return project


def test_prune_shows_first_and_removes_only_what_no_case_uses(cluttered):
    before = [cluttered.json("replay", *extra).out for extra in (["--repeats", 4], ["--model", "groq/extra"])]
    said = cluttered("prune").said
    assert "3 superseded answers of openai-chat/m" in said
    assert "9 answers of openai-chat/m that no case asks for" in said
    assert len(cluttered.stored) == 33
    cluttered("prune", "--yes")
    assert len(cluttered.stored) == 21
    assert "Give the customer" not in cluttered.recorded_text
    assert [cluttered.json("replay", *extra).out for extra in (["--repeats", 4], ["--model", "groq/extra"])] == before
    assert "Nothing to prune" in cluttered("prune", "--yes").out
    cluttered.edit("Hand the customer", "Pay the customer")
    assert "the description of refund_order changed" in cluttered("replay", code=3).said


def test_prune_removes_nothing_that_git_could_not_restore_unless_forced(project):
    project.suite()
    project("run")
    project("run", "--fresh")
    assert "Git could not restore" in project("prune", "--yes", code=2).said
    project.commit()
    project("run", "--fresh")
    project("run", "--fresh")
    assert "Git could not restore" in project("prune", "--yes", code=2).said
    assert len(project.stored) == 36
    project("prune", "--yes", "--force")
    assert len(project.stored) == 9


def test_prune_belongs_on_the_main_branch(cluttered):
    cluttered.git("checkout", "-b", "edit")
    assert "edit is not the main branch" in cluttered("prune", "--yes", code=2).said


def test_later_turns_shuffles_and_confirming_draws_are_in_use(project, provider):
    case = ORDERS["cases"][1] | {"steps": 3, "results": {"get_order": "Found.", "extra": "No."}}
    project.suite(cases=[case], distractors=[tool("extra")], order="shuffled")
    provider.script = lambda seen: (
        always_right(seen) if seen.results else call("extra" if "extra" in seen.tools else "get_order")
    )
    ran = project.json("run", "--confirm")
    assert any(item["draw"].startswith("confirm") for item in project.stored)
    assert "Nothing to prune" in project("prune", "--yes", "--force").out
    project.edit("Found.", "Here.")
    project("prune", "--yes", "--force")
    assert "Found." not in project.recorded_text
    assert project.json("replay", code=3).scores == ran.scores
