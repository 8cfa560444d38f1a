"""The neutral request: everything that the model sees, in no provider's form."""

from dataclasses import dataclass
from typing import NamedTuple

from toolselect.core.agent_context import ASK_MARK, NO_CONTEXT, AgentContext
from toolselect.core.json_values import Json
from toolselect.core.messages import Message, ToolResult, last_words
from toolselect.core.model import Model
from toolselect.core.tools import ToolChoice, Toolset
from toolselect.providers.reply import Reply


class RecordedTurn(NamedTuple):
    """One of the model's recorded turns, with the results that its calls were given."""

    reply: Reply
    body: Json | None
    """None where the provider rejected the turn, and so has no form of its own for it."""
    results: tuple[ToolResult, ...]


@dataclass(frozen=True, eq=False, slots=True)
class Request:
    """What one model is asked, and with which tools."""

    model: Model
    system: str
    toolset: Toolset
    messages: tuple[Message, ...]
    tool_choice: ToolChoice | None = None
    recorded_turns: tuple[RecordedTurn, ...] = ()
    """The model's own turns so far, which follow `messages`."""
    reply_schema: Json | None = None
    """Asks for JSON of this shape, through the wire format's structured output."""
    context: AgentContext = NO_CONTEXT

    @property
    def conversation(self) -> tuple[Message, ...]:
        """The messages as they are sent, with what an agent puts around them."""
        return self.context.around(self.messages)

    @property
    def repeats_the_ask(self) -> bool:
        """Whether an agent puts the user's words in the system prompt too."""
        return self.context is not NO_CONTEXT and ASK_MARK in self.system

    @property
    def prompt(self) -> str:
        """The system prompt as it is sent: the suite's, then the instructions of the tools' servers."""
        system = self.system
        if self.repeats_the_ask:
            system = system.replace(ASK_MARK, last_words(self.messages))
        if system and self.toolset.instructions:
            return f"{system}\n\n{self.toolset.instructions}"
        return system or self.toolset.instructions

    @property
    def choice(self) -> ToolChoice | None:
        """The tool_choice to send. It governs the first turn alone, and means nothing without tools."""
        if self.recorded_turns or not self.toolset.tools:
            return None
        return self.tool_choice
