"""Shares out the number of cases among the tools, the distractors and the requests that want no tool."""

import math
from itertools import chain

from msgspec import Struct

from toolselect.core.labels import NO_TOOL
from toolselect.core.look_alikes import LookAlikes
from toolselect.core.suite import Suite
from toolselect.core.tools import Tool, Tools

MOST_CASES = 50_000
_CASES_PER_TOOL = 20
_FEWEST_CASES = 300
_SHARE_FOR_OUTSIDERS = 0.1
"""For no tool, and as much again for the distractors."""


class Quota(Struct, frozen=True, eq=False, kw_only=True):
    """How many cases one label should have."""

    tool: Tool | None
    cases: int

    @property
    def label(self) -> str:
        return self.tool.name if self.tool else NO_TOOL


def distractors_of(suite: Suite) -> Tools:
    """Those of all its sets, each name once. A label could not name one that has the bare name of a real tool."""
    taken = {tool.bare_name for tool in suite.tools}
    tools = chain.from_iterable(suite.distractors.values())
    return tuple({tool.name: tool for tool in tools if tool.name not in taken}.values())


def quotas_for(suite: Suite, total: int | None, look_alikes: LookAlikes) -> list[Quota]:
    distractors = distractors_of(suite)
    # An agent that forces a call has no requests that want none.
    share_for_none = 0 if suite.context.tool_choice else _SHARE_FOR_OUTSIDERS
    share_for_distractors = _SHARE_FOR_OUTSIDERS if distractors else 0
    if total is None:
        share_for_tools = 1 - share_for_none - share_for_distractors
        total = min(
            MOST_CASES, max(_FEWEST_CASES, math.ceil(_CASES_PER_TOOL * len(suite.tools_under_test) / share_for_tools))
        )
    for_none = round(share_for_none * total)
    for_distractors = round(share_for_distractors * total)
    quotas = _spread(suite.tools_under_test, total - for_none - for_distractors)
    if distractors:
        quotas += _spread(_nearest_first(distractors, suite.tools, look_alikes), for_distractors)
    quotas.append(Quota(tool=None, cases=for_none))
    return [quota for quota in quotas if quota.cases]


def _spread(tools: Tools, total: int) -> list[Quota]:
    each, left_over = divmod(total, len(tools))
    return [Quota(tool=tool, cases=each + 1 if place < left_over else each) for place, tool in enumerate(tools)]


def _nearest_first(distractors: Tools, tools: Tools, look_alikes: LookAlikes) -> Tools:
    """A greedy description takes requests from the distractors that resemble it."""
    near = {other for tool in tools for other in look_alikes.of(tool, 3)}
    return tuple(sorted(distractors, key=lambda distractor: distractor not in near))
