"""The weights of the training rows, in units whose sums are exact."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from sqltree.core.columns import Column
from sqltree.core.errors import DataError, UsageError
from sqltree.core.options import Options
from sqltree.core.values import as_text, class_code
from sqltree.data.dataset import TrainingData
from sqltree.sql import Sql

_FEW_LEVELS = 12  # up to here a CASE codes categories faster than a join


@dataclass(frozen=True)
class Weights:
    """Weights are stored over `unit` and in whole `quantum`s."""

    n: float  # rows, counting frequencies
    unit: float
    quantum: float
    varies: bool  # whether rows differ in weight, frequencies apart
    by_class: tuple[float, ...] = ()


def weigh(data: TrainingData, options: Options) -> Weights:
    n, heaviest = float(data.n_rows), 1.0
    if data.has_weight or data.has_frequency:
        (row,) = data.engine.run("learn/work/weight_range", data=data)
        n, heaviest = row["n"], row["heaviest"]
    weights = Weights(n, power_of_two(heaviest), power_of_two(n) * 2.0**-52, data.has_weight)
    if not options.reweighs_classes:
        return weights
    factors = _class_factors(data, options, replace(weights, varies=True))
    if not any(factors):
        raise DataError("class_weight leaves no class with any weight. Give one a weight above 0.")
    unit = power_of_two(heaviest * max(factors))
    return replace(weights, unit=unit, varies=True, by_class=factors)


def power_of_two(value: float) -> float:
    """The least that is not below `value`. Scaling by it loses no digit."""
    fraction, exponent = math.frexp(value)
    return math.ldexp(1.0, min(exponent - (fraction == 0.5), 1023))


def encoded_rows(data: TrainingData, features: Sequence[int], weights: Weights) -> Sql:
    """The weighted rows under generated names, with codes for categories and classes."""
    return data.engine.render(
        "learn/work/encode", data=data, features=features, weights=weights, few_levels=_FEW_LEVELS
    )


def _class_factors(data: TrainingData, options: Options, weights: Weights) -> tuple[float, ...]:
    factors = [1.0] * len(data.target.levels or ())
    if isinstance(options.class_weight, Mapping) and not options.priors:
        for label, factor in options.class_weight.items():
            factors[class_code(data.target, label, "class_weight")] = factor
        return tuple(factors)
    priors = options.priors and _by_code(options.priors, data.target)
    rows = data.engine.run(
        "learn/work/class_weights", data=data, encoded=encoded_rows(data, (), weights)
    )
    shares = [priors[row["label"]] if priors else 1 for row in rows]
    per_share = math.fsum(row["weight"] for row in rows) / math.fsum(shares)
    for row, share in zip(rows, shares, strict=True):
        factors[row["label"]] = share * per_share / row["weight"]
    return tuple(factors)


def _by_code(priors: Mapping[object, float], target: Column) -> dict[int, float]:
    shares = {class_code(target, label, "priors"): share for label, share in priors.items()}
    for code, level in enumerate(target.levels or ()):
        if code not in shares:
            raise UsageError(
                f"priors has no share for the class {as_text(target.kind, level)!r}. "
                "Give one for every class, so that they add up to 1."
            )
    return shares
