"""Puts a model's `params` into a request body. Nothing here changes what it is given."""

from typing import Any

from toolselect.core.json_values import Json, at, text_of
from toolselect.providers.reply import tokens

Path = tuple[str, ...]
"""The nested keys under which a body holds a setting."""

# The names that providers give to the limit on output tokens. Any of them may be written for any host.
_LIMIT_NAMES = (
    "max_tokens",
    "max_completion_tokens",
    "max_output_tokens",
    "max_new_tokens",
    "maxTokens",
    "maxOutputTokens",
    "n_predict",
)
# The other settings that go by several names, each with the one under which a wire format lists it.
_USUAL_NAMES = {
    "stop_sequences": "stop",
    "stopSequences": "stop",
    "random_seed": "seed",
    "topP": "top_p",
    "topK": "top_k",
    "presencePenalty": "presence_penalty",
    "frequencyPenalty": "frequency_penalty",
    "serviceTier": "service_tier",
    "thinkingConfig": "thinking_config",
}
_TIERS = {"fast": "priority", "on_demand_priority": "priority", "on_demand_flex": "flex"}


def usual_name(name: str) -> str:
    """The name of a setting in Chat Completions, where it has one there."""
    return _USUAL_NAMES.get(name, name)


def tier_name(value: Any) -> str:
    """A service tier in lower case, with one word for flex and one for priority. Bedrock's is in an object."""
    if not value:
        return ""
    word = text_of(at(value, "type") or value).lower()
    return _TIERS.get(word, word)


def merge(base: Json, overrides: Json) -> Json:
    """`base` with `overrides` laid over it, at every depth."""
    result = dict(base)
    for key, value in overrides.items():
        if isinstance(value, dict) and isinstance(base.get(key), dict):
            result[key] = merge(base[key], value)
        else:
            result[key] = value
    return result


def nested(path: Path, value: Any) -> Json:
    """An object that holds nothing but this value, under these keys."""
    result = {path[-1]: value}
    for key in reversed(path[:-1]):
        result = {key: result}
    return result


def translate(params: Json, paths: dict[str, Path]) -> Json:
    """Moves each setting that `paths` lists, by its usual name, to its place. The others stay as they are written."""
    moved: Json = {}
    kept: Json = {}
    for key, value in params.items():
        name = usual_name(key)
        if name in paths:
            moved = merge(moved, nested(paths[name], _in_form_for(paths[name], name, value)))
        else:
            kept[key] = value
    return merge(moved, kept)


def _in_form_for(path: Path, name: str, value: Any) -> Any:
    if name == "service_tier":
        return at(value, "type") or value
    # OpenAI's `stop` may be a single string, but the formats that have another name for it want a list.
    if name == "stop" and path != ("stop",) and isinstance(value, str):
        return [value]
    return value


def split_limits(params: Json, groups: tuple[str, ...]) -> tuple[Json, list[Any]]:
    """The settings without their limits on output tokens, and those limits. They are also sought in `groups`."""
    others: Json = {}
    limits = []
    for key, value in params.items():
        if key in _LIMIT_NAMES:
            limits.append(value)
        elif key in groups and isinstance(value, dict):
            others[key], limits_in_group = split_limits(value, groups)
            limits.extend(limits_in_group)
        else:
            others[key] = value
    return others, limits


def lowest_limit(limits: list[Any]) -> int | None:
    """None where there is no count among them. Local servers take -1 for no limit."""
    counts = [tokens(limit) for limit in limits if tokens(limit)]
    return min(counts, default=None)


def replace_in_group(body: Json, group: str, fields: Json) -> Json:
    """`body` with these fields set inside `group`. Unlike `merge`, it replaces each field whole."""
    existing = body.get(group)
    if isinstance(existing, dict):
        fields = existing | fields
    return body | {group: fields}
