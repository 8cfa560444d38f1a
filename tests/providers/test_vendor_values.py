"""Fails when a vendor's SDK gains a finish reason, an error code or a type of output that has no meaning here yet."""

import pytest

from tests.providers.building import request_to
from tests.support.vendor_types import field_literals, literals
from toolselect.providers import finish_reasons, http_errors, rejected_answers, wires
from toolselect.providers.reply import Fault, FinishReason, NoAnswer
from toolselect.providers.wires import anthropic, bedrock, openai_responses

TABLES = [
    finish_reasons.FINISHED,
    finish_reasons.CALLED,
    finish_reasons.UNEXPLAINED,
    finish_reasons.STOPPED,
    finish_reasons.OUTAGES,
    finish_reasons.FAILURES,
]


def assert_each_has_one_meaning(words):
    assert words
    assert [word for word in words if sum(word.lower() in table for table in TABLES) != 1] == []


def test_openai():
    from openai.types.chat.chat_completion import Choice
    from openai.types.responses import ResponseError, ResponseOutputItem, ResponseStatus
    from openai.types.responses.response import IncompleteDetails

    assert_each_has_one_meaning(field_literals(Choice, "finish_reason"))
    assert_each_has_one_meaning(literals(ResponseStatus))
    assert_each_has_one_meaning(field_literals(IncompleteDetails, "reason"))
    codes = field_literals(ResponseError, "code")
    assert "bio_policy" in codes
    assert codes - set(http_errors.STATUS_OF_CODE) - rejected_answers.REFUSAL_CODES == set()
    items = literals(ResponseOutputItem) - openai_responses.PASSIVE_ITEMS - openai_responses.CLIENT_ITEMS
    assert items == set(openai_responses.CALL_ITEMS)


def test_anthropic():
    from anthropic.types import ContentBlock, StopReason
    from anthropic.types.beta import BetaContentBlock, BetaStopReason
    from anthropic.types.shared import ErrorType

    assert_each_has_one_meaning(literals(StopReason) | literals(BetaStopReason))
    assert (literals(ContentBlock) | literals(BetaContentBlock)) - anthropic.PASSIVE_BLOCKS == {"text", "tool_use"}
    assert "overloaded_error" in literals(ErrorType)
    assert literals(ErrorType) - set(http_errors.STATUS_OF_CODE) == set()


def test_google():
    from google.genai import types

    assert_each_has_one_meaning([reason.value for reason in types.FinishReason])
    for reason in types.BlockedReason:
        reply = wires.read(request_to("gemini"), 200, {"promptFeedback": {"blockReason": reason.value}})
        assert reply.finish_reason is FinishReason.REFUSED
    # Only function_call is for the client to run. The server runs a tool_call.
    parts = {name for name in types.Part.model_fields if finish_reasons.may_be_a_call(name)}
    assert parts == {"function_call", "function_response", "tool_call", "tool_response"}


def test_bedrock():
    import botocore.session

    service = botocore.session.get_session().get_service_model("bedrock-runtime")
    assert_each_has_one_meaning(service.shape_for("StopReason").enum)
    assert set(service.shape_for("ContentBlock").members) - bedrock.PASSIVE_BLOCKS == {"toolUse"}
    faults = {}
    for shape in service.operation_model("Converse").error_shapes:
        with pytest.raises(NoAnswer) as raised:
            wires.read(request_to("bedrock"), shape.metadata["error"]["httpStatusCode"], {"message": "No."})
        faults[shape.name.removesuffix("Exception")] = raised.value.fault
    assert faults == {
        "AccessDenied": Fault.MODEL,
        "ResourceNotFound": Fault.MODEL,
        "Validation": Fault.REQUEST,
        "Throttling": Fault.RATE_LIMIT,
        "ModelNotReady": Fault.RATE_LIMIT,
        "ModelTimeout": Fault.OUTAGE,
        "ModelError": Fault.OUTAGE,
        "InternalServer": Fault.OUTAGE,
        "ServiceUnavailable": Fault.OUTAGE,
    }


def test_mistral():
    from mistralai.client.models import ChatCompletionChoice

    assert_each_has_one_meaning(field_literals(ChatCompletionChoice, "finish_reason"))


def test_groq():
    from groq.types.chat.chat_completion import Choice

    assert_each_has_one_meaning(field_literals(Choice, "finish_reason"))
