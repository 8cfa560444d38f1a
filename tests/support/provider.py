"""A scripted provider on a loopback socket, which speaks all five wire formats."""

import json
import socket
import struct
import threading
import time
from collections import Counter
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

PROVIDERS = {"chat": "openai-chat", "responses": "openai", "anthropic": "anthropic", "gemini": "gemini"} | {
    "bedrock": "bedrock"
}
RESET = object()


@dataclass
class Say:
    calls: list = field(default_factory=list)
    text: str = ""
    input_tokens: int | None = None
    version: str | None = None


@dataclass
class Http:
    status: int
    body: object
    headers: dict = field(default_factory=dict)


def call(name, /, **arguments):
    return Say([(name, arguments)])


def calls(*names):
    return Say([(name, {}) for name in names])


def text(words="Hello."):
    return Say(text=words)


def error(status, message="it failed", headers=None, **fields):
    return Http(status, {"error": {"message": message, **fields}}, headers or {})


def _values(node, key):
    if isinstance(node, dict):
        if key in node:
            yield node[key]
        node = list(node.values())
    for child in node if isinstance(node, list) else []:
        yield from _values(child, key)


@dataclass
class Seen:
    """A request as the provider got it."""

    path: str
    headers: dict
    raw: bytes
    time: float
    number: int = 0
    """How often this very request has come, counting this one."""

    def __post_init__(self):
        self.body = json.loads(self.raw)
        ends = {"/chat/completions": "chat", "/responses": "responses", "/messages": "anthropic"}
        ends |= {":generateContent": "gemini", "/converse": "bedrock", ":rawPredict": "anthropic"}
        self.wire = next((wire for end, wire in ends.items() if self.path.partition("?")[0].endswith(end)), None)

    @property
    def model(self):
        if self.path.endswith(":rawPredict"):
            return unquote(self.path.rpartition("/")[2]).removesuffix(":rawPredict")
        if self.wire in ("gemini", "bedrock"):
            return unquote(self.path.removesuffix("/converse").rpartition("/")[2]).removesuffix(":generateContent")
        return self.body["model"]

    @property
    def declarations(self):
        tools = self.body.get("tools") or self.body.get("toolConfig", {}).get("tools", [])
        tools = tools[0]["functionDeclarations"] if tools and self.wire == "gemini" else tools
        return [tool.get("function") or tool.get("toolSpec") or tool for tool in tools if "cachePoint" not in tool]

    @property
    def tools(self):
        return {tool["name"]: tool.get("description", "") for tool in self.declarations if "name" in tool}

    @property
    def turns(self):
        return self.body.get("messages") or self.body.get("input") or self.body["contents"]

    @property
    def ask(self):
        content = next(turn for turn in self.turns if turn.get("role") == "user")
        return content["content"] if isinstance(content.get("content"), str) else next(_values(content, "text"))

    @property
    def results(self):
        """The text of every tool result so far."""
        if self.wire == "chat":
            return [turn["content"] for turn in self.turns if turn["role"] == "tool"]
        if self.wire == "responses":
            return list(_values(self.turns, "output"))
        if self.wire == "anthropic":
            return [block["content"] for turn in self.turns for block in turn["content"] if "tool_use_id" in block]
        if self.wire == "gemini":
            return [next(iter(response.values())) for response in _values(self.turns, "response")]
        return [result["content"][0]["text"] for result in _values(self.turns, "toolResult")]


def reply_body(seen, say):
    """A reply in the request's wire format, with reasoning and ids that a later turn must give back."""
    size = say.input_tokens or len(seen.raw) // 4
    made = [(f"id{len(seen.turns)}x{index}", name, arguments) for index, (name, arguments) in enumerate(say.calls)]

    def written(arguments):
        return arguments if isinstance(arguments, str) else json.dumps(arguments)

    if seen.wire == "chat":
        listed = [{"id": i, "type": "function", "function": {"name": n, "arguments": written(a)}} for i, n, a in made]
        message = {"role": "assistant", "content": say.text or None, "reasoning_content": "SIGNED"}
        choice = {"message": message | {"tool_calls": listed}, "finish_reason": "tool_calls" if made else "stop"}
        return {"choices": [choice], "usage": {"prompt_tokens": size, "completion_tokens": 20}}
    if seen.wire == "responses":
        output = [{"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "SIGNED"}]
        said = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": say.text}]}
        output += [said] * bool(say.text)
        output += [{"type": "function_call", "call_id": i, "name": n, "arguments": written(a)} for i, n, a in made]
        echoes = {"tools": seen.body.get("tools"), "instructions": seen.body.get("instructions")}
        usage = {"input_tokens": size, "output_tokens": 20}
        return {"status": "completed", "error": None, "output": output, "usage": usage, **echoes}
    if seen.wire == "anthropic":
        blocks = [{"type": "thinking", "thinking": "Hm.", "signature": "SIGNED"}]
        blocks += [{"type": "text", "text": say.text}] * bool(say.text)
        blocks += [{"type": "tool_use", "id": i, "name": n, "input": a} for i, n, a in made]
        usage = {"input_tokens": size, "output_tokens": 20}
        return {"type": "message", "content": blocks, "stop_reason": "tool_use" if made else "end_turn", "usage": usage}
    if seen.wire == "gemini":
        parts = [{"text": say.text}] * bool(say.text)
        # Google's SDK wants base64.
        parts += [{"functionCall": {"id": i, "name": n, "args": a}, "thoughtSignature": "SIGNEDAA"} for i, n, a in made]
        usage = {"promptTokenCount": size, "candidatesTokenCount": 20}
        return {"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}]} | {
            "usageMetadata": usage
        }
    blocks = [{"reasoningContent": {"reasoningText": {"text": "Hm.", "signature": "SIGNED"}}}]
    blocks += [{"text": say.text}] * bool(say.text)
    blocks += [{"toolUse": {"toolUseId": i, "name": n, "input": a}} for i, n, a in made]
    usage = {"inputTokens": size, "outputTokens": 20}
    return {"output": {"message": {"role": "assistant", "content": blocks}}, "stopReason": "end_turn", "usage": usage}


def _with_version(seen, say):
    body = reply_body(seen, say)
    if say.version:
        body["modelVersion" if seen.wire == "gemini" else "model"] = say.version
    return body


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self._send(self.server.pages.get(self.path, Http(404, {})))

    def do_POST(self):
        server = self.server
        raw = self.rfile.read(int(self.headers["content-length"]))
        seen = Seen(self.path, {name.lower(): value for name, value in self.headers.items()}, raw, time.monotonic())
        with server.lock:
            server.counts[self.path, raw] += 1
            seen.number = server.counts[self.path, raw]
            server.seen.append(seen)
            server.in_flight += 1
            server.most_in_flight = max(server.most_in_flight, server.in_flight)
        try:
            outcome = server.script(seen)
        finally:
            with server.lock:
                server.in_flight -= 1
        if outcome is RESET:
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.close_connection = True
        else:
            self._send(Http(200, _with_version(seen, outcome)) if isinstance(outcome, Say) else outcome)

    def _send(self, response):
        body = response.body
        data = body if isinstance(body, bytes) else (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(response.status)
        for name, value in {**response.headers, "content-length": str(len(data))}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


class Provider(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, script, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.script = script
        self.pages = {}
        self.seen = []
        self.counts = Counter()
        self.lock = threading.Lock()
        self.in_flight = self.most_in_flight = 0
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def take(self):
        """The requests since the last call."""
        with self.lock:
            seen, self.seen = self.seen, []
        return seen

    def handle_error(self, request, client_address):
        # Clients are killed on purpose. A fault in a script still shows, as an unanswered request.
        pass

    def __exit__(self, *_):
        self.shutdown()
        self.socket.close()
