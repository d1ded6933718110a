"""A scorecard: a sum of at most so many steps, chosen by histograms and fitted by Newton's method.

It counts with boosting's bins, pool and sample. `scorecard/` has its own parts.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from sqltree.core.cell_reader import TRUTHS
from sqltree.core.columns import Column
from sqltree.core.errors import DataError, UsageError, notice
from sqltree.core.figures import counted
from sqltree.core.fit import EnsembleFit
from sqltree.core.loss import MEASURE_NAMES
from sqltree.core.options import Options
from sqltree.core.predictor import Predictor
from sqltree.core.tree import Costs, Tree
from sqltree.data.dataset import TrainingData
from sqltree.learn.boosting.objectives import Objective
from sqltree.learn.boosting.planning import (
    FEWEST_ROWS_TO_VALIDATE,
    Plan,
    objective_of,
    plan_for,
    ticketed,
    without_outliers,
)
from sqltree.learn.boosting.pool import Parting, Pool
from sqltree.learn.boosting.scored import scored_rows
from sqltree.learn.boosting.scouts import Scouts
from sqltree.learn.ensembles import sampling
from sqltree.learn.ensembles.census import Floats
from sqltree.learn.profile import profiles
from sqltree.learn.scorecard.candidates import Feature
from sqltree.learn.scorecard.counting import Tally
from sqltree.learn.scorecard.descent import Descent
from sqltree.learn.scorecard.edges import fineness, round_edges
from sqltree.learn.scorecard.passes import Search, Stage, schedule
from sqltree.learn.scorecard.steps import Card
from sqltree.learn.scorecard.trees import Units, feature_tree, without_steps
from sqltree.learn.search.rules import cost_matrix, monotonic_directions
from sqltree.learn.work.table import WorkTable
from sqltree.sql import Sql

_BINS = 127
# Steps are chosen on all rows up to here. Of more, a pool has four times the sample.
_MOST_ROWS, _SAMPLE = 125_000, 25_000
# A band has this share of the rows and so many, or a tenth of a small table. If decisive, fewer.
_USUAL_SHARE, _USUAL_ROWS, _LEAST_ROWS = 0.01, 20, 10
_PATIENCE = 3  # passes that take more steps and validate no better


def fit_scorecard(
    data: TrainingData,
    options: Options,
    held_out: tuple[TrainingData, Options] | None,
    update: Callable[[float, str], None],
) -> tuple[EnsembleFit, Sql]:
    """The model, and a query for the predictions of training rows."""
    check_target(data.target)
    directions = monotonic_directions(options, data.features, data.target)
    costs = cost_matrix(options, data.target)
    work = ticketed(data, options)
    options, usual = _with_defaults(options, work)
    work, judged = without_outliers(work, ticketed(*held_out) if held_out else None, options)
    n_rows, unit = work.weights.n, work.weights.unit
    validates = bool(held_out) or options.asks_when_to_stop or n_rows >= FEWEST_ROWS_TO_VALIDATE
    sampled = replace(options, sample=1.0 if n_rows <= _MOST_ROWS else _SAMPLE)
    plan, _ = plan_for(work, sampled, judged, validates, directions, round_edges)

    objective, everything, tally, judges = _tallies(work, options, plan)
    totals, cells = everything.cells()
    features = _features(
        work, plan, cells, sampling.n_rows(options.min_samples_leaf, n_rows), usual
    )
    l2 = None if options.l2 is None else options.l2 / unit
    search = Search(tally, judges, objective, features, l2)
    if work.layout.has_places:
        search.fit_constants()
    stages = _stages(search, options.steps, validates, update)
    best = _best(stages)
    card = (
        Descent(everything, objective, best.card).refit([best.ridge])[0]
        if best.card.steps
        else Card()
    )

    units = Units(objective, unit, everything.quantum)
    predictor = _predictor(card, work, plan, totals, cells, units, costs)
    _doubt_event(predictor, options)
    options = replace(options, l2=best.ridge.l2 * unit)
    summary = _summary(card, best, options, plan, None if held_out else work)
    history = tuple(stage.losses for stage in stages[1:])
    fit = EnsembleFit(predictor, options, round(n_rows), summary, history)
    return replace(fit, profiles=profiles(work, options)), scored_rows(work, predictor)


def check_target(target: Column) -> None:
    """scikit-learn's checks match the first sentence."""
    if (n_classes := len(target.levels or ())) > 2:
        as_number = ", give task='regression'" * (target.kind in ("integer", "number"))
        raise UsageError(
            f"Only binary classification is supported. A scorecard takes two classes or a number, "
            f"and {target.name!r} has {n_classes} classes. Make a target of one class against the "
            f"rest{as_number}, or use boost."
        )


def _doubt_event(predictor: Predictor, options: Options) -> None:
    """Of "bad" and "good", the later label is the event, and good rows would lose points."""
    labels, share = predictor.target.levels, predictor.trees[0].nodes[0].stats.mean
    if not labels or predictor.target.kind != "text" or options.positive is not None:
        return
    if share and share >= 0.5 and not TRUTHS.get(str(labels[1]).strip().lower()):
        notice(
            f"The event is {labels[1]!r}, the later label, so more points make it less likely. To "
            f"count points against {labels[0]!r}, give positive={labels[0]!r}."
        )


def _with_defaults(options: Options, work: WorkTable) -> tuple[Options, float]:
    """And the least rows of a band that is not decisive."""
    n_rows, is_regression = work.weights.n, options.task == "regression"
    usual = max(_USUAL_SHARE * n_rows, min(_USUAL_ROWS, n_rows / 10))
    settled = replace(
        options,
        objective=options.objective or ("squared_error" if is_regression else "log_loss"),
        bins=options.bins or _BINS,
        min_samples_leaf=options.min_samples_leaf or max(min(_LEAST_ROWS, int(n_rows / 10)), 1),
    )
    return settled, 0.0 if options.min_samples_leaf else usual


def _tallies(
    work: WorkTable, options: Options, plan: Plan
) -> tuple[Objective, Tally, Tally, list[Tally]]:
    """Of all rows, of those that choose the steps, and of any that only judge."""
    pool = Pool(work, Parting(), plan.binning, 0, 0)
    totals = pool.totals(plan.scouts.block_size)
    objective = objective_of(totals, work, options, plan.binning)
    weight = math.fsum(row["w"] for row in totals)
    everything = Tally(pool, objective, Scouts(), weight)
    if plan.parting.pooled < 1 or plan.parting.most_judged:
        pool.release()
        pool = Pool(work, plan.parting, plan.binning, 0, 0)
    tally = Tally(pool, objective, plan.scouts, weight)
    pool.release()
    return objective, everything, tally, plan.judges(objective, weight, Tally)


def _features(
    work: WorkTable, plan: Plan, cells: Sequence[Floats], least: float, usual: float
) -> list[Feature]:
    features = []
    for number, column in enumerate(work.features):
        edges = plan.binning.edges.get(number)
        digits = None if edges is None else np.array([*(fineness(column, e) for e in edges), 0])
        direction = plan.directions[number]
        features.append(Feature(number, cells[number][0], digits, direction, least, usual))
    return features


def _stages(
    search: Search, steps: int, validates: bool, update: Callable[[float, str], None]
) -> list[Stage]:
    stages, passes = list[Stage](), schedule(steps, validates)
    for stage in search.stages(passes):
        if stage.losses.training is None:
            raise DataError("validation leaves no row to learn from. Give a smaller share.")
        if validates and stage.losses.validation is None:
            raise DataError("No row is held out to choose the steps. Give validation more rows.")
        stages.append(stage)
        update(len(stages) / (len(passes) + 2), counted(len(stage.card.steps), "step", "steps"))
        n_best = len(_best(stages).card.steps)
        if sum(len(each.card.steps) > n_best for each in stages) >= _PATIENCE:
            break
    return stages


def _best(stages: Sequence[Stage]) -> Stage:
    if stages[0].losses.validation is None:
        return stages[-1]
    return min(stages, key=lambda stage: stage.losses.validation or 0.0)


def _predictor(
    card: Card,
    work: WorkTable,
    plan: Plan,
    totals: Floats,
    cells: Sequence[Floats],
    units: Units,
    costs: Costs | None,
) -> Predictor:
    objective, intercept, nodes = units.objective, float(card.values[0]), []
    for feature, values in sorted(card.by_cell().items()):
        mean = objective.rounded(float(np.average(values, weights=cells[feature][1])))
        intercept += mean
        steps = [step for step in card.steps if step.feature == feature]
        edges = plan.binning.edges.get(feature)
        nodes.append(feature_tree(steps, values - mean, cells[feature], edges, units))
    value = Column(work.target.name, "number")
    trees = (Tree(work.features, value, own) for own in nodes or [without_steps(totals, units)])
    baseline = (objective.baseline[0] + intercept * objective.score_span,)
    return Predictor(
        work.features, work.target, tuple(trees), baseline, "sum", objective.link, costs
    )


def _summary(
    card: Card, best: Stage, options: Options, plan: Plan, parted: WorkTable | None
) -> tuple[str, ...]:
    features = counted(len(card.by_cell()), "feature", "features")
    size = f"{counted(len(card.steps), 'step', 'steps')} of at most {options.steps}, on {features}"
    if (loss := best.losses.validation) is None:
        return (f"Took {size}. The rows were too few to validate.",)
    score = f"{MEASURE_NAMES[best.losses.measure]} {loss:.4g}"
    sentences = [f"Validation chose {size if card.steps else 'no step'} ({score})."]
    if parted and parted.holdout:
        sentences.append(parted.holdout.sentence(in_folds=plan.scouts.count > 1))
    if plan.parting.pooled < 1:
        sentences.append("The steps were chosen on a sample, and their values fitted on all rows.")
    return tuple(sentences)
