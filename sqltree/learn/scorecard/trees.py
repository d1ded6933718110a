"""A card as one tree for each feature that it uses, in which a leaf is a band."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sqltree.core.tree import Draft, Node, Split, Stats, Test, freeze
from sqltree.learn.boosting.objectives import Objective
from sqltree.learn.ensembles.census import Floats
from sqltree.learn.scorecard.steps import Mask, Step, bands_of


@dataclass(frozen=True)
class Units:
    """Turns the engine's into the user's."""

    objective: Objective
    weight: float
    quantum: float  # of a row's part in a total

    def stats(self, sums: Floats, impurity: float = 0.0) -> Stats:
        (n, weight, total), objective = sums.tolist(), self.objective
        origin = objective.baseline[0] if objective.link == "identity" else 0.0
        mean = origin + objective.span * total / weight
        error = objective.span * self.quantum * n / weight
        mean = 0.0 if abs(mean) <= error else min(mean, 1.0) if objective.n_classes else mean
        return Stats(n, weight * self.weight, impurity, (), mean, impurity)


def without_steps(sums: Floats, units: Units) -> tuple[Node, ...]:
    return freeze(Draft(units.stats(sums), values=(0.0,)))


def feature_tree(
    steps: Sequence[Step],
    values: Floats,
    sums: Floats,
    edges: Sequence[float] | None,
    units: Units,
) -> tuple[Node, ...]:
    """The centred `values` and the `sums` are by cell. Impurity is the variance of the values."""
    feature, bands, saw_missing = steps[0].feature, bands_of(steps, len(values)), bool(sums[0, -1])
    if not saw_missing:  # then they, and new categories, go to the most neutral band
        bands[-1] = bands[np.argmin(np.abs(values[:-1]))]
    known = list(dict.fromkeys(bands[:-1].tolist()))
    if edges is None:
        known.sort(key=lambda band: values[np.argmax(bands == band)])

    def draft(cells: Mask) -> Draft:
        own, weights = values[cells], sums[1, cells]
        mean = own[0] if len(set(bands[cells])) == 1 else np.average(own, weights=weights)
        variance = np.average((own - mean) ** 2, weights=weights) * units.objective.score_span**2
        stats = units.stats(sums[:, cells].sum(axis=1), float(f"{variance:.6g}"))
        value = units.objective.rounded(float(mean)) * units.objective.score_span
        return Draft(stats, values=(value,))

    def branch(own: list[int]) -> Draft:
        node = draft(np.isin(bands, own))
        if len(own) == 1:
            return node
        middle = len(own) // 2 if own[-1] in known else len(own) - 1
        halves = own[:middle], own[middle:]
        low, high = (np.flatnonzero(np.isin(bands[:-1], half)).tolist() for half in halves)
        if edges is None:
            test = Test(feature, groups=(tuple(low), tuple(high)))
        else:
            test = Test(feature, edges[low[-1]] if high else math.inf)
        has_missing = bands[-1] in own
        node.split = Split(test, int(bands[-1] in halves[1]), saw_missing and has_missing)
        node.children = list(map(branch, halves))
        return node

    return freeze(branch(list(dict.fromkeys([*known, int(bands[-1])]))))
