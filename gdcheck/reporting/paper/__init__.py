"""A counterexample for a paper: a LaTeX fragment and a figure."""
