"""The charts that explain a model or a split."""

from __future__ import annotations

import math
from collections.abc import Sequence
from datetime import date, datetime, time
from typing import TYPE_CHECKING

from sqltree.core.columns import Column, Kind
from sqltree.core.errors import UsageError, suggestion
from sqltree.core.figures import counted, number, percent, visible
from sqltree.core.fit import AnyFit, EnsembleFit, Fit
from sqltree.core.loss import MEASURE_NAMES
from sqltree.core.values import as_text, from_python
from sqltree.display.outline import count_leaves
from sqltree.display.ticks import threshold_ticks
from sqltree.drawing.axes import (
    Axis,
    BarChart,
    LineChart,
    Series,
    count_axis,
    from_zero,
    round_ticks,
)
from sqltree.drawing.lettering import clip_apart
from sqltree.drawing.svg import Picture

if TYPE_CHECKING:
    import pandas as pd

_MOST_BARS = 25
_KINDS: dict[type, Kind] = {datetime: "timestamp", date: "date", time: "time", object: "number"}


def importance(fit: AnyFit) -> BarChart:
    predictor = fit.predictor
    pairs = zip(predictor.features, predictor.importance, strict=True)
    ranked = sorted(pairs, key=lambda pair: -pair[1])
    shares = [(visible(feature.name), share) for feature, share in ranked if share > 0]
    if len(shares) > _MOST_BARS:
        rest = shares[_MOST_BARS - 1 :]
        shares[_MOST_BARS - 1 :] = [(f"{len(rest):,} others", sum(share for _, share in rest))]
    is_card = fit.options.ensemble == "scorecard"
    measure = "the variance of the bands' values" if is_card else "the impurity removed"
    note = f"Share of {measure}" if shares else "No split removes any impurity."
    if shares and (unused := predictor.importance.count(0)):
        note += f".\n{counted(unused, 'feature has', 'features have')} none."
    bars = [(name, share, percent(share)) for name, share in shares]
    return BarChart("Feature importance", note, bars)


def pruning_curve(fit: Fit) -> LineChart:
    if fit.pruning is None:
        raise UsageError("This model has no pruning sequence to plot. Train it with prune='cv'.")
    steps = fit.pruning.steps
    series = [Series(f"training {fit.pruning.measure}", [(s.leaves, s.error) for s in steps])]
    points = [(s.leaves, s.validated_error) for s in steps if s.validated_error is not None]
    if points:
        measure = fit.pruning.validated_measure or "error"
        errors = [s.standard_error or 0 for s in steps if s.validated_error is not None]
        series.append(
            Series(f"validated {MEASURE_NAMES.get(measure, measure)} ± SE", points, errors)
        )
    leaves = count_leaves(fit.tree)
    x = count_axis("Leaves", max(leaves, *(step.leaves for step in steps)))
    mark = (leaves, f"this tree: {counted(leaves, 'leaf', 'leaves')}")
    y_name = "Error:" if points else series[0].name.capitalize()
    return LineChart("Pruning curve", series, x, from_zero(y_name, series), mark)


def has_losses(fit: EnsembleFit) -> bool:
    return any(each.training is not None or each.validation is not None for each in fit.history)


def learning_curve(fit: EnsembleFit) -> LineChart:
    series = [
        Series(name, points)
        for name in ("training", "validation")
        if (points := _known([getattr(each, name) for each in fit.history]))
    ]
    if not series:
        raise UsageError("This model has no history of losses to plot. Only boosting keeps one.")
    kept = fit.kept_rounds
    losses = [loss for one in series for _, loss in one.points]
    measure = MEASURE_NAMES[fit.history[0].measure]
    name = (
        f"{measure[0].upper()}{measure[1:]}:"
        if series[1:]
        else f"{series[0].name.capitalize()} {measure}"
    )
    x = Axis("Rounds", round_ticks(0, max(len(fit.history), kept), least_step=1))
    y = Axis(name, round_ticks(min(losses), max(losses)))
    mark = (kept, f"this model: {counted(kept, 'round', 'rounds')}")
    return LineChart("Learning curve", series, x, y, mark)


def gain_curve(splits: pd.DataFrame, feature: str) -> Picture:
    """Gain against threshold for one feature of `sqltree.splits(..., every=True)`."""
    if not {"feature", "threshold", "gain"} <= set(getattr(splits, "columns", ())):
        raise UsageError("gain_curve takes the table from sqltree.splits(..., every=True).")
    names = list(splits["feature"].unique())
    if feature not in names:
        raise UsageError(f"The table has no split on {feature!r}.{suggestion(str(feature), names)}")
    rows = splits[splits["feature"] == feature].dropna(subset=["threshold", "gain"])
    first = next(iter(rows["threshold"]), None)
    kind = next(kind for type_, kind in _KINDS.items() if isinstance(first, type_))
    column = Column(feature, kind)
    gains: dict[float, float] = {}
    for cell, gain in zip(rows["threshold"], rows["gain"], strict=True):
        if isinstance(threshold := from_python(column, cell), float):
            gains[threshold] = max(gain, gains.get(threshold, 0.0))  # missing values either way
    if not gains:
        raise UsageError(f"{feature!r} has no thresholds. Choose a numeric or date feature.")
    points = sorted(gains.items())
    best, gain = max(points, key=lambda point: point[1])
    place = number(best, 6) if kind == "number" else as_text(kind, best)
    name = visible(feature)
    mark = (best, f"best: {number(gain)} at {place}")
    x = Axis("Threshold", threshold_ticks(kind, list(gains), points[0][0], points[-1][0]))
    y_name = "Information gain in bits" if "entropy" in splits.columns else "Gain"
    series = [Series("gain", points)]
    chart = LineChart(f"Splits on {name}", series, x, from_zero(y_name, series), mark)
    return Picture(chart.draw())


def impurity_curves() -> Picture:
    """Gini, half the entropy and misclassification error against one class's share, p."""
    shares = [step / 400 for step in range(401)]
    series = [
        Series("Gini", [(p, 2 * p * (1 - p)) for p in shares]),
        Series("entropy / 2", [(p, (_bits(p) + _bits(1 - p)) / 2) for p in shares]),
        Series("misclassification error", [(p, min(p, 1 - p)) for p in shares]),
    ]
    x = Axis("p, the share of one class", round_ticks(0, 1))
    y = from_zero("Impurity:", series)
    return Picture(LineChart("Impurity of a node with two classes", series, x, y).draw())


def drift_curve(by: str, periods: Sequence[str], psi: Sequence[float], limit: float) -> LineChart:
    x = Axis(by, list(enumerate(clip_apart(periods, 110))))
    series = [
        Series("PSI", list(enumerate(psi))),
        Series("a large shift", [(0, limit), (len(psi) - 1, limit)], is_reference=True),
    ]
    return LineChart("Drift by period", series, x, from_zero("Stability index:", series))


def _known(losses: Sequence[float | None]) -> list[tuple[float, float]]:
    return [(round_, loss) for round_, loss in enumerate(losses, 1) if loss is not None]


def _bits(share: float) -> float:
    return -share * math.log2(share) if share else 0.0
