"""A base that holds what is refused today, so that the pull request which removes it can still be judged."""

import pytest

from tests.support.project import BAD, GOOD, misled

OTHER_KEY = "sk-ant-another-0123456789"


@pytest.mark.parametrize("setting", [{"params": {"n": 8}}, {"api_key_env": "ANTHROPIC_API_KEY"}])
def test_a_refused_setting_of_the_base_is_dropped(project, provider, setting):
    provider.script = misled
    project.suite(models=[{"model": "groq/m"} | setting])
    project.commit()
    project.suite(models=["groq/m"])
    project.edit(GOOD, BAD)
    report = project.json("compare", "--live", code=1, env={"ANTHROPIC_API_KEY": OTHER_KEY})
    assert report.moved == [("where", "worse")]
    assert not any("n" in seen.body or OTHER_KEY in str(seen.headers) for seen in provider.seen)
