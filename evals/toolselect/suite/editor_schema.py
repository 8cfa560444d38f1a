"""The JSON Schema that editors use to complete and check a suite file."""

import json

from pydantic.json_schema import GenerateJsonSchema

from toolselect.core.json_values import Json
from toolselect.suite import spec
from toolselect.suite.parsing.keys import Spec

_SPECS = (
    spec.SuiteSpec,
    spec.AgentSpec,
    spec.CaseSpec,
    spec.CaseFileSpec,
    spec.LabelSpec,
    spec.AllSpec,
    spec.TurnSpec,
    spec.ModelSpec,
    spec.PriceSpec,
    spec.SourceSpec,
)


def _ref(name: str) -> Json:
    return {"$ref": f"#/$defs/{name}"}


def _one_or_many(*forms: Json) -> Json:
    """One of these forms, a list of them, or a blank."""
    return {"anyOf": [*forms, {"type": "array", "items": {"anyOf": list(forms)}}, {"type": "null"}]}


_TEXT = {"type": "string"}
_INLINE_TOOL = {"type": "object", "anyOf": [{"required": [key]} for key in ("name", "function", "toolSpec", "tools")]}
_TOOLS = _one_or_many(_TEXT, _ref("SourceSpec"), _INLINE_TOOL)
_CHAT_MESSAGE = {"type": "object", "required": ["role", "content"]}
_CREDITS_BY_TOOL = {"type": "object", "additionalProperties": {"type": "number"}}
_MATCHER = {
    "type": "object",
    "additionalProperties": False,
    "properties": {
        "$contains": {"description": "A part of the text, or an item of the list."},
        "$regex": {"type": "string", "description": "A pattern that is found in the text."},
        "$ignore_case": {"type": "string", "description": "This text, in any letter case."},
        "$any_order": {"type": "array", "description": "These items, in any order."},
        "$between": {"type": "array", "minItems": 2, "maxItems": 2, "description": "The lowest and the highest value."},
        "$present": {"type": "boolean", "description": "Whether the argument is given."},
        "$not": {"description": "Anything but this value or matcher."},
        "$literal": {"description": "This value, with no key read as a matcher."},
    },
}

# The keys that take several forms. The specs leave them untyped, and the readers tell the forms apart,
# which gives clearer messages than pydantic's unions do.
_FORMS_BY_KEY: dict[str, Json] = {
    "tools": _TOOLS,
    "distractors": {"anyOf": [_TOOLS, {"type": "object", "additionalProperties": _TOOLS}]},
    "models": _one_or_many(_TEXT, _ref("ModelSpec")),
    "cases": _one_or_many(_TEXT, _ref("CaseSpec"), _ref("CaseFileSpec")),
    "expect": _one_or_many(_TEXT, _ref("LabelSpec"), _ref("AllSpec")),
    "all": _one_or_many(_TEXT, _ref("LabelSpec")),
    "with": {"type": ["object", "null"], "additionalProperties": {"anyOf": [_ref("Matcher"), {}]}},
    "says": {"anyOf": [_TEXT, _ref("Matcher"), {"type": "null"}]},
    "accept": _one_or_many(_TEXT, _ref("LabelSpec"), _ref("AllSpec"), _CREDITS_BY_TOOL),
    "history": _one_or_many(_ref("TurnSpec"), _CHAT_MESSAGE),
    "calls": _one_or_many(_ref("TurnSpec")),
    "agent": _ref("AgentSpec"),
    "command": _one_or_many(_TEXT),
    "price": _ref("PriceSpec"),
    "mcp": _one_or_many(_TEXT),
    "results": {"type": "object"},
    "id": {"type": ["string", "number"]},
}
# Every key of a spec has a default, so its schema requires none.
_REQUIRED_KEYS = {
    "CaseSpec": ["expect"],
    "CaseFileSpec": ["file"],
    "LabelSpec": ["tool"],
    "AllSpec": ["all"],
    "ModelSpec": ["model"],
}


def editor_schema() -> str:
    """The text of suite.schema.json."""
    definitions = {mapping.__name__: _definition(mapping) for mapping in _SPECS}
    definitions["SuiteSpec"]["properties"]["skills"] |= _one_or_many(_TEXT, _ref("SourceSpec"))
    # In a history, `with` holds plain values.
    definitions["TurnSpec"]["properties"]["with"] = {"type": ["object", "null"]}
    suite = definitions.pop("SuiteSpec")
    schema = {
        "$schema": "http://json-schema.org/draft-07/schema#",
        **suite,
        "title": "toolselect suite",
        "$defs": definitions | {"Matcher": _MATCHER},
    }
    return json.dumps(schema, indent=2) + "\n"


def _definition(mapping: type[Spec]) -> Json:
    generated = GenerateJsonSchema().generate(mapping.schema())["properties"]
    properties = {}
    for name, declared in mapping.KEYS.items():
        written = declared.alias or name
        properties[written] = dict(_FORMS_BY_KEY.get(written, generated[written]))
        if declared.description:
            properties[written]["description"] = declared.description
    return {
        "type": "object",
        "title": mapping.__name__,
        "properties": properties,
        "required": _REQUIRED_KEYS.get(mapping.__name__, []),
        "additionalProperties": False,
    }
