"""Editing the workspace's Python tools, in the Studio and on the Tools page."""
