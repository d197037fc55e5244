"""Implementations to try gdcheck on. A package, so that its files load as FILE.py:NAME from any folder."""
