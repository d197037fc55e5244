"""Studies of one game or one orbit."""
