"""The rows that trees grow on, in the engine: each with its node, score and gradient.

A row stands once in each slot. A slot is one score of one model, and has one tree in a round.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sqltree.learn.boosting.layouts import layout_for
from sqltree.learn.boosting.objectives import Objective
from sqltree.learn.boosting.pool import Pool
from sqltree.learn.boosting.scouts import Scouts
from sqltree.learn.ensembles.census import Floats
from sqltree.learn.work.weights import power_of_two
from sqltree.sql import Sql
from sqltree.sql.rendering import Macros

_ROOT, _NODE, _SCORE = Sql("slot"), Sql("node"), Sql("s")  # columns

Ints = NDArray[np.int64]


@dataclass(frozen=True)
class Histogram:
    """One entry per node, feature and bin that has rows. Missing values are the last bin + 1."""

    node: Ints
    feature: Ints
    bin: Ints
    g: Ints  # minus the gradient, in quanta, so that sums are exact
    h: Ints  # the Hessian
    n: Ints


@dataclass(frozen=True)
class Move:
    """Where the rows of a node go: to `child`, or the next node where their bin has a 1."""

    child: int
    feature: int = 0
    branches: str = ""  # a digit for each bin, and last for missing values


@dataclass(frozen=True)
class Totals:
    """One entry per node, and its rows that are learnt from or `held` out."""

    slot: Ints
    node: Ints
    held: NDArray[np.bool_]
    n: Floats
    cover: Floats  # the weight of the table's rows that they stand for
    loss: Floats  # of those, in the engine's units
    w: Floats  # the weight with which they are learnt
    h: Floats
    square: Floats  # of the gradient

    def by_slot(self, sums: Floats, n_slots: int) -> Floats:
        """Of the rows that are learnt from."""
        return np.bincount(self.slot, sums * ~self.held, n_slots).astype(float)

    def mean_loss(self, chosen: NDArray[np.bool_], objective: Objective) -> float | None:
        """Each of a row's scores has a part of its log loss, but a pinball loss of its own."""
        if not (cover := math.fsum(self.cover[chosen])):
            return None
        n_parts = objective.n_scores if objective.n_classes else 1
        loss = math.fsum(self.loss[chosen]) / cover * n_parts * objective.loss_span
        return float(f"{loss:.9g}")  # further digits depend on the engine


@dataclass(frozen=True)
class Draw:
    share: float  # of the pool
    seed: int


class Sample:
    """Model 0 learns from all rows, and each other one holds a fold out. Judged rows are all held.

    A row's score `s` is that at the start of the round. Its node's value is added where it is read.
    """

    def __init__(
        self,
        pool: Pool,
        objective: Objective,
        scouts: Scouts,
        weight: float,
        draw: Draw | None = None,
        is_judged: bool = False,
        starts: Sequence[float] = (),
    ) -> None:
        """`starts` has what each slot adds to the baseline."""
        self._scouts, self._starts = scouts, starts
        self._engine, self._objective = pool.engine, objective
        self._holds_out, self._is_judged = scouts.count > 0, is_judged
        self._has_frequency = "n" in pool.work.layout.measures
        self.n_slots = (1 + scouts.count) * objective.n_scores
        self._layout = layout_for(pool.engine, pool.binning.n_bins)
        self._stores_gradients = self._layout.stores_gradients and not is_judged
        self._stored = Macros(self._layout.template, pool.engine.dialect)
        self._write = Macros("learn/boosting/steps", pool.engine.dialect)
        self.quantum = self._square_quantum = power_of_two(weight) * 2.0**-48
        self._loss_quantum = pool.cover_quantum * 4
        self._node, self._score = _ROOT, _SCORE
        self._table = pool.engine.materialise(self._drawn(pool, draw), "sample")

    def redraw(self, pool: Pool, draw: Draw | None) -> None:
        self._table = self._engine.refill(self._table, self._drawn(pool, draw))

    def histogram(self, features: Sequence[int], nodes: range | None = None) -> Histogram:
        origins = np.array(self._layout.origins)
        query = self._stored.count(
            self._table,
            self._layout,
            features,
            self._node,
            self._write.learnt(self._holds_out, self._node, nodes),
            self._write.sums(self._has_frequency),
            self._derivatives(self._score),
        )
        counted = {name: np.asarray(a, np.int64) for name, a in self._engine.arrays(query).items()}
        order = np.argsort(counted["node"] * origins[-1] + counted["cell"])
        node, cell, g, h, n = (
            counted[name][order] for name in ("node", "cell", "gradient", "hessian", "n")
        )
        feature = np.repeat(np.arange(len(origins) - 1), np.diff(origins))[cell]
        return Histogram(node, feature, cell - origins[feature], g, h, n)

    def descend(self, moves: Sequence[Move], values: Sequence[float], is_last: bool) -> None:
        """Move each node's rows, if there are `moves`, to nodes that have these values."""
        changes = []
        if any(move.branches for move in moves):
            changes.append({_NODE: self._child(moves)})
            self._node = _NODE
        if any(values) or self._score != _SCORE:
            self._score = self._write.with_value(self._node, values)
            if self._stores_gradients and not is_last:
                changes.append(self._derivatives(self._score))
        if changes:
            self._table = self._engine.revise(self._table, changes, are_light=True)

    def rescore(self, score: Sql) -> Totals:
        """Give the rows this score, whatever they had."""
        self._score = score
        return self.end_round()

    def end_round(self) -> Totals:
        """The totals of the leaves. Then the rows are at new roots."""
        found = self._totals()
        order = np.lexsort((found["held"], found["node"]))
        totals = Totals(**{name: column[order] for name, column in found.items()})
        # A loss can fall by many powers of ten, and its sum must keep its digits.
        main = (totals.slot < self._objective.n_scores) & (totals.held == self._is_judged)
        self._loss_quantum = _quantum_for(totals.loss[main])
        self._square_quantum = _quantum_for(totals.square[main])
        self._node = _ROOT
        return totals

    def residual_quantiles(self, n_nodes: int) -> Floats:
        """By node, its slot's quantile of the residuals of the rows that are learnt from."""
        query = self._engine.render(
            "learn/boosting/residual_quantiles",
            rows=self._table,
            node=self._node,
            objective=self._objective,
            quantum=self.quantum,
        )
        found, quantiles = self._engine.arrays(query), np.zeros(n_nodes)
        quantiles[found["node"].astype(int)] = found["residual"]
        return quantiles

    def release(self) -> None:
        self._engine.drop(self._table)

    def _drawn(self, pool: Pool, draw: Draw | None) -> Sql:
        engine, objective, rows = self._engine, self._objective, pool.table
        shape = {"features": range(len(self._layout.n_bins)), "n_slots": self.n_slots}
        if draw:
            rows = engine.render(
                "learn/boosting/drawn",
                pool=rows,
                objective=objective,
                draw=draw,
                pull_quantum=power_of_two(pool.n_stored) * 2.0**-48,
                cover_quantum=pool.cover_quantum,
                **shape,
            )
        rows = engine.render(
            "learn/boosting/sample",
            rows=rows,
            bins=self._stored.stored(self._layout),
            objective=objective,
            has_scores=bool(draw),
            scouts=self._scouts,
            starts=self._starts,
            is_judged=self._is_judged,
            **shape,
        )
        return self._at_start(rows)

    def _at_start(self, rows: Sql) -> Sql:
        return self._engine.render(
            "learn/boosting/started",
            rows=rows,
            bins=self._stored.bins(self._layout),
            score=self._score,
            objective=self._objective,
            derivatives=self._derivatives(_SCORE) if self._stores_gradients else {},
        )

    def _totals(self) -> dict[str, NDArray[Any]]:
        engine = self._engine
        if self._score != _SCORE and self._objective.link == "softmax":
            self._table = engine.refill(self._table, self._at_start(self._table))
        elif self._score != _SCORE:
            derivatives = self._derivatives(self._score) if self._stores_gradients else {}
            change = {_SCORE: self._score, **derivatives}
            self._table = engine.revise(self._table, [change], are_light=True)
        self._score = _SCORE
        query = engine.render(
            "learn/boosting/totals",
            rows=self._table,
            node=self._node,
            objective=self._objective,
            quantum=self.quantum,
            loss_quantum=self._loss_quantum,
            square_quantum=self._square_quantum,
        )
        return engine.arrays(query)

    def _child(self, moves: Sequence[Move]) -> Sql:
        """The digits of all nodes are one text. Those that do not split share a run of zeros."""
        layout, tested = self._layout, sorted({move.feature for move in moves if move.branches})
        digits, starts = "0" * (layout.n_bins[tested[0]] + 1), []
        features = [move.feature if move.branches else tested[0] for move in moves]
        for move, feature in zip(moves, features, strict=True):
            starts.append(len(digits) * bool(move.branches) - layout.first_code(feature))
            digits += move.branches
        code = self._stored.code(self._node, features, tested, list(map(tested.index, features)))
        children = [move.child for move in moves]
        return self._write.child(self._node, children, starts, code, Sql(digits))

    def _derivatives(self, score: Sql) -> dict[Sql, Sql]:
        write, given = self._write, (self._objective, score, self.quantum)
        return {Sql("g"): write.gradient(*given), Sql("h"): write.hessian(*given)}


def _quantum_for(sums: Floats) -> float:
    """Sums in these stay exact if they grow a thousandfold."""
    return max(power_of_two(float(np.abs(sums).sum())), 2.0**-200) * 2.0**-42
