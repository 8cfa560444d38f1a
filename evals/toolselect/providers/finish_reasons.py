"""What each provider's word for the end of a reply means.

One table serves all wire formats, because gateways pass on the word of the host behind them. Words are in lower case.
"""

from toolselect.providers.reply import Call, ErrorInside, Fault, FinishReason, NoAnswer, Reply

# Some servers give no reason at all.
FINISHED = frozenset(
    {"", "stop", "end_turn", "stop_sequence", "completed", "complete", "eos", "eos_token", "end", "finished"}
)
# The model stopped in order to call a tool.
CALLED = frozenset({"tool_calls", "tool_call", "tool_use", "function_call"})
# The provider does not say why the model stopped. A word that is in no table is read in the same way.
UNEXPLAINED = frozenset({"other", "finish_reason_unspecified", "image_other", "no_image"})
STOPPED = {
    "length": FinishReason.TRUNCATED,
    "model_length": FinishReason.TRUNCATED,
    "max_tokens": FinishReason.TRUNCATED,
    "max_output_tokens": FinishReason.TRUNCATED,
    "max_messages": FinishReason.TRUNCATED,
    "model_context_window_exceeded": FinishReason.TRUNCATED,
    "reasoning_deadline_exceeded": FinishReason.TRUNCATED,
    "incomplete": FinishReason.TRUNCATED,
    "continuation": FinishReason.TRUNCATED,
    "compaction": FinishReason.TRUNCATED,
    "pause_turn": FinishReason.TRUNCATED,
    "repetition": FinishReason.TRUNCATED,
    "steered": FinishReason.TRUNCATED,
    "refusal": FinishReason.REFUSED,
    "content_filter": FinishReason.REFUSED,
    "content_filtered": FinishReason.REFUSED,
    "guardrail_intervened": FinishReason.REFUSED,
    "safety": FinishReason.REFUSED,
    "sensitive": FinishReason.REFUSED,
    "recitation": FinishReason.REFUSED,
    "language": FinishReason.REFUSED,
    "blocklist": FinishReason.REFUSED,
    "prohibited_content": FinishReason.REFUSED,
    "spii": FinishReason.REFUSED,
    "model_armor": FinishReason.REFUSED,
    "escalation": FinishReason.REFUSED,
    "image_safety": FinishReason.REFUSED,
    "image_prohibited_content": FinishReason.REFUSED,
    "image_recitation": FinishReason.REFUSED,
    "malformed_function_call": FinishReason.MALFORMED,
    "malformed_tool_use": FinishReason.MALFORMED,
    "malformed_model_output": FinishReason.MALFORMED,
    "malformed_response": FinishReason.MALFORMED,
    "unexpected_tool_call": FinishReason.MALFORMED,
    "too_many_tool_calls": FinishReason.MALFORMED,
    "schema_enforcement_failed": FinishReason.MALFORMED,
}
# The server gave up, or has not finished.
OUTAGES = frozenset(
    {"error", "failed", "abort", "aborted", "cancelled", "queued", "in_progress"}
    | {"insufficient_system_resource", "network_error", "server_timeout", "timeout"}
)
# No retry will cure these.
FAILURES = {
    "pup_limited_disabled": (
        Fault.MODEL,
        "Google has limited or disabled the account under its Prohibited Use Policy (PUP_LIMITED_DISABLED). "
        "Appeal to Google, or use another account.",
    ),
    "missing_thought_signature": (
        Fault.REQUEST,
        "Gemini wants a thought signature that this history lacks. Shorten the history.",
    ),
}


def ended_by(word: str, *, calls: list[Call], text: str, has_unread_call: bool = False) -> Reply:
    """The reply that ended with this word. Raises ErrorInside or NoAnswer where it is no answer of the model's.

    `has_unread_call` says that the reply waits for the client to run something other than one of the suite's tools.
    """
    word = word.lower()
    if word in STOPPED:
        finish_reason = STOPPED[word]
    elif word in OUTAGES:
        raise ErrorInside(f"The reply ended with {word}.")
    elif word in FAILURES:
        fault, message = FAILURES[word]
        raise NoAnswer(fault, message)
    elif calls:
        finish_reason = FinishReason.FINISHED
    elif word in CALLED or has_unread_call:
        finish_reason = FinishReason.MALFORMED
    elif text and word not in FINISHED:
        # Nothing shows that the model came to the end of its words.
        finish_reason = FinishReason.TRUNCATED
    else:
        finish_reason = FinishReason.FINISHED
    return Reply(calls=calls, text=text, finish_reason=finish_reason)


def may_be_a_call(kind: str) -> bool:
    """Whether a part of a reply, of a type that is not known here, could hold a call."""
    kind = kind.lower()
    return any(word in kind for word in ("call", "tool", "function")) and not kind.endswith(("result", "output"))
