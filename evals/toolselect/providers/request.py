"""The neutral request: everything that the model sees, in no provider's form."""

from collections.abc import Mapping
from typing import NamedTuple

from msgspec import Struct

from toolselect.core.agent_context import ASK_MARK, NO_CONTEXT, AgentContext
from toolselect.core.json_values import Json
from toolselect.core.messages import Message, ToolResult, last_words
from toolselect.core.model import Model
from toolselect.core.tools import ToolChoice, Toolset
from toolselect.providers.offer import has_search_of_its_own, offered_tools
from toolselect.providers.reply import Reply, SearchResult


class RecordedTurn(NamedTuple):
    """One of the model's recorded turns, with the results that its calls were given."""

    reply: Reply
    body: Json | None
    """None where the provider rejected the turn, and so has no form of its own for it."""
    results: tuple[ToolResult, ...]
    is_passed_over: bool = False
    """Whether it came before the pick."""
    searches: Mapping[int, SearchResult] = {}
    """What its searches found, by the position of the call."""


class Request(Struct, eq=False):
    """What one model is asked, and with which tools. It is never changed."""

    model: Model
    system: str
    toolset: Toolset
    """All that the model may pick. `offered` is what the request declares."""
    messages: tuple[Message, ...]
    tool_choice: ToolChoice | None = None
    recorded_turns: tuple[RecordedTurn, ...] = ()
    """The model's own turns so far, which follow `messages`."""
    reply_schema: Json | None = None
    """Asks for JSON of this shape, through the wire format's structured output."""
    context: AgentContext = NO_CONTEXT

    @property
    def offered(self) -> Toolset:
        if self.toolset.is_flat:
            return self.toolset
        return offered_tools(self.toolset, self.model.host.wire, found=self.found, in_history=self._in_history)

    @property
    def _in_history(self) -> frozenset[str]:
        return frozenset(call.name for message in self.conversation for call in message.calls)

    @property
    def found(self) -> frozenset[str]:
        """The names of the tools that a search has found, or that the history shows to be loaded."""
        names = set(self._in_history)
        for turn in self.recorded_turns:
            for search in turn.searches.values():
                names.update(search.found)
        return frozenset(names)

    @property
    def provider_searches(self) -> bool:
        return has_search_of_its_own(self.toolset, self.model.host.wire)

    @property
    def hides_tools(self) -> bool:
        return self.toolset.search_tool is not None or self.provider_searches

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
        instructions = self.offered.instructions
        if system and instructions:
            return f"{system}\n\n{instructions}"
        return system or instructions

    @property
    def choice(self) -> ToolChoice | None:
        """The tool_choice to send. It means nothing without tools, or once the model has picked."""
        if not self.toolset.tools:
            return None
        if not self.recorded_turns:
            return self.tool_choice
        # A forced call of the preamble would otherwise be forced for ever.
        if self.tool_choice == "required" and self.recorded_turns[-1].is_passed_over:
            return self.tool_choice
        return None
