"""The vendors' real libraries, with injected credentials. Every address is on loopback."""

import json
import os
import re
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import anthropic
import pytest
import trustme
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
from google import genai
from google.oauth2.credentials import Credentials as GoogleToken

from tests.providers.test_secrets import everything_written
from tests.support.project import KEY, ORDERS, always_right
from tests.support.provider import Say, error, text
from toolselect.core.model import Model
from toolselect.errors import ToolselectError
from toolselect.providers.endpoint import endpoint_for
from toolselect.providers.model_ids import misspelling

NO_KEYS = dict.fromkeys(["AWS_BEARER_TOKEN_BEDROCK", "CLOUDSDK_AUTH_ACCESS_TOKEN", "AZURE_OPENAI_API_KEY"])
ONE = {"cases": ORDERS["cases"][:1], "repeats": 1}
HOSTS = ["bedrock", "vertex", "vertex-anthropic", "azure", "azure-responses"]
# Stands in for `az` and for an AWS credential_process. Each token is new, and is about to expire.
MINT = """\
import datetime, json, pathlib, sys, time
log = pathlib.Path(__file__).with_name("calls")
number = len(log.read_text().splitlines()) if log.exists() else 0
with log.open("a") as stream:
    print(*sys.argv[1:], file=stream)
soon = datetime.datetime.now(datetime.UTC) + datetime.timedelta(minutes=2)
token = f"minted-token-{number}"
aws = {"Version": 1, "AccessKeyId": "ASIAEXAMPLE", "SecretAccessKey": "aws-secret", "SessionToken": token}
print(json.dumps(aws | {"Expiration": soon.isoformat(), "accessToken": token, "expires_on": int(soon.timestamp())}))
"""


class GoogleTokens(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["content-length"]))
        self.server.minted += 1
        is_refused = self.server.minted > self.server.most
        token = {"access_token": f"minted-token-{self.server.minted}", "expires_in": self.server.lifetime}
        self.send_response(400 if is_refused else 200)
        self.end_headers()
        self.wfile.write(json.dumps({"error": "invalid_grant"} if is_refused else token).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def google_tokens():
    with HTTPServer(("127.0.0.1", 0), GoogleTokens) as server:
        server.minted, server.most, server.lifetime = 0, 100, 60
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def signed_in(project, tmp_path, google_tokens):
    program = tmp_path / "az"
    program.write_text(f"#!{sys.executable}\n{MINT}")
    program.chmod(0o755)
    (tmp_path / "aws").write_text(f"[profile work]\nregion = eu-west-3\ncredential_process = {program}\n")
    account = {
        "type": "service_account",
        "project_id": "own-project",
        "quota_project_id": "payer",
        "client_email": "test@example.invalid",
        "private_key": trustme.CA(key_type=trustme.KeyType.RSA).private_key_pem.bytes().decode(),
        "token_uri": f"http://127.0.0.1:{google_tokens.server_port}/token",
    }
    (tmp_path / "google.json").write_text(json.dumps(account))
    project.env |= NO_KEYS | {
        "AWS_CONFIG_FILE": str(tmp_path / "aws"),
        "AWS_PROFILE": "work",
        "GOOGLE_APPLICATION_CREDENTIALS": str(tmp_path / "google.json"),
        "GOOGLE_CLOUD_QUOTA_PROJECT": "payer",
        "GOOGLE_CLOUD_PROJECT": None,
        "AZURE_TOKEN_CREDENTIALS": "AzureCliCredential",
        "AZURE_CONFIG_DIR": str(tmp_path),
        "PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}",
        # Whatever else a library might look up ends at the test's own server.
        "HTTPS_PROXY": project.provider.url,
    }
    return project


def token_of(seen):
    return seen.headers.get("x-amz-security-token") or seen.headers["authorization"].removeprefix("Bearer ")


@pytest.mark.parametrize("host", HOSTS)
def test_a_retry_gets_a_fresh_token_and_none_reaches_any_output(signed_in, provider, host):
    signed_in.suite(models=[f"{host}/m"], cases=ORDERS["cases"][:2], repeats=1)

    def echo(seen):
        if seen.number == 1:
            return error(503)
        return text(token_of(seen)) if seen.ask.startswith("Where") else error(400, f"Not {token_of(seen)}")

    provider.script = echo
    outcome = signed_in("run", "--save", code=3)
    tokens = [token_of(seen) for seen in provider.seen]
    assert len(set(tokens)) == 4
    assert all(token.startswith("minted-token-") for token in tokens)
    assert "[removed]" in signed_in.recorded_text
    assert "Not [removed]" in outcome.said
    assert "minted" not in everything_written(signed_in, outcome)


def test_nothing_is_minted_for_a_base_url_a_key_or_a_command_that_sends_nothing(
    signed_in, provider, google_tokens, tmp_path
):
    signed_in.suite(models=[f"{host}/m" for host in HOSTS], **ONE)
    assert "is not set" not in signed_in("check").said
    assert signed_in("models").said.count("signs in") == len(HOSTS)
    signed_in("run", "--dry-run")
    signed_in("run", env=dict.fromkeys(NO_KEYS, KEY) | {"GOOGLE_CLOUD_PROJECT": "shop"})
    provider.take()
    signed_in.suite(models=[{"model": f"{host}/m", "base_url": provider.url} for host in HOSTS], **ONE)
    signed_in("run")
    assert ["authorization" in seen.headers for seen in provider.seen] == [False] * len(HOSTS)
    assert (google_tokens.minted, (tmp_path / "calls").exists()) == (0, False)


@pytest.mark.parametrize(
    ("model_id", "region"),
    [("us.amazon.nova-pro-v1:0", "eu-west-3"), ("arn:aws:bedrock:us-west-2:123456789012:profile/a", "us-west-2")],
)
def test_bedrocks_signature_covers_what_arrives(signed_in, provider, model_id, region):
    signed_in.suite(models=[f"bedrock/{model_id}"], **ONE)
    signed_in("run")
    (seen,) = provider.seen
    pattern = (
        rf"AWS4-HMAC-SHA256 Credential=ASIAEXAMPLE/\d+/{region}/bedrock/aws4_request, SignedHeaders=(.+), Sig\w+=(.+)"
    )
    names, signature = re.fullmatch(pattern, seen.headers["authorization"]).groups()
    headers = {name: seen.headers[name] for name in names.split(";")}
    request = AWSRequest(method="POST", url=provider.url + seen.path, headers=headers, data=seen.raw)
    request.context["timestamp"] = seen.headers["x-amz-date"]
    signer = SigV4Auth(Credentials("ASIAEXAMPLE", "aws-secret"), "bedrock", region)
    assert signer.signature(signer.string_to_sign(request, signer.canonical_request(request)), request) == signature


def test_entra_is_asked_for_the_scope_of_azures_models(signed_in, provider, tmp_path):
    signed_in.suite(models=["azure-responses/m"], **ONE)
    signed_in("run")
    assert "https://ai.azure.com" in (tmp_path / "calls").read_text()
    assert (provider.seen[0].path, "api-key" in provider.seen[0].headers) == ("/openai/v1/responses", False)


def test_vertex_gets_what_the_vendors_sdks_send(signed_in, provider, google_tokens):
    google_tokens.lifetime = 3600
    claude, gemini = "claude-haiku-4-5@20251001", "gemini-2.5-flash"
    signed_in.suite(models=[f"vertex-anthropic/{claude}", f"vertex/{gemini}"])
    provider.script = lambda seen: Say(**vars(always_right(seen)) | {"version": "v7"})
    report = signed_in.json("run", env={"GOOGLE_CLOUD_LOCATION": "europe-west1", "CLOUD_ML_REGION": "us-east5"})
    assert report.scores == [(9, 9, 0)] * 2
    assert all("v7" in tally["served_by"] and tally["cost"] > 0 for tally in report.json["tallies"])
    assert google_tokens.minted == 2
    ours = {seen.wire: seen for seen in provider.take()}
    assert {seen.headers["x-goog-user-project"] for seen in ours.values()} == {"payer"}

    body = ours["anthropic"].body
    assert body.pop("anthropic_version") == "vertex-2023-10-16"
    anthropic.AnthropicVertex(
        project_id="own-project", region="us-east5", access_token="dummy", base_url=f"{provider.url}/v1"
    ).messages.create(model=claude, **body)
    (theirs,) = provider.take()
    del theirs.body["anthropic_version"]
    assert (theirs.path, theirs.body) == (ours["anthropic"].path, body)

    body = ours["gemini"].body
    with genai.Client(
        vertexai=True,
        project="own-project",
        location="europe-west1",
        credentials=GoogleToken("dummy"),
        http_options={"base_url": provider.url},
    ) as client:
        client.models.generate_content(model=gemini, contents=body["contents"], config={"tools": body["tools"]})
    (theirs,) = provider.take()
    assert (theirs.path, theirs.turns, theirs.tools) == (ours["gemini"].path, body["contents"], ours["gemini"].tools)


def test_a_sign_in_that_fails_in_mid_run_stops_that_model_alone(signed_in, google_tokens):
    google_tokens.most = 2
    signed_in.suite(models=["vertex/m", "openai-chat/m"])
    report = signed_in.json("run", code=3)
    assert "signing in to Google Cloud failed" in report.said
    assert (len(signed_in.stored), google_tokens.minted) == (2 + 9, 3)


@pytest.mark.parametrize(
    ("host", "variable", "remedy"),
    list(zip(["bedrock", "vertex", "azure"], NO_KEYS, ["AWS_PROFILE", "gcloud auth", "az login"], strict=True)),
)
def test_with_no_credentials_the_message_names_both_ways_in(project, provider, host, variable, remedy):
    project.suite(models=[f"{host}/m"])
    for outcome in (project("run", env=NO_KEYS, code=3), project("check", env=NO_KEYS)):
        assert f"{variable} is not set" in outcome.said
        assert remedy in outcome.said
    assert provider.seen == []


def test_without_its_library_the_message_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "botocore", None)
    with pytest.raises(ToolselectError, match=r"AWS_BEARER_TOKEN_BEDROCK is not set.*toolselect\[aws\]"):
        endpoint_for(Model(provider="bedrock", id="m", name="m"))


@pytest.mark.parametrize("location", ["global", "eu", "us-east5"])
def test_vertexs_address_is_the_sdks(monkeypatch, location):
    monkeypatch.setenv("CLOUDSDK_AUTH_ACCESS_TOKEN", "dummy")
    monkeypatch.setenv("ANTHROPIC_VERTEX_PROJECT_ID", "shop")
    monkeypatch.setenv("CLOUD_ML_REGION", location)
    ours = endpoint_for(Model(provider="vertex-anthropic", id="m", name="m"))
    assert ours.base == f"{anthropic.AnthropicVertex(access_token='dummy').base_url}projects/shop/locations/{location}"


@pytest.mark.parametrize(
    ("host", "written", "right"),
    [
        ("vertex-anthropic", "claude-haiku-4-5-20251001", "vertex-anthropic/claude-haiku-4-5@20251001"),
        ("vertex", "claude-haiku-5-5", "vertex-anthropic/claude-haiku-5-5"),
        ("vertex", "google/gemini-2.5-flash", "vertex/gemini-2.5-flash"),
    ],
)
def test_another_providers_spelling_is_corrected(host, written, right):
    assert misspelling(Model(provider=host, id=written, name="m")).endswith(f"Write {right}.")
    host, _, model_id = right.partition("/")
    assert misspelling(Model(provider=host, id=model_id, name="m")) is None


@pytest.fixture
def lasting_tokens(signed_in, google_tokens, tmp_path):
    google_tokens.lifetime = 3600
    program = tmp_path / "az"
    program.write_text(program.read_text().replace("minutes=2", "hours=2"))
    return signed_in


@pytest.mark.parametrize("host", ["bedrock", "vertex", "azure"])
def test_a_token_that_is_revoked_in_mid_run_is_replaced_once(lasting_tokens, provider, host):
    lasting_tokens.suite(models=[f"{host}/m"])
    refusal = error(403, "The security token is expired") if host == "bedrock" else error(401)

    def revoke_the_first(seen):
        if seen.number > 1 and token_of(seen) == token_of(provider.seen[0]):
            return refusal
        return always_right(seen)

    provider.script = revoke_the_first
    assert lasting_tokens.json("run").scores == [(9, 9, 0)]
    assert len({token_of(seen) for seen in provider.seen}) == 2


@pytest.mark.parametrize(("status", "tries"), [(401, 2), (403, 1)])
def test_a_refusal_that_no_token_cures_stops_the_model(lasting_tokens, provider, status, tries):
    lasting_tokens.suite(models=["vertex/m"])
    provider.script = lambda seen: error(status, f"Not {token_of(seen)}")
    assert "Not [removed]" in lasting_tokens("run", code=3).said
    assert len(provider.seen) == len({token_of(seen) for seen in provider.seen}) == tries


def test_the_suites_header_wins_over_that_of_a_sign_in(signed_in, provider):
    signed_in.suite(models=[{"model": "vertex/m", "headers": {"X-Goog-User-Project": "team"}}], **ONE)
    signed_in("run")
    assert provider.seen[0].headers["x-goog-user-project"] == "team"


@pytest.mark.parametrize("host", ["bedrock", "vertex", "vertex-anthropic"])
def test_a_models_id_cannot_take_a_token_to_another_path(signed_in, provider, host):
    signed_in.suite(models=[f"{host}/../../other?"], **ONE)
    signed_in("run", code=None)
    (seen,) = provider.seen
    assert re.search(r"/models?/[^/?]*other", seen.path)


@pytest.mark.parametrize("name", ["AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AZURE_CLIENT_SECRET"])
def test_a_module_sees_no_clouds_secret_when_the_model_comes_from_the_command(project, provider, name):
    code = f"import os\ndef pay(): ...\npay.__doc__ = os.getenv('{name}', 'No') + os.getenv('COPY', 'ne.')"
    project.write("shop.py", code)
    project.suite(tools=[{"python": "shop:pay"}], cases=ORDERS["cases"][2:], repeats=1)
    project("run", "--model", "bedrock/m", env=dict.fromkeys([name, "COPY"], "cloud-0123456789"))
    assert provider.seen[0].tools == {"pay": "None."}
