"""Reads the body of a request, in any of the five wire formats."""

import re
from typing import Any
from urllib.parse import unquote

from msgspec import Struct

from toolselect.core.json_values import Json, at, text_of
from toolselect.suite.tools.spellings import CONVERSATION_KEYS, SYSTEM_KEYS
from toolselect.suite.traffic.turns import SeenTurn, listed, read_turns, texts_in

# Only these can change an answer. Other keys hold ids, and say how the reply is to be delivered.
_SETTINGS = frozenset(
    {"temperature", "top_p", "top_k", "seed", "stop", "stop_sequences", "presence_penalty", "frequency_penalty"}
    | {"max_tokens", "max_completion_tokens", "max_output_tokens", "parallel_tool_calls", "service_tier"}
    | {"reasoning", "reasoning_effort", "thinking", "verbosity", "text", "response_format", "output_config"}
    | {"generationConfig", "safetySettings", "inferenceConfig", "additionalModelRequestFields", "chat_template_kwargs"}
)
_MODEL_IN_PATH = re.compile(r"/models?/([^/]+?)(:(stream)?generateContent|/converse|/invoke)", re.IGNORECASE)


class SeenRequest(Struct, frozen=True, kw_only=True):
    """All that a request shows to a model, and how it asks."""

    wire: str
    """chat, responses, anthropic, gemini or bedrock."""
    model: str
    """Empty where only the request's address named it, and that is not known."""
    turns: list[SeenTurn]
    """The system prompt comes first."""
    tools: list[Any]
    """As the format writes them."""
    tool_choice: Any
    """As the format writes it."""
    settings: Json

    @property
    def system(self) -> str:
        return "\n\n".join(text for turn in self.turns if turn.role == "system" for text in turn.texts)


def is_request(body: Any) -> bool:
    return isinstance(body, dict) and any(isinstance(body.get(key), list | str) for key in CONVERSATION_KEYS)


def read_request(body: Json, path: str = "") -> SeenRequest:
    """`path` is that of its address, where Gemini and Bedrock name the model."""
    prompts = [text for key in SYSTEM_KEYS for text in texts_in(body.get(key))]
    tools = tools_in(body)
    return SeenRequest(
        wire=_wire(body, tools),
        model=_model(body, path),
        turns=[SeenTurn(role="system", texts=prompts), *read_turns(_conversation(body))],
        tools=tools,
        tool_choice=_tool_choice(body),
        settings={key: value for key, value in body.items() if key in _SETTINGS and value not in (None, {}, [])},
    )


def tools_in(body: Json) -> list[Any]:
    tools = listed(body.get("tools") or body.get("functions") or at(body, "toolConfig", "tools"))
    for item in listed(body.get("input")):
        if at(item, "type") == "additional_tools":
            tools = tools + listed(item.get("tools"))
    return tools


def _conversation(body: Json) -> Any:
    conversation: Any = next((body[key] for key in CONVERSATION_KEYS if body.get(key)), [])
    if isinstance(conversation, list):
        return [item for item in conversation if at(item, "type") != "additional_tools"]
    return conversation


def _model(body: Json, path: str) -> str:
    if named := text_of(body.get("model") or body.get("modelId")):
        return named
    in_path = _MODEL_IN_PATH.search(path)
    return unquote(in_path[1]) if in_path else ""


def _tool_choice(body: Json) -> Any:
    return (
        body.get("tool_choice")
        or body.get("function_call")
        or at(body, "toolConfig", "toolChoice")
        or at(body, "toolConfig", "functionCallingConfig")
        or at(body, "tool_config", "function_calling_config")
    )


def _wire(body: Json, tools: list[Any]) -> str:
    if "contents" in body:
        return "gemini"
    if "input" in body:
        return "responses"
    if "toolConfig" in body or "inferenceConfig" in body:
        return "bedrock"
    if "system" in body or any(at(tool, "input_schema") for tool in tools):
        return "anthropic"
    return "chat"
