"""The functions that join a job to its view, for scripts and notebooks."""
