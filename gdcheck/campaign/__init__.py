"""Shards, workers and saved results."""
