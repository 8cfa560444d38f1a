"""Puts a model's `params` into a request body. Nothing here changes what it is given."""

from toolselect.core.json_values import Json


def merge(base: Json, overrides: Json) -> Json:
    """`base` with `overrides` laid over it, at every depth."""
    result = dict(base)
    for key, value in overrides.items():
        if isinstance(value, dict) and isinstance(base.get(key), dict):
            result[key] = merge(base[key], value)
        else:
            result[key] = value
    return result


def move_into_group(params: Json, group: str, names: dict[str, str]) -> Json:
    """Moves the settings that a format keeps inside `group` there. `names` gives the format's name for each."""
    inside: Json = {}
    outside: Json = {}
    for key, value in params.items():
        if key in names:
            inside[names[key]] = value
        else:
            outside[key] = value
    if not inside:
        return outside
    # OpenAI's `stop` may be a single string, but the formats that call it `stopSequences` want a list.
    if isinstance(inside.get("stopSequences"), str):
        inside["stopSequences"] = [inside["stopSequences"]]
    return merge({group: inside}, outside)


def replace_in_group(body: Json, group: str, fields: Json) -> Json:
    """`body` with these fields set inside `group`. Unlike `merge`, it replaces each field whole."""
    existing = body.get(group)
    if isinstance(existing, dict):
        fields = existing | fields
    return body | {group: fields}
