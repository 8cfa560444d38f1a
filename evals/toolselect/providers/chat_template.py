"""Renders a request through a model's Jinja chat template, as a local server would."""

import json
import re
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any, NoReturn

import jinja2
from jinja2.sandbox import ImmutableSandboxedEnvironment

from toolselect.core.json_values import Json, at
from toolselect.core.location import Location, display_path
from toolselect.errors import InputError
from toolselect.files.disk import DISK, MAX_FILE_BYTES
from toolselect.providers.request import Request
from toolselect.providers.wires import openai_chat
from toolselect.suite.parsing import yaml_json
from toolselect.wording import excerpt

# Marks the assistant's part for training, and renders nothing.
_GENERATION_TAG = re.compile(r"(\{%-?)\s*(end)?generation\s*(-?%\})")


def render_template(path: Path, request: Request) -> str:
    source, tokens = _read(path)
    source = _GENERATION_TAG.sub(lambda tag: f"{tag[1]} {'endif' if tag[2] else 'if true'} {tag[3]}", source)
    sandbox = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
    )
    # Jinja's own filter sorts keys and escapes for HTML, and so would show what no model sees.
    sandbox.filters["tojson"] = lambda value, ensure_ascii=False, **form: json.dumps(
        value, ensure_ascii=ensure_ascii, **form
    )
    helpers = {"raise_exception": _refuse, "strftime_now": lambda form: datetime.now().strftime(form)}
    pieces, size = [], 0
    try:
        for piece in sandbox.from_string(source).generate(**_variables(request), **tokens, **helpers):
            pieces.append(piece)
            if (size := size + len(piece)) > MAX_FILE_BYTES:
                _refuse(f"it writes more than {MAX_FILE_BYTES >> 20} MB")
    except Exception as error:
        raise InputError(
            f"{Location(path, getattr(error, 'lineno', None))} does not render: {excerpt(str(error))}. "
            "Use the model's chat_template.jinja or tokenizer_config.json; Ollama's is not a Jinja template."
        ) from error
    return "".join(pieces)


def _refuse(message: str) -> NoReturn:
    raise jinja2.TemplateError(message)


def _read(path: Path) -> tuple[str, dict[str, str]]:
    text = DISK.text(path)
    if path.suffix.lower() != ".json":
        return text, {}
    config = yaml_json.parse_json(text, Location(path))
    template = at(config, "chat_template")
    if isinstance(template, list):
        named = {str(at(entry, "name")): at(entry, "template") for entry in template}
        template = named.get("tool_use") or named.get("default")
    if not isinstance(template, str):
        raise InputError(f"{display_path(path)} has no chat_template. Name the model's chat_template.jinja instead.")
    special = {key: at(value, "content") or value for key, value in config.items() if key.endswith("_token")}
    return template, {key: value for key, value in special.items() if isinstance(value, str)}


def _variables(request: Request) -> Json:
    _, body = openai_chat.build(replace(request, model=replace(request.model, provider="vllm", params={})))
    messages: list[Any] = body["messages"]
    for message in messages:
        message["content"] = message["content"] or ""
        for call in message.get("tool_calls", []):
            call["function"]["arguments"] = json.loads(call["function"]["arguments"])
    return {"messages": messages, "tools": body.get("tools"), "add_generation_prompt": True}
