"""Which environment variables hold secrets."""

import os
from collections.abc import Iterable

from toolselect.core.hosts import HOSTS

# A suite can name only variables with this prefix beside an address of its own.
OWN_KEY_PREFIX = "TOOLSELECT_"
# Shorter values are placeholders for servers that want no key, and could be part of a tool's name.
SHORTEST_KEY = 8


def _key_variables() -> frozenset[str]:
    # The vendors' SDKs read these three too, so a user may have them set.
    names = {"ANTHROPIC_AUTH_TOKEN", "AZURE_OPENAI_AD_TOKEN", "OLLAMA_API_KEY"}
    for host in HOSTS.values():
        names.update(name for name in (host.key_env, host.other_key_env) if name)
    return frozenset(names)


KEY_VARIABLES = _key_variables()


def secret_variables(named_by_suite: Iterable[str]) -> frozenset[str]:
    """The providers' key variables, those that a suite names, and any TOOLSELECT_ variable that looks like one."""
    own = [name for name in os.environ if name.startswith(OWN_KEY_PREFIX) and "KEY" in name]
    return KEY_VARIABLES.union(named_by_suite, own)


def secret_values(variables: Iterable[str]) -> set[str]:
    """What those variables are set to, apart from placeholders."""
    values = (os.environ.get(name, "").strip() for name in variables)
    return {value for value in values if len(value) >= SHORTEST_KEY}
