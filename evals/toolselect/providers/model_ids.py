"""Spots a model id that is written as another provider spells it. An id that is merely unknown passes."""

import re

from toolselect.core.model import Model

# What OpenRouter puts before the id that the maker's own API takes.
_OPENROUTER_PREFIXES = {
    "anthropic": "anthropic/",
    "openai": "openai/",
    "openai-chat": "openai/",
    "gemini": "google/",
    "vertex": "google/",
    "mistral": "mistralai/",
    "deepseek": "deepseek/",
    "xai": "x-ai/",
}
_MAKER_OF_FAMILY = {"claude": "anthropic", "gpt": "openai", "gemini": "gemini", "grok": "xai"}
# Claude as anyone spells it: with a maker or region before it, and with Vertex's date or Bedrock's version after it.
_CLAUDE = re.compile(r"(?:anthropic/|(?:[a-z-]+\.)?anthropic\.)?(claude-[\w.@-]+?)(?:-v\d(?::\d)?)?")
_DOT_IN_VERSION = re.compile(r"(?<=\d)\.(?=\d)")
_DASH_IN_VERSION = re.compile(r"(?<=-\d)-(?=\d(?:-|$))")
_DATE = re.compile(r"-(\d{8})$")


def misspelling(model: Model) -> str | None:
    """A sentence that gives the provider's own spelling, where the id has another provider's."""
    # Another server has names of its own.
    if model.base_url:
        return None
    problem = f"{model.string} is spelled as another provider spells it."
    claude = _anthropic_id(model.id)
    if model.provider == "bedrock" and claude and "anthropic." not in model.id:
        return f"{problem} Bedrock's id starts like us.anthropic.{claude}. Copy it from Bedrock's list of models."
    if model.provider == "vertex" and claude:
        return f"{model.string} is Claude, which Vertex serves in another format. Write vertex-anthropic/{model.id}."
    own_id = _own_spelling(model.provider, model.id, claude)
    if own_id == model.id:
        return None
    return f"{problem} Write {model.provider}/{own_id}."


def _anthropic_id(model_id: str) -> str | None:
    """None where the model is not Claude."""
    claude = _CLAUDE.fullmatch(model_id)
    if claude is None:
        return None
    return _DOT_IN_VERSION.sub("-", claude[1]).replace("@", "-")


def _own_spelling(provider: str, model_id: str, claude: str | None) -> str:
    if provider == "openrouter":
        return _openrouter_id(model_id, claude)
    if claude and provider in ("anthropic", "bedrock", "vertex-anthropic"):
        return _claude_id(provider, model_id, claude)
    # Other servers, reached through OPENAI_BASE_URL, do call OpenAI's open models so.
    if model_id.startswith("openai/gpt-oss"):
        return model_id
    bare_id = model_id.removeprefix(_OPENROUTER_PREFIXES.get(provider, ""))
    if provider in ("gemini", "vertex"):
        return _DASH_IN_VERSION.sub(".", bare_id)
    return bare_id


def _claude_id(provider: str, model_id: str, claude: str) -> str:
    if provider == "bedrock":
        return _DOT_IN_VERSION.sub("-", model_id)
    if provider == "vertex-anthropic":
        return _DATE.sub(r"@\1", claude)
    return claude


def _openrouter_id(model_id: str, claude: str | None) -> str:
    if claude:
        return "anthropic/" + _DASH_IN_VERSION.sub(".", _DATE.sub("", claude))
    maker = _MAKER_OF_FAMILY.get(model_id.partition("-")[0])
    if maker and "/" not in model_id:
        return _OPENROUTER_PREFIXES[maker] + model_id
    return model_id
