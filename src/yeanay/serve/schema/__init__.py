"""The shapes that the OpenAPI document and the MCP tools publish. They describe; the engine does the validating."""
