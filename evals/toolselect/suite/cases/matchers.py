"""Reads a wanted value: JSON, typed by its schema, in which a mapping such as `{$contains: x}` is a matcher."""

from functools import partial
from typing import Any

from toolselect.core.json_schema import properties
from toolselect.core.json_values import Json
from toolselect.core.matchers import TESTS, Matcher, is_number
from toolselect.core.regex import compile_regex
from toolselect.errors import InputError
from toolselect.suite.parsing.located import CUT_SHORT, find_cut_text, is_blank, typed
from toolselect.suite.tools.schema_dialects import allowed_types, alternatives, has_type, typed_by_schema
from toolselect.wording import keyword_meant, listing, suggest

_TYPES_THAT_CAN_PASS = {
    "$contains": {"string", "array"},
    "$regex": {"string"},
    "$ignore_case": {"string"},
    "$any_order": {"array"},
    "$between": {"integer", "number", "string"},
}


def read_says(value: Any) -> Any:
    """What a final text must match. Plain text is a part that it must contain."""
    if find_cut_text(value) is not None:
        raise InputError(CUT_SHORT)
    if isinstance(value, str):
        value = {"$contains": value}
    if not isinstance(value, dict) or not any(name.startswith("$") for name in value):
        raise InputError("says must be a text or a matcher, as in {$regex: not found|could not}.")
    if isinstance(value.get("$not"), str) and not is_blank(value["$not"]):
        # No reply is just these words, so as a whole text they would let every reply pass.
        value = value | {"$not": {"$contains": value["$not"]}}
    return WantedValues({}).read(value, {"type": "string"})


class WantedValues:
    """Reads the wanted values for one tool's schema."""

    def __init__(self, root: Json) -> None:
        self._root = root

    def read_arguments(self, pins: Json) -> Json:
        options = alternatives(self._root, self._root)
        return {name: self.read(value, schema_of_field(name, options)) for name, value in pins.items()}

    def read(self, value: Any, schema: Any) -> Any:
        options = alternatives(schema, self._root)
        if isinstance(value, list):
            return [self.read(item, item_schema(options)) for item in value]
        if not isinstance(value, dict):
            return typed_by_schema(value, schema, self._root)
        if _is_matcher(value, options):
            return self._matcher(value, schema, allowed_types(options))
        fields = {}
        for name, item in value.items():
            field_schema = schema_of_field(name, options)
            # In a free-form object, such as a MongoDB filter, `$regex` is the tool's own word.
            fields[name] = typed(item) if field_schema is None else self.read(item, field_schema)
        return fields

    def _matcher(self, value: Json, schema: Any, types: set[str]) -> Matcher:
        operands = {name: self._operand(name, operand, schema) for name, operand in value.items()}
        if "$not" in operands or "$contains" in operands:
            return Matcher(operands, has_right_type=partial(has_type, types=types))
        return Matcher(operands)

    def _operand(self, name: str, operand: Any, schema: Any) -> Any:
        options = alternatives(schema, self._root)
        _check_applies(name, allowed_types(options))
        match name:
            case "$literal":
                return typed_by_schema(operand, schema, self._root)
            case "$not":
                return self._unwanted(operand, schema)
            case "$present":
                return _flag(operand)
            case "$between":
                return _ends(typed_by_schema(operand, schema, self._root), allowed_types(options))
            case "$contains":
                return self._part(operand, options)
            case "$any_order":
                return self.read(_items(operand), schema)
        text = _text(name, operand)
        if name == "$regex":
            compile_regex(text)
        return text

    def _unwanted(self, operand: Any, schema: Any) -> Any:
        types = allowed_types(alternatives(schema, self._root))
        if is_blank(operand):
            raise InputError("$not takes a value or a matcher. To require an argument, write $present: true.")
        if isinstance(operand, list) and types and "array" not in types:
            raise InputError("$not takes one value, and any value would pass this list. Use $not with $regex: a|b.")
        return self.read(operand, schema)

    def _part(self, operand: Any, options: list[Json]) -> Any:
        if allowed_types(options) - {"null"} == {"string"} or operand == "":
            return _text("$contains", operand)
        return self.read(operand, item_schema(options))


def item_schema(options: list[Json]) -> Json:
    return {"anyOf": [option.get("items", {}) for option in options if option.get("type") != "null"]}


def schema_of_field(name: str, options: list[Json]) -> Json | None:
    """None where no alternative describes the field."""
    schemas = []
    for option in options:
        others = option.get("additionalProperties")
        if name in properties(option):
            schemas.append(properties(option)[name])
        elif isinstance(others, dict) and others:
            schemas.append(others)
    return {"anyOf": schemas} if schemas else None


def _is_matcher(value: Json, options: list[Json]) -> bool:
    if any("object" in allowed_types([option]) or "properties" in option for option in options):
        return False
    names = [name for name in value if name.startswith("$")]
    if allowed_types(options):
        return bool(names)
    # Where any value will do, `$gt` may be the tool's own word.
    return any(keyword_meant(name, TESTS) for name in names)


def _check_applies(name: str, types: set[str]) -> None:
    if name not in TESTS:
        raise InputError(f"{name} is not a matcher. {suggest(name, TESTS)}")
    if types and name in _TYPES_THAT_CAN_PASS and types.isdisjoint(_TYPES_THAT_CAN_PASS[name]):
        raise InputError(f"{name} cannot match a value that is {listing(sorted(types), word='or')}. Use another.")


def _text(name: str, operand: Any) -> str:
    if is_blank(operand) or not isinstance(operand, str) or not operand:
        raise InputError(f"{name} takes a text that is not empty. Put it in quotes.")
    return str(operand)


def _flag(operand: Any) -> bool:
    flag = typed(operand)
    if not isinstance(flag, bool):
        raise InputError("$present takes true or false.")
    return flag


def _items(operand: Any) -> list[Any]:
    if not isinstance(operand, list):
        raise InputError("$any_order takes a list, as in [a, b].")
    return operand


def _ends(operand: Any, types: set[str]) -> list[Any]:
    if isinstance(operand, list) and len(operand) == 2:
        given = [end for end in operand if end is not None]
        if _are_uneven_digits(given):
            raise InputError("This argument is text, so $between would put 10 before 5. Use $regex.")
        if _are_comparable(given, types) and given == sorted(given):
            return operand
    raise InputError("$between takes the lowest and the highest value, of the argument's type, as in [1, 10].")


def _are_uneven_digits(ends: list[Any]) -> bool:
    return all(isinstance(end, str) and end.isdecimal() for end in ends) and len(set(map(len, ends))) > 1


def _are_comparable(ends: list[Any], types: set[str]) -> bool:
    if all(map(is_number, ends)):
        return bool(ends)
    return all(isinstance(end, str) for end in ends) and (not types or "string" in types)
