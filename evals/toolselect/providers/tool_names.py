"""Maps tool names that a wire format forbids. Recordings are read with it, so its results must never change."""

import hashlib
import re
from functools import lru_cache

from msgspec import Struct

from toolselect.core.tools import Toolset

_HASH_LENGTH = 6


class NameRule(Struct, frozen=True, eq=False, kw_only=True):
    """The tool names that a wire format accepts. Characters are written as between a regex's square brackets."""

    characters: str
    max_length: int
    first_characters: str | None = None
    """Where a name cannot start with just any of `characters`."""


@lru_cache(maxsize=1 << 14)
def wire_name(rule: NameRule, name: str) -> str:
    """The name under which the model sees a tool."""
    allowed = re.sub(f"[^{rule.characters}]", "_", name)
    if rule.first_characters and not re.match(f"[{rule.first_characters}]", allowed):
        allowed = f"_{allowed}"
    if len(allowed) <= rule.max_length and name.isascii():
        return allowed
    # The hash keeps apart names that differ only in what was cut or replaced.
    suffix = "_" + hashlib.sha256(name.encode()).hexdigest()[:_HASH_LENGTH]
    return allowed[: rule.max_length - len(suffix)] + suffix


@lru_cache(maxsize=1 << 12)
def suite_names(rule: NameRule, toolset: Toolset) -> dict[str, str]:
    """The suite's name for each tool, by the name under which the model sees it."""
    names = [tool.name for tool in toolset.tools if not tool.skill]
    names += toolset.skill_loaders
    if toolset.search_tool:
        names.append(toolset.search_tool.name)
    return {wire_name(rule, name): name for name in names}


@lru_cache(maxsize=1 << 12)
def names_in_sight(rule: NameRule, toolset: Toolset) -> frozenset[str]:
    """All that a model may try to call. Small ones call a skill as if it were a function."""
    others = [tool.bare_name for tool in toolset.tools if tool.skill or tool.namespace]
    return frozenset(suite_names(rule, toolset)).union(others)


@lru_cache(maxsize=1 << 8)
def names_in_namespaces(rule: NameRule, toolset: Toolset) -> dict[tuple[str, str], str]:
    """The same for the tools in a namespace, which takes the place of any prefix."""
    return {
        (tool.namespace.name, wire_name(rule, tool.bare_name)): tool.name for tool in toolset.tools if tool.namespace
    }
