"""An MCP server without the SDK, which can bend the protocol: python odd_mcp_server.py SCRIPT.json

The script has `pages`, from each cursor to its result, with `first` for no cursor. $TOKEN in it is replaced.
"""

import json
import os
import sys
from pathlib import Path


def answer(request, script):
    if request["method"] == "initialize":
        info = {"serverInfo": {"name": "odd", "version": "1"}, "instructions": script.get("instructions", "")}
        capabilities = {"tools": {}} if "pages" in script else {}
        return {"result": {"protocolVersion": "2024-11-05", "capabilities": capabilities} | info}
    if request["method"] == "tools/list" and "pages" in script:
        page = script["pages"].get(request.get("params", {}).get("cursor", "first"))
        return {"result": page} if page else {"error": {"code": -32602, "message": "Invalid cursor"}}
    if script.get("exits_on_unknown_methods"):
        sys.exit(1)
    return {"error": {"code": -32601, "message": "Method not found"}}


if __name__ == "__main__":
    variables = " ".join(os.environ.get(name, "-") for name in ("TOKEN", "OPENAI_API_KEY"))
    script = json.loads(Path(sys.argv[1]).read_text().replace("$TOKEN", variables))
    for line in sys.stdin:
        request = json.loads(line)
        if "id" in request:
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"]} | answer(request, script)), flush=True)
