"""Recognises tools that belong to an agent framework. It rewrites them, so only its own request shows what is sent."""

import ast
import inspect
import textwrap
import typing
from collections.abc import Iterator
from typing import Any

# The quotes are needed, or YAML would read {ask} as a mapping.
AGENT_LINE = 'agent: {command: "python app.py {ask}"}'

_MCP = "an MCP server"
_FRAMEWORKS_BY_MODULE = {
    "mcp.server": _MCP,
    "fastmcp": _MCP,
    "langchain": "LangChain",
    "langchain_core": "LangChain",
    "langgraph": "LangChain",
    "pydantic_ai": "pydantic-ai",
    # Many projects have a package of their own that is called `agents`.
    "agents.tool": "the OpenAI Agents SDK",
    "agents.tool_context": "the OpenAI Agents SDK",
    "agents.run_context": "the OpenAI Agents SDK",
}


def framework_refusal(name: str, member: Any) -> str | None:
    """What to tell the user, if a framework decides how this member is shown to a model."""
    for part in _telling_parts(member):
        framework = _framework_of(part)
        if framework is None:
            continue
        cause = f"{name} belongs to {framework}, which decides what the model sees."
        if framework == _MCP:
            return f"{cause} Name the server, as in mcp: python server.py, or its client, as in {AGENT_LINE}"
        return f"{cause} Name your program at the top of the suite instead, as in {AGENT_LINE}"
    return None


def _telling_parts(member: Any) -> Iterator[Any]:
    """An object's classes, or a function's tool decorators and context arguments."""
    if not inspect.isroutine(member):
        yield from inspect.getmro(member if isinstance(member, type) else type(member))
        return
    function = inspect.unwrap(member)
    yield from _tool_decorators(function)
    for annotation in typing.get_type_hints(function).values():
        for kind in (annotation, *typing.get_args(annotation)):
            if getattr(kind, "__name__", "").startswith(("Context", "RunContext", "ToolContext", "ToolRuntime")):
                yield kind


def _tool_decorators(function: Any) -> Iterator[Any]:
    """Those like `@mcp.tool()` hand the function back unmarked, so only its source shows them."""
    try:
        definition = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    except (OSError, TypeError, SyntaxError):
        return
    for decorator in getattr(definition, "decorator_list", []):
        dotted_name = ast.unparse(decorator).partition("(")[0]
        first, *attributes = dotted_name.split(".")
        value = function.__globals__.get(first)
        for attribute in attributes:
            value = getattr(value, attribute, None)
        if "tool" in getattr(value, "__name__", ""):
            yield value


def _framework_of(part: Any) -> str | None:
    module = f"{getattr(part, '__module__', '')}."
    for package, framework in _FRAMEWORKS_BY_MODULE.items():
        if module.startswith(f"{package}."):
            return framework
    return None
