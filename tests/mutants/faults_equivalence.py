"""Mistakes that each claim of properties/equivalence.py must catch."""

FAULTS = {
    "equivalence.faa_di_bruno": [
        ("log_derivative(jet, j)", "log_derivative(jet[:j], j)"),
        ("log_derivative(jet, j)", "jet[j] / jet[0]"),
    ],
    "equivalence.replicator": [
        "rate_off_by_one_percent",
        "tensor_transposed",
        ("x) - log_derivative", "x) + log_derivative"),
    ],
    "equivalence.low_orders": [
        "rate_applied_twice",
        "payoffs_weighted_by_own_shares",
        ("sum(v**2 / x", "sum(v**2 / x / 2"),
    ],
    "equivalence.dyadic": ["missing_factorial", "third_player_taken_as_uniform", ("(1 - 2 * x)", "(1 - x)")],
    "equivalence.naive_escape": [("t**2 / 4", "t**2 / 16"), ("-case.speed * (k == 0)", "-case.speed * (k == 0) / 2")],
    "equivalence.initial_velocity": [
        "bias_not_scaled_by_the_rate",
        "bias_ignored",
        ("/ (1 + np.exp(z)) / (1 + np.exp(z))", "/ (1 + np.exp(z)) * (1 - np.exp(z)) / (1 + np.exp(z))"),
    ],
    "equivalence.rest": [
        ("enumerate(jet[1:], 1)", "enumerate(jet)"),
        ("replace(derivatives=None)", "replace(derivatives=None, times=2 * case.times)"),
    ],
    "equivalence.coasting": ["bias_ignored", "derivatives_in_reverse_order", "scores_decay"],
    "equivalence.integral_form": ["scores_decay", "tensor_transposed", ("factorial(n - 1)", "factorial(n)")],
    "equivalence.imitation": ["order_one_too_low", "rate_ignored", ("[x * success]", "[success]")],
    "equivalence.reduced_gibbs": ["rate_ignored", "rate_taken_for_a_temperature", "bias_not_scaled_by_the_rate"],
    "equivalence.gibbs_diffeomorphism": [("found / x[0]", "found"), ("np.log(x / x[0])", "np.log(x)")],
    "equivalence.faces": ["third_player_taken_as_uniform", ("2.0**-200", "2.0**-10")],
    "equivalence.discrete_scheme": [("h**n * felt[j][k]", "h**n * felt[j + 1][k]"), ("h**n * felt", "h * felt")],
    "equivalence.discrete_limit": ["time_doubled", "rate_applied_twice", ("t / steps / 2 *", "t / steps**2 / 2 *")],
}
