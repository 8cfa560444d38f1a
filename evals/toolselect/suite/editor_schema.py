"""The JSON Schema that editors use to complete and check a suite file."""

import json
from typing import Any

from pydantic.json_schema import models_json_schema

from toolselect.core.json_values import Json
from toolselect.suite import spec

_TEXT = {"type": "string"}
_SPECS = (
    *(spec.SuiteSpec, spec.CaseSpec, spec.CaseFileSpec, spec.LabelSpec, spec.TurnSpec),
    *(spec.ModelSpec, spec.PriceSpec, spec.SourceSpec),
)


def _named(name: str) -> Json:
    return {"$ref": f"#/$defs/{name}Spec"}


def _some(*forms: Json) -> Json:
    return {"anyOf": [*forms, {"type": "array", "items": {"anyOf": list(forms)}}, {"type": "null"}]}


_TOOL = {"type": "object", "anyOf": [{"required": [key]} for key in ("name", "function", "toolSpec", "tools")]}
_TOOLS = _some(_TEXT, _named("Source"), _TOOL)
_MESSAGE = {"type": "object", "required": ["role", "content"]}
# The keys that take several forms, which the reader tells apart by itself for the sake of clear messages.
_FORMS: dict[str, Json] = {
    "tools": _TOOLS,
    "distractors": {"anyOf": [_TOOLS, {"type": "object", "additionalProperties": _TOOLS}]},
    "models": _some(_TEXT, _named("Model")),
    "cases": _some(_TEXT, _named("Case"), _named("CaseFile")),
    "expect": _some(_TEXT, _named("Label")),
    "accept": _some(_TEXT, _named("Label"), {"type": "object", "additionalProperties": {"type": "number"}}),
    "history": _some(_named("Turn"), _MESSAGE),
    "calls": _some(_named("Turn")),
    "price": _named("Price"),
    "mcp": _some(_TEXT),
    "results": {"type": "object"},
    "id": {"type": ["string", "number"]},
}
_REQUIRED = {"CaseSpec": ["expect"], "CaseFileSpec": ["file"], "LabelSpec": ["tool"], "ModelSpec": ["model"]}


def editor_schema() -> str:
    _, schema = models_json_schema([(model, "validation") for model in _SPECS])
    definitions: dict[str, Any] = schema["$defs"]
    for name, definition in definitions.items():
        definition["required"] = _REQUIRED.get(name, [])
        for key, field in definition["properties"].items():
            described = {"description": field["description"]} if "description" in field else {}
            definition["properties"][key] = _FORMS[key] | described if key in _FORMS else field
    root = definitions.pop("SuiteSpec") | {"title": "toolselect suite", "$defs": definitions}
    return json.dumps({"$schema": "http://json-schema.org/draft-07/schema#", **root}, indent=2) + "\n"
