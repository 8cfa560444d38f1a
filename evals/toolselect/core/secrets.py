"""Which environment variables hold secrets."""

import os
from collections.abc import Iterable

from toolselect.core.headers import parse_lines, without_scheme
from toolselect.core.hosts import HOSTS

# A suite can name only variables with this prefix beside an address of its own.
OWN_KEY_PREFIX = "TOOLSELECT_"
# Shorter values are placeholders for servers that want no key, and could be part of a tool's name.
SHORTEST_KEY = 8


_HEADER_VARIABLES = frozenset(host.headers_env for host in HOSTS.values() if host.headers_env)


def _key_variables() -> frozenset[str]:
    # Ollama's own SDK reads this one, so a user may have it set.
    names = {"OLLAMA_API_KEY", *_HEADER_VARIABLES}
    for host in HOSTS.values():
        names.update(host.key_variables)
    return frozenset(names)


KEY_VARIABLES = _key_variables()


def secret_variables(named_by_suite: Iterable[str]) -> frozenset[str]:
    """The providers' key variables, those that a suite names, and any TOOLSELECT_ variable that looks like one."""
    own = [name for name in os.environ if name.startswith(OWN_KEY_PREFIX) and "KEY" in name]
    return KEY_VARIABLES.union(named_by_suite, own)


def secret_values(variables: Iterable[str]) -> set[str]:
    """What those variables are set to, apart from placeholders."""
    values = []
    for name in variables:
        value = os.environ.get(name, "").strip()
        values.append(value)
        if name in _HEADER_VARIABLES:
            values += parse_lines(value).values()
    return without_placeholders(values)


def without_placeholders(values: Iterable[str]) -> set[str]:
    """Those values that could be secrets, each also without a scheme such as `Bearer`."""
    secrets = set()
    for value in values:
        bare = without_scheme(value)
        if len(bare) >= SHORTEST_KEY:
            secrets.update([value, bare])
    return secrets
