"""Each vendor's rules for its prompt cache, as far as they change the bill."""

import re
from functools import lru_cache
from typing import NamedTuple

from toolselect.core.model import Model
from toolselect.providers.wires import wire_for

_USUAL_SHORTEST_PREFIX = 1024
# The first pattern that a model's id matches gives the fewest tokens that are cached.
_SHORTEST_PREFIXES = (
    (r"(haiku-4-5|opus-4-[56]|4-5-(haiku|opus))\b", 4096),
    (r"3-(5-)?haiku|opus-4-7\b|mythos-preview", 2048),
    (r"(opus|haiku|fable|mythos)-5\b|sonnet-5-[5-9]\b", 512),
    (r"gemini-2-5", 2048),
    (r"gemini", 4096),
    (r"deepseek", 64),
)
_HAS_NO_CACHE = re.compile(r"gemini-(1|2-0)|gemma")
_OPENAI_MODEL = re.compile(r"gpt-(?!oss)|\bo\d\b")
_OPENAI_MODEL_THAT_BILLS_WRITES = re.compile(r"gpt-(5-[6-9]|[6-9])\b")


class CacheRule(NamedTuple):
    """How a model's host caches the tools and the system prompt."""

    shortest_prefix: int
    step: int = 1
    """What is cached is a multiple of this many tokens."""
    bills_writes: bool = False
    caches_tools_alone: bool = False
    """Whether requests with different system prompts share their tools."""

    def cacheable(self, tokens: int) -> int:
        """How much of a prefix of this length is cached."""
        if tokens < self.shortest_prefix:
            return 0
        return tokens - tokens % self.step


@lru_cache(maxsize=1 << 10)
def cache_rule(model: Model) -> CacheRule | None:
    """None where nothing of toolselect's requests is cached."""
    # Hosts write a version as 4.5 or as 4-5.
    name = model.id.lower().replace(".", "-")
    shortest = _shortest_prefix(name)
    if wire_for(model).marks_cache(model):
        # The Chat format gets one mark, after the system prompt. The others get one after the tools too.
        return CacheRule(shortest, bills_writes=True, caches_tools_alone=model.host.wire != "chat")
    if not _caches_unasked(model, name):
        return None
    if _OPENAI_MODEL_THAT_BILLS_WRITES.search(name):
        return CacheRule(shortest, bills_writes=True)
    if _OPENAI_MODEL.search(name):
        return CacheRule(shortest, step=128, caches_tools_alone=True)
    return CacheRule(shortest)


def _shortest_prefix(name: str) -> int:
    for pattern, tokens in _SHORTEST_PREFIXES:
        if re.search(pattern, name):
            return tokens
    return _USUAL_SHORTEST_PREFIX


def _caches_unasked(model: Model, name: str) -> bool:
    if model.host.wire in ("anthropic", "bedrock") or "claude" in name:
        return False
    if model.provider == "mistral":
        return "prompt_cache_key" in model.params
    return not _HAS_NO_CACHE.search(name)
