"""What each claim of properties/limits.py must catch."""

FAULTS = {
    "limits.dominated": [("kl_divergence(case.q,", "kl_divergence(case.p,")],
    "limits.iterated": [("x[k][a], 0,", "x[k][a], 1 / 64,")],
    "limits.weak_dominance": [("kl_divergence(case.q,", "kl_divergence(case.p,")],
    "limits.strict_equilibrium_attracts": [("x[k][a], 1,", "x[k][a], 63 / 64,")],
    "limits.monotonic": [("kl_divergence(case.q,", "kl_divergence(case.p,")],
    "limits.heavy_ball": [("(case, x) - eta * v", "(case, x)")],
    "limits.slowing_down": [("    orbit = solve(case)\n", "    orbit = solve(case.replace(friction=0))\n")],
    "limits.local_minimiser": [("case.replace(payoffs=", "case.replace(friction=0, payoffs=")],
    "limits.inertial_strict_equilibrium": [("x[k][a], 1,", "x[k][a], 1 / 2,")],
}
