"""One module for each built-in tool, holding a function of the same name."""
