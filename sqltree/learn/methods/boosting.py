"""Gradient boosting (Friedman, 2001), by Newton steps: each corrects the sum of those before.

The engine keeps a sample of binned rows with their scores and gradients, counts histograms and
moves the rows. The driver scores the histograms. `boosting/` has those parts.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from sqltree.core.columns import Column
from sqltree.core.errors import UsageError
from sqltree.core.figures import counted
from sqltree.core.fit import EnsembleFit
from sqltree.core.loss import MEASURE_NAMES, own_loss
from sqltree.core.options import Options
from sqltree.core.predictor import Predictor
from sqltree.core.tree import Draft, Node, Stats, Tree, freeze
from sqltree.data.dataset import TrainingData
from sqltree.learn.boosting.bins import Edges, edges_of
from sqltree.learn.boosting.objectives import Objective, n_scores
from sqltree.learn.boosting.planning import (
    FEWEST_ROWS_TO_VALIDATE,
    Plan,
    plan_for,
    ticketed,
    without_outliers,
)
from sqltree.learn.boosting.pool import Nodes
from sqltree.learn.boosting.rounds import Boosting
from sqltree.learn.boosting.scored import scored_rows
from sqltree.learn.boosting.stopping import MOST_ROUNDS, PATIENCE, Stopping
from sqltree.learn.ensembles import sampling
from sqltree.learn.holdout.parts import Holdout
from sqltree.learn.profile import profiles
from sqltree.learn.search.rules import cost_matrix, monotonic_directions
from sqltree.learn.work.table import WorkTable
from sqltree.sql import Sql
from sqltree.system.memory import no_cycle_collection

_DEPTH, _LEAST_LEAF = 6, 10
# A tree draws so many rows, or fewer where a round has many trees.
_SAMPLED_ROWS, _FEWEST_SAMPLED_ROWS, _MOST_SAMPLED_SCORES = 50_000, 20_000, 800_000
_ROUNDS_WITHOUT_VALIDATION = 30


@no_cycle_collection()
def boost_trees(
    data: TrainingData,
    options: Options,
    held_out: tuple[TrainingData, Options] | None,
    deadline: float,
    update: Callable[[float, str], None],
) -> tuple[EnsembleFit, Sql]:
    """The model, and a query for the predictions of training rows."""
    directions = monotonic_directions(options, data.features, data.target)
    costs = cost_matrix(options, data.target)
    work = ticketed(data, options)
    options = _with_defaults(options, work)
    stopping = _stopping(options, work.weights.n, bool(held_out), deadline)
    judged = ticketed(*held_out) if held_out else None
    work, judged = without_outliers(work, judged, options)
    plan, is_binned = plan_for(
        work,
        options,
        judged,
        bool(stopping.patience),
        directions,
        lambda _, census, n: edges_of(census, n),
    )
    boosting = Boosting(work, options, plan)
    rounds = boosting.run(stopping, update)

    objective, value = boosting.objective, Column(data.target.name, "number")
    kept = [nodes for trees in rounds[: stopping.best] for nodes in trees]
    trees = tuple(
        Tree(data.features, value, _in_users_units(nodes, plan.binning.edges, objective, work))
        for nodes in kept or map(_adding_nothing, rounds[0])
    )
    listed = options.quantile if isinstance(options.quantile, tuple) else ()
    predictor = Predictor(
        data.features, data.target, trees, objective.baseline, "sum", objective.link, costs
    )
    predictor = replace(predictor, quantiles=listed)
    holdout = None if held_out else work.holdout
    summary = _summary(plan, stopping, options, work.weights.n, is_binned, holdout)
    summary = (*_aim(options, data.target), *summary)
    history = tuple(stopping.history)
    fit = EnsembleFit(predictor, boosting.options, round(work.weights.n), summary, history)
    return replace(fit, profiles=profiles(work, options)), scored_rows(work, predictor)


def _with_defaults(options: Options, work: WorkTable) -> Options:
    if options.objective == "quantile" and options.monotonic:
        raise UsageError("A leaf's quantile can fall out of order, so monotonic cannot be kept.")
    n_rows, n_trees = work.weights.n, n_scores(work.target, options)
    n_sampled = max(min(_SAMPLED_ROWS, _MOST_SAMPLED_SCORES // n_trees), _FEWEST_SAMPLED_ROWS)
    defaults: dict[str, Any] = {
        "objective": "log_loss" if options.task == "classification" else "squared_error",
        "learning_rate": "auto",
        "sample": 1.0 if n_rows <= n_sampled else n_sampled,
        "bins": 127 if n_rows <= 20_000 else 255,
    }
    is_unlimited = options.max_depth is None and options.max_leaves is None
    options = replace(
        options,
        max_depth=_DEPTH if is_unlimited else options.max_depth,
        min_samples_leaf=options.min_samples_leaf or max(min(_LEAST_LEAF, int(n_rows / 20)), 1),
        **{name: value for name, value in defaults.items() if getattr(options, name) is None},
    )
    sampling.n_features(options.max_features or 1.0, len(work.features))  # refuses too many
    return options


def _stopping(options: Options, n_rows: float, has_source: bool, deadline: float) -> Stopping:
    is_asked = has_source or options.asks_when_to_stop
    if not is_asked and (options.trees or n_rows < FEWEST_ROWS_TO_VALIDATE):
        return Stopping(options.trees or _ROUNDS_WITHOUT_VALIDATION, None, False, deadline)
    patience = options.patience or PATIENCE
    return Stopping(options.trees or MOST_ROUNDS, patience, not options.patience, deadline)


def _adding_nothing(nodes: Nodes) -> Nodes:
    return freeze(Draft(replace(nodes[0].stats, mean=0.0), values=(0.0,)))


def _in_users_units(nodes: Nodes, edges: Edges, objective: Objective, work: WorkTable) -> Nodes:
    """A tree that was grown on the numbers of bins, with their edges for thresholds."""

    def translated(node: Node) -> Node:
        split, stats = node.split, node.stats
        if split and split.test.threshold not in (None, math.inf):
            edge = edges[split.test.feature][int(split.test.threshold or 0)]
            split = replace(split, test=replace(split.test, threshold=edge))
        value = objective.rounded(node.values[0]) * objective.score_span
        impurity = stats.impurity * objective.loss_span
        stats = Stats(stats.n, stats.weight * work.weights.unit, impurity, (), value, impurity)
        return Node(node.parent, node.depth, stats, split, node.children, (), (value,))

    return tuple(map(translated, nodes))


def _aim(options: Options, target: Column) -> list[str]:
    quantiles = own_loss(options, target).quantiles
    listed = f"quantile{'s' * bool(quantiles[1:])} {', '.join(map(repr, quantiles))}"
    return [f"It predicts the {listed} of {target.name!r}."] if quantiles else []


def _summary(
    plan: Plan,
    stopping: Stopping,
    options: Options,
    n_rows: float,
    is_binned: bool,
    holdout: Holdout | None,
) -> tuple[str, ...]:
    history, best = stopping.history, stopping.best
    boosted = f"Boosted for {counted(len(history), 'round', 'rounds')}"
    if stopping.losses:
        score = f"{MEASURE_NAMES[history[0].measure]} {stopping.losses[best]:.4g}"
        kept = f"the {best:,} that validated best" if best else "the constant, which none beat"
        boosted += f", and kept {kept} ({score})"
    sentences = [f"{boosted}."]
    if n_scouts := plan.scouts.count:
        others = "a second model's" if n_scouts == 1 else f"of {n_scouts} other models"
        sentences.append(f"That score is {others}.")
    if holdout and stopping.losses:
        sentences.append(holdout.sentence(in_folds=n_scouts > 1))
    elif holdout and options.trees and (column := holdout.group or holdout.time):
        sentences.append(
            f"No rows were held out by {column!r}, as trees fixes the rounds. To validate, drop "
            "trees or add patience."
        )
    if stopping.ran_out_of_time:
        repeat = f"trees={best}" if best else "max_depth=0"
        sentences.append(f"Stopped at the time limit; {repeat} repeats this model.")
    if plan.drawn < 1:
        rows = counted(round(sampling.n_rows(options.sample or 1.0, n_rows)), "row", "rows")
        sentences.append(f"Each tree grew on about {rows}, drawn by gradient.")
    if is_binned:
        sentences.append(
            f"Ordered features were cut only at the edges of up to {options.bins} bins."
        )
    return tuple(sentences)
