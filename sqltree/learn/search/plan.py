"""What a search will cost: which nodes are worth binning, and how many fit in one statement."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, TypeVar

from sqltree.learn.search.binned import n_bins
from sqltree.learn.search.request import Request
from sqltree.learn.search.rules import SplitRules
from sqltree.learn.work.partition import View
from sqltree.learn.work.table import WorkTable

# In a smaller node, bins would be nearly as many as rows.
FEWEST_NODE_ROWS_TO_BIN = 1024
# With fewer, sorting them all is quicker than the statements that a histogram needs. A cell of a
# feature with many values costs three times as much.
FEWEST_LEVEL_CELLS_TO_BIN = 800_000
# Small nodes that are searched apart need a scan of their own, which a few do not repay.
_SORTED_ROWS_PER_SCANNED_ROW = 0.02
_MOST_CLASS_COLUMNS = 8
# With more, the pairs of levels cost more than a pass over the cells for each class.
_MOST_LEVELS_PER_CLASS_TO_PAIR = 8
# A stream is twice as quick as a window, but only one thread can work on it.
_MOST_CELLS_TO_STREAM = 250_000
# A small table is not surveyed, and most real values repeat.
_ROWS_PER_CELL_OF_A_SMALL_TABLE = 3
# Planning a statement with a column per class takes as long as sorting this many cells per class.
_CELLS_PER_PLANNED_CLASS = 100_000
_BYTES_PER_CELL, _BYTES_PER_SUM = 200, 60
_MOST_BYTES_PER_STATEMENT = 2**29

T = TypeVar("T")


@dataclass(frozen=True)
class Shapes:
    """The kinds of split that a statement must be able to score."""

    has_levels: bool
    has_cuts: bool
    groups_levels: bool  # into two branches
    enumerates: bool  # groupings for more than two classes
    has_many_levels: bool  # and too many levels to try every subset
    by_overlaps: bool  # which Gini scores from the levels' overlaps; see macros/class_rows.sql
    branches_by_level: bool
    refined: bool

    most_levels_for_subsets: ClassVar[int] = 12


class Planner:
    def __init__(
        self, work: WorkTable, rules: SplitRules, features: Sequence[int], memory: float
    ) -> None:
        self._work, self._rules, self._features = work, rules, features
        self.n_levels = {f: len(work.features[f].levels or ()) for f in features}
        self.binnable = [feature for feature in features if feature in work.binnings]
        self.memory = memory

    def are_large(self, n_stored: Sequence[int]) -> list[bool]:
        """For nodes of these sizes, which ones repay a histogram, and so are searched together."""
        large = [n >= FEWEST_NODE_ROWS_TO_BIN for n in n_stored]
        n_rows = sum(n for n, is_large in zip(n_stored, large, strict=True) if is_large)
        fewest_rows = FEWEST_LEVEL_CELLS_TO_BIN / (
            len(self._features) + 2 * len(self.binnable) or 1
        )
        n_classes = self._rules.n_classes if self._may_be_rows() else 0
        if (
            self._work.layout.is_small
            or n_rows < fewest_rows
            or n_rows * len(self.binnable) < _CELLS_PER_PLANNED_CLASS * n_classes
        ):
            return [False] * len(large)
        n_others = sum(n_stored) - n_rows
        scan = self._work.n_stored * _SORTED_ROWS_PER_SCANNED_ROW
        is_worth_apart = self.binnable and n_others >= max(fewest_rows, min(scan, n_rows))
        return large if is_worth_apart else [True] * len(large)

    def rules_for(self, view: View, requests: Sequence[Request], is_large: bool) -> SplitRules:
        rules = replace(
            self._rules,
            most_wanted=max(int(request.terms["n_wanted"]) for request in requests),
            classes_as_rows=not is_large and self._may_be_rows(),
        )
        n_cells = self.n_cells(requests, self._features) * len(self._features)
        if view.layout.is_small:
            n_cells /= _ROWS_PER_CELL_OF_A_SMALL_TABLE
        if (
            self._work.engine.keeps_sorted_order
            and n_cells <= _MOST_CELLS_TO_STREAM
            and not (rules.classes_as_rows or (is_large and self.binnable))
        ):
            return replace(rules, in_one_stream=True)
        if not rules.n_classes or rules.counts_apart or view.layout.has_fractions:
            return rules
        heaviest = max(request.totals.weight for request in requests)
        return replace(rules, count_bits=52 // (52 // min(int(heaviest).bit_length(), 52)))

    def shapes(self, rules: SplitRules, features: Sequence[int], refined: bool = False) -> Shapes:
        n_levels = [self.n_levels[feature] for feature in features]
        by_level = any(n_levels) and (rules.policy.multiway or rules.criterion == "agreement")
        groups = any(n_levels) and not by_level
        enumerates = groups and rules.n_classes > 2
        has_many = enumerates and max(n_levels) >= Shapes.most_levels_for_subsets
        return Shapes(
            has_levels=any(n_levels),
            has_cuts=groups or not all(n_levels),
            groups_levels=groups,
            enumerates=enumerates,
            has_many_levels=has_many,
            by_overlaps=has_many
            and rules.classes_as_rows
            and rules.criterion == "gini"
            and max(n_levels) <= _MOST_LEVELS_PER_CLASS_TO_PAIR * rules.n_classes,
            branches_by_level=by_level,
            refined=refined,
        )

    def n_cells(self, requests: Sequence[Request], features: Sequence[int]) -> float:
        """By value, for the average feature."""
        n_rows = sum(request.n_stored for request in requests)
        each = (min(self._most_values(f) * len(requests), n_rows) for f in features)
        return sum(each) / len(features)

    def node_batches(
        self, requests: Sequence[Request], rules: SplitRules, binned: Sequence[int] = ()
    ) -> list[list[Request]]:
        by_value = [feature for feature in self._features if feature not in binned]
        bounded = [n for n in map(self._most_values, by_value) if n < math.inf]
        per_row, per_node = len(by_value) - len(bounded), sum(bounded)
        shapes = self.shapes(rules, self._features)
        grouped = [self.n_levels[f] for f in by_value if self.n_levels[f] and shapes.enumerates]

        def n_cells(request: Request) -> float:
            n = request.n_stored
            cells = n * per_row + min(per_node * (rules.n_classes or 1), n * len(bounded))
            if binned:
                cells += n_bins(rules, request) * len(binned)
            for n_levels in grouped:
                cells += _n_groupings(rules, shapes, request, n_levels)
            return cells * len(request.features or self._features) / len(self._features)

        in_order = sorted(requests, key=lambda request: request.node)
        return list(_batches(in_order, n_cells, self._most_cells(rules)))

    def feature_batches(
        self, requests: Sequence[Request], rules: SplitRules, features: Sequence[int]
    ) -> list[list[int]]:
        """More than one only if a single node is too much for a statement."""
        if len(requests) > 1:
            return [list(features)]
        budget = self._most_cells(rules)
        return list(_batches(features, lambda feature: self.n_cells(requests, [feature]), budget))

    def _may_be_rows(self) -> bool:
        """Whether there are so many classes that they are best held as rows, and can be."""
        rules = self._rules
        has_third_branch = rules.has_missing and rules.missing == "branch"
        return (
            rules.n_classes > _MOST_CLASS_COLUMNS
            and rules.criterion in ("gini", "entropy")
            and not (rules.cost_factors or rules.reports_sides or rules.is_forced)
            and not (has_third_branch and self.shapes(rules, self._features).has_cuts)
        )

    def _most_values(self, feature: int) -> float:
        if self.n_levels[feature]:
            return self.n_levels[feature] + 1
        return self._work.n_values.get(feature, math.inf)

    def _most_cells(self, rules: SplitRules) -> float:
        cell_bytes = _BYTES_PER_CELL + _BYTES_PER_SUM * len(rules.sums)
        return min(self.memory / 2, _MOST_BYTES_PER_STATEMENT) / cell_bytes


def _n_groupings(rules: SplitRules, shapes: Shapes, request: Request, n_levels: int) -> float:
    """The rows that it takes to try a feature's groupings for more than two classes."""
    n_present, n_classes, per_level = min(n_levels, request.n_stored), rules.n_classes, 1.0
    if rules.classes_as_rows:
        n_classes = request.totals.n_classes_present
        per_level = min(n_classes, request.n_stored / n_present)
    if n_present <= Shapes.most_levels_for_subsets:
        return float(2 ** (n_present - 1)) * per_level
    return n_present * (n_classes + n_present if shapes.by_overlaps else n_classes * per_level)


def _batches(items: Sequence[T], cost: Callable[[T], float], budget: float) -> Iterator[list[T]]:
    batch: list[T] = []
    spent = 0.0
    for item in items:
        price = cost(item)
        if batch and spent + price > budget:
            yield batch
            batch, spent = [], 0.0
        batch.append(item)
        spent += price
    if batch:
        yield batch
