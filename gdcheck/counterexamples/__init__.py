"""Counterexamples that can be checked without the claim's code: a recorded expression, its replay, and a script."""
