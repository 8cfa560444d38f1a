"""Reads tools from files, MCP servers and Python."""
