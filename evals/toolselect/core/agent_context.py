"""What the user's own program puts around the words of its user."""

from collections.abc import Sequence
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from toolselect.core.messages import Message, conversation_key
from toolselect.core.tools import ToolChoice

ASK_MARK = "{{ask}}"
"""Stands for the user's words in the texts of an agent."""


class AgentContext(Struct, frozen=True, eq=False, kw_only=True, dict=True):
    """The messages and the tool choice that an agent sends with every request."""

    before: tuple[Message, ...] = ()
    template: str = ASK_MARK
    """The message that holds the user's words."""
    after: tuple[Message, ...] = ()
    tool_choice: ToolChoice | None = None

    @property
    def messages(self) -> tuple[Message, ...]:
        return (*self.before, Message(role="user", text=self.template), *self.after)

    @cached_property
    def key(self) -> str:
        """Equal for two contexts exactly when their messages are. Empty where they add nothing."""
        if not self.before and not self.after and self.template == ASK_MARK:
            return ""
        return conversation_key(self.messages)

    @cached_property
    def written(self) -> str:
        """As reports show it."""
        if not self.key:
            return ""
        lines = []
        for message in self.messages:
            lines.append(f"{message.role}: {message.text}")
            lines += [f"{call.name}({call.arguments}): {call.result.written}" for call in message.calls]
        return "\n".join(lines)

    def around(self, messages: Sequence[Message]) -> tuple[Message, ...]:
        """A case's turns, as the agent would send them. The template goes round the user's last turn."""
        if not self.key:
            return tuple(messages)
        last = max(index for index, message in enumerate(messages) if message.role == "user")
        words = messages[last].text
        filled = [replace(message, text=message.text.replace(ASK_MARK, words)) for message in self.messages]
        opening = len(self.before)
        return (*filled[:opening], *messages[:last], *filled[opening:], *messages[last + 1 :])


NO_CONTEXT = AgentContext()
