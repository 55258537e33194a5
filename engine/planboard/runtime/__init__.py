"""One step's work, which the engine and an export share: filling in, attempts and conditions."""
