"""Proving a claim for all games of a size: the same claim, handed indeterminates."""
