"""What boosting and scorecards settle first: the bins, and which rows learn and which judge."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from sqltree.core.columns import Column
from sqltree.core.loss import own_loss
from sqltree.core.options import Options
from sqltree.data.dataset import TrainingData
from sqltree.engines.base import Row
from sqltree.learn.boosting.objectives import Objective
from sqltree.learn.boosting.pool import Binning, Parting, Pool
from sqltree.learn.boosting.sample import Sample
from sqltree.learn.boosting.scouts import N_FOLDS, Scouts, scouts_for
from sqltree.learn.ensembles import sampling
from sqltree.learn.ensembles.census import TARGET, Census, take_census
from sqltree.learn.ensembles.outliers import cut_back, find_outliers, target_range
from sqltree.learn.ensembles.rarity import rarity
from sqltree.learn.holdout.parts import Holdout
from sqltree.learn.work.table import WorkTable, work_table
from sqltree.learn.work.weights import weigh

FEWEST_ROWS_TO_VALIDATE = 20  # with fewer, those held out could not tell two models apart
_POOL_OVER_SAMPLE, _LEAST_POOL = 4, 100_000
_HELD_SHARE, _MOST_JUDGED_ROWS = 1 / N_FOLDS, 50_000

_Sample = TypeVar("_Sample", bound=Sample)


@dataclass(frozen=True)
class Plan:
    binning: Binning
    parting: Parting
    drawn: float  # the share of a pool that a tree is grown on
    scouts: Scouts
    judged: tuple[WorkTable, Parting] | None  # rows that are in no pool
    directions: tuple[int, ...]  # by feature, for `monotonic`

    def judges(self, objective: Objective, weight: float, kind: type[_Sample]) -> list[_Sample]:
        if not self.judged:
            return []
        pool = Pool(*self.judged, self.binning, None, 0)
        sample = kind(pool, objective, Scouts(), weight, is_judged=True)
        pool.release()
        return [sample]


def ticketed(data: TrainingData, options: Options) -> WorkTable:
    return work_table(data, weigh(data, options), holdout=Holdout.of(options, data), may_bin=False)


def plan_for(
    work: WorkTable,
    options: Options,
    validation: WorkTable | None,
    validates: bool,
    directions: tuple[int, ...],
    place_edges: Callable[[Column, Census, int], Sequence[float]],
) -> tuple[Plan, bool]:
    """And whether any feature has more values than bins."""
    assert options.sample and options.bins
    n_rows = work.weights.n
    n_sampled = sampling.n_rows(options.sample, n_rows)
    ordered = [f for f, column in enumerate(work.features) if not column.is_categorical]
    censuses = take_census(work, [TARGET, *work.layout.features] if n_sampled < n_rows else ordered)
    edges = {f: place_edges(work.features[f], censuses[f], options.bins) for f in ordered}
    is_binned = any(len(censuses[feature].values) > options.bins for feature in ordered)

    n_pooled = max(_POOL_OVER_SAMPLE * n_sampled, _LEAST_POOL)
    withheld, judged_share = options.validation or 0.0, min(_MOST_JUDGED_ROWS / n_rows, 1.0)
    # A long table holds rows out even if nothing is validated, so that `trees` repeats a model.
    is_long = n_pooled < (1 - _HELD_SHARE) * n_rows
    # But a model cannot spare whole groups, or its latest rows.
    can_spare = is_long and not (validation or work.layout.has_places or options.folds)
    most_judged = withheld or _HELD_SHARE * can_spare
    parting = Parting(
        pooled=n_pooled / n_rows if is_long else 1.0,
        withheld=withheld,
        judged=min(judged_share, most_judged),
        most_judged=most_judged,
        rarity=rarity(work, censuses, n_sampled) if n_sampled < n_rows else None,
    )
    judged = (work, parting) if validates and most_judged else None
    if validation:
        share = min(_MOST_JUDGED_ROWS / validation.weights.n, 1.0)
        judged = (validation, Parting(judged=share, most_judged=share))
    scouts = scouts_for(work, options) if validates and not judged else Scouts()
    drawn = n_sampled / n_rows / min(parting.pooled, 1 - withheld)
    binning = Binning.of(work, edges, None if work.target.is_categorical else target_range(work))
    return Plan(binning, parting, drawn, scouts, judged, directions), is_binned


def without_outliers(
    work: WorkTable, validation: WorkTable | None, options: Options
) -> tuple[WorkTable, WorkTable | None]:
    """Outliers too few to fill a leaf would spoil the rows that share it, and drown the loss."""
    if work.target.is_categorical:
        return work, validation
    most = sampling.n_rows(options.min_samples_leaf, work.weights.n) - 1
    found = find_outliers(work, options, most)
    remedy = "It is cut back to that range. To learn it as it is, give min_samples_leaf=1."
    work = cut_back(work, found, remedy)
    if validation:
        found = find_outliers(validation, options, most).including(found)
        validation = cut_back(validation, found, "It is in validation, and is cut back to that.")
    return work, validation


def objective_of(
    totals: Sequence[Row], work: WorkTable, options: Options, binning: Binning
) -> Objective:
    """It starts from the mean of the rows that have these totals of a pool."""
    if levels := work.target.levels:
        codes, covers = ([row[name] for row in totals] for name in ("k", "cover"))
        return Objective.of_classes(np.bincount(codes, covers, len(levels)).tolist())
    target = binning.target
    assert target is not None
    total, cover = (math.fsum(row[name] for row in totals) for name in ("total", "cover"))
    mean = target.centre + target.span * total / cover
    return Objective.of_numbers(own_loss(options, work.target), mean, target.lowest, target.highest)
