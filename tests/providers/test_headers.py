import json

import pytest

from tests.providers.test_secrets import everything_written
from tests.support.project import BAD, GOOD, KEY, ORDERS
from tests.support.provider import error, text

SECRET = "gateway-0123456789"
ENV = {"TOOLSELECT_GATE": SECRET}
HEADERS = {"X-Team": "search", "X-Gate": "Bearer ${TOOLSELECT_GATE}"}


def with_headers(project, headers, model="openai-chat/m", **changes):
    project.suite(models=[{"model": model, "headers": headers}], **changes)


def test_a_secret_header_is_sent_but_is_no_part_of_a_recording(project, provider):
    with_headers(project, HEADERS)
    assert "TOOLSELECT_GATE is not set" in project("run", code=3).said
    project("run", env=ENV)
    sent = {(seen.headers["x-team"], seen.headers["x-gate"], seen.headers["authorization"]) for seen in provider.take()}
    assert sent == {("search", f"Bearer {SECRET}", f"Bearer {KEY}")}
    with_headers(project, {"x-team": "search", "X-Other": "${TOOLSELECT_OTHER}", "X-Api-Key": "written-out"})
    assert project.json("replay").scores == [(9, 9, 0)]
    project.commit()
    project("prune")
    assert project.json("replay").scores == [(9, 9, 0)]


def test_a_plain_header_is_an_edit_and_the_base_gets_the_heads_secret(project, provider):
    with_headers(project, {"X-Route": "a", "X-Gate": "${TOOLSELECT_GONE}"})
    project.commit()
    with_headers(project, {"X-Route": "b", "X-Gate": "${TOOLSELECT_GATE}"})
    report = project.json("compare", "--live", env=ENV)
    assert [edit["what"] for edit in report.json["edits"]] == ["headers"]
    assert {(seen.headers["x-route"], seen.headers["x-gate"]) for seen in provider.seen} == {
        ("a", SECRET),
        ("b", SECRET),
    }
    with_headers(project, {"X-Route": "c"})
    assert "the model's headers changed" in project("replay", code=3).said


@pytest.mark.parametrize("reply", [error(401, f"Bad token {SECRET}"), text(f"You sent {SECRET}.")])
@pytest.mark.parametrize("source", ["variable", "written", "vendor"])
def test_an_echoed_header_reaches_no_output(project, provider, reply, source):
    with_headers(project, {"variable": HEADERS, "written": {"X-Token": SECRET}, "vendor": {}}[source])
    env = {"OPENAI_CUSTOM_HEADERS": f"X-A: b\nX-Gate: Bearer {SECRET}"} if source == "vendor" else ENV
    provider.script = lambda _: reply
    outcome = project("run", "--save", env=env, code=None)
    assert SECRET in json.dumps(provider.seen[0].headers)
    (project.root / "cases/orders.yaml").unlink()
    assert SECRET[:8] not in everything_written(project, outcome)


@pytest.mark.parametrize("name", ["TOOLSELECT_GATE", "ANTHROPIC_CUSTOM_HEADERS", "AWS_SECRET_ACCESS_KEY"])
def test_a_server_cannot_be_handed_a_headers_secret_or_a_clouds(project, name):
    with_headers(project, HEADERS, "bedrock/m", tools=[{"mcp": "server", "env": {"TOKEN": f"${{{name}}}"}}])
    assert "is a provider's key" in project("check", env={name: SECRET}, code=2).said


@pytest.mark.parametrize(
    ("headers", "message"),
    [
        ({"X-A": "${GITHUB_TOKEN}"}, "must start with TOOLSELECT_"),
        ({"X-A": "${TOOLSELECT_A} ${OPENAI_API_KEY}"}, "must start with TOOLSELECT_"),
        ({"X-A": "${TOOLSELECT_A:-b}"}, "with no default"),
        ({"Host": "localhost"}, "cannot set Host"),
        ({"X-A": "a\r\nX-B: b"}, "cannot be sent"),
        ({"X A": "a"}, "letters, digits and dashes"),
        ({"X-A": "a", "x-a": "b"}, "set twice"),
    ],
)
def test_a_bad_header_is_refused(project, provider, headers, message):
    with_headers(project, headers)
    assert message in project("run", code=2).said
    assert provider.seen == []


@pytest.mark.parametrize(
    ("host", "key", "token", "headers"),
    [
        ("anthropic", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_CUSTOM_HEADERS"),
        ("azure", "AZURE_OPENAI_API_KEY", "AZURE_OPENAI_AD_TOKEN", "OPENAI_CUSTOM_HEADERS"),
    ],
)
def test_the_vendors_variables_are_sent_but_never_to_a_base_url(project, provider, host, key, token, headers):
    models = [f"{host}/own", {"model": f"{host}/other", "base_url": provider.url}]
    project.suite(models=models, cases=ORDERS["cases"][:1], repeats=1)
    project("run", env={key: None, token: SECRET, headers: "X-A: b: c\nnothing\nX-D:e"})
    sent = {seen.model: seen.headers for seen in provider.seen}
    assert {"authorization": f"Bearer {SECRET}", "x-a": "b: c", "x-d": "e"}.items() <= sent["own"].items()
    assert {"x-api-key", "api-key"}.isdisjoint(sent["own"])
    assert {"authorization", "x-a", "x-d"}.isdisjoint(sent["other"])


@pytest.mark.parametrize("key", [KEY, None])
def test_an_authorization_header_stands_in_for_the_key(project, provider, key):
    with_headers(project, {"Authorization": "Bearer ${TOOLSELECT_GATE}"})
    project("run", env=ENV | {"OPENAI_API_KEY": key})
    assert {seen.headers["authorization"] for seen in provider.seen} == {f"Bearer {SECRET}"}


def test_a_dot_env_is_read_only_on_request(project, provider):
    project.suite()
    no_key = {"OPENAI_API_KEY": None}
    assert "--env-file" not in project("run", env=no_key, code=3).said
    project.write(".env", f"# keys\nexport OPENAI_API_KEY='{SECRET}'\nOPENAI_BASE_URL=not-an-address\n")
    assert "--env-file .env" in project("run", env=no_key, code=3).said
    assert "--env-file .env" in project("check", env=no_key).said
    assert provider.seen == []
    project("run", "--env-file", ".env", env=no_key)
    project.commit()
    project.edit(GOOD, BAD)
    provider.script = lambda _: error(401, f"Bad key {SECRET}")
    refused = project("compare", "--live", "--env-file", ".env", env=no_key, code=3)
    assert {seen.headers["authorization"] for seen in provider.seen} == {f"Bearer {SECRET}"}
    assert "Bad key [removed]" in refused.said


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "Cannot read keys.env"), (f"A=b\nB '{SECRET}", "keys.env:2"), (b"A=\xff", "not UTF-8"), ("A=\0", ":1")],
)
def test_a_bad_env_file_is_refused(project, content, message):
    project.suite()
    if content:
        project.write("keys.env", content)
    said = project("run", "--env-file", "keys.env", code=2).said
    assert message in said
    assert SECRET not in said


@pytest.mark.parametrize("name", ["X-AuthToken", "X-ClientSecret", "X-Credentials", "Authentication"])
def test_a_header_that_is_named_like_a_secret_is_not_recorded(project, name):
    with_headers(project, {name: SECRET}, repeats=1)
    project("run")
    assert SECRET not in project.recorded_text
