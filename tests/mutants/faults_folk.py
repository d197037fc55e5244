FAULTS = {
    "folk.stationarity": ["payoffs_of_the_next_player", "third_player_taken_as_uniform", "scores_decay"],
    "folk.motion": ["missing_factorial", "rate_off_by_one_percent", "order_one_too_high"],
    "folk.exit_time": ["rate_off_by_one_percent", "bias_ignored", ("moved / q[k][a]", "moved / q[k][a] / 2")],
    "folk.staying_without_stability": ["rate_ignored", "floor_on_shares", "order_one_too_low"],
    "folk.strict_basin": ["rate_off_by_one_percent", "bias_not_scaled_by_the_rate", "floor_on_shares"],
    "folk.converse": ["rate_applied_twice", "scores_decay", "tensor_transposed"],
    "folk.not_stable_in_shares": ["bias_ignored", "missing_factorial", "bias_not_scaled_by_the_rate"],
    "folk.stable_in_scores": ["derivatives_in_reverse_order", "rate_ignored", ("2 + 0 * t", "1.1 + 0 * t")],
    "folk.two_sided_rate": ["missing_factorial", "rate_off_by_one_percent", ("gamma(1 + (", "0.9 * gamma(1 + (")],
}
