"""Reads the entries of a suite's `models`."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from toolselect.core.hosts import HOSTS
from toolselect.core.json_values import Json, at
from toolselect.core.key_owners import belongs_elsewhere
from toolselect.core.location import Location
from toolselect.core.model import Model, Price
from toolselect.core.secrets import OWN_KEY_PREFIX
from toolselect.errors import InputError
from toolselect.suite.model_headers import header_problems
from toolselect.suite.parsing.located import locate, located_items
from toolselect.suite.parsing.problems import Problems
from toolselect.suite.spec import ModelSpec, PriceSpec
from toolselect.wording import suggest

# Settings that would replace the request under test, or change the form of the reply.
_RESERVED_PARAMS = frozenset(
    {"model", "messages", "input", "contents", "system", "instructions", "systemInstruction", "system_instruction"}
    | {"tools", "functions", "tool_choice", "toolConfig", "tool_config", "stream", "background"}
)
# Settings that ask for several replies to one request. All would be paid for, and only one scored.
_REPLY_COUNTS = frozenset(
    {"n", "best_of", "bestOf", "candidate_count", "candidateCount"}
    | {"n_cmpl", "num_generations", "num_completions", "num_return_sequences", "numResults"}
)
# These hold the user's own data, where any key may occur.
_FREE_FORM_PARAMS = frozenset({"metadata", "requestMetadata", "labels", "chat_template_kwargs", "response_format"})


def split_model(string: str) -> tuple[str, str]:
    """The provider and the model's id in `provider/model`."""
    provider, _, model_id = string.partition("/")
    if not model_id or not model_id.isprintable():
        raise InputError(f"{string or 'A blank'} is not a model. Write provider/model, as in ollama/llama3.2.")
    if provider not in HOSTS:
        raise InputError(
            f"Unknown provider {provider}. {suggest(provider, HOSTS)} "
            "For another server, write openai-chat/MODEL with a base_url."
        )
    return provider, model_id


def read_models(value: Any, location: Location, problems: Problems, *, is_history: bool) -> tuple[Model, ...]:
    """An earlier commit cannot be corrected, so there the settings that cost money or leak a key are dropped."""
    models: dict[str, Model] = {}
    for raw, model_location in located_items(value, location):
        with problems.catching(model_location):
            model = _read_model(raw, model_location, problems, is_history=is_history)
            if model.name in models:
                problems.add(model_location, f"Two models are called {model.name}. Give one of them another name.")
            else:
                models[model.name] = model
    return tuple(models.values())


def _read_model(raw: Any, location: Location, problems: Problems, *, is_history: bool) -> Model:
    if isinstance(raw, str):
        raw = {"model": raw}
    spec = problems.validate(ModelSpec, raw, location)
    if is_history:
        _drop_refused_settings(spec)
    _check_params(spec, raw, location, problems)
    if spec.base_url is not None and not _is_plain_address(spec.base_url):
        problems.add(
            locate(raw, location, "base_url"),
            "base_url must look like http://localhost:8000/v1, with no password or key in it. Use api_key_env.",
        )
    _check_key_variable(spec, locate(raw, location, "api_key_env"), problems)
    for name, problem in header_problems(spec.headers).items():
        problems.add(locate(raw, location, "headers", name), problem)
    provider, model_id = split_model(spec.model)
    return Model(
        provider=provider,
        id=model_id,
        name=spec.name or spec.model,
        params={key: value for key, value in spec.params.items() if value is not None},
        base_url=spec.base_url.rstrip("/") if spec.base_url else None,
        api_key_env=spec.api_key_env,
        headers=_in_lower_case(spec.headers),
        price=_read_price(spec.price, locate(raw, location, "price"), problems),
        location=location,
    )


def _check_params(spec: ModelSpec, raw: Any, location: Location, problems: Problems) -> None:
    for key in sorted(_RESERVED_PARAMS.intersection(spec.params)):
        problems.add(locate(raw, location, "params", key), f"params cannot set {key}: toolselect does. Remove it.")
    for path in _reply_counts(spec.params):
        problems.add(
            locate(raw, location, "params", *path),
            f"params cannot set {'.'.join(path)}: every reply would be paid for, and only one scored. "
            "Remove it, and set repeats in the suite.",
        )


def _drop_refused_settings(spec: ModelSpec) -> None:
    for *groups, key in list(_reply_counts(spec.params)):
        del at(spec.params, *groups)[key]
    if _is_another_services_key(spec):
        spec.api_key_env = None
    for name in header_problems(spec.headers):
        del spec.headers[name]


def _in_lower_case(headers: dict[str, str]) -> dict[str, str]:
    return {name.lower(): value.strip() for name, value in headers.items()}


def _is_another_services_key(spec: ModelSpec) -> bool:
    provider = spec.model.partition("/")[0]
    return spec.api_key_env is not None and provider in HOSTS and belongs_elsewhere(spec.api_key_env, provider)


def _reply_counts(params: Json) -> Iterator[tuple[str, ...]]:
    """The path to each setting, at any depth, that asks for more than one reply."""
    for key, value in params.items():
        if isinstance(value, dict):
            if key not in _FREE_FORM_PARAMS:
                yield from ((key, *path) for path in _reply_counts(value))
        elif key in _REPLY_COUNTS and value not in (None, 1, "1"):
            yield (key,)


def _is_plain_address(url: str) -> bool:
    """Whether this is an HTTP address with no credentials in it."""
    if not url.isprintable() or " " in url:
        return False
    try:
        parts = urlsplit(url)
        port = parts.port
    except ValueError:
        return False
    if "@" in parts.netloc or re.search("key|token|secret", parts.query, re.IGNORECASE):
        return False
    return parts.scheme in ("http", "https") and bool(parts.hostname) and port != 0


def _check_key_variable(spec: ModelSpec, location: Location, problems: Problems) -> None:
    if spec.api_key_env is None:
        return
    provider = spec.model.partition("/")[0]
    if not re.fullmatch(r"[A-Z_][A-Z0-9_]*", spec.api_key_env):
        problems.add(
            location, "api_key_env must name an environment variable, in capitals. Never write the key itself."
        )
    elif spec.base_url and not spec.api_key_env.startswith(OWN_KEY_PREFIX):
        problems.add(
            location,
            f"Beside a base_url, api_key_env must start with {OWN_KEY_PREFIX}, so that an edit to a suite cannot "
            "send your other keys elsewhere. Copy the key to such a variable.",
        )
    elif _is_another_services_key(spec):
        problems.add(
            location,
            f"{spec.api_key_env} looks like another service's secret, so it is never sent to {provider}. "
            f"If it is your key for {provider}, copy it to a variable that starts with {OWN_KEY_PREFIX}.",
        )


def _read_price(raw: Any, location: Location, problems: Problems) -> Price | None:
    if raw is None:
        return None
    spec = problems.validate(PriceSpec, raw, location)
    if spec.input is None or spec.output is None:
        problems.add(location, "A price needs input and output, in US dollars for a million tokens.")
        return None
    cached = spec.input if spec.cached is None else spec.cached
    return Price(input=spec.input, output=spec.output, cached=cached, cache_write=spec.cache_write)
