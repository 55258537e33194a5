"""Test cases of a plan: their file, importing them, running them in batches, and what a batch shows."""
