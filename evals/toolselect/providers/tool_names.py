"""Maps tool names that a wire format forbids. Recordings are read with it, so it must never change."""

import hashlib
import re
from functools import lru_cache

from toolselect.core.tools import Toolset

_PORTABLE = (re.compile(r"[^A-Za-z0-9_-]"), 64)
_RULES = {"gemini": (re.compile(r"[^A-Za-z0-9_.:-]"), 128), "anthropic": (_PORTABLE[0], 128)}


@lru_cache(maxsize=1 << 14)
def wire_name(wire: str, name: str) -> str:
    forbidden, longest = _RULES.get(wire, _PORTABLE)
    allowed = forbidden.sub("_", name)
    if wire == "gemini" and not re.match("[A-Za-z_]", allowed):
        allowed = f"_{allowed}"
    if len(allowed) > longest or not name.isascii():
        return f"{allowed[: longest - 7]}_{hashlib.sha256(name.encode()).hexdigest()[:6]}"
    return allowed


@lru_cache(maxsize=1 << 12)
def real_names(wire: str, toolset: Toolset) -> dict[str, str]:
    return {wire_name(wire, tool.name): tool.name for tool in toolset.tools}
