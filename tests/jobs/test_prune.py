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


def clone(project, *options, bare=False):
    source = project.root
    if bare:
        source = project.root.parent / "origin.git"
        project.git("clone", "--bare", project.root, source)
        project.git("--git-dir", source, "symbolic-ref", "HEAD", f"refs/heads/{bare}")
    folder = project.root.parent / "clone"
    project.git("clone", *options, f"file://{source}", folder)
    return folder


def is_pruned(project, folder):
    before = sorted(folder.glob("recordings/*/*"))
    outcome = project("prune", "--yes", cwd=folder, code=None)
    changed = sorted(folder.glob("recordings/*/*")) != before
    assert outcome.code == (0 if changed else 2), outcome.said
    assert changed or "main branch" in outcome.said
    return changed


@pytest.mark.parametrize("bare", [False, "main"])
@pytest.mark.parametrize("options", [["--depth", 1], ["--single-branch"], []])
def test_prune_refuses_in_any_clone_of_a_feature_branch(cluttered, options, bare):
    cluttered.git("checkout", "-b", "edit")
    cluttered.commit()
    folder = clone(cluttered, "--branch", "edit", *options, bare=bare)
    assert not is_pruned(cluttered, folder)
    cluttered.git("checkout", "-B", "main", "--track", "origin/edit", cwd=folder)
    assert not is_pruned(cluttered, folder)
    cluttered.git("checkout", "--detach", cwd=folder)
    assert not is_pruned(cluttered, folder)


def test_prune_refuses_when_detached_or_in_a_feature_branchs_worktree(cluttered, tmp_path):
    cluttered.git("worktree", "add", "-b", "edit", tmp_path / "linked")
    assert not is_pruned(cluttered, tmp_path / "linked")
    cluttered.git("checkout", "--detach")
    assert not is_pruned(cluttered, cluttered.root)
    cluttered.git("checkout", "main", cwd=tmp_path / "linked")
    assert is_pruned(cluttered, tmp_path / "linked")


@pytest.mark.parametrize("name", ["main", "trunk"])
@pytest.mark.parametrize("detached", [False, True])
def test_prune_works_in_a_shallow_clone_of_the_main_branch(cluttered, name, detached):
    cluttered.git("branch", "-M", name)
    folder = clone(cluttered, "--depth", 1, bare=name)
    if detached:
        cluttered.git("checkout", "--detach", cwd=folder)
    assert is_pruned(cluttered, folder)


def test_prune_works_where_actions_checkout_fetched_main(cluttered, tmp_path):
    folder = tmp_path / "workspace"
    cluttered.git("init", folder)
    cluttered.git("remote", "add", "origin", f"file://{clone(cluttered, '--bare')}", cwd=folder)
    cluttered.git("fetch", "--depth", 1, "origin", "+main:refs/remotes/origin/main", cwd=folder)
    cluttered.git("checkout", "-B", "main", "refs/remotes/origin/main", cwd=folder)
    assert is_pruned(cluttered, folder)
