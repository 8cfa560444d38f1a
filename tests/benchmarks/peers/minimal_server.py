"""The least MCP server that mcp-toolgauge can list the work's tools from. It loads no SDK, to cost the peer little."""

import json
import sys
from pathlib import Path

work = json.loads(Path("tools.json").read_text())
for line in sys.stdin:
    request = json.loads(line)
    results = {
        "initialize": {
            "protocolVersion": request.get("params", {}).get("protocolVersion"),
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "work", "version": "1"},
        },
        "tools/list": {"tools": work},
    }
    if "id" in request:
        known = request["method"] in results
        outcome = {"result": results[request["method"]]} if known else {"error": {"code": -32601, "message": "No."}}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **outcome}), flush=True)
