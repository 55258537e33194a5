"""Build, check and run plans for LLM agents."""
