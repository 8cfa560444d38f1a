"""The keys under which each vendor writes the parts of a tool, and of the request around it."""

from toolselect.core.json_values import Json

SYSTEM_KEYS = ("instructions", "system", "systemInstruction", "system_instruction")
CONVERSATION_KEYS = ("messages", "input", "contents")
# A list of tools may lie under one of these, as in a saved request or an MCP reply.
CONTAINER_KEYS = ("tools", "functionDeclarations", "function_declarations", "functions", "toolConfig", "result")
# OpenAI's chat format and Bedrock put each tool's definition under one of these.
WRAPPER_KEYS = ("function", "toolSpec")

# These may stand inside a wrapper or beside it.
OPTION_KEYS = ("strict", "defer_loading", "input_examples")
OWN_KEYS = ("name", "description", "parameters", "output_schema", "read_only", "idempotent", *OPTION_KEYS)
VENDOR_SCHEMA_KEYS = ("inputSchema", "input_schema", "parametersJsonSchema", "parameters_json_schema")
SCHEMA_KEYS = ("parameters", *VENDOR_SCHEMA_KEYS)
OUTPUT_SCHEMA_KEYS = ("output_schema", "response", "responseJsonSchema", "response_json_schema")
# These are for the client or the provider, and no model is shown them.
UNSEEN_KEYS = frozenset(
    {"type", "title", "annotations", "_meta", "meta", "icons", "outputSchema", "execution"}
    | {"cache_control", "eager_input_streaming"}
)
# These say how a model may call the tool.
CALLING_KEYS = ("allowed_callers", "async", "behavior")

KNOWN_KEYS = UNSEEN_KEYS.union(OWN_KEYS, SCHEMA_KEYS, OUTPUT_SCHEMA_KEYS, CALLING_KEYS)


def has_any(entry: Json, keys: tuple[str, ...]) -> bool:
    return not entry.keys().isdisjoint(keys)
