"""What the writer is asked. A prompt never depends on what was drafted before, so a second run reuses the replies."""

from functools import cache

from toolselect.core import json_schema
from toolselect.core.json_values import at, text_of
from toolselect.core.look_alikes import LookAlikes
from toolselect.core.suite import Suite
from toolselect.core.tools import Tool
from toolselect.jobs.draft.quotas import Quota
from toolselect.jobs.writer import Prompt
from toolselect.wording import excerpt

_LARGEST_BATCH = 10
_LOOK_ALIKES_SHOWN = 3
_EXAMPLES_SHOWN = 8
# A large prime, so that a few batches reach all parts of a long list.
_STRIDE = 7919
_TASK = """\
You write test messages for an AI assistant that has tools. Each is a message that a real person would type to the \
assistant. The person knows what they want, but has never seen the tools, so they never use a tool's name or the \
wording of its description. Each message stands alone, and differs from the others in its words and its situation.
Reply with JSON: {"requests": ["...", "..."]}"""
_STYLES = (
    "Mix short commands, polite questions, and messages that explain a situation first.",
    "Be indirect: state the problem or the goal, and leave the action implied.",
    "Be terse and casual, as in a chat. A few may have a typo.",
    "Write two or three sentences each, with some background that does not matter.",
    "Vary the mood: hurried, annoyed, formal, unsure.",
)
_NEAR_MISSES = (
    "They ask for an explanation or for advice on the same subject, which the assistant can give from what it knows.",
    "They ask for an action on the same subject that none of the tools can do.",
    "They mention the same things in passing, but only chat, give thanks, or say not to do anything yet.",
)


def batch_size(quota: Quota) -> int:
    """A few more than are needed, since some get dropped."""
    return min(_LARGEST_BATCH, quota.cases + 2)


class Prompts:
    """The prompts for one suite. Each names only a few tools, so a list of any length fits."""

    def __init__(self, suite: Suite, look_alikes: LookAlikes) -> None:
        self._tools = suite.tools_under_test
        self._neighbours = cache(lambda tool: look_alikes.of(tool, _LOOK_ALIKES_SHOWN))
        self._system = _system_prompt(suite)

    def anchor(self, quota: Quota, batch: int) -> Tool:
        """The tool that a batch is about. Those that want no tool go round the list."""
        return quota.tool or self._tools[batch * _STRIDE % len(self._tools)]

    def for_batch(self, quota: Quota, batch: int) -> Prompt:
        anchor = self.anchor(quota, batch)
        neighbours = self._neighbours(anchor)
        if quota.tool:
            lines = _for_tool(quota.tool, neighbours, batch_size(quota), batch)
        else:
            lines = _for_no_tool([anchor, *neighbours], batch_size(quota), batch)
        lines.append(f"{_STYLES[batch % len(_STYLES)]} This is set {batch + 1}, so avoid the most obvious messages.")
        return Prompt(system=self._system, message="\n".join(lines), subject=f"the draft for {quota.label}")


def _system_prompt(suite: Suite) -> str:
    parts = [_TASK]
    if suite.system:
        parts.append(
            "The assistant's instructions follow. They are not for you, but keep to their subject, and write in their "
            f"language.\n<instructions>\n{excerpt(suite.system, 3000)}\n</instructions>"
        )
    own = [case.ask for case in suite.cases if not case.sample and len(case.messages) == 1]
    if own:
        examples = own[:: max(1, len(own) // _EXAMPLES_SHOWN)][:_EXAMPLES_SHOWN]
        listed = "\n".join(f"- {excerpt(ask, 300)}" for ask in examples)
        parts.append(f"Its users write like this. Use their language and their kinds of names and ids.\n{listed}")
    return "\n\n".join(parts)


def _for_tool(tool: Tool, neighbours: list[Tool], size: int, batch: int) -> list[str]:
    lines = [f"{tool.name} is the tool that every message must need first.", f"It does this: {_about(tool, 1200)}"]
    if required := _required_values(tool):
        lines.append("Every message must state a concrete, made-up value for each of these, in ordinary words:")
        lines += required
    if neighbours:
        lines.append("A message must not be better served by one of these other tools:")
        lines += _listed(neighbours)
    lines.append(f"Write {size} messages that need {tool.name}.")
    if neighbours and batch % 2:
        rival = neighbours[batch // 2 % len(neighbours)]
        lines.append(f"Make half of them sound close to {rival.name}, with a detail that shows that it would not do.")
    return lines


def _for_no_tool(tools: list[Tool], size: int, batch: int) -> list[str]:
    return [
        "no tool must be needed for these messages, although they sound close to these:",
        *_listed(tools),
        f"Write {size} such near misses. {_NEAR_MISSES[batch % len(_NEAR_MISSES)]}",
    ]


def _required_values(tool: Tool) -> list[str]:
    required = tool.parameters.get("required")
    lines = []
    for name, schema in json_schema.properties(tool.parameters).items():
        if isinstance(required, list) and name in required:
            choices = at(schema, "enum")
            about = f"one of {choices}" if choices else text_of(at(schema, "description"))
            lines.append(f"- {name}: {excerpt(about, 200)}".removesuffix(": "))
    return lines


def _listed(tools: list[Tool]) -> list[str]:
    return [f"- {tool.name}: {_about(tool, 200)}" for tool in tools]


def _about(tool: Tool, limit: int) -> str:
    return excerpt(tool.description, limit) or "(it has no description)"
