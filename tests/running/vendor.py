"""A scripted provider that keeps a bill, and follows the vendors' rules for caches, output limits and tiers."""

import json
import threading
import time
from dataclasses import dataclass, field

from tests.support.project import always_right
from tests.support.provider import Http, Say, error, reply_body

_LIMIT_KEYS = ("max_tokens", "max_completion_tokens", "max_output_tokens", "maxOutputTokens", "maxTokens")


def limit_of(seen):
    groups = [seen.body, seen.body.get("generationConfig", {}), seen.body.get("inferenceConfig", {})]
    limits = [group[key] for group in groups for key in _LIMIT_KEYS if key in group]
    assert len(limits) <= 1
    return limits[0] if limits else None


def prefix_of(seen):
    """The tools and the system prompt."""
    parts = [seen.body.get(key) for key in ("tools", "toolConfig", "system", "instructions", "systemInstruction")]
    parts += [turn for turn in seen.turns if turn.get("role") == "system"]
    return json.dumps([part for part in parts if part], separators=(",", ":"))


def with_usage(seen, body, *, prompt, read=0, written=0, output):
    if seen.wire == "gemini":
        usage = {"promptTokenCount": prompt, "cachedContentTokenCount": read, "candidatesTokenCount": output}
        return body | {"usageMetadata": usage}
    details = {"cached_tokens": read, "cache_write_tokens": written}
    rest = prompt - read - written
    usages = {
        "chat": {"prompt_tokens": prompt, "prompt_tokens_details": details, "completion_tokens": output},
        "responses": {"input_tokens": prompt, "input_tokens_details": details, "output_tokens": output},
        "anthropic": {
            "input_tokens": rest,
            "cache_read_input_tokens": read,
            "cache_creation_input_tokens": written,
            "output_tokens": output,
        },
        "bedrock": {
            "inputTokens": rest,
            "cacheReadInputTokens": read,
            "cacheWriteInputTokens": written,
            "outputTokens": output,
        },
    }
    return body | {"usage": usages[seen.wire]}


def cut_short(seen):
    body = reply_body(seen, Say(text="Let me"))
    if seen.wire == "chat":
        body["choices"][0]["finish_reason"] = "length"
    elif seen.wire == "gemini":
        body["candidates"][0]["finishReason"] = "MAX_TOKENS"
    elif seen.wire == "responses":
        body["status"] = "incomplete"
    else:
        body["stop_reason" if seen.wire == "anthropic" else "stopReason"] = "max_tokens"
    return body


@dataclass(kw_only=True)
class Vendor:
    """Prices are in dollars for a million tokens."""

    input: float = 3
    output: float = 15
    cached: float | None = None
    cache_write: float | None = None
    shortest_prefix: int | None = None
    """None for a host with no cache."""
    needs_mark: bool = False
    bytes_per_token: float = 4
    longest_reply: int = 128_000
    length: object = lambda seen, number: 30
    """How long the reply to the nth request would be with no limit."""
    answer: object = always_right
    cut: object = cut_short
    spoil: object = lambda number: None
    """What is sent in place of the nth reply, which is billed all the same."""
    delay: float = 0.03
    bill: float = 0
    billed: int = 0
    _cache: set = field(default_factory=set)
    _lock: object = field(default_factory=threading.Lock)

    def __call__(self, seen):
        limit = limit_of(seen) or self.longest_reply
        if limit > self.longest_reply:
            return error(400, f"max_tokens is too large: {limit}. This model supports at most {self.longest_reply}.")
        if limit < 16 or limit <= seen.body.get("thinking", {}).get("budget_tokens", 0):
            return error(400, "The limit is too low.")
        prompt = int(len(seen.raw) / self.bytes_per_token)
        read, written = self._use_cache(seen)
        with self._lock:
            self.billed += 1
            number = self.billed
            length = self.length(seen, number)
            output = min(length, limit)
            cached = read * (self.cached or 0) + written * (self.cache_write or 0)
            self.bill += ((prompt - read - written) * self.input + cached + output * self.output) / 1e6
        time.sleep(self.delay)
        self._cache.add(prefix_of(seen))
        body = self.cut(seen) if length > limit else reply_body(seen, self.answer(seen))
        body = with_usage(seen, body, prompt=prompt, read=read, written=written, output=output)
        return self.spoil(number) or Http(200, body)

    def _use_cache(self, seen):
        """The tokens that are read from the cache, and those that are billed for being written to it."""
        prefix = prefix_of(seen)
        tokens = int(len(prefix) / self.bytes_per_token)
        is_marked = "cache_control" in prefix or "cachePoint" in prefix
        if not self.shortest_prefix or tokens < self.shortest_prefix or (self.needs_mark and not is_marked):
            return 0, 0
        if prefix in self._cache:
            return tokens, 0
        return 0, tokens if self.cache_write else 0
