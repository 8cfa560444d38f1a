"""Gathers the problems in a suite, so that they are reported together."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from pydantic_core import ErrorDetails, ValidationError

from toolselect.core.json_values import Json
from toolselect.core.location import Location, display_path
from toolselect.errors import InputError
from toolselect.suite.parsing.keys import Spec
from toolselect.suite.parsing.located import is_blank, locate
from toolselect.wording import count, excerpt, suggest

SpecT = TypeVar("SpecT", bound=Spec)

_MAX_LISTED = 100
# Under any other key, a blank or null means that the key is not set.
_KEYS_THAT_KEEP_NULL = frozenset({"ask", "user", "assistant", "result", "error", "tool"})
_TYPE_ERRORS = {
    "string_type": "must be text. If it starts with { or [, or holds a colon, quote it",
    "dict_type": "must be a mapping of keys to values",
    "list_type": "must be a list",
    "int_parsing": "must be a whole number",
    "float_parsing": "must be a number with a decimal point, such as 0.5",
}


class Problem(NamedTuple):
    """One mistake in a file, with its remedy."""

    location: Location
    text: str

    def __str__(self) -> str:
        return f"{self.location}: {self.text}"


class InvalidSuiteError(InputError):
    """All the problems of a suite, in the order in which the message lists them."""

    def __init__(self, message: str, *, problems: Sequence[Problem] = ()) -> None:
        super().__init__(message)
        self.problems = problems


class Problems:
    """The problems found so far in a suite, and notes on what is harmless but worth telling."""

    def __init__(self) -> None:
        self._problems: list[Problem] = []
        self.notes: list[str] = []

    @property
    def count(self) -> int:
        """Readers compare this before and after a step, so as not to report what follows from an earlier problem."""
        return len(self._problems)

    def add(self, location: Location, text: str) -> None:
        self._problems.append(Problem(location=location, text=text))

    def note(self, location: Location, text: str) -> None:
        self.notes.append(f"{location}: {text}")

    @contextmanager
    def catching(self, location: Location) -> Iterator[None]:
        """Turn an InputError into one more problem: at its own line if it has one, and otherwise at `location`."""
        try:
            yield
        except InputError as error:
            if error.location is not None and error.location.line:
                self.add(error.location, error.message)
            else:
                self.add(location, str(error))

    def validate(self, spec: type[SpecT], raw: Any, location: Location) -> SpecT:
        """The valid part of `raw`. Every key of a spec has a default, so reading can go on past a problem."""
        if not isinstance(raw, dict):
            keys = ", ".join(list(spec.KEYS)[:3])
            self.add(location, f"Expected a mapping with keys such as {keys}, but found {excerpt(repr(raw), 60)}.")
            return spec({})
        fields = _without_unset_keys(raw, spec)
        try:
            return spec(fields)
        except ValidationError as failure:
            errors = failure.errors()
        for error in errors:
            self.add(locate(raw, location, *error["loc"]), _explain(error, spec))
        invalid_keys = {error["loc"][0] for error in errors}
        return spec({key: value for key, value in fields.items() if key not in invalid_keys})

    def raise_if_any(self, suite_file: Path) -> None:
        if not self._problems:
            return
        problems = sorted(dict.fromkeys(self._problems), key=_reading_order)
        heading = f"{display_path(suite_file)} has {count(len(problems), 'mistake')}:"
        lines = [str(problem) for problem in problems]
        raise InvalidSuiteError(f"{heading}\n{list_problems(lines)}", problems=problems)


def list_problems(lines: Sequence[str]) -> str:
    """One problem a line, up to a limit."""
    listed = list(lines[:_MAX_LISTED])
    if len(lines) > _MAX_LISTED:
        listed.append(f"... and {len(lines) - _MAX_LISTED} more.")
    return "\n".join(listed)


def _reading_order(problem: Problem) -> tuple[str, int]:
    """By file and line. Problems with no line come first, as they were found."""
    if not problem.location.line:
        return "", 0
    return display_path(problem.location.file), problem.location.line


def _without_unset_keys(raw: Json, spec: type[Spec]) -> Json:
    """A copy without the keys that were left blank. An unknown key stays, to be reported."""
    fields = dict(raw)
    for key, value in raw.items():
        if is_blank(value) and key in spec.KEYS and key not in _KEYS_THAT_KEEP_NULL:
            del fields[key]
    return fields


def _explain(error: ErrorDetails, spec: type[Spec]) -> str:
    """One of pydantic's errors, in the words of a suite file."""
    key = ".".join(step for step in error["loc"] if isinstance(step, str))
    if error["type"] == "extra_forbidden":
        known_keys = [declared.alias or name for name, declared in spec.KEYS.items()]
        return f"Unknown key {key}. {suggest(key, known_keys)}"
    if error["type"] == "value_error":
        return f"{key}: {error['ctx']['error']}"
    requirement = _TYPE_ERRORS.get(error["type"]) or error["msg"].replace("Input should", "must")
    return f"{key} {requirement}."
