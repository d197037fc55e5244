"""Calling a target in a child process, whatever its signature or language."""
