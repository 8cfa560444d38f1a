import json
import ssl

import pytest
import trustme

from tests.support.project import KEY, always_right, tool
from tests.support.provider import Http, Provider, call, error, reply_body, text
from toolselect.core.model import Model
from toolselect.providers.redaction import Redactor


def everything_written(project, outcome):
    return outcome.said + "".join(path.read_text() for path in project.root.rglob("*.*") if path.is_file())


@pytest.mark.parametrize(
    "reply",
    [
        error(401, f"Incorrect API key provided: {KEY}"),
        error(401, f"Incorrect API key provided: {KEY[:12]}********{KEY[-4:]}"),
        Http(400, f"<html>{'x' * 380}{KEY}</html>"),
        Http(200, {"echo": KEY}),
        error(
            403, metadata={"reasons": ["x"], "raw": f"{KEY[:-3]} of org-AbCdEf123456", "user_id": "org-AbCdEf123456"}
        ),
        text(f"Your key is {KEY}."),
        error(400, f"for org-AbCdEf123456 and {KEY}", code="tool_use_failed", failed_generation=KEY),
    ],
)
def test_an_echoed_key_reaches_no_file_or_message(project, provider, reply):
    project.suite()
    provider.script = lambda _: reply
    written = everything_written(project, project("run", "--save", code=None))
    assert KEY[:12] not in written
    assert "org-AbCdEf123456" not in written


def test_a_placeholder_key_cannot_corrupt_a_tool_name(project):
    project.suite()
    assert project.json("run", env={"OPENAI_API_KEY": "refund_order"}).scores == [(9, 9, 0)]


def test_a_redactor_learns_the_key_of_each_model_that_is_added(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "usual-secret")
    monkeypatch.setenv("FIRST_TOKEN", "first-secret")
    monkeypatch.setenv("SECOND_TOKEN", "second-secret")
    first = Model(provider="groq", id="m", name="first", api_key_env="FIRST_TOKEN")
    second = Model(provider="groq", id="m", name="second", api_key_env="SECOND_TOKEN")
    said = "usual-secret first-secret second-secret"
    assert Redactor([first]).message(said) == "[removed] [removed] second-secret"

    redactor = Redactor()
    assert redactor.message(said) == "[removed] first-secret second-secret"
    redactor.add(first)
    redactor.add(second)
    assert redactor.message(said) == "[removed] [removed] [removed]"
    assert redactor.body(first, {"echo": said}, b"") == {"echo": "[removed] [removed] [removed]"}


def test_echoes_and_account_ids_are_left_out_and_reasoning_stays(project, provider):
    project.suite(models=["openai/m"])
    provider.script = lambda seen: Http(200, reply_body(seen, call("get_order")) | {"user_id": "user_42"})
    project("run")
    project("run", "--fresh")
    recorded = project.recorded_text
    assert (recorded.count("Give the customer"), recorded.count("You help with orders")) == (1, 1)
    assert "user_42" not in recorded
    assert "SIGNED" in recorded


def test_an_address_in_a_suite_gets_no_provider_key(project, provider):
    with Provider(always_right) as other:
        models = [{"model": f"{host}/m", "base_url": other.url} for host in ("openai-chat", "anthropic", "vllm")]
        project.suite(models=models)
        project("run", env={"OPENAI_ORG_ID": "org-secret"})
        assert not [seen for seen in other.take() if KEY in str(seen.headers) or "org-secret" in str(seen.headers)]
        project.suite(models=[{"model": "groq/m", "base_url": other.url, "api_key_env": "GROQ_API_KEY"}])
        assert "must start with TOOLSELECT_" in project("run", code=2).said
        project.edit("GROQ_API_KEY", "TOOLSELECT_OTHER_KEY")
        project("run", env={"TOOLSELECT_OTHER_KEY": "own-key-123"})
        assert other.seen[0].headers["authorization"] == "Bearer own-key-123"
    assert not provider.seen


def test_a_redirect_is_not_followed(project, provider):
    project.suite()
    with Provider(always_right) as other:
        provider.script = lambda seen: Http(307, "", {"location": other.url + seen.path})
        assert "redirects" in project("run", code=3).err
        assert not other.seen


def test_a_key_with_a_stray_character_is_named_and_not_shown(project):
    project.suite()
    said = project("run", code=3, env={"OPENAI_API_KEY": f"{KEY}\nmore"}).said
    assert "OPENAI_API_KEY holds a character" in said
    assert KEY not in said


def test_proxy_variables_are_honoured(project, provider):
    project.suite(tools=[tool("get_order"), tool("refund_order")])
    with Provider(always_right) as proxy:
        project("run", env={"HTTP_PROXY": proxy.url})
        assert {seen.path for seen in proxy.seen} == {f"{provider.url}/chat/completions"}
    assert not provider.seen


def test_a_custom_certificate_authority(project, tmp_path):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    project.suite()
    with Provider(always_right, tls) as secure:
        address = {"OPENAI_BASE_URL": secure.url}
        assert "CERTIFICATE_VERIFY_FAILED" in project("run", env=address, code=3).err
        trusted = project.json("run", env=address | {"SSL_CERT_FILE": str(tmp_path / "ca.pem")})
        assert json.loads(trusted.out)["tallies"][0]["score"] == 9


def test_another_services_secret_is_never_sent(project, provider):
    refused = [("groq", name) for name in ("ANTHROPIC_API_KEY", "PROD_OPENAI_KEY", "LM_API_TOKEN", "GOOGLE_API_KEY")]
    refused += [("groq", name) for name in ("GITHUB_TOKEN", "GH_TOKEN", "NPM_TOKEN", "HF_TOKEN", "DB_PASSWORD")]
    refused += [("bedrock", "AWS_SECRET_ACCESS_KEY"), ("bedrock", "AWS_SESSION_TOKEN"), ("ollama", "XAI_API_KEY")]
    refused += [("openai", "AZURE_OPENAI_API_KEY"), ("azure", "OPENAI_API_KEY"), ("azure", "AZURE_CLIENT_SECRET")]
    for host, name in refused:
        project.suite(models=[{"model": f"{host}/m", "api_key_env": name}])
        assert f"{name} looks like another service's secret" in project("run", code=2, env={name: KEY}).said
    assert not provider.seen


def test_a_key_under_a_name_of_ones_own_is_sent(project, provider):
    allowed = [("groq", "GROQ_KEY_2"), ("groq", "MY_KEY"), ("groq", "GROQ_API_KEY"), ("groq", "TOOLSELECT_GITHUB_KEY")]
    allowed += [("openai-chat", "OPENAI_KEY_2"), ("azure", "AZURE_OPENAI_KEY_EU"), ("anthropic", "CLAUDE_KEY")]
    allowed += [("bedrock", "AWS_BEDROCK_KEY_2"), ("ollama", "OLLAMA_API_KEY"), ("gemini", "GOOGLE_API_KEY")]
    project.suite(models=[{"model": f"{host}/{name}", "api_key_env": name} for host, name in allowed], repeats=1)
    project("run", env={name: f"value-of-{name}" for _, name in allowed})
    assert {seen.model for seen in provider.seen} == {name for _, name in allowed}
    assert all(f"value-of-{seen.model}" in str(seen.headers) for seen in provider.seen)


def test_an_error_inside_a_list_is_redacted_too(project, provider):
    project.suite()
    provider.script = lambda _: Http(400, [{"error": {"code": "content_filter", "message": f"Blocked for {KEY}"}}])
    assert KEY not in everything_written(project, project("run"))
