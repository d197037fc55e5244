"""What each claim of properties/geometry.py must catch."""

FAULTS = {
    "geometry.kernel_axioms": [("log_x / 4", "log_x * 2"), ("-np.exp(y + kernel", "-np.exp(kernel")],
    "geometry.christoffel_symbols": [
        ("(2 * metric(kernel, x))", "metric(kernel, x)"),
        ("- d[k][i, j]", "+ d[k][i, j]"),
    ],
    "geometry.projection": ["velocity_term_without_its_half", "friction_doubled", "power_off_by_one"],
    "geometry.inertial_dynamics": ["arithmetic_mean_for_the_harmonic", "constraint_force_missing", "tensor_transposed"],
    "geometry.custom_kernel": ["always_shahshahani", "velocity_term_without_its_half", "friction_ignored"],
    "geometry.inertial_replicator": ["velocity_term_without_its_half", "power_off_by_one", "velocity_reversed"],
    "geometry.inertial_log_barrier": ["always_shahshahani", "arithmetic_mean_for_the_harmonic", "friction_doubled"],
    "geometry.replicator_gradient": ["order_one_too_high", "rate_off_by_one_percent", "payoffs_weighted_by_own_shares"],
    "geometry.geodesics": ["velocity_term_without_its_half", "power_off_by_one", "friction_ignored"],
    "geometry.great_circles": ["constraint_force_missing", "velocity_term_without_its_half", "friction_doubled"],
}
