"""Intervals and tests on the totals of a leaf. SciPy has them all, but is not required."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache
from statistics import NormalDist

_PRECISION = 1e-14


def wilson_interval(rate: float, n: float, confidence: float) -> tuple[float, float]:
    z = NormalDist().inv_cdf((1 + confidence) / 2)
    centre = (rate * n + z * z / 2) / (n + z * z)
    half = z * math.sqrt(n * rate * (1 - rate) + z * z / 4) / (n + z * z)
    return (0.0 if rate == 0 else centre - half), (1.0 if rate == 1 else centre + half)


def t_interval(mean: float, variance: float, n: float, confidence: float) -> tuple[float, float]:
    """`variance` is the mean squared deviation. Under two rows there is no interval."""
    if round(n, 6) < 2:
        return math.nan, math.nan
    half = _t_critical(1 - confidence, n - 1) * math.sqrt(variance / (n - 1))
    return mean - half, mean + half


def fisher_test(rate_a: float, n_a: float, rate_b: float, n_b: float) -> float:
    """Twice the smaller tail of Fisher's exact test, on counts rounded to whole rows."""
    if rate_a < rate_b:
        rate_a, rate_b = 1 - rate_a, 1 - rate_b
    hits_a, misses_a, hits_b, misses_b = (
        round(n * share) for rate, n in ((rate_a, n_a), (rate_b, n_b)) for share in (rate, 1 - rate)
    )
    term = math.exp(
        _log_ways(hits_a, misses_a)
        + _log_ways(hits_b, misses_b)
        - _log_ways(hits_a + hits_b, misses_a + misses_b)
    )
    tail = 0.0
    while term > tail * _PRECISION:
        tail += term
        term *= misses_a * hits_b / ((hits_a + 1) * (misses_b + 1))
        hits_a, misses_a, hits_b, misses_b = hits_a + 1, misses_a - 1, hits_b - 1, misses_b + 1
    return min(1.0, 2 * tail)


def t_test(gap: float, variance_a: float, n_a: float, variance_b: float, n_b: float) -> float:
    """Student's two-sided test of a gap between two means."""
    freedom = n_a + n_b - 2
    if gap == 0 or round(freedom, 6) < 1:
        return 1.0
    pooled = (variance_a * n_a + variance_b * n_b) / freedom
    error = math.sqrt(pooled * (1 / n_a + 1 / n_b))
    return _t_tails(gap / error, freedom) if error else 0.0


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjust p-values for how many there are. NaN stands for a test that was not made."""
    tested = sorted((p, place) for place, p in enumerate(p_values) if not math.isnan(p))
    adjusted, highest = list(p_values), 0.0
    for rank, (p, place) in enumerate(tested):
        adjusted[place] = highest = max(highest, min(1.0, p * (len(tested) - rank)))
    return adjusted


def _log_ways(hits: int, misses: int) -> float:
    return math.lgamma(hits + misses + 1) - math.lgamma(hits + 1) - math.lgamma(misses + 1)


@lru_cache(maxsize=4096)
def _t_critical(tails: float, freedom: float) -> float:
    # The tails are convex, so Newton's steps from the normal's value rise to the root.
    t = NormalDist().inv_cdf(1 - tails / 2)
    log_scale = -_log_beta(freedom / 2, 0.5) - math.log(freedom) / 2
    while True:
        density = math.exp(log_scale - (freedom + 1) / 2 * math.log1p(t * t / freedom))
        step = (_t_tails(t, freedom) - tails) / (2 * density)
        if step <= t * 1e-11:
            return t
        t += step


def _t_tails(t: float, freedom: float) -> float:
    """The chance that Student's T lies further from 0 than `t`."""
    inside, outside = t * t / (freedom + t * t), freedom / (freedom + t * t)
    if t * t < 3:
        return 1 - _incomplete_beta(inside, 0.5, freedom / 2)
    return _incomplete_beta(outside, freedom / 2, 0.5)


def _incomplete_beta(x: float, a: float, b: float) -> float:
    """The regularised function, from the convergents of its continued fraction."""
    if x == 0:
        return 0.0
    top_before, bottom_before, value = 0.0, 1.0, 1.0
    for step in range(1, 10_000):
        m = step // 2
        factor = -(a + m) * (a + b + m) if step % 2 else m * (b - m)
        coefficient = factor * x / ((a + step - 1) * (a + step))
        bottom = 1 + coefficient * bottom_before
        top_before, value = value / bottom, (value + coefficient * top_before) / bottom
        bottom_before = 1 / bottom
        if step % 2 and abs(value - top_before * bottom) <= _PRECISION * value:
            break
    return value / a * math.exp(a * math.log(x) + b * math.log1p(-x) - _log_beta(a, b))


def _log_beta(a: float, b: float) -> float:
    return math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
