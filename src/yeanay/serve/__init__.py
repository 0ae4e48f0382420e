"""The engine behind HTTP and MCP."""
