"""Testing other programs: targets, checks and diagnosis."""
