"""Plans the search of one level: which nodes and features go into which statement."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from sqltree.engines.base import Row
from sqltree.learn import prepare
from sqltree.learn.bins import FEW_VALUES
from sqltree.learn.inline import inline
from sqltree.learn.scoring import Scoring
from sqltree.learn.search.binned import BinnedSearch, n_bins
from sqltree.learn.search.doubts import settle
from sqltree.learn.search.request import Request, keys, nodes_query
from sqltree.learn.worktable import View
from sqltree.sql import Sql

# With more than two classes, every subset of up to this many levels is tried.
MOST_LEVELS_FOR_SUBSETS = 12
# In a smaller node, bins would be nearly as many as rows.
FEWEST_NODE_ROWS_TO_BIN = 128
_FEWEST_ROWS_TO_GROUP_APART = 20_000
_MOST_CELLS_TO_GROUP = 3_000_000
_BYTES_PER_CELL, _BYTES_PER_SUM = 400, 100
_MOST_BYTES_PER_STATEMENT = 2**30

T = TypeVar("T")


class Finder:
    def __init__(
        self, prepared: prepare.Prepared, scoring: Scoring, features: Sequence[int] | None = None
    ) -> None:
        self.scoring = scoring
        self._prepared = prepared
        self._engine = prepared.engine
        self._features = list(prepared.layout.features if features is None else features)
        self._binnable = [f for f in self._features if f in prepared.squashes]
        self._binned = BinnedSearch(prepared)
        memory = self._engine.memory_bytes
        cell_bytes = _BYTES_PER_CELL + _BYTES_PER_SUM * len(scoring.sums)
        self._most_cells = (
            min(memory / 2, _MOST_BYTES_PER_STATEMENT) / cell_bytes if memory else float("inf")
        )

    def worth_binning(self, n_stored: Sequence[int]) -> list[bool]:
        """For nodes of these sizes, which ones to search together by bins."""
        large = [bool(self._binnable) and n >= FEWEST_NODE_ROWS_TO_BIN for n in n_stored]
        n_rows = sum(n for n, is_large in zip(n_stored, large, strict=True) if is_large)
        if n_rows < prepare.FEWEST_ROWS_TO_BIN or self._values_are_few(n_stored):
            return [False] * len(large)
        return (
            large if sum(n_stored) - n_rows >= prepare.FEWEST_ROWS_TO_BIN else [True] * len(large)
        )

    def _values_are_few(self, n_stored: Sequence[int]) -> bool:
        """Whether counting by value gathers rows so well that bins would not repay their steps."""
        n_rows = sum(n_stored)
        if not _FEWEST_ROWS_TO_GROUP_APART <= n_rows <= _MOST_CELLS_TO_GROUP / len(self._binnable):
            return False
        n_values = [self._prepared.squashes[feature].n_values for feature in self._binnable]
        n_cells = sum(min(n, each) for n in n_stored for each in n_values)
        return n_cells <= n_rows * len(n_values) / 4

    def best(
        self, view: View, requests: Sequence[Request], *, always: bool = False
    ) -> dict[int, list[Row]]:
        """Each node's winner and rivals; if `always`, even where none is good enough to win."""
        found: dict[int, list[Row]] = defaultdict(list)
        large = self.worth_binning([request.n_stored for request in requests])
        if self.scoring.c45 and (always or self.scoring.keeps_zero_gain):
            large = [False] * len(large)  # every feature's corrected gain is wanted
        for by_bins in (True, False):
            group = [r for r, is_large in zip(requests, large, strict=True) if is_large == by_bins]
            if not group or not self._features:
                continue
            binned = self._binnable if by_bins else []
            direct = sorted(set(self._features) - set(binned))
            batches = self._node_batches(group, direct, len(binned))
            if len(batches) > 1:
                self._binned.forget()
            for batch in batches:
                for row in self._search(view, batch, direct, binned, always):
                    found[row["node"]].append(row)
        if not any(large):
            self._binned.forget()
        return found

    def every(self, view: View, request: Request) -> list[Row]:
        """All candidates of one node."""
        nodes = nodes_query(self._engine, [request])
        queries = self._direct(view, [request], nodes, self._features, every=True)
        return [row for query in queries for row in self._engine.fetch(query)]

    def close(self) -> None:
        self._binned.forget()

    def _search(
        self,
        view: View,
        requests: Sequence[Request],
        direct: Sequence[int],
        binned: Sequence[int],
        always: bool,
    ) -> list[Row]:
        engine, p = self._engine, self._scoring_of(view, requests)
        nodes = nodes_query(engine, requests)
        levels = inline(
            engine, [{"feature": f, "n_levels": self._n_levels(f)} for f in self._features]
        )
        n_rows = sum(request.n_stored for request in requests)
        groups = list(_batches(direct, partial(self._n_cells, requests, n_rows), self._most_cells))
        queries = [q for group in groups for q in self._direct(view, requests, nodes, group)]
        results: list[Sql] = []
        if len(groups) > 1:
            queries, results = [], [engine.materialise(query, "best") for query in queries]
        scratch = list(results)
        if binned:
            finished = None
            if direct:
                union = engine.render("search/union", queries=queries, tables=results)
                finished = engine.materialise(union, "best")
                results = [finished]
                scratch.append(finished)
            query, marked, pulled = self._binned.candidates(
                p, view, requests, nodes, binned, finished
            )
            scratch += [*marked, *pulled]
            if p.c45:
                rough = engine.materialise(query, "rough")
                sort = partial(self._sorted, view, requests, nodes)
                query, exact = settle(
                    engine, p, rough, results, sort, nodes=nodes, marked=marked, levels=levels
                )
                results = [*results, *exact]
                scratch += [rough, *exact]
            queries = [query]
        rows = engine.run(
            "search/choose",
            p=self.scoring,
            nodes=nodes,
            candidates=engine.render("search/union", queries=queries, tables=results),
            levels=levels,
            always=always,
        )
        engine.drop(*scratch)
        return rows

    def _sorted(
        self,
        view: View,
        requests: Sequence[Request],
        nodes: Sql,
        feature: int,
        at: set[int],
        rough: Sql | None,
    ) -> list[Sql]:
        """Tables with the exhaustive search's best cut of one feature at some of the nodes.

        If `rough` has those cuts already, they need only be told how many others there are.
        """
        engine, queries = self._engine, list[Sql]()
        for batch in self._node_batches([r for r in requests if r.node in at], [feature], 0):
            if rough is None:
                queries += self._direct(view, batch, nodes, [feature])
                continue
            node_keys = keys(engine, batch, self._prepared.layout.n_labels)
            context = {"p": self.scoring, "table": view, "nodes": nodes, "keys": node_keys}
            queries.append(
                engine.render("search/count_cuts", feature=feature, rough=rough, **context)
            )
        return [engine.materialise(query, "best") for query in queries]

    def _direct(
        self,
        view: View,
        requests: Sequence[Request],
        nodes: Sql,
        features: Sequence[int],
        every: bool = False,
    ) -> Iterator[Sql]:
        """The queries that count these features value by value and score every candidate."""
        p, engine = self._scoring_of(view, requests), self._engine
        by_template: dict[str, list[int]] = defaultdict(list)
        for feature in features:
            by_template[self._template(feature)].append(feature)
        node_keys = keys(engine, requests, self._prepared.layout.n_labels)
        n_rows = sum(request.n_stored for request in requests)
        for template, group in by_template.items():
            n_cells = sum(self._n_cells(requests, n_rows, feature) for feature in group)
            squashes = [self._prepared.squashes.get(feature) for feature in group]
            cells = engine.render(
                "search/count",
                p=p,
                table=view,
                keys=node_keys,
                features=group,
                shift=None,
                stacked=n_rows < _FEWEST_ROWS_TO_GROUP_APART or n_cells > n_rows * len(group) / 4,
                ungrouped=all(squash and not squash.repeats for squash in squashes),
            )
            most_levels = max(map(self._n_levels, group)) + 1
            yield engine.render(
                template,
                p=p,
                nodes=nodes,
                cells=cells,
                every=every,
                refined=False,
                max_levels=max(min(most_levels, MOST_LEVELS_FOR_SUBSETS), 2),
                has_wide_features=most_levels > MOST_LEVELS_FOR_SUBSETS,
            )

    def _scoring_of(self, view: View, requests: Sequence[Request]) -> Scoring:
        if view.weighted or not self.scoring.n_classes:
            return self.scoring
        most_rows = max(request.n_stored for request in requests)
        return replace(self.scoring, count_bits=most_rows.bit_length())

    def _template(self, feature: int) -> str:
        if not self._prepared.features[feature].is_categorical:
            return "search/thresholds"
        if self.scoring.criteria[0] == "agreement":
            return "search/level_surrogates"
        return "search/multiway" if self.scoring.multiway else "search/subsets"

    def _n_levels(self, feature: int) -> int:
        return len(self._prepared.features[feature].levels or ())

    def _most_values(self, feature: int) -> float:
        if self._prepared.features[feature].is_categorical:
            return self._n_levels(feature) + 1
        if (squash := self._prepared.squashes.get(feature)) and squash.repeats:
            return squash.n_values
        return 2 * FEW_VALUES if feature in self._prepared.few_valued else float("inf")

    def _n_cells(self, requests: Sequence[Request], n_rows: int, feature: int) -> float:
        return min(self._most_values(feature) * len(requests), n_rows)

    def _node_batches(
        self, requests: Sequence[Request], direct: Sequence[int], n_binned: int
    ) -> list[list[Request]]:
        bounded = [n for n in map(self._most_values, direct) if n < float("inf")]
        per_row, per_node = len(direct) - len(bounded), sum(bounded)

        def n_cells(request: Request) -> float:
            n = request.n_stored
            return (
                n_bins(n, self.scoring) * n_binned + n * per_row + min(per_node, n * len(bounded))
            )

        return list(_batches(sorted(requests, key=lambda r: r.node), n_cells, self._most_cells))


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
