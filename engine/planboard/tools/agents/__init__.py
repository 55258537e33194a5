"""What an agent offers a model, and what it does next. The engine and an export share it."""
