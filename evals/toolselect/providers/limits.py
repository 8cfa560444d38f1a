"""What a provider would refuse or ignore, found before anything is paid for."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from toolselect.core.location import Location
from toolselect.core.model import Model
from toolselect.core.tools import NamedTool, Toolset
from toolselect.providers.model_ids import misspelling
from toolselect.providers.offer import NATIVE_SEARCH_WIRES, offered_tools
from toolselect.providers.request import Request
from toolselect.providers.tool_names import suite_names
from toolselect.providers.wires import wire_for
from toolselect.providers.wires.params import usual_name
from toolselect.wording import listing

# What it means for a score that a tool's field is not sent.
_WITHOUT_FIELD = {
    "strict": "so the arguments are not held to the schema",
    "defer_loading": "so the model sees the whole definition from the start",
    "namespace": "so the tools go under their own names, and its description follows the system prompt",
    "output_schema": "so the model does not see the shape of the result",
}


class LimitViolation(NamedTuple):
    """One way in which a request breaks a limit of its host or of its wire format."""

    text: str
    blocks: bool = True
    """False for limits that only third parties report. The provider is left to enforce those."""
    location: Location | None = None


def choice_violations(request: Request) -> Iterator[LimitViolation]:
    """A tool_choice that would not reach the model."""
    model = request.model
    form = "name" if isinstance(request.choice, NamedTool) else request.choice
    if form in model.host.ignored_choices or form in wire_for(model).unsupported_choices:
        yield LimitViolation(
            text=f"{model.provider} ignores tool_choice: {request.choice}, so the score of {model.name} would mislead. "
            "Remove the tool_choice, or leave out this model."
        )


def model_violations(model: Model) -> Iterator[LimitViolation]:
    """An id or a setting that belongs to another provider. These only warn, since a gateway may take them."""
    text = misspelling(model)
    if text:
        yield LimitViolation(text=text, blocks=False, location=model.location)
    for name in model.params:
        if usual_name(name) in wire_for(model).unsupported_settings and not model.base_url:
            text = f"{model.provider} has no setting like {name}. Remove it from the params of {model.name}."
            yield LimitViolation(text=text, blocks=False, location=model.location)


def unsent(model: Model, toolset: Toolset) -> list[str]:
    """A sentence for each field of these tools that cannot be sent to the model's provider."""
    wire = wire_for(model)
    tools_by_field: defaultdict[str, list[str]] = defaultdict(list)
    for tool in toolset.tools:
        for field in wire.unsent_fields(tool):
            tools_by_field[field].append(tool.name)
        if tool.namespace and model.host.wire != "responses":
            tools_by_field["namespace"].append(tool.name)
    if toolset.search:
        tools_by_field.pop("defer_loading", None)
    # Sorted, so that the order of the tools changes no sentence.
    return [
        f"{model.provider} cannot be sent the {field} of {listing(sorted(names))}, {_WITHOUT_FIELD[field]}."
        for field, names in sorted(tools_by_field.items())
    ]


def toolset_violations(model: Model, toolset: Toolset) -> Iterator[LimitViolation]:
    """Too many tools, names that would collide, schemas that may be refused, and fields that cannot be sent."""
    wire = wire_for(model)
    yield from model_violations(model)
    for text in unsent(model, toolset):
        yield LimitViolation(text=text, blocks=False)
    yield from _search_violations(model, toolset)
    offered = offered_tools(toolset, model.host.wire)
    is_hidden = model.host.wire in NATIVE_SEARCH_WIRES
    yield from _size_violations(model, len(offered.tools) - (len(offered.deferred) if is_hidden else 0))
    for text in wire.toolset_errors(offered):
        yield LimitViolation(text=text)
    yield from _tool_violations(model, toolset)


def _search_violations(model: Model, toolset: Toolset) -> Iterator[LimitViolation]:
    if toolset.search and not toolset.search_tool and model.host.wire not in NATIVE_SEARCH_WIRES:
        yield LimitViolation(
            text=f"{model.provider} has no native tool search, so {model.name} cannot be asked. Only Anthropic and "
            "OpenAI's Responses have one. Write search: bm25 in the suite, which works on every host."
        )


def _tool_violations(model: Model, toolset: Toolset) -> Iterator[LimitViolation]:
    wire = wire_for(model)
    names = suite_names(wire.name_rule, toolset)
    for tool in toolset.tools:
        if tool.skill:
            continue
        sent_as = wire.tool_name(tool.name)
        if names[sent_as] != tool.name:
            text = f"{tool.name} and {names[sent_as]} would both reach {model.provider} as {sent_as}. Rename one."
            yield LimitViolation(text=text, location=tool.location)
        if not model.host.local:
            for text in wire.schema_warnings(model.provider, tool):
                yield LimitViolation(text=text, blocks=False, location=tool.location)


def _size_violations(model: Model, size: int) -> Iterator[LimitViolation]:
    host = model.host
    remedy = "Offer fewer with include or exclude."
    if host.max_tools and size > host.max_tools:
        problem = f"{model.provider} takes at most {host.max_tools} tools, and would get {size}."
        yield LimitViolation(text=f"{problem} {remedy}")
    if host.reported_max_tools and size > host.reported_max_tools:
        problem = f"{model.provider} is reported to take at most {host.reported_max_tools} tools, and gets {size}."
        yield LimitViolation(text=f"{problem} {remedy}", blocks=False)
