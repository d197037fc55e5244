"""Mistakes that each claim of properties/weak_dominance.py must catch."""

FAULTS = {
    "weak_dominance.rate": ["rate_ignored", "scores_decay", (" * lasting_fraction(case, t)\n", "\n")],
    "weak_dominance.divergence": ["order_one_too_low", "scores_decay", ("tau / np.e", "tau * np.e")],
    "weak_dominance.momentum": ["scores_decay", "rate_off_by_one_percent", (", folds=1", "")],
    "weak_dominance.any_opponent_play": [("speed * s", "0 * s"), ("(row - table[0])", "(table[0] - row)")],
    "weak_dominance.biased_opponents": ["bias_ignored", "rate_ignored", ("*biases, flight(case, k)", "*biases, 0")],
    "weak_dominance.small_bias": ["scores_decay", "rate_ignored", ("impulse * spent", "impulse")],
    "weak_dominance.large_bias": ["bias_ignored", "bias_not_scaled_by_the_rate", "derivatives_in_reverse_order"],
    "weak_dominance.survival_first_order": ["order_one_too_high", "rate_of_the_first_player", "tensor_transposed"],
    "weak_dominance.one_order_slower": ["order_one_too_high", "missing_factorial", "rate_of_the_first_player"],
    "weak_dominance.survival_iterated": ["scores_decay", "order_one_too_low", "payoffs_of_the_next_player"],
    "weak_dominance.dekel_fudenberg": ["order_one_too_low", "scores_decay", "tensor_transposed"],
    "weak_dominance.equilibria_repel": ["order_one_too_low", "scores_decay", "payoffs_minimised"],
    "weak_dominance.persistent_evidence": ["rate_off_by_one_percent", "order_one_too_high", ("k, eps * ", "k, ")],
}
