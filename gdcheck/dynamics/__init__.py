"""The equations and kernels, written as in the papers. No solver."""
