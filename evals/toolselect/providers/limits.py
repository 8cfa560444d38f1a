"""What a provider would refuse or ignore, found before anything is paid for."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from toolselect.core import json_schema
from toolselect.core.location import Location
from toolselect.core.model import Model
from toolselect.core.tools import Toolset
from toolselect.providers.request import Request
from toolselect.providers.tool_names import real_names, wire_name

_MOST_STRICT_TOOLS_ON_ANTHROPIC = 20
_COMBINED_ROOT = ("anyOf", "oneOf", "allOf", "enum", "not")


class LimitViolation(NamedTuple):
    text: str
    blocks: bool = True
    """False for limits that only third parties report. The provider is left to enforce those."""
    location: Location | None = None


def choice_violations(request: Request) -> Iterator[LimitViolation]:
    model = request.model
    if ("name" if request.forced_name else request.choice) in model.host.ignored_choices:
        yield LimitViolation(
            f"{model.provider} ignores tool_choice: {request.choice}, so the score of {model.name} would mislead. "
            "Remove the tool_choice, or leave out this model."
        )


def toolset_violations(model: Model, toolset: Toolset) -> Iterator[LimitViolation]:
    host, size = model.host, len(toolset.tools)
    fewer = "Offer fewer with include or exclude."
    if host.max_tools and size > host.max_tools:
        yield LimitViolation(f"{model.provider} takes at most {host.max_tools} tools, and would get {size}. {fewer}")
    if host.reported_max_tools and size > host.reported_max_tools:
        text = f"{model.provider} is reported to take at most {host.reported_max_tools} tools, and gets {size}."
        yield LimitViolation(f"{text} {fewer}", blocks=False)
    if host.wire == "anthropic" and sum(tool.strict for tool in toolset.tools) > _MOST_STRICT_TOOLS_ON_ANTHROPIC:
        yield LimitViolation(
            f"anthropic takes at most {_MOST_STRICT_TOOLS_ON_ANTHROPIC} strict tools. Mark fewer as strict."
        )
    names = real_names(host.wire, toolset)
    for tool in toolset.tools:
        sent = wire_name(host.wire, tool.name)
        if names[sent] != tool.name:
            text = f"{tool.name} and {names[sent]} would both reach {model.provider} as {sent}. Rename one."
            yield LimitViolation(text, location=tool.location)
        if host.local or host.wire == "gemini":
            continue
        if "type" not in tool.parameters or any(keyword in tool.parameters for keyword in _COMBINED_ROOT):
            text = f"{model.provider} may refuse the schema of {tool.name}. Make its root a plain type: object."
            yield LimitViolation(text, blocks=False, location=tool.location)
        if host.wire == "anthropic":
            for name in json_schema.properties(tool.parameters):
                if not re.fullmatch(r"[A-Za-z0-9_.-]{1,64}", name):
                    text = f"anthropic may refuse the argument name {name} of {tool.name}. Use letters, digits and _."
                    yield LimitViolation(text, blocks=False, location=tool.location)
