"""How far the catalogue's cases reach: horizons, solver steps and oscillations, over a sample of each claim's batches.

python -m benchmarks.conjectures_coverage
"""

import numpy as np

from gdcheck import Case, Solver
from gdcheck.claims.catalogue import catalogue
from gdcheck.claims.effort import affordable
from gdcheck.generators import strongest_pull
from gdcheck.generators.draw import STRATA, RandomDraw

SAMPLE, LOOKS = 16, 2048  # cases of a batch, and times at which to look for turns
NO_ORBITS = ("limits.", "learning_steps.", "inertial_steps.", "open_steps.")  # or none that the case describes


def measured(case: Case) -> np.ndarray:
    """For each case: its horizon times the pace, its steps, and half the most turns of any log share."""
    horizon = case.times[-1] + np.zeros(case.count)
    steps = np.asarray(Solver()(case.replace(times=horizon[None]), shares_only=True).steps)
    looks = int(min(LOOKS, max(4 * steps.max(), 32)))
    times = np.linspace(0, 1, looks + 1)[:, None] * horizon
    log_x = np.concatenate(Solver()(case.replace(times=np.floor(times) if case.discrete else times)).log_x)
    with np.errstate(invalid="ignore"):
        moves = np.diff(log_x, axis=1)
        signs = np.where(np.abs(moves) > 1e-9 * (1 + np.abs(log_x[:, 1:])), np.sign(moves), 0)
    turns = (signs[:, 1:] * signs[:, :-1] < 0).sum(axis=1).max(axis=0)
    pace = strongest_pull(case.payoffs, [getattr(rule, "rates", 1) for rule in case.rules]) ** (1 / case.order)
    return np.stack([horizon * pace[0], steps, turns // 2])


def main() -> None:
    rows, weights = [], []
    for key, claim in enumerate(
        claim for claim in catalogue() if claim.kind != "refuted" and not claim.id.startswith(NO_ORBITS)
    ):
        rng, own = np.random.default_rng(key), []
        for i in range(0, STRATA, 6):
            case = claim.generate(RandomDraw(rng, SAMPLE, turn=(key, i)))
            rows.append(measured(case))
            own += [affordable(case, 417)] * rows[-1].shape[1]  # a campaign draws fewer of the costly ones
        weights.append(np.divide(own, sum(own)))
    table, weight = np.hstack(rows), np.concatenate(weights)
    print("| | median | 90% | 99% | 99.9% | most |\n|---|---|---|---|---|---|")
    for name, values in zip(("horizon x pace", "steps", "oscillations"), table):
        quantiles = np.quantile(values, [0.5, 0.9, 0.99, 0.999, 1], weights=weight, method="inverted_cdf")
        print(f"| {name} | {' | '.join(f'{q:,.0f}' for q in quantiles)} |")
    print(
        {least: f"{np.average(table[2] >= least, weights=weight):.2%}" for least in (1, 10, 100)}, "oscillate so often"
    )


if __name__ == "__main__":
    main()
