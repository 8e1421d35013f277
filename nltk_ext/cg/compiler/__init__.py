"""From those rules to the arrays that the runtime reads."""
