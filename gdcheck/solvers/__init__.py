"""A Taylor method on a traced tape, in three arithmetics. No game theory."""
