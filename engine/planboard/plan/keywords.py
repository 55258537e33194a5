"""The names that a plan keeps for itself."""

END = "END"
ITEM = "item"
ERROR = "error"
