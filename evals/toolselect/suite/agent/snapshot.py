"""What a snapshot holds of an agent's request, and which requests cannot be tested."""

import json
from typing import Any

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from toolselect.core.agent_context import ASK_MARK
from toolselect.core.hosts import HOSTS
from toolselect.core.json_values import Json, at, text_of
from toolselect.core.messages import Message
from toolselect.errors import InputError
from toolselect.suite.agent.redirection import provider_in
from toolselect.suite.agent.search import is_search_entry
from toolselect.suite.tools.unsent import skipped_entry
from toolselect.suite.traffic.requests import SeenRequest, read_request
from toolselect.suite.traffic.turns import listed, to_messages
from toolselect.wording import excerpt

_USUAL_PROVIDERS = {"chat": "openai-chat", "responses": "openai"}
_STORED_AT_THE_PROVIDER = ("previous_response_id", "conversation", "prompt", "cachedContent", "cached_content")
_CHOICES = {"auto": None, "validated": None, "required": "required", "any": "required", "none": "none"}


class AgentSnapshot(Struct, kw_only=True):
    """The content of an agent's snapshot. The user's words are replaced by ASK_MARK."""

    model: str = ""
    """As a suite names it. Empty where the request did not."""
    params: Json = field(default_factory=dict)
    system: str = ""
    messages: list[Message]
    tool_choice: str | None = None
    tools: list[Any]
    unsent: list[str] = field(default_factory=list)
    """The kinds of content that no request of toolselect's can carry."""

    def as_json(self) -> Json:
        try:
            written: Json = json.loads(msgspec.json.encode(self))
        except UnicodeEncodeError as error:
            # The text is not quoted, since its secrets are not masked yet.
            raise InputError(
                "This request holds half of a character, as when a text is shortened in the middle of an emoji. "
                "Make the agent cut its texts between characters."
            ) from error
        return written


def snapshot_of(body: Json, *, path: str = "", words: str | None) -> AgentSnapshot:
    """`words` are what the user said. If they are not known, they are the last text of the user's."""
    request = read_request(body, path)
    _refuse_what_cannot_be_tested(body, request)
    messages = _marked_messages(request, words)
    return AgentSnapshot(
        model=_model_name(request, path),
        params=request.settings,
        system=request.system.replace(words, ASK_MARK) if words else request.system,
        messages=messages,
        tool_choice=_tool_choice(request.tool_choice),
        tools=[_without_accounts(tool) for tool in request.tools if at(tool, "cachePoint") is None],
        unsent=sorted({kind for turn in request.turns for kind in turn.unreadable}),
    )


def _marked_messages(request: SeenRequest, words: str | None) -> list[Message]:
    messages = to_messages(request.turns)
    if not words:
        _mark_last_words(messages)
        return messages
    if not any(message.role == "user" and words in message.text for message in messages):
        raise InputError(
            f'No message of the user in this request holds the words "{excerpt(words, 60)}", so toolselect '
            "cannot tell where a case goes. The program must pass on what it is given in place of {ask}."
        )
    return [replace(message, text=message.text.replace(words, ASK_MARK)) for message in messages]


def _mark_last_words(messages: list[Message]) -> None:
    users = [index for index, message in enumerate(messages) if message.role == "user"]
    if not users:
        raise InputError("This request holds no words of the user's. Save one in which the user asks something.")
    messages[users[-1]] = Message(role="user", text=ASK_MARK)


def _refuse_what_cannot_be_tested(body: Json, request: SeenRequest) -> None:
    tools = [inner for tool in request.tools for inner in listed(at(tool, "tools")) or [tool]]
    if any(map(_runs_javascript, tools)):
        raise InputError(
            "This agent has the model write JavaScript that calls the tools, as Codex does by default. Most of them "
            "are not in the request, so there is no pick to score. Choose a model that is offered them as functions."
        )
    for key in _STORED_AT_THE_PROVIDER:
        if body.get(key):
            raise InputError(
                f"This request refers to content that the provider has stored ({key}), which toolselect cannot read. "
                "Make the agent send its prompt and its messages itself."
            )
    if not tools:
        raise InputError("This request offers no tools. It may be a side request, as for a title. Save the main one.")


def _runs_javascript(tool: Any) -> bool:
    return at(tool, "type") == "custom" and "ALL_TOOLS" in text_of(at(tool, "description"))


def _model_name(request: SeenRequest, path: str) -> str:
    provider = provider_in(path)
    if provider is None or HOSTS[provider].wire != request.wire:
        provider = _USUAL_PROVIDERS.get(request.wire, request.wire)
    return f"{provider}/{request.model}" if request.model else ""


def _tool_choice(written: Any) -> str | None:
    """As a case writes it."""
    if not written:
        return None
    names = listed(at(written, "allowedFunctionNames") or at(written, "allowed_function_names"))
    name = _forced_name(written)
    mode = _mode(written)
    if name or (mode == "any" and len(names) == 1):
        return str(name or names[0])
    if mode not in _CHOICES or names:
        raise InputError(
            f"The agent's tool choice, {excerpt(json.dumps(written), 120)}, has no counterpart in toolselect. Offer "
            "only the tools that the model may call."
        )
    return _CHOICES[mode]


def _forced_name(tool_choice: Any) -> Any:
    return at(tool_choice, "name") or at(tool_choice, "function", "name") or at(tool_choice, "tool", "name")


def _mode(tool_choice: Any) -> str:
    if isinstance(tool_choice, dict):
        # Bedrock's is the only key.
        tool_choice = tool_choice.get("type") or tool_choice.get("mode") or next(iter(tool_choice))
    return text_of(tool_choice).lower()


def _without_accounts(tool: Any) -> Any:
    """A provider's own tool is only named, since its settings can hold tokens and the ids of stores."""
    if not isinstance(tool, dict) or not skipped_entry(tool) or is_search_entry(tool) or "tools" in tool:
        return tool
    return {key: tool[key] for key in ("type", "name") if key in tool} or {key: {} for key in tool}
