"""What every wire format declares, and what they have in common."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, ClassVar, NamedTuple

from toolselect.core.headers import bearer
from toolselect.core.json_values import Json
from toolselect.core.model import Model
from toolselect.core.tools import Tool, Toolset
from toolselect.providers.reply import Call, Reply, Usage
from toolselect.providers.request import Request
from toolselect.providers.tool_names import NameRule, wire_name
from toolselect.providers.wires.params import Path, lowest_limit, merge, nested, split_limits, tier_name, translate

# Some formats want a name for a reply's schema.
REPLY_SCHEMA_NAME = "reply"

_COMBINING_KEYWORDS = frozenset({"anyOf", "oneOf", "allOf", "enum", "not"})


class ProviderSearch(NamedTuple):
    """A tool search that the provider ran, as its reply tells of it."""

    arguments: Any
    tools: list[tuple[str, str]]
    """The namespace, if any, and the name of each tool that it found."""


class Wire(ABC):
    """A wire format: how a provider's requests are written and its replies are read. It does no input or output."""

    display_name: ClassVar[str]
    """What `toolselect models` calls the format."""
    name_rule: ClassVar[NameRule]
    """The tool names that it accepts. Recordings are read with this rule, so it must never change."""
    tool_fields: ClassVar[tuple[str, ...]]
    """Which of strict, input_examples, defer_loading and output_schema it has a field for."""
    setting_groups: ClassVar[tuple[str, ...]] = ()
    """The objects in a body that hold settings, where the format keeps them one level down."""
    unsupported_settings: ClassVar[tuple[str, ...]] = ()
    """The settings of other formats that it has no counterpart for, by their usual names."""
    version_key: ClassVar[str] = "model"
    """The key of a reply that names the model's version."""
    fixed_headers: ClassVar[dict[str, str]] = {}
    """Sent with every request."""
    unrecorded_keys: ClassVar[tuple[str, ...]] = ()
    """The keys of a reply that repeat the request or name the account."""
    unsupported_choices: ClassVar[tuple[str, ...]] = ()
    """The forms of tool_choice that it cannot express. `name` stands for any named tool."""

    @abstractmethod
    def build(self, request: Request) -> tuple[str, Json]:
        """The path under the host's address, and the body to post there."""

    @abstractmethod
    def read(self, body: Json) -> Reply:
        """The answer in a reply with status 200. Raises ErrorInside or NoAnswer where it holds none."""

    @abstractmethod
    def read_usage(self, body: Any) -> Usage:
        """The tokens and the service tier that a response names. An error may name them too."""

    @abstractmethod
    def reasoning(self, body: Any) -> str:
        """The model's reasoning in a response, where a server may have left a call that it missed."""

    @abstractmethod
    def setting_paths(self, model: Model) -> dict[str, Path]:
        """Where the model's host wants each setting, by its usual name. It always lists max_tokens."""

    def provider_searches(self, body: Any) -> list[ProviderSearch]:
        return []

    def search_calls(self, body: Any) -> list[Call]:
        """The searches that a reply asks the client to run, where the format does not write them as calls."""
        return []

    def auth_headers(self, key: str) -> dict[str, str]:
        """The headers that carry the API key."""
        return bearer(key)

    def toolset_errors(self, toolset: Toolset) -> Iterator[str]:
        """Why the format is sure to refuse these tools together."""
        yield from ()

    def schema_warnings(self, provider: str, tool: Tool) -> Iterator[str]:
        """Why a hosted provider may refuse the tool's schema."""
        if "type" not in tool.parameters or not _COMBINING_KEYWORDS.isdisjoint(tool.parameters):
            yield f"{provider} may refuse the schema of {tool.name}. Make its root a plain type: object."

    def settings(self, model: Model) -> Json:
        """The model's `params` under the host's own names, with at most one limit on output tokens: the lowest."""
        paths = self.setting_paths(model)
        others, limits = split_limits(model.params, self.setting_groups)
        settings = translate(others, paths)
        if limits:
            settings = merge(settings, nested(paths["max_tokens"], lowest_limit(limits) or limits[0]))
        return settings

    def output_limit(self, body: Json) -> int | None:
        """The limit on output tokens that the host gets, from a built body or from a model's `params`."""
        _, limits = split_limits(body, self.setting_groups)
        return lowest_limit(limits)

    def requested_tier(self, model: Model) -> str:
        """The service tier that the model's `params` ask for, in lower case. Empty if they name none."""
        return tier_name(model.params.get("service_tier") or model.params.get("serviceTier"))

    def marks_cache(self, model: Model) -> bool:
        """Whether `build` marks this model's tools and prompt for caching."""
        return False

    def unsent_fields(self, tool: Tool) -> list[str]:
        """The fields of the tool that the format cannot send. Examples always go, if only in the description."""
        return [name for name in _optional_fields(tool) if name not in self.tool_fields and name != "input_examples"]

    def tool_name(self, name: str) -> str:
        """The name under which the model sees a tool."""
        return wire_name(self.name_rule, name)

    def declaration(self, tool: Tool, *, schema_key: str, schema: Json) -> Json:
        """The fields that describe a tool, as far as the format has them."""
        fields: Json = {"name": self.tool_name(tool.name)}
        description = tool.description
        if tool.input_examples and "input_examples" not in self.tool_fields:
            description = _with_examples(description, tool.input_examples)
        # Some hosts refuse an empty description.
        if description:
            fields["description"] = description
        fields[schema_key] = schema
        for name, value in _optional_fields(tool).items():
            if name in self.tool_fields:
                fields[name] = value
        return fields


def _optional_fields(tool: Tool) -> Json:
    """Those that are set, under the names that providers give them."""
    fields: Json = {}
    if tool.strict:
        fields["strict"] = True
    if tool.input_examples:
        fields["input_examples"] = list(tool.input_examples)
    if tool.deferred:
        fields["defer_loading"] = True
    if tool.output_schema:
        fields["output_schema"] = tool.output_schema
    return fields


def _with_examples(description: str, examples: tuple[Json, ...]) -> str:
    """The model reads this, and a recording's key does not cover its form. So the form must never change."""
    lines = [json.dumps(example, ensure_ascii=False) for example in examples]
    section = "\n".join(["Input examples:", *lines])
    if not description:
        return section
    return f"{description}\n\n{section}"
