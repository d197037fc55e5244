"""What each claim of properties/embedding.py must catch."""

FAULTS = {
    "embedding.isometry": ["power_off_by_one", "always_shahshahani", "constraint_force_missing"],
    "embedding.surfaces": ["constraint_force_missing", "arithmetic_mean_for_the_harmonic", "power_off_by_one"],
    "embedding.equation": [
        "constraint_force_missing",
        "velocity_term_without_its_half",
        ("w[k] ** 2", "state[n + k] ** 2"),
    ],
    "embedding.speed_limit": ["friction_ignored", "friction_with_the_wrong_sign", "velocity_term_without_its_half"],
    "embedding.no_escape": ["always_shahshahani", "friction_ignored", "time_doubled"],
    "embedding.escape": ["power_off_by_one", "velocity_reversed", "friction_doubled"],
    "embedding.escape_time": ["friction_doubled", "velocity_term_without_its_half", "power_off_by_one"],
    "embedding.borderline": ["always_shahshahani", "power_off_by_one", "velocity_term_without_its_half"],
}
