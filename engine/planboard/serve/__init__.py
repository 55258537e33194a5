"""Plans as a service: the HTTP and MCP server, and the worker."""
