# From order 2 any force that depends on the shares alone preserves volume, so few wrong dynamics can show there.
FAULTS = {
    "volume.scores": ["payoffs_weighted_by_own_shares", "scores_decay", "bias_not_scaled_by_the_rate"],
    "volume.shares": ["payoffs_weighted_by_own_shares", "scores_decay"],
    "volume.no_attractor": ["scores_decay", "bias_ignored"],
    "volume.counting": [("<= 1 / 4", "<= 2"), ("4.0 ** (-d * j)", "4.0 ** (-9 * d * j)")],
    "volume.instability": ["rate_off_by_one_percent", "payoffs_minimised", ("d * (2 * d) ** n", "1 / 2")],
    "volume.imitative": ["order_one_too_low", "bias_not_scaled_by_the_rate", ("orders=ORDERS[1:]", "orders=ORDERS")],
    "volume.imitative_shares": [("orders=ORDERS[1:]", "orders=ORDERS"), ("volume[:1], 1,", "volume[:1], 1.001,")],
    "volume.imitative_no_attractor": ["order_one_too_low", "bias_not_scaled_by_the_rate"],
    "volume.first_order": ["payoffs_weighted_by_own_shares", ("_volume.wavy_in_payoffs", "wavy")],
    "volume.one_population": ["rate_off_by_one_percent", "payoffs_minimised", ("case.rates[0] * div", "div")],
    "volume.maynard_smith": ["response_ignored", ("np.exp(-loss)", "np.exp(loss)")],
    "volume.maynard_smith_pennies": ["response_ignored", "payoffs_minimised", ("2 * v**2", "v**2")],
}
