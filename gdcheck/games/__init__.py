"""Finite games, their dominated actions and equilibria, and game files."""
