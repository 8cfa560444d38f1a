"""Regular expressions that take linear time, through the Rust engine in pydantic-core. A suite may be a stranger's."""

import re
from functools import lru_cache

from pydantic_core import SchemaError, SchemaValidator, core_schema

from toolselect.errors import InputError

# A search takes the pattern's size times the text's length, so the size is bounded too.
_MAX_SIZE = 5000
_COUNTED_REPEAT = re.compile(r"(?=(.)\{(\d{0,9}),?(\d{0,9})\})")


def is_found(pattern: str, text: str) -> bool:
    return compile_regex(pattern).isinstance_python(text)


@lru_cache(maxsize=1 << 10)
def compile_regex(pattern: str) -> SchemaValidator:
    """Raises an InputError that names what the engine lacks, such as look-around or backreferences."""
    if len(pattern) > _MAX_SIZE or _expanded_size(pattern) > _MAX_SIZE:
        raise InputError("$regex is too large once its repeats are written out. Use * or + in place of large counts.")
    try:
        return SchemaValidator(core_schema.str_schema(pattern=pattern, regex_engine="rust-regex", strict=True))
    except SchemaError as error:
        cause = str(error).strip().splitlines()[-1].rpartition("rror: ")[2].rstrip(".")
        raise InputError(f"$regex cannot be used: {cause}. Rewrite it. $not says what must be absent.") from error


def _expanded_size(pattern: str) -> int:
    """An upper estimate: a count on anything but a single character is taken to repeat the whole pattern."""
    size = len(pattern)
    times = 1
    for repeated, least, most in _COUNTED_REPEAT.findall("".join(pattern.split())):
        count = max(1, int(most or least or 1))
        if repeated in ")}?*+":
            times *= count
        else:
            size += count
    return size * times
