"""What every wire format declares, and what they have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import ClassVar

from toolselect.core.json_values import Json, text_of
from toolselect.core.model import Model
from toolselect.core.tools import Tool, Toolset
from toolselect.providers.reply import Reply, tokens
from toolselect.providers.request import Request
from toolselect.providers.tool_names import NameRule, wire_name

# Some formats want a name for a reply's schema.
REPLY_SCHEMA_NAME = "reply"

_COMBINING_KEYWORDS = frozenset({"anyOf", "oneOf", "allOf", "enum", "not"})


class Wire(ABC):
    """A wire format: how a provider's requests are written and its replies are read. It does no input or output."""

    display_name: ClassVar[str]
    """What `toolselect models` calls the format."""
    name_rule: ClassVar[NameRule]
    """The tool names that it accepts. Recordings are read with this rule, so it must never change."""
    output_limit_keys: ClassVar[tuple[str, ...]]
    """Each name that the limit on output tokens can have, in a body or in a model's `params`."""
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

    def auth_headers(self, key: str) -> dict[str, str]:
        """The headers that carry the API key."""
        return {"authorization": f"Bearer {key}"}

    def toolset_errors(self, toolset: Toolset) -> Iterator[str]:
        """Why the format is sure to refuse these tools together."""
        yield from ()

    def schema_warnings(self, provider: str, tool: Tool) -> Iterator[str]:
        """Why a hosted provider may refuse the tool's schema."""
        if "type" not in tool.parameters or not _COMBINING_KEYWORDS.isdisjoint(tool.parameters):
            yield f"{provider} may refuse the schema of {tool.name}. Make its root a plain type: object."

    def output_limit(self, body: Json) -> int | None:
        """The limit on output tokens that a built body, or a model's `params`, holds. The highest, of several."""
        limit = 0
        # Some formats keep their settings one level down.
        for group in (body, *body.values()):
            for key in self.output_limit_keys:
                limit = max(limit, tokens(group, key))
        return limit or None

    def requested_tier(self, model: Model) -> str:
        """The service tier that the model's `params` ask for, in lower case. Empty if they name none."""
        return text_of(model.params.get("service_tier")).lower()

    def marks_cache(self, model: Model) -> bool:
        """Whether `build` marks this model's tools and prompt for caching."""
        return False

    def tool_name(self, name: str) -> str:
        """The name under which the model sees a tool."""
        return wire_name(self.name_rule, name)

    def declaration(self, tool: Tool, *, schema_key: str) -> Json:
        """The fields that describe a tool in every format."""
        fields: Json = {"name": self.tool_name(tool.name)}
        # Some hosts refuse an empty description.
        if tool.description:
            fields["description"] = tool.description
        fields[schema_key] = tool.parameters
        if tool.strict:
            fields["strict"] = True
        return fields
