"""Reading stored runs. Nothing here writes."""
