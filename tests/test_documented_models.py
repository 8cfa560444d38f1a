"""Every model id and setting that a user is shown is one that the vendor's SDK accepts."""

import re

import yaml

from tests.support.project import ORDERS, REPOSITORY
from tests.support.vendor_types import check_against_sdk, literals
from toolselect.core.hosts import HOSTS

MODEL = re.compile(rf"(?<![\w/.-])({'|'.join(HOSTS)})/(\w[\w.:/-]*\w)")
YAML_BLOCK = re.compile(r"```yaml\n(.*?)```", re.DOTALL)
# These stand for a model on the user's own server.
PLACEHOLDERS = {"openai-chat/my-model", "openai-chat/MODEL"}
PAGES = [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))]


def ids_in_sdks():
    from anthropic.types import Model as ClaudeModel
    from google.genai._gaos.types.interactions.model import Model as GeminiModel
    from openai.types import ChatModel, ResponsesModel

    return {
        "anthropic": literals(ClaudeModel),
        "gemini": literals(GeminiModel),
        "openai": literals(ResponsesModel),
        "openai-chat": literals(ChatModel),
    }


def texts_shown(project):
    texts = [path.read_text() for path in [*PAGES, REPOSITORY / "action.yml"]]
    overview = project("--help").out
    commands = re.findall(r"^  (\w+)  ", overview.partition("Commands:")[2], re.MULTILINE)
    assert "run" in commands
    texts += [overview, project("models").out]
    texts += [project(command, "--help").out for command in commands]
    project.write("tools.json", ORDERS["tools"])
    texts.append(project("init", "tools.json").out)
    return texts + [path.read_text() for path in project.root.glob("cases/*.*")]


def test_every_model_id_is_in_its_vendors_sdk(project):
    known = ids_in_sdks()
    shown = {pair for text in texts_shown(project) for pair in MODEL.findall(text)}
    hosted = {(host, name) for host, name in shown if not HOSTS[host].local and f"{host}/{name}" not in PLACEHOLDERS}
    assert hosted
    assert [f"{host}/{name}" for host, name in hosted if name not in known.get(host, ())] == []


def entries_with_settings(node):
    if isinstance(node, dict) and "model" in node and "params" in node:
        yield {"model": node["model"], "params": node["params"]}
    elif isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from entries_with_settings(child)


def test_every_setting_makes_a_request_that_the_sdk_accepts(project, provider):
    blocks = [block for page in PAGES for block in YAML_BLOCK.findall(page.read_text())]
    entries = list(entries_with_settings([yaml.safe_load(block) for block in blocks if "params:" in block]))
    assert entries
    for entry in entries:
        project.suite(models=[entry], cases=ORDERS["cases"][:1], repeats=1)
        assert "has no setting" not in project("run", "--fresh").said
        (seen,) = provider.take()
        check_against_sdk(seen.wire, seen.body)
