"""The calculator: reading an expression, and working it out exactly."""
