"""Ratios with 95% confidence intervals."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

_RESAMPLES = 4000


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


def ratio(rows: Iterable[tuple[str, float, float]]) -> Estimate | None:
    """The sum of the numerators over the sum of the denominators, for rows of (group, n, d).

    The interval is a bootstrap over whole groups, because cases within one are not independent.
    """
    sums: dict[str, tuple[float, float]] = {}
    for group, numerator, denominator in rows:
        above, below = sums.get(group, (0, 0))
        sums[group] = above + numerator, below + denominator
    groups = np.array(list(sums.values()), dtype=float).reshape(-1, 2)
    numerator, denominator = groups.sum(axis=0)
    if not denominator:
        return None
    weights = np.random.default_rng(0).multinomial(
        len(groups), [1 / len(groups)] * len(groups), _RESAMPLES
    )
    totals = weights @ groups
    totals = totals[totals[:, 1] > 0]
    low, high = np.percentile(totals[:, 0] / totals[:, 1], (2.5, 97.5))
    return Estimate(*(round(float(x), 4) for x in (numerator / denominator, low, high)))
