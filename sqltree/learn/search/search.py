"""Finds the best splits of many nodes at once.

Rows are counted into cells, and one statement scores every split of the cells and chooses. In a
small node a cell is a value. A large node is first counted by bin, and only the bins that could
hold the best cut are counted by value.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from sqltree.engines.base import Row
from sqltree.learn.search.binned import BinnedSearch
from sqltree.learn.search.cut_counts import settle
from sqltree.learn.search.histogram import Histogram, cells_query
from sqltree.learn.search.plan import Planner
from sqltree.learn.search.request import Request, nodes_query
from sqltree.learn.search.rules import SplitRules
from sqltree.learn.work.inline import inline
from sqltree.learn.work.partition import View
from sqltree.learn.work.table import WorkTable
from sqltree.sql import Sql


class Search:
    def __init__(
        self, work: WorkTable, rules: SplitRules, features: Sequence[int] | None = None
    ) -> None:
        self.rules, self._work, self._engine = rules, work, work.engine
        self.columns = work.features
        self.features = list(work.layout.features if features is None else features)
        self.planner = Planner(work, rules, self.features, work.engine.memory_bytes or math.inf)
        described = [
            {
                "feature": feature,
                "n_levels": len(column.levels or ()),
                "bin_centre": binning.centre if (binning := work.binnings.get(feature)) else None,
                "bin_spread": binning.spread if binning else None,
            }
            for feature, column in enumerate(work.features)
        ]
        query = inline(self._engine, described or [{"feature": 0}], ["bin_centre", "bin_spread"])
        self._described = self._engine.constants(query)
        self._by_bin, self._by_value = BinnedSearch(work, self._described), Histogram(work)

    def best(
        self, view: View, requests: Sequence[Request], *, always: bool = False
    ) -> dict[int, list[Row]]:
        """Each node's winner and rivals; if `always`, even where none is good enough to win."""
        found: list[Row] = []
        large = self.planner.are_large([request.n_stored for request in requests])
        if self.rules.policy.charges_for_cuts and (always or self.rules.keeps_zero_gain):
            large = [False] * len(large)  # every feature's number of cuts is wanted
        if not any(large):
            self.forget()
        for is_large in (True, False):
            group = [r for r, flag in zip(requests, large, strict=True) if flag == is_large]
            if not group or not self.features:
                continue
            rules = self.planner.rules_for(view, group, is_large)
            batches = self.planner.node_batches(group, rules, self.planner.binnable * is_large)
            if len(batches) > 1:
                self.forget()
            for batch in batches:
                found += self._search(rules, view, batch, is_large, always)
        by_node: dict[int, list[Row]] = defaultdict(list)
        for row in sorted(found, key=lambda row: row["standing"]):
            by_node[row["node"]].append(row)
        return by_node

    def every(self, view: View, request: Request) -> list[Row]:
        """All candidates of one node."""
        return self._engine.fetch(self._by_values(self.rules, view, [request], self.features, True))

    def cells(self, view: View, request: Request, features: Sequence[int]) -> list[Row]:
        """The sums of one node's rows, by feature and value."""
        return self._engine.fetch(self._cells(self.rules, view, [request], features))

    def forget(self) -> None:
        """The next nodes are no children of the last."""
        self._by_bin.histogram.forget()
        self._by_value.forget()

    def close(self) -> None:
        self.forget()
        self._engine.release(self._described)

    def _search(
        self,
        rules: SplitRules,
        view: View,
        requests: Sequence[Request],
        is_large: bool,
        always: bool,
    ) -> list[Row]:
        engine, nodes = self._engine, nodes_query(self._engine, rules, requests)
        features = self.features
        if all(request.features for request in requests):
            features = sorted({f for request in requests for f in request.features or ()})
        if is_large:
            candidates, tables = self._by_histogram(rules, view, requests, nodes, features)
        elif len(groups := self.planner.feature_batches(requests, rules, features)) > 1:
            queries = [self._by_values(rules, view, requests, group) for group in groups]
            tables = [engine.materialise(query, "best") for query in queries]
            candidates = engine.render("engine/union", tables=tables)
        else:
            cells = self._cells(rules, view, requests, features)
            candidates, tables = self._candidates(rules, nodes, cells, features), []
        choice = engine.render_often(
            "learn/search/choose",
            rules=rules,
            nodes=nodes,
            features=self._described,
            candidates=candidates,
            always=always,
        )
        rows = engine.fetch(choice)
        engine.drop(*tables)
        return rows

    def _by_histogram(
        self,
        rules: SplitRules,
        view: View,
        requests: Sequence[Request],
        nodes: Sql,
        features: Sequence[int],
    ) -> tuple[Sql, list[Sql]]:
        """A query for the candidates, and the tables that it reads."""
        binned = [feature for feature in features if feature in self._work.binnings]
        cells = None
        if others := [feature for feature in features if feature not in binned]:
            n_cells = self.planner.n_cells(requests, others)
            cells = self._by_value.count(rules, view, requests, others, n_cells)
        else:
            self._by_value.forget()  # a histogram that skips a level is no parent's
        if cells and not binned:
            self._by_bin.histogram.forget()
            return self._candidates(rules, nodes, cells, features), []
        narrowed = self._by_bin.narrow(rules, view, requests, nodes, binned, cells)
        candidates = self._candidates(rules, nodes, narrowed.cells, features, refined=True)
        if not rules.policy.charges_for_cuts:
            return candidates, narrowed.tables
        rough = self._engine.materialise(candidates, "rough")
        candidates, exact = settle(
            self._engine,
            rules,
            rough,
            partial(self._sorted, rules, view, requests),
            nodes=nodes,
            marked=narrowed.marked,
            features=self._described,
        )
        return candidates, [*narrowed.tables, rough, *exact]

    def _sorted(
        self,
        rules: SplitRules,
        view: View,
        requests: Sequence[Request],
        feature: int,
        at: set[int],
        rough: Sql | None,
    ) -> list[Sql]:
        """Tables with the exhaustive search's best cut of one feature at some of the nodes.

        If `rough` has those cuts already, they need only be told how many others there are.
        """
        engine, tables = self._engine, []
        planner = Planner(self._work, rules, [feature], self.planner.memory)
        for batch in planner.node_batches([r for r in requests if r.node in at], rules):
            if rough is None:
                query = self._by_values(rules, view, batch, [feature])
            else:
                query = engine.render(
                    "learn/search/count_cuts",
                    rules=rules,
                    rows=view.rows,
                    layout=view.layout,
                    nodes=nodes_query(engine, rules, batch),
                    feature=feature,
                    rough=rough,
                )
            tables.append(engine.materialise(query, "best"))
        return tables

    def _by_values(
        self,
        rules: SplitRules,
        view: View,
        requests: Sequence[Request],
        features: Sequence[int],
        every: bool = False,
    ) -> Sql:
        nodes = nodes_query(self._engine, rules, requests)
        cells = self._cells(rules, view, requests, features)
        return self._candidates(rules, nodes, cells, features, every=every)

    def _cells(
        self, rules: SplitRules, view: View, requests: Sequence[Request], features: Sequence[int]
    ) -> Sql:
        n_cells = self.planner.n_cells(requests, features)
        return cells_query(self._work, rules, view, requests, features, n_cells=n_cells)

    def _candidates(
        self,
        rules: SplitRules,
        nodes: Sql,
        cells: Sql,
        features: Sequence[int],
        *,
        refined: bool = False,
        every: bool = False,
    ) -> Sql:
        return self._engine.render_often(
            "learn/search/candidates",
            rules=rules,
            nodes=nodes,
            cells=cells,
            features=self._described,
            shapes=self.planner.shapes(rules, features, refined),
            every=every,
        )
