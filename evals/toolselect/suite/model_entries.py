"""Reads model entries."""

import re
from typing import Any
from urllib.parse import urlsplit

from toolselect.core.hosts import HOSTS
from toolselect.core.location import Location
from toolselect.core.model import Model, Price
from toolselect.core.secrets import OWN_KEY_PREFIX
from toolselect.errors import InputError
from toolselect.suite.parsing.located import locate, located_items
from toolselect.suite.parsing.problems import Problems
from toolselect.suite.spec import ModelSpec, PriceSpec
from toolselect.wording import suggest

# Settings that would replace the request under test, or change the form of the reply.
_RESERVED = frozenset(
    {"model", "messages", "input", "contents", "system", "instructions", "systemInstruction", "system_instruction"}
    | {"tools", "functions", "tool_choice", "toolConfig", "tool_config", "stream", "background"}
)


def split_model(string: str) -> tuple[str, str]:
    provider, _, model = string.partition("/")
    if not model or not model.isprintable():
        raise InputError(f"{string or 'A blank'} is not a model. Write provider/model, as in ollama/llama3.2.")
    if provider not in HOSTS:
        raise InputError(
            f"Unknown provider {provider}. {suggest(provider, HOSTS)} "
            "For another server, write openai-chat/MODEL with a base_url."
        )
    return provider, model


def read_models(value: Any, location: Location, problems: Problems) -> tuple[Model, ...]:
    models: dict[str, Model] = {}
    for entry, where in located_items(value, location):
        with problems.caught(where):
            model = _model({"model": entry} if isinstance(entry, str) else entry, where, problems)
            if models.setdefault(model.name, model) is not model:
                problems.add(where, f"Two models are called {model.name}. Give one of them another name.")
    return tuple(models.values())


def _model(entry: Any, location: Location, problems: Problems) -> Model:
    spec = problems.validate(ModelSpec, entry, location)
    for key in sorted(_RESERVED & spec.params.keys()):
        problems.add(locate(entry, location, "params", key), f"params cannot set {key}: toolselect does. Remove it.")
    if spec.base_url is not None and not _is_plain_address(spec.base_url):
        problems.add(
            locate(entry, location, "base_url"),
            "base_url must look like http://localhost:8000/v1, with no password or key in it. Use api_key_env.",
        )
    if spec.api_key_env is not None and not re.fullmatch(r"[A-Z_][A-Z0-9_]*", spec.api_key_env):
        problem = "api_key_env must name an environment variable, in capitals. Never write the key itself."
        problems.add(locate(entry, location, "api_key_env"), problem)
    elif spec.base_url and spec.api_key_env and not spec.api_key_env.startswith(OWN_KEY_PREFIX):
        problems.add(
            locate(entry, location, "api_key_env"),
            f"Beside a base_url, api_key_env must start with {OWN_KEY_PREFIX}, so that an edit to a suite cannot "
            "send your other keys elsewhere. Copy the key to such a variable.",
        )
    return Model(
        *split_model(spec.model),
        name=spec.name or spec.model,
        params={key: value for key, value in spec.params.items() if value is not None},
        base_url=spec.base_url and spec.base_url.rstrip("/"),
        api_key_env=spec.api_key_env,
        price=None if spec.price is None else _price(spec.price, locate(entry, location, "price"), problems),
        location=location,
    )


def _is_plain_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        has_host = bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    secret = "@" in parts.netloc or re.search("key|token|secret", parts.query, re.IGNORECASE)
    return parts.scheme in ("http", "https") and has_host and url.isprintable() and " " not in url and not secret


def _price(entry: Any, location: Location, problems: Problems) -> Price | None:
    spec = problems.validate(PriceSpec, entry, location)
    if spec.input is None or spec.output is None:
        problems.add(location, "A price needs input and output, in US dollars for a million tokens.")
        return None
    return Price(spec.input, spec.output, spec.input if spec.cached is None else spec.cached)
