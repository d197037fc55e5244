"""What each claim of properties/inertial_folk.py must catch."""

FAULTS = {
    "inertial_folk.stationarity": ["payoffs_of_the_next_player", "tensor_transposed", "third_player_taken_as_uniform"],
    "inertial_folk.motion": ["payoffs_minimised", "power_off_by_one", "friction_doubled"],
    "inertial_folk.exit_time": ["payoffs_minimised", "velocity_ignored", "friction_doubled"],
    "inertial_folk.strict_basin": ["payoffs_minimised", "power_off_by_one", "velocity_reversed"],
}
