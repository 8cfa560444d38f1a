"""Reads the `choices` of a Chat Completions reply as the one answer that was asked for."""

from toolselect.core.json_values import Json, text_of
from toolselect.providers.finish_reasons import CALLED, FAILURES, FINISHED, OUTAGES, STOPPED, UNEXPLAINED
from toolselect.providers.reply import ErrorInside, FinishReason, object_list, unknown_shape

_MODELS_OWN_DOING = (FinishReason.MALFORMED, FinishReason.REFUSED)
_PLAIN_ENDINGS = CALLED | FINISHED
_NO_PLAIN_STOP = CALLED.union(STOPPED, UNEXPLAINED)


def only_choice(body: Json) -> Json:
    """Gateways to Claude may give each block of one answer a choice of its own. Those are joined."""
    if "choices" not in body:
        raise unknown_shape(body)
    choices = object_list(body["choices"], body)
    if not choices:
        raise ErrorInside("The reply holds no choices.")
    if len(choices) == 1:
        return choices[0]
    return _joined(choices, body)


def _joined(choices: list[Json], body: Json) -> Json:
    message: Json = {}
    for part in object_list([choice.get("message") or {} for choice in choices], body):
        _add_to_message(message, part)
    unfinished = [choice for choice in choices if text_of(choice.get("finish_reason")).lower() not in FINISHED]
    ending = unfinished[0] if unfinished else choices[0]
    return ending | {"message": message or None}


def _add_to_message(message: Json, part: Json) -> None:
    for key, value in part.items():
        earlier = message.get(key)
        if not earlier or key == "role":
            message[key] = value
        elif isinstance(earlier, str) and isinstance(value, str):
            message[key] = f"{earlier}\n{value}"
        elif isinstance(earlier, list) and isinstance(value, list):
            message[key] = earlier + value


def last_word(choice: Json) -> str:
    """The finish reason that says most, in lower case. Raises ErrorInside where it was the server that stopped."""
    finish = text_of(choice.get("finish_reason")).lower()
    if finish in _PLAIN_ENDINGS and "native_finish_reason" not in choice and "error" not in choice:
        return finish
    return _unusual_last_word(choice, finish)


def _unusual_last_word(choice: Json, finish: str) -> str:
    # OpenRouter passes on the reason that the host behind it gave.
    native = text_of(choice.get("native_finish_reason")).lower()
    for word in (finish, native):
        # These can come marked as an error, but another try must not replace them.
        if STOPPED.get(word) in _MODELS_OWN_DOING or word in FAILURES:
            return word
    if choice.get("error") or finish in OUTAGES:
        raise ErrorInside(choice.get("error") or f"The reply ended with {finish}.")
    if finish not in STOPPED and native in _NO_PLAIN_STOP:
        return native
    return finish
