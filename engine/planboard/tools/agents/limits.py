"""The limits of an agent. docs/limits.md explains them."""

USUAL_TURNS = 12
TURNS = 1_000
CALLS_IN_A_TURN = 64
TOOL_RESULT_CHARACTERS = 30_000
