"""Mistakes that each claim of properties/extinction.py must catch."""

FAULTS = {
    "extinction.strict": ["missing_factorial", "rate_off_by_one_percent", "bias_not_scaled_by_the_rate"],
    "extinction.divergence": ["rate_ignored", "order_one_too_high", ("entropy(p) - entropy(q) +", "entropy(p) +")],
    "extinction.speed_limit": ["missing_factorial", "rate_applied_twice", "time_doubled"],
    "extinction.iterated": ["tensor_transposed", "rate_off_by_one_percent", "scores_decay"],
    "extinction.iterated_rate": [
        "rate_off_by_one_percent",
        "third_player_taken_as_uniform",
        ("* (e.gap + e.deficit)", "* e.deficit"),
    ],
    "extinction.dominance_solvable": ["payoffs_of_the_next_player", "rate_ignored", "bias_ignored"],
}
