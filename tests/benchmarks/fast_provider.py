"""A Chat Completions server that costs as little as it can, in a process of its own."""

import asyncio
import json
import random
import re
import string
import subprocess
import sys
import time
from collections import deque
from contextlib import contextmanager

_NAME = re.compile(rb'"function": ?\{"name": ?"([^"]+)"')
_WANTED = re.compile(rb"Please use tool_(\w+) for")
_DRAFTED = re.compile(rb"Job (\w):")


class Limit:
    """A token bucket of some size, or with `burst` 0 a window that slides over one second."""

    def __init__(self, rate, burst):
        self.rate, self.burst, self.tokens, self.at, self.recent = rate, burst, burst, time.monotonic(), deque()

    def allows(self):
        now = time.monotonic()
        if not self.burst:
            while self.recent and self.recent[0] <= now - 1:
                self.recent.popleft()
            return len(self.recent) < self.rate and not self.recent.append(now)
        self.tokens, self.at = min(self.burst, self.tokens + (now - self.at) * self.rate), now
        allowed = self.tokens >= 1
        self.tokens -= allowed
        return allowed


def search_or_pick(request):
    """Searches for the user's own words, and then calls the first tool that was found."""
    last = request["messages"][-1]
    if last["role"] == "user":
        return {"name": "tool_search", "arguments": json.dumps({"query": last["content"]})}
    return {"name": last["content"].partition(": ")[2].partition(",")[0].rstrip(".") or "absent", "arguments": "{}"}


def write(request, rng):
    """As a writer. Its requests start with the letter of the tool that they are for, which gets past screening."""

    def words():
        return " ".join("".join(rng.choices(string.ascii_lowercase, k=6)) for _ in range(6))

    if '"requests"' not in json.dumps(request["response_format"]):
        return {"description": words()}
    wanted = re.search(r"no tool|tool_(\w)", request["messages"][-1]["content"])
    return {"requests": [f"Job {wanted[1] or 'none'}: {words()}" for _ in range(10)]}


def message_for(body, rng):
    if b'"response_format"' in body:
        return {"role": "assistant", "content": json.dumps(write(json.loads(body), rng))}
    if b"Job none:" in body:
        return {"role": "assistant", "content": "Hello."}
    # With arguments that differ every time, so that nothing can be cached.
    function = {"name": pick(body, rng).decode(), "arguments": json.dumps({"subject": f"item {rng.random()}"})}
    if b'"tool_search"' in body:
        function = search_or_pick(json.loads(body))
    calls = [{"id": f"call_{rng.getrandbits(40)}", "type": "function", "function": function}]
    return {"role": "assistant", "content": None, "tool_calls": calls}


def pick(body, rng):
    """Right nine times in ten."""
    wanted = _WANTED.search(body) or _DRAFTED.search(body)
    if wanted and rng.random() < 0.9:
        return b"tool_" + wanted[1]
    return rng.choice(_NAME.findall(body[:30_000]) or [b"absent"])


def answer(body, rng):
    message = message_for(body, rng)
    ending = "tool_calls" if "tool_calls" in message else "stop"
    usage = {"prompt_tokens": len(body) // 4, "completion_tokens": rng.randint(20, 90)}
    usage["total_tokens"] = sum(usage.values())
    return {"id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": "gpt-4o-mini", "usage": usage} | {
        "choices": [{"index": 0, "finish_reason": ending, "message": message}]
    }


async def serve(delay, rate, burst, hint):
    limit, rng = Limit(rate, burst) if rate else None, random.Random(0)

    async def connection(reader, writer):
        try:
            while True:
                head = await reader.readuntil(b"\r\n\r\n")
                body = await reader.readexactly(int(re.search(rb"(?i)content-length: (\d+)", head)[1]))
                if limit and not limit.allows():
                    status, reply = "429 Slow down" + "\r\nretry-after: 1" * hint, {"error": {"message": "Slow down."}}
                else:
                    status, reply = "200 OK", answer(body, rng)
                    await asyncio.sleep(delay)
                text = json.dumps(reply)
                headers = f"content-type: application/json\r\ncontent-length: {len(text)}"
                writer.write(f"HTTP/1.1 {status}\r\n{headers}\r\n\r\n{text}".encode())
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    server = await asyncio.start_server(connection, "127.0.0.1", 0, backlog=1024)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


@contextmanager
def running(delay=0.0, rate=0, burst=0, hint=False):
    """The server's address."""
    command = [sys.executable, __file__, json.dumps([delay, rate, burst, hint])]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            yield f"http://127.0.0.1:{int(process.stdout.readline())}"
        finally:
            process.kill()


if __name__ == "__main__":
    asyncio.run(serve(*json.loads(sys.argv[1])))
