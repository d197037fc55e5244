"""`gdcheck test` and `gdcheck check`: judging what other programs compute."""
