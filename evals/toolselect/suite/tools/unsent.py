"""Finds what a source holds for a model, but toolselect does not send."""

import json
from collections.abc import Collection, Iterator
from typing import Any

from toolselect.core.json_values import Json, at
from toolselect.core.unsent import Unsent
from toolselect.suite.parsing.located import as_list, typed
from toolselect.suite.tools.spellings import (
    CALLING_KEYS,
    CONTAINER_KEYS,
    CONVERSATION_KEYS,
    OUTPUT_SCHEMA_KEYS,
    OWN_KEYS,
    SCHEMA_KEYS,
    SYSTEM_KEYS,
    UNSEEN_KEYS,
    WRAPPER_KEYS,
    has_any,
)
from toolselect.wording import keyword_meant

_REQUEST_KEYS = ("model", "modelId", *CONVERSATION_KEYS)
_CHOICE_KEYS = ("tool_choice", "toolChoice", "function_call", "toolConfig", "tool_config")
_DEFAULT_CHOICES: tuple[Any, ...] = ("auto", {"type": "auto"}, {"auto": {}})
# Beside a list of tools, these change nothing that a model sees or does.
_BOOKKEEPING_KEYS = frozenset(
    {"$schema", "name", "version", "type", "jsonrpc", "id", "_meta", "meta", "nextCursor", "ttlMs", "cacheScope"}
    | {"resultType", "serverInfo", "protocolVersion", "capabilities"}
    | {"model", "modelId", "stream", "stream_options", "store", "metadata", "user", "cache_control"}
)


def is_saved_request(container: Json) -> bool:
    return has_any(container, _REQUEST_KEYS)


def skipped_entry(entry: Json) -> Unsent | None:
    """An entry of a vendor's tool list that is no function which a model is offered. None for any other."""
    reason = _reason_to_skip(entry)
    if reason is None:
        return None
    name = entry.get("name") or at(entry, "custom", "name") or entry.get("type") or next(iter(entry))
    return Unsent(name=str(name), is_entry=True, reason=reason, content=_content(entry))


def _reason_to_skip(entry: Json) -> str | None:
    if "cachePoint" in entry:
        return "it is a cache marker, not a tool"
    if _is_built_in_by_type(entry):
        return f"it is a provider's own kind of tool ({entry['type']}), not a function"
    if _is_built_in_by_key(entry):
        return "the provider runs it"
    visibility = at(entry, "_meta", "ui", "visibility")
    if isinstance(visibility, list) and "model" not in visibility:
        return "it is visible to the app only"
    return None


def _is_built_in_by_type(entry: Json) -> bool:
    """Whether this is like OpenAI's `{type: web_search}`. A misspelt `function` is not."""
    kind = entry.get("type")
    # OpenAI's tool search has parameters when the client runs it.
    if kind == "tool_search" and "name" not in entry:
        return True
    if not isinstance(kind, str) or has_any(entry, SCHEMA_KEYS + WRAPPER_KEYS):
        return False
    return keyword_meant(kind, ("function", "object")) is None


def _is_built_in_by_key(entry: Json) -> bool:
    """Whether this is like Gemini's `{googleSearch: {}}`. With a description inside, it is a miswritten tool."""
    if len(entry) != 1 or has_any(entry, WRAPPER_KEYS + OWN_KEYS):
        return False
    (options,) = entry.values()
    return isinstance(options, dict) and "description" not in options


def unsent_fields(tool: str, fields: Json, *, read: Collection[str]) -> Iterator[Unsent]:
    """The fields of a tool, or of its wrapper, that are set and are not among those that were read."""
    for key, written in fields.items():
        if key in read or key in UNSEEN_KEYS:
            continue
        value = typed(written)
        is_default = key == "allowed_callers" and value == ["direct"]
        if value and not is_default:
            yield Unsent(name=key, tool=tool, reason=_reason_for_field(key), content=_content(value))


def _reason_for_field(key: str) -> str:
    if key in CALLING_KEYS:
        return "every tool is offered as a plain function, which the model calls directly"
    if key in SCHEMA_KEYS or key in OUTPUT_SCHEMA_KEYS:
        return "the tool's format has no place for this schema"
    return "toolselect does not know this key there"


def unsent_beside_tools(container: Json, *, read: Collection[str]) -> Iterator[Unsent]:
    """What stands beside a list of tools, as in a saved request, apart from the keys that were read."""
    for key, written in container.items():
        if key in read or key in _BOOKKEEPING_KEYS:
            continue
        value = typed(written)
        if _says_something(key, value):
            yield from _unsent_setting(key, value)


def _says_something(key: str, value: Any) -> bool:
    if key in _CHOICE_KEYS or key in CONTAINER_KEYS:
        return bool(value) and value not in _DEFAULT_CHOICES
    # An empty mapping does: Gemini's `googleSearch: {}` turns that tool on.
    return value not in (None, "", [])


def _unsent_setting(key: str, value: Any) -> Iterator[Unsent]:
    if key in SYSTEM_KEYS:
        yield _system_prompt(key, value)
    elif key in CONVERSATION_KEYS:
        yield from _unsent_conversation(key, as_list(value))
    elif key in _CHOICE_KEYS:
        yield Unsent(name=f"{key} in a tools file", reason="set tool_choice on a case", content=_content(value))
    else:
        yield Unsent(name=f"{key} in a tools file", reason="only the tools are read there", content=_content(value))


def _unsent_conversation(key: str, messages: list[Any]) -> Iterator[Unsent]:
    prompts = []
    turns = []
    for message in messages:
        if at(message, "role") in ("system", "developer"):
            prompts.append(message)
        else:
            turns.append(message)
    if prompts:
        yield _system_prompt(key, prompts)
    if turns:
        name = f"the conversation ({key}) in a tools file"
        yield Unsent(name=name, reason="each case has its own", content=_content(turns))


def _system_prompt(key: str, value: Any) -> Unsent:
    name = f"the system prompt ({key}) in a tools file"
    return Unsent(name=name, reason="put it under system in the suite", content=_content(value))


def _content(value: Any) -> str:
    return json.dumps(typed(value), sort_keys=True)
