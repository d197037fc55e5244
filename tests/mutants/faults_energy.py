"""What each claim of properties/energy.py must catch."""

FAULTS = {
    "energy.balance": ["friction_doubled", "velocity_term_without_its_half", "velocity_ignored"],
    "energy.dissipation": ["friction_doubled", "payoffs_of_the_next_player", "third_player_taken_as_uniform"],
    "energy.slowing_down": ["friction_ignored", "friction_with_the_wrong_sign", "payoffs_minimised"],
    "energy.local_minimiser": ["friction_ignored", "friction_with_the_wrong_sign", "payoffs_minimised"],
    "energy.heavy_ball": [("(case, x) - eta * v", "(case, x)"), ("3 * e / (2 * eta)", "e / (2 * eta)")],
    "energy.flat_ball_exits": [("force - eta * v", "force - 2 * eta * v"), ("x[0, -1:]", "x[0, 2:3]")],
}
