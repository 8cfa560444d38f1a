"""Takes out of a logged conversation what the suite's agent adds by itself, so that it is not sent twice."""

import re
from itertools import filterfalse

from msgspec.structs import replace

from toolselect.core.agent_context import ASK_MARK, AgentContext
from toolselect.core.messages import Message
from toolselect.core.near_copies import words_of
from toolselect.jobs.importing.calls import Reason, Unusable
from toolselect.suite.agent.clock import DATE, TIME, WEEKDAY

# What differs from one request to the next, or was masked in the snapshot.
_CHANGING = re.compile(rf"{DATE}|{TIME}|{WEEKDAY}|[\w@.+-]*\d[\w@.+-]*")


class ContextRemover:
    """The reverse of `AgentContext.around`. It allows for other dates, ids and paths than the snapshot's."""

    def __init__(self, context: AgentContext) -> None:
        self._context = context
        opening, closing = context.template.split(ASK_MARK)[:2]
        # The lines next to the user's words mark them off. Those further away may hold anything.
        last_line = opening.rstrip().rpartition("\n")[2]
        first_line = closing.lstrip().partition("\n")[0]
        self._opening = _pattern(last_line)
        self._closing = _pattern(first_line)

    def remove(self, messages: list[Message]) -> list[Message]:
        if not self._context.key:
            return messages
        own = list(filterfalse(self._is_added, self._without_opening(messages)))
        asks = [place for place, message in enumerate(own) if message.role == "user"]
        # Two texts in a row may be the user's words and a context that has changed since.
        has_neighbours = any(place + 1 in asks for place in asks)
        if has_neighbours and (self._context.before or self._context.after):
            raise Unusable(Reason.OTHER_CONTEXT)
        return self._unwrapped(own, asks)

    def _unwrapped(self, messages: list[Message], asks: list[int]) -> list[Message]:
        own = list(messages)
        for place in asks:
            words = self._words(own[place].text)
            # Some agents wrap only the latest turn.
            if words is None and place == asks[-1]:
                raise Unusable(Reason.OTHER_CONTEXT)
            own[place] = replace(own[place], text=words or own[place].text)
        return own

    def _without_opening(self, messages: list[Message]) -> list[Message]:
        before = self._context.before
        opening = messages[: len(before)]
        has_same_roles = [message.role for message in opening] == [message.role for message in before]
        if has_same_roles and len(messages) > len(before) and any(map(_resembles, opening, before)):
            return messages[len(before) :]
        return messages

    def _is_added(self, message: Message) -> bool:
        reminders = [added for added in self._context.before if added.role == "user"]
        return any(_resembles(message, added) for added in (*reminders, *self._context.after))

    def _words(self, text: str) -> str | None:
        """None if the text does not follow the template."""
        if self._opening:
            opening = self._opening.search(text)
            if opening is None:
                return None
            text = text[opening.end() :]
        if self._closing:
            closings = list(self._closing.finditer(text))
            if not closings:
                return None
            text = text[: closings[-1].start()]
        return text.strip() or None


def _pattern(line: str) -> re.Pattern[str] | None:
    if not line.strip():
        return None
    changing = rf"(?:{DATE}|{TIME}|{WEEKDAY}|[\w@.+-]{{1,80}})"
    return re.compile(changing.join(map(re.escape, _CHANGING.split(line.strip()))))


def _resembles(message: Message, added: Message) -> bool:
    if message.role != added.role or [call.name for call in message.calls] != [call.name for call in added.calls]:
        return False
    tag = re.match(r"<[\w-]+>", added.text)
    if tag and message.text.startswith(tag[0]) and message.text.rstrip().endswith(">"):
        return True
    words = set(words_of(message.text))
    added_words = set(words_of(added.text))
    return len(words & added_words) >= 0.7 * len(words | added_words)
