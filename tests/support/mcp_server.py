"""A small MCP server that lists one tool a page: python mcp_server.py [LISTENING_SOCKET]"""

import os
import sys
from pathlib import Path

import anyio
from mcp import stdio_server, types
from mcp.server import Server


async def list_tools(context, params):
    request = getattr(context, "request", None)
    token = request.headers.get("x-token") if request else os.environ.get("SHOP_TOKEN")
    if token != "secret-token-1":
        raise ValueError("no token")
    leaked = sorted(name for name in os.environ if name.endswith("_API_KEY")) if not request else []
    tools = [
        types.Tool(
            name="get_order",
            description=f"Look up an order. Keys seen: {leaked}",
            input_schema={"type": "object", "properties": {"z": {"type": "string"}, "a": {"type": "string"}}},
            annotations=types.ToolAnnotations(read_only_hint=True),
        ),
        types.Tool(name="refund_order", description="Pay the customer back.", input_schema={"type": "object"}),
    ]
    page = int(params.cursor) if params and params.cursor else 0
    return types.ListToolsResult(tools=[tools[page]], next_cursor=None if page else "1")


def instructions():
    """From a variable, or else from a file, whose edits leave the snapshot's name as it is."""
    path = Path("instructions.txt")
    return os.environ.get("SHOP_INSTRUCTIONS") or (path.read_text() if path.exists() else None)


async def over_stdio(server):
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())


if __name__ == "__main__":
    shop = Server("shop", instructions=instructions(), on_list_tools=list_tools)
    if len(sys.argv) > 1:
        import uvicorn

        uvicorn.run(shop.streamable_http_app(), fd=int(sys.argv[1]), log_level="error")
    else:
        anyio.run(over_stdio, shop)
