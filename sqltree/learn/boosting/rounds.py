"""The rounds of boosting. Each grows a tree for every slot, all in the same statements."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from sqltree.core.errors import DataError
from sqltree.core.fit import Round
from sqltree.core.loss import MEASURE_NAMES
from sqltree.core.options import Options
from sqltree.engines.base import Row
from sqltree.learn.boosting.growing import Grower
from sqltree.learn.boosting.objectives import Objective, n_scores
from sqltree.learn.boosting.planning import Plan, objective_of
from sqltree.learn.boosting.pool import Nodes, Pool
from sqltree.learn.boosting.sample import Draw, Sample
from sqltree.learn.boosting.scouts import Scouts
from sqltree.learn.boosting.splitter import Rules
from sqltree.learn.boosting.stopping import Stopping
from sqltree.learn.boosting.trees import Stepper
from sqltree.learn.ensembles import sampling
from sqltree.learn.ensembles.census import Floats
from sqltree.learn.work.table import WorkTable

# A new pool is scored by all trees so far, so later ones last longer.
_FEWEST_ROUNDS_PER_POOL = 25
# The default `l2` is the Hessian of so many average rows, or of this share of a small table.
_L2_ROWS, _L2_SHARE = 20, 0.05

# A level that lacks a dominant feature takes its effect for signal in the others. So by default a
# round has them all if it is the first, or if the last left less than this share of the loss.
_STEEP, _FEATURE_SHARE, _FEW_FEATURES = 0.5, 0.5, 3


class Boosting:
    def __init__(self, work: WorkTable, options: Options, plan: Plan) -> None:
        self._work, self.options, self._plan, self._n_pools = work, options, plan, 0
        self._rounds: list[list[Nodes]] = []
        self._pool = self._new_pool()
        totals = self._pool.totals(plan.scouts.block_size)
        if not totals:
            raise DataError("validation leaves no row to learn from. Give a smaller share.")
        weight = math.fsum(each["w"] for each in totals)
        self.objective = self._best_constant(totals, weight)
        starts = self._starts(totals, weight)
        self._sample = Sample(
            self._pool, self.objective, plan.scouts, weight, self._draw(), starts=starts
        )
        self._totals = self._sample.end_round()
        self._judges = plan.judges(self.objective, weight, Sample)
        if options.l2 is None:
            self.options = replace(options, l2=self._usual_l2())

    def run(self, stopping: Stopping, update: Callable[[float, str], None]) -> list[list[Nodes]]:
        """The first model's trees, round by round."""
        grower = Grower(self.options, self._stepper(), self._sample, self._judges)
        stopping.constant = self._validation_loss()
        if stopping.patience and stopping.constant is None:
            raise DataError(
                "No row is held out to decide when to stop. Give validation more rows, or give "
                "trees without validation and patience."
            )
        next_pool = _FEWEST_ROUNDS_PER_POOL
        before, training = None, self._training_loss()
        while not stopping.is_due():
            number = len(self._rounds)
            if number == next_pool and self._plan.parting.pooled < 1:
                next_pool += max(_FEWEST_ROUNDS_PER_POOL, next_pool // 2)
                self._pool.release()
                self._pool = self._new_pool()
                self._sample.redraw(self._pool, self._draw())
            elif number and self._plan.drawn < 1:
                self._pool.add(self._rounds[-1:])
                self._sample.redraw(self._pool, self._draw())
            is_steep = not number or (training or 0.0) < _STEEP * (before or 0.0)
            usual = 1.0 if is_steep or len(self._work.features) <= _FEW_FEATURES else _FEATURE_SHARE
            n_features = sampling.n_features(
                self.options.max_features or usual, len(self._work.features)
            )
            trees, self._totals = grower.grow(self._totals, number, n_features)
            self._rounds.append(trees)
            before, training = training, self._training_loss()
            last = Round(self.objective.measure, training, self._validation_loss())
            stopping.history.append(last)
            update(0.1 + 0.9 * stopping.share_done, _progress_note(number + 1, last))
        return [trees[: self.objective.n_scores] for trees in self._rounds]

    def _new_pool(self) -> Pool:
        plan = self._plan
        n_slots = (1 + plan.scouts.count) * n_scores(self._work.target, self.options)
        pool = Pool(
            self._work, plan.parting, plan.binning, self._n_pools, n_slots * (plan.drawn < 1)
        )
        pool.add(self._rounds)
        self._n_pools += 1
        return pool

    def _draw(self) -> Draw | None:
        seed = sampling.seed_of(self.options.seed, "rows", len(self._rounds))
        return Draw(self._plan.drawn, seed) if self._plan.drawn < 1 else None

    def _best_constant(self, totals: Sequence[Row], weight: float) -> Objective:
        objective = objective_of(totals, self._work, self.options, self._plan.binning)
        if not objective.quantiles:
            return objective
        residuals = self._residual_quantiles(objective, Scouts(), weight) * objective.span
        return objective.starting_at((objective.baseline + residuals).tolist())

    def _starts(self, totals: Sequence[Row], weight: float) -> list[float]:
        """Groups and periods differ in level, which a scout must not know of those it holds out."""
        objective, scouts = self.objective, self._plan.scouts
        if not (scouts.count and self._work.layout.has_places):
            return []
        if objective.quantiles:
            starts = self._residual_quantiles(objective, scouts, weight)[objective.n_scores :]
        else:
            learnt = (
                [row for row in totals if scouts.learns(model, row["block"])] or totals
                for model in range(1, scouts.count + 1)
            )
            own = (objective_of(t, self._work, self.options, self._plan.binning) for t in learnt)
            baselines = np.array([each.baseline for each in own])
            starts = (baselines - objective.baseline).ravel() / objective.score_span
        return [0.0] * objective.n_scores + list(map(objective.rounded, starts.tolist()))

    def _residual_quantiles(self, objective: Objective, scouts: Scouts, weight: float) -> Floats:
        guess = Sample(self._pool, objective, scouts, weight)
        residuals = guess.residual_quantiles(guess.n_slots)
        guess.release()
        return residuals

    def _usual_l2(self) -> float:
        """Under a link, a leaf must also outweigh the noise of one event."""
        totals, is_first = self._totals, self._totals.slot < self.objective.n_scores
        n, h, square = (float(sums[is_first].sum()) for sums in (totals.n, totals.h, totals.square))
        l2 = min(_L2_ROWS, _L2_SHARE * self._work.weights.n) * h / (n or 1.0)
        l2 += square / h if h and self.objective.link != "identity" else 0.0
        return float(f"{l2:.6g}") * self._work.weights.unit

    def _stepper(self) -> Stepper:
        options, features = self.options, self._work.features
        assert options.l2 is not None and options.learning_rate
        rules = Rules(
            np.array(self._plan.binning.n_bins, np.int64),
            np.array([feature.is_categorical for feature in features]),
            np.array(self._plan.directions, np.int64),
            options.l2 / self._work.weights.unit / self._sample.quantum,
        )
        rate = None if options.learning_rate == "auto" else options.learning_rate
        return Stepper(self.objective, rules, rate)

    def _training_loss(self) -> float | None:
        is_first = ~self._totals.held & (self._totals.slot < self.objective.n_scores)
        return self._totals.mean_loss(is_first, self.objective)

    def _validation_loss(self) -> float | None:
        totals = self._judges[0].end_round() if self._judges else self._totals
        return totals.mean_loss(totals.held, self.objective)


def _progress_note(number: int, last: Round) -> str:
    note = f"round {number:,}"
    if last.validation is not None:
        note += f", validation {MEASURE_NAMES[last.measure]} {last.validation:.4g}"
    return note
