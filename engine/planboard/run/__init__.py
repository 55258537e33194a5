"""Running plans, and debugging their runs."""
