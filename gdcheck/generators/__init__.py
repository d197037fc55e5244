"""Random cases that meet a theorem's hypotheses by construction."""
