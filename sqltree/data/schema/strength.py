"""How well each feature predicts the target on its own, and whether that is too well."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from sqltree.core.columns import Value
from sqltree.core.separation import separation
from sqltree.data.limits import FEW_VALUES
from sqltree.engines.base import Engine, Row
from sqltree.sql import Sql

_LEAST_EVENTS = 10
_LEAKING_AUC = 0.94  # a column that is right in 97 rows of 100 has about 0.97
# Of the disagreement between neighbours that chance gives. That column has 0.12 and 0.06.
_LEAKING_CLASS_GAPS = 0.15
_LEAKING_NUMBER_GAPS = 0.08
_NEIGHBOURS = 20_000
_LEAST_PAIRS = 20


class Feature(NamedTuple):
    slot: str
    is_categorical: bool
    magnitude: float  # dividing by it keeps squares finite


@dataclass(frozen=True)
class Strength:
    scores: Mapping[str, float | None]  # by their names in the table
    leaks: bool


def for_classes(
    engine: Engine,
    sample: Sql,
    features: Sequence[Feature],
    events: Sequence[Value],
    n_classes: int,
) -> list[Strength]:
    """The mean over the `events`, each against all other classes."""
    scores: list[list[tuple[float, float, float]]] = [[] for _ in features]
    for event in events:
        bins: list[list[Row]] = [[] for _ in features]
        for row in engine.run(
            "data/schema/strength/bins",
            sample=sample,
            features=features,
            event=event,
            few=FEW_VALUES,
        ):
            bins[row["place"]].append(row)
        for own, found in zip(bins, scores, strict=True):
            if 0 < _total(own, "events") < _total(own, "n"):
                found.append((_auc(own), _information_value(own), _trusted_auc(own)))
    strengths = []
    for found, is_smooth in zip(scores, _smooth(engine, sample, features, n_classes), strict=True):
        auc, value, trusted = map(fmean, zip(*found, strict=True)) if found else (None, None, None)
        leaks = is_smooth or (trusted or 0) >= _LEAKING_AUC
        strengths.append(Strength({"auc": auc, "information_value": value}, leaks))
    return strengths


def for_numbers(
    engine: Engine, sample: Sql, features: Sequence[Feature], scale: float
) -> list[Strength]:
    rows = engine.run(
        "data/schema/strength/covariances", sample=sample, features=features, scale=scale
    )
    strengths = []
    smooth = _smooth(engine, sample, features, None)
    for row, leaks in zip(sorted(rows, key=lambda row: row["place"]), smooth, strict=True):
        product = (row["of_feature"] or 0) * (row["of_target"] or 0)
        r2 = min(row["covariance"] ** 2 / product, 1.0) if product else 0.0
        strengths.append(Strength({"r2": r2}, leaks))
    return strengths


def giving_away(
    engine: Engine, sample: Sql, features: Sequence[Feature], classes: Sequence[Value] | None
) -> list[bool]:
    """Only whether each feature leaks, in as few statements as will tell."""
    if classes and len(classes) == 2:
        return [own.leaks for own in for_classes(engine, sample, features, classes[1:], 2)]
    return _smooth(engine, sample, features, len(classes) if classes else None)


def _total(bins: Sequence[Row], name: str) -> float:
    return math.fsum(row[name] for row in bins)


def _auc(bins: Sequence[Row]) -> float:
    """Of the values themselves, rising or falling, in the rows that have one; else of the bins."""
    ranked = [row for row in bins if row["is_ranked"]]
    events, n = _total(ranked, "events"), _total(ranked, "n")
    if not 0 < events < n:
        return _auc_of_bins(bins)
    rising = (_total(ranked, "ranks") - events**2 / 2) / (events * (n - events))
    return max(rising, 1 - rising)


def _auc_of_bins(bins: Sequence[Row]) -> float:
    weights = [(row["events"], row["n"] - row["events"]) for row in bins]
    return separation([row["events"] / row["n"] for row in bins], weights, 0)[0]


def _trusted_auc(bins: Sequence[Row]) -> float:
    """The AUC over all rows, if there are too many of each kind for it to be luck."""
    events, n = _total(bins, "events"), _total(bins, "n")
    if min(events, n - events) < max(_LEAST_EVENTS, 2 * len(bins)):
        return 0.5
    return max(_auc_of_bins(bins), _auc(bins) if all(row["is_ranked"] for row in bins) else 0)


def _information_value(bins: Sequence[Row]) -> float:
    """A bin without events, or without others, counts half a row of them."""
    events, n = _total(bins, "events"), _total(bins, "n")
    shares = [
        ((row["events"] or 0.5) / events, (row["n"] - row["events"] or 0.5) / (n - events))
        for row in bins
    ]
    return math.fsum((p - q) * math.log(p / q) for p, q in shares)


def _smooth(
    engine: Engine, sample: Sql, features: Sequence[Feature], n_classes: int | None
) -> list[bool]:
    """Whether rows that are neighbours by each feature nearly always have the same target."""
    found = engine.run(
        "data/schema/strength/neighbours",
        sample=sample,
        features=features,
        regression=n_classes is None,
        most=_NEIGHBOURS,
    )
    chance, *rows = sorted(found, key=lambda row: row["place"])
    limit = _LEAKING_CLASS_GAPS if n_classes else _LEAKING_NUMBER_GAPS
    verdicts = []
    for feature, row in zip(features, rows, strict=True):
        # Even a perfect ordering passes once from each class to the next.
        allowed = n_classes - 1 if n_classes and not feature.is_categorical else 0
        verdicts.append(
            row["pairs"] >= max(_LEAST_PAIRS, chance["pairs"] / 2)
            and chance["gaps"] > 4 * allowed
            and (row["gaps"] - allowed) / row["pairs"] <= limit * chance["gaps"] / chance["pairs"]
        )
    return verdicts
