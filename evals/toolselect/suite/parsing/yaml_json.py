"""Parses a file of YAML, JSON or JSON Lines, with errors that name the line."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml
from pydantic_core import from_json

from toolselect.core.json_values import Json
from toolselect.core.location import Location
from toolselect.errors import InputError
from toolselect.suite.parsing.problems import Problems
from toolselect.suite.parsing.yaml_builder import TOO_DEEP, YamlBuilder

JSON_LINES_SUFFIXES = (".jsonl", ".ndjson")


def parse(text: str, path: Path, problems: Problems) -> Any:
    """Parse by the file's extension. Whatever is not JSON or JSON Lines is YAML."""
    suffix = path.suffix.lower()
    if suffix in JSON_LINES_SUFFIXES:
        return [value for value, _ in json_lines(text, path)]
    if suffix == ".json":
        return parse_json(text, Location(path))
    try:
        return YamlBuilder(text, path, problems).build()
    except yaml.YAMLError as error:
        raise _invalid_yaml(error, path) from error


def parse_json(text: str, location: Location) -> Any:
    """Parse a whole file or, if `location` has a line, that line of a JSON Lines file."""

    def refuse_repeated_keys(pairs: list[tuple[str, Any]]) -> Json:
        value = dict(pairs)
        if len(value) < len(pairs):
            keys = [key for key, _ in pairs]
            repeated = next(key for key in value if keys.count(key) > 1)
            raise InputError(f"The key {repeated} is repeated in one object. Keep one of them.", location=location)
        return value

    # It takes two parsers. Pydantic's bounds the depth and refuses NaN and lone surrogates. Python's shows each key.
    try:
        from_json(text, allow_inf_nan=False)
    except ValueError as error:
        raise _invalid_json(error, location) from error
    return json.loads(text, object_pairs_hook=refuse_repeated_keys)


def json_lines(text: str, path: Path) -> Iterator[tuple[Any, Location]]:
    """The value on each line that is not blank, with its location."""
    for number, line in enumerate(text.split("\n"), start=1):
        if line.strip():
            location = Location(path, number)
            yield parse_json(line, location), location


def _invalid_yaml(error: yaml.YAMLError, path: Path) -> InputError:
    mark = getattr(error, "problem_mark", None)
    location = Location(path, mark.line + 1) if mark else Location(path)
    cause = str(getattr(error, "problem", None) or getattr(error, "reason", "unreadable"))
    if "nesting" in cause:
        return InputError(TOO_DEEP, location=location)
    remedy = 'Use no tabs or no-break spaces, and quote text that holds ": " or starts with a symbol.'
    return InputError(f"This is not valid YAML ({cause}). {remedy}", location=location)


def _invalid_json(error: ValueError, location: Location) -> InputError:
    if location.line:
        remedy = "JSON Lines has one whole object a line."
    else:
        remedy = "JSON has no comments and no trailing commas."
        # Pydantic's parser gives the line only in its message.
        line = re.search(r"at line (\d+)", str(error))
        if line:
            location = Location(location.file, int(line[1]))
    cause = re.sub(r"line \d+ ", "", str(error))
    if "recursion" in cause:
        return InputError(TOO_DEEP, location=location)
    return InputError(f"This is not valid JSON ({cause}). {remedy}", location=location)
