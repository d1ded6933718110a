"""The losses that boosting lowers. Their formulas are in `objectives.sql`."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass

from sqltree.core.options import Options
from sqltree.core.predictor import Link
from sqltree.core.tree import Stats
from sqltree.learn.work.partition import Partition
from sqltree.learn.work.statistics import Scale, Statistics, Totals
from sqltree.learn.work.weights import power_of_two

_LEAST_SHARE = 1e-12  # keeps the logarithm of an absent class, or of no counts, finite
# Where the Hessian is next to nothing, a Newton step would overshoot without end.
_LONGEST_STEP = {"log_loss": 20.0, "poisson": 5.0}
_MEASURES = {"poisson": "poisson_deviance", "quantile": "pinball_loss"}


@dataclass(frozen=True)
class Objective:
    name: str
    n_classes: int
    span: float  # the unit that a numeric target is measured in
    quantile: float | None

    @classmethod
    def of(cls, options: Options, n_classes: int, whole: Totals) -> Objective:
        assert options.objective is not None
        span = whole.scale.span
        if options.objective == "poisson":
            span = power_of_two(whole.scale.centre + span)
        return cls(options.objective, n_classes, span, options.quantile)

    @property
    def link(self) -> Link:
        if self.n_classes:
            return "logistic" if self.n_classes == 2 else "softmax"
        return "exp" if self.name == "poisson" else "identity"

    @property
    def scored_labels(self) -> tuple[int, ...]:
        """The outputs that have a score of their own."""
        return (1,) if self.n_classes == 2 else tuple(range(self.n_classes or 1))

    @property
    def measure(self) -> str:
        return _MEASURES.get(self.name, self.name)

    @property
    def score_span(self) -> float:
        return self.span if self.link == "identity" else 1.0

    def baseline(self, stats: Stats) -> list[float]:
        """The best constant scores; for a quantile, a first guess."""
        logs = [math.log(max(w / stats.weight, _LEAST_SHARE)) for w in stats.class_weights]
        if logs:
            return [logs[1] - logs[0]] if self.link == "logistic" else logs
        is_logged = self.link == "exp"
        return [math.log(max(stats.mean, _LEAST_SHARE * self.span)) if is_logged else stats.mean]

    def step(self, newton_step: float) -> float:
        longest = _LONGEST_STEP.get(self.name, math.inf)
        return max(min(newton_step, longest), -longest)

    def rounded(self, score: float) -> float:
        """So that scores add up exactly, in any order and on any engine."""
        quantum = self.score_span * 2.0**-44
        return round(score / quantum) * quantum

    def quantum(self, n_rows: float) -> float:
        """For sums of gradients. Engines differ in the last bit of exp, which must not show."""
        return max(power_of_two(n_rows) * 2.0**-50, 0.0 if self.link == "identity" else 2.0**-32)

    def mean_loss(self, scaled: float) -> float:
        return scaled * self.span * (self.span if self.name == "squared_error" else 1.0)


@dataclass(frozen=True)
class Gradients(Statistics):
    """A Newton step is a regression on -gradient / Hessian, with the Hessian for a weight."""

    objective: Objective
    l2: float

    def _found(
        self,
        partition: Partition,
        first: int,
        last: int,
        parents: Mapping[int, Totals],
        higher_powers: bool,
    ) -> dict[int, Totals]:
        unit, span = partition.work.weights.unit, self.objective.score_span
        l2 = self.l2 / unit / (self.objective.span if self.objective.link == "exp" else 1.0)
        found, scale = {}, Scale(span=span)
        for row in self._by_key(partition, first, last, "t", "w", "n", "cover", "square"):
            step = row["t"] / (row["w"] + l2)
            unexplained = max(row["square"] - row["t"] * step, 0.0)
            impurity = self.in_target_units(unexplained / (row["cover"] or 1.0), span)
            weight = max(row["cover"], partition.work.weights.quantum) * unit
            found[row["k"]] = Totals(
                Stats(row["n"], weight, impurity, mean=step * span, variance=impurity),
                weights=(row["w"],),
                counts=(row["n"],),
                weight=row["w"],
                impurity=unexplained / row["w"],
                n_stored=row["n_stored"],
                is_pure=False,
                scale=scale,
                powers=(row["t"],),
                l2=l2,
            )
        return found
