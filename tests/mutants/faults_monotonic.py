CLASSES = ("aggregate", "convex", "concave", "payoff")
# The replicator belongs to every class, so only the exact rate can notice that a response is ignored.
FAULTS = {
    **{
        f"monotonic.{name}_extinction": ["rate_ignored", "order_one_too_high", ("case.slope * gap, case", "gap, case")]
        for name in CLASSES
    },
    **{f"monotonic.{name}_weak_extinction": ["rate_ignored", (" * lasting_fraction(case, t)", "")] for name in CLASSES},
    **{f"monotonic.{name}_folk": ["rate_applied_twice", "payoffs_minimised", "bias_ignored"] for name in CLASSES},
    "monotonic.iterated": ["rate_ignored", "payoffs_minimised", ("(case.slope, 1)", "(1, 1)")],
    "monotonic.classes": [
        ("minimum(case.slope * gap, gap)", "gap"),
        ("minimum(case.slope * gap, gap)", "case.slope * gap"),
    ],
    "monotonic.exact_rate": ["response_ignored", "missing_factorial", "rate_off_by_one_percent"],
}
