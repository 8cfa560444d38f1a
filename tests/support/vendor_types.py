"""The vendors' SDKs as judges of a request body."""

from collections.abc import Iterator
from functools import cache
from typing import Literal, get_args, get_origin

from pydantic import TypeAdapter

# Below these keys lies the user's own data, not the wire format.
_OPAQUE = {"parameters", "input_schema", "parametersjsonschema", "json", "args", "response"}


@cache
def _adapter(wire):
    if wire == "chat":
        from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming as Params
    elif wire == "responses":
        from openai.types.responses.response_create_params import ResponseCreateParamsNonStreaming as Params
    else:
        from anthropic.types.message_create_params import MessageCreateParamsNonStreaming as Params
    return TypeAdapter(Params)


def _consumed(value):
    """Pydantic checks an Iterable field only as it is read."""
    if isinstance(value, dict):
        return {key: _consumed(item) for key, item in value.items()}
    return [_consumed(item) for item in value] if isinstance(value, list | Iterator) else value


def check_against_sdk(wire, body):
    if wire == "gemini":
        from google.genai import types

        models = {"contents": list[types.Content], "systemInstruction": types.Content, "tools": list[types.Tool]}
        models |= {"toolConfig": types.ToolConfig, "generationConfig": types.GenerationConfig}
        models["serviceTier"] = types.ServiceTier
        for key, value in body.items():
            TypeAdapter(models[key]).validate_python(value)
    elif wire == "bedrock":
        import botocore.session
        from botocore.validate import validate_parameters

        service = botocore.session.get_session().get_service_model("bedrock-runtime")
        validate_parameters({"modelId": "m", **body}, service.operation_model("Converse").input_shape)
    else:
        # The SDK follows the newer of Anthropic's versions, which has no temperature. Unknown keys are dropped
        # in validation, so equality shows that there are none.
        body = {key: value for key, value in body.items() if (wire, key) != ("anthropic", "temperature")}
        assert _consumed(_adapter(wire).validate_python(body)) == body


def shapes(value, path=""):
    """The dotted path of every key, in lower case."""
    if isinstance(value, list):
        for item in value:
            yield from shapes(item, path)
    elif isinstance(value, dict):
        for key, item in value.items():
            name = f"{path}.{key.lower()}"
            yield name
            if key.lower() not in _OPAQUE and not (key == "input" and isinstance(item, dict)):
                yield from shapes(item, name)


def literals(annotation):
    """The strings that an SDK's type lists. For a union of models, those of their `type` fields."""
    if get_origin(annotation) is Literal:
        return set(get_args(annotation))
    if hasattr(annotation, "model_fields"):
        return literals(annotation.model_fields["type"].annotation)
    return {value for member in get_args(annotation) for value in literals(member)}


def field_literals(model, field):
    return literals(model.model_fields[field].annotation)
