"""Claims and their bounds; judging, shrinking and confirming."""
