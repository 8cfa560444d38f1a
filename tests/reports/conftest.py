import pytest

from tests.support.hostile import HOSTILE
from tests.support.project import tool
from tests.support.provider import call, text


@pytest.fixture
def hostile(project, provider):
    """Every text that a user or a model controls is hostile, in a recorded suite with an edit on top."""
    cases = [{"id": HOSTILE, "ask": HOSTILE, "expect": "get", "note": HOSTILE, "tags": [HOSTILE]}]
    cases.append({"id": "-2+3", "ask": "=HYPERLINK(1)", "expect": "get"})
    project.suite(
        tools=[tool("get", "Plain.")],
        cases=cases,
        models=[{"model": "openai-chat/m", "name": HOSTILE}],
        distractors={HOSTILE: [tool("extra")]},
    )
    provider.script = lambda seen: (
        call("get") if seen.tools["get"] == "Plain." else text(HOSTILE) if seen.number % 2 else call(HOSTILE)
    )
    project("run")
    project.commit()
    project.edit("description: Plain.", "description: *hostile")
    project.edit("system: You help with orders.", "system: &hostile " + repr(HOSTILE).replace("'", '"'))
    project("compare", "--live", code=1)
    return project
