"""Parsing and exit status."""
