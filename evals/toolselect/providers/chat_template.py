"""Renders a request through a model's Jinja chat template, as a local server would."""

import json
import re
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Any, NoReturn

import jinja2
from jinja2.sandbox import ImmutableSandboxedEnvironment
from msgspec.structs import replace

from toolselect.core.json_values import Json, at
from toolselect.core.location import Location, display_path
from toolselect.errors import InputError
from toolselect.files.disk import DISK, MAX_FILE_BYTES
from toolselect.providers import wires
from toolselect.providers.request import Request
from toolselect.suite.parsing import yaml_json
from toolselect.wording import excerpt

# These tags mark the assistant's part for training, and render nothing. Jinja does not know them.
_GENERATION_START = re.compile(r"(\{%-?)\s*generation\s*(-?%\})")
_GENERATION_END = re.compile(r"(\{%-?)\s*endgeneration\s*(-?%\})")


def render_template(path: Path, request: Request) -> str:
    """The prompt as the model would read it. `path` is a Jinja file or a tokenizer_config.json."""
    source, special_tokens = _read_template(path)
    source = _GENERATION_START.sub(r"\1 if true \2", source)
    source = _GENERATION_END.sub(r"\1 endif \2", source)
    try:
        template = _sandbox().from_string(source)
        pieces = template.generate(
            **_template_variables(request),
            **special_tokens,
            raise_exception=_raise_exception,
            strftime_now=_strftime_now,
        )
        return _join_within_limit(pieces)
    except Exception as error:
        # A template is a program of somebody else's, and can fail in any way.
        location = Location(path, getattr(error, "lineno", None))
        raise InputError(
            f"{location} does not render: {excerpt(str(error))}. "
            "Use the model's chat_template.jinja or tokenizer_config.json; Ollama's is not a Jinja template."
        ) from error


def _read_template(path: Path) -> tuple[str, dict[str, str]]:
    """The template's source, and the special tokens that it may use."""
    text = DISK.text(path)
    if path.suffix.lower() != ".json":
        return text, {}
    config = yaml_json.parse_json(text, Location(path))
    template = at(config, "chat_template")
    if isinstance(template, list):
        by_name = {str(at(entry, "name")): at(entry, "template") for entry in template}
        template = by_name.get("tool_use") or by_name.get("default")
    if not isinstance(template, str):
        raise InputError(f"{display_path(path)} has no chat_template. Name the model's chat_template.jinja instead.")
    return template, _special_tokens(config)


def _special_tokens(config: Json) -> dict[str, str]:
    """`bos_token` and the like. Each is a string, or an object that holds one as its `content`."""
    special_tokens = {}
    for key, value in config.items():
        token = at(value, "content") or value
        if key.endswith("_token") and isinstance(token, str):
            special_tokens[key] = token
    return special_tokens


def _template_variables(request: Request) -> Json:
    """What vLLM would hand to the template: the body's messages and tools, with the arguments of calls parsed."""
    model = replace(request.model, provider="vllm", params={})
    _, body = wires.build(replace(request, model=model))
    for message in body["messages"]:
        message["content"] = message["content"] or ""
        for call in message.get("tool_calls", []):
            call["function"]["arguments"] = json.loads(call["function"]["arguments"])
    return {"messages": body["messages"], "tools": body.get("tools"), "add_generation_prompt": True}


def _sandbox() -> ImmutableSandboxedEnvironment:
    sandbox = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
    )
    sandbox.filters["tojson"] = _to_json
    return sandbox


def _join_within_limit(pieces: Iterable[str]) -> str:
    kept = []
    size = 0
    for piece in pieces:
        size += len(piece)
        if size > MAX_FILE_BYTES:
            raise jinja2.TemplateError(f"it writes more than {MAX_FILE_BYTES // 2**20} MB")
        kept.append(piece)
    return "".join(kept)


def _to_json(value: Any, ensure_ascii: bool = False, **options: Any) -> str:
    """Jinja's own filter sorts keys and escapes for HTML, and so would show what no model sees."""
    return json.dumps(value, ensure_ascii=ensure_ascii, **options)


def _raise_exception(message: str) -> NoReturn:
    raise jinja2.TemplateError(message)


def _strftime_now(form: str) -> str:
    return datetime.now().strftime(form)
