"""Checks a drafted label by asking a model that is told nothing of it."""

from msgspec.structs import replace

from toolselect.core.labels import NO_TOOL
from toolselect.core.look_alikes import LookAlikes
from toolselect.core.messages import Message
from toolselect.core.model import Model
from toolselect.core.suite import Suite
from toolselect.core.tools import Tool, Tools, Toolset
from toolselect.providers.reply import Reply
from toolselect.providers.request import Request
from toolselect.recordings import keys
from toolselect.recordings.draws import Draw
from toolselect.running.planned import PlannedRequest
from toolselect.scoring.credit import is_finished_text

# No score ever looks for this draw, so an opinion cannot be reused as an answer.
OPINION_DRAW = Draw(number=1, pair=keys.digest("second opinion"))
_MOST_TOOLS = 100
_TOOLS_FROM_A_LONGER_LIST = 40


class SecondOpinions:
    """Plans ordinary requests, with the tools and the distractors offered."""

    def __init__(self, model: Model, suite: Suite, tools: Tools, look_alikes: LookAlikes) -> None:
        self._model = model
        self._suite = suite
        # An opinion is about the label, so it takes one turn: nothing is hidden, and there is no preamble.
        self._in_sight = {tool: replace(tool, deferred=False) for tool in tools if tool.name not in suite.preamble}
        self._all = Toolset(tuple(self._in_sight.values()))
        self._look_alikes = look_alikes
        self._toolsets: dict[Tool, Toolset] = {}

    def plan(self, ask: str, anchor: Tool) -> PlannedRequest:
        request = Request(
            model=self._model,
            system=self._suite.system,
            toolset=self._toolset(anchor),
            messages=(Message(role="user", text=ask),),
            tool_choice=self._suite.context.tool_choice,
            context=self._suite.context,
        )
        return PlannedRequest(
            request=request, key=keys.first_turn(request), draw=OPINION_DRAW, subject="a second opinion"
        )

    def _toolset(self, anchor: Tool) -> Toolset:
        """Providers refuse very long lists, so from one of those only the anchor's look-alikes are offered."""
        if len(self._all.tools) <= _MOST_TOOLS:
            return self._all
        if anchor not in self._toolsets:
            near = {anchor, *self._look_alikes.of(anchor, _TOOLS_FROM_A_LONGER_LIST)}
            loaders = self._all.skill_loaders
            kept = [copy for tool, copy in self._in_sight.items() if tool in near or tool.name in loaders]
            self._toolsets[anchor] = Toolset(tuple(kept))
        return self._toolsets[anchor]


def pick_in(reply: Reply) -> str | None:
    """The label that the reply stands for. None if it is empty, cut or malformed."""
    if reply.calls:
        return reply.calls[0].name or None
    return NO_TOOL if is_finished_text(reply) else None
