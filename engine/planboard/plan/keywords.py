"""The names that a plan keeps for itself."""

END = "END"
ITEM = "item"
ERROR = "error"
ALL = "@all"
"""After a step's name, it asks for the outputs of all its laps."""
