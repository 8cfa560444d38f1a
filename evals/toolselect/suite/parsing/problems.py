"""Gathers a suite's mistakes, so that they are reported together."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from toolselect.core.location import Location, display_path
from toolselect.errors import InputError
from toolselect.suite.parsing.located import is_blank, locate
from toolselect.wording import count, excerpt, suggest

MOST_SHOWN = 100
Spec = TypeVar("Spec", bound=BaseModel)

# Under any other key, a blank or null means that the key is not set.
_MAY_SAY_NULL = frozenset({"ask", "user", "assistant", "result", "error", "tool"})
_SHAPES = {
    "string_type": "must be text. If it starts with { or [, or holds a colon, quote it",
    "dict_type": "must be a mapping of keys to values",
    "list_type": "must be a list",
    "int_parsing": "must be a whole number",
    "float_parsing": "must be a number with a decimal point, such as 0.5",
}


class Problems:
    def __init__(self) -> None:
        self.found: list[str] = []
        self.notes: list[str] = []

    def add(self, location: Location, problem: str) -> None:
        self.found.append(f"{location}: {problem}")

    def note(self, location: Location, text: str) -> None:
        self.notes.append(f"{location}: {text}")

    @contextmanager
    def caught(self, location: Location) -> Iterator[None]:
        """Turns an error into one more mistake at `place`, unless it names a line of its own."""
        try:
            yield
        except InputError as error:
            self.found.append(str(error) if _file_and_line(str(error))[1] else f"{location}: {error}")

    def validate(self, spec: type[Spec], raw: Any, location: Location) -> Spec:
        """The valid part of `raw`. Every field of a spec has a default, so reading can go on past a mistake."""
        if not isinstance(raw, dict):
            keys = ", ".join(list(spec.model_fields)[:3])
            self.add(location, f"Expected a mapping with keys such as {keys}, but found {excerpt(repr(raw), 60)}.")
            return spec()
        blank = [key for key, value in raw.items() if is_blank(value) and key not in _MAY_SAY_NULL]
        given = (
            {key: value for key, value in raw.items() if key not in blank or key not in spec.model_fields}
            if blank
            else raw
        )
        try:
            return spec.model_validate(given)
        except ValidationError as failure:
            errors = failure.errors()
        for error in errors:
            self.add(locate(raw, location, *error["loc"]), _explain(spec, error))
        wrong = {error["loc"][0] for error in errors}
        return spec.model_validate({key: value for key, value in given.items() if key not in wrong})

    def raise_any(self, location: Location) -> None:
        if found := sorted(dict.fromkeys(self.found), key=_file_and_line):
            rest = [f"... and {len(found) - MOST_SHOWN} more."] if len(found) > MOST_SHOWN else []
            heading = f"{display_path(location.file)} has {count(len(found), 'mistake')}:"
            raise InputError("\n".join([heading, *found[:MOST_SHOWN], *rest]))


def _file_and_line(message: str) -> tuple[str, int]:
    file, _, line = message.partition(": ")[0].rpartition(":")
    return (file, int(line)) if line.isdecimal() and len(line) < 12 else ("", 0)


def _explain(spec: type[BaseModel], error: ErrorDetails) -> str:
    key = ".".join(step for step in error["loc"] if isinstance(step, str))
    if error["type"] == "extra_forbidden":
        return f"Unknown key {key}. {suggest(key, (field.alias or name for name, field in spec.model_fields.items()))}"
    if error["type"] == "value_error":
        return f"{key}: {error['ctx']['error']}"
    return f"{key} {_SHAPES.get(error['type']) or error['msg'].replace('Input should', 'must')}."
