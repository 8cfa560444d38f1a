"""Checks the `headers` of an entry of `models`."""

from toolselect.core import headers
from toolselect.core.secrets import OWN_KEY_PREFIX


def header_problems(written: dict[str, str]) -> dict[str, str]:
    """What is wrong with each header that cannot be used. No message quotes a value, which may be a secret."""
    problems = {}
    seen = set()
    for name, value in written.items():
        problem = _name_problem(name) or _value_problem(name, value)
        if name.lower() in seen:
            problem = f"The header {name} is set twice, since names ignore case. Remove one."
        seen.add(name.lower())
        if problem:
            problems[name] = problem
    return problems


def _name_problem(name: str) -> str | None:
    if not headers.NAME.fullmatch(name):
        return "A header's name takes letters, digits and dashes, as in X-Team. Correct it."
    if name.lower() in headers.RESERVED:
        return f"headers cannot set {name}: toolselect does. Remove it."
    return None


def _value_problem(name: str, value: str) -> str | None:
    if not headers.is_sendable(value):
        return f"The header {name} holds a character that cannot be sent. Write it on one line, in ASCII."
    if "${" in headers.VARIABLE.sub("", value):
        return f"In the header {name}, write a variable as ${{{OWN_KEY_PREFIX}NAME}}, with no default."
    for variable in headers.VARIABLE.findall(value):
        if not variable.startswith(OWN_KEY_PREFIX):
            return (
                f"The header {name} names {variable}. A header's variable must start with {OWN_KEY_PREFIX}, so that "
                "an edit to a suite cannot send your other secrets elsewhere. Copy the value to such a variable."
            )
    return None
