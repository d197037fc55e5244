"""What each claim of properties/standard_dynamics.py must catch."""

SWAPPED = ('BNN, SMITH = "bnn", "smith"', 'BNN, SMITH = "smith", "bnn"')
IMITATIVE = ('BNN, SMITH = "bnn", "smith"', 'BNN = SMITH = "imitative-logit"')

FAULTS = {
    f"standard_dynamics.{name}": faults
    for name, faults in {
        "bnn_correlation": [SWAPPED, IMITATIVE],
        "smith_correlation": [SWAPPED, IMITATIVE],
        "bnn_lyapunov": [IMITATIVE, ("generators.stable", "generators.one_population")],
        "smith_lyapunov": [IMITATIVE, ("generators.stable", "generators.one_population")],
        "smith_survival": [('BNN, SMITH = "bnn", "smith"', 'BNN = SMITH = "replicator"')],
        "fenchel_coupling": [("PowerKernel(power)", "PowerKernel(power + 0.01)")],
        "multiplicative_weights_spiral": [("1 / 64, 1 / 2))", "1 / 64, 1 / 2), optimism=1)")],
        "constant_friction": [("Regularised(order=2, ", "Regularised(order=2, discount=0.01, ")],
        "vanishing_friction": [("self.friction / t * v", "self.friction / (t + 1) * v")],
        "iteratively_dominated_mixture": ["rate_ignored", (", gap, t) - lost", ", gap, t)")],
    }.items()
}
