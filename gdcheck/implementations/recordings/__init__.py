"""`gdcheck check`: following a recorded orbit row by row."""
