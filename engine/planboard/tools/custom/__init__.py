"""The tools that a workspace adds: its Python files and its MCP servers."""
