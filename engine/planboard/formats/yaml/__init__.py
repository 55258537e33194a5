"""Reading YAML with each value's place, and rewriting only what changed."""
