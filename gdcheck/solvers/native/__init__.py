"""The float64 solver as machine code. Only compiling it imports numba."""
